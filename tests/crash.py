"""crash.py TARGET STAGE ARGUMENTS: runs `facetry ARGUMENTS`, and sends SIGKILL to TARGET at STAGE.

TARGET is "indexer", "solr", or "solr-restarted" for a Solr that is restarted before the next request.
"""

import itertools
import os
import pkgutil
import signal
import sys

from facetry.settings import Settings
from portal.cli import main
from solr_config.server import jvm
from solr_config.server.lifecycle import restart_solr_if_crashed


def match_rows_for_core(core):
    """Return a predicate on the arguments of `SolrClient.update` that is true for rows sent to `core`."""
    return lambda solr, collection, body, *_: collection.endswith(core) and isinstance(body, list)


def match_call_number(number):
    """Return a predicate that is true on its `number`th call."""
    call_numbers = itertools.count(1)
    return lambda *_: next(call_numbers) == number


# stage: (a class or module, its function, a predicate on the arguments of the call after which to kill)
STAGES = {
    "reading": ("indexer.store.importer:Importer", "_import_record", match_call_number(2)),
    "annotating": ("indexer.jobs.build", "save_parses", match_call_number(1)),
    "children": ("solr_config.client:SolrClient", "update", match_rows_for_core("object")),
    "documents": ("solr_config.client:SolrClient", "update", match_rows_for_core("document")),
    "committed": ("solr_config.generation:Generation", "commit", lambda _, cores: "document" in cores),
    "switched": ("indexer.store.store:Store", "switch_generation", match_call_number(1)),
    "aliased": ("solr_config.generation:Generation", "update_aliases", match_call_number(2)),
}


def install_kill_hook(target, stage):
    """Patch the function of `stage` so that it kills `target` once, after printing "killing"."""
    owner_name, function_name, should_kill = STAGES[stage]
    owner = pkgutil.resolve_name(owner_name)
    original_function = getattr(owner, function_name)

    def call_then_kill(*arguments):
        result = original_function(*arguments)
        if should_kill(*arguments):
            setattr(owner, function_name, original_function)
            print("killing", flush=True)
            if target == "indexer":
                os.kill(os.getpid(), signal.SIGKILL)
            settings = Settings.from_environment()
            jvm.terminate_jvm(settings.home / "solr", signal.SIGKILL)
            if target == "solr-restarted":  # as a running portal would
                restart_solr_if_crashed(settings)
        return result

    setattr(owner, function_name, call_then_kill)


if __name__ == "__main__":
    install_kill_hook(sys.argv.pop(1), sys.argv.pop(1))
    main()
