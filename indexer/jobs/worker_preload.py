"""Imported by the fork server, so that the parser is loaded once and its memory is shared by all workers."""

import gc
from contextlib import suppress

from indexer.annotate.annotator import Annotator
from indexer.jobs import build_tasks  # noqa: F401 - the workers inherit the imported modules
from ontology.hierarchy import Ontology
from ontology.matching.lexicon import Lexicon

# An exception here would terminate the fork server. A worker loads the parser again and reports the error.
with suppress(Exception):
    Annotator(Lexicon(Ontology([]))).load_parser()
gc.freeze()  # garbage collection would write to the shared memory pages, and so copy them
