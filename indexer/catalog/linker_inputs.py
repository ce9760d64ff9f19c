"""The ontologies, decisions and rules that a generation's papers were linked with.

The store's own may have changed since the build, so any text that must be annotated like the published
papers is linked with this copy in the catalog.
"""

from msgspec import Struct

from indexer.annotate.annotator import PredicateRule
from indexer.catalog.reader import Catalog
from indexer.store.database import pack_derived_value, unpack_value
from ontology.concept import Vocabulary
from ontology.hierarchy import Ontology
from ontology.matching.lexicon import Lexicon
from ontology.usage import CollectionUsage


class LinkerInputs(Struct, frozen=True):
    """Everything that linking depends on, apart from the parse and the code."""

    vocabularies: list[Vocabulary]  # with the local vocabulary, if the librarian's decisions define one
    blocked_links: list[tuple[str, str]]  # as `Lexicon` takes them
    rules: tuple[PredicateRule, ...]
    usage: CollectionUsage = CollectionUsage()  # learned in the generation's full build

    def build_lexicon(self) -> Lexicon:
        """Return a new lexicon of these vocabularies. It is expensive to build, so callers keep it."""
        lexicon = Lexicon(Ontology(self.vocabularies), self.blocked_links)
        lexicon.apply_usage(self.usage)
        return lexicon


def save_linker_inputs(catalog: Catalog, inputs: LinkerInputs) -> None:
    """Write `inputs` to `catalog`, replacing any earlier ones."""
    catalog.execute("REPLACE INTO linker_inputs (rowid, data) VALUES (1, ?)", pack_derived_value(inputs))


def load_linker_inputs(catalog: Catalog) -> LinkerInputs:
    """Return the inputs that the papers of `catalog` were linked with."""
    return unpack_value(catalog.fetch_value("SELECT data FROM linker_inputs"), LinkerInputs)
