"""Lazy loading and sharing of the annotator's parser."""

from indexer.annotate.annotator import Annotator
from ontology.concept import Concept, Vocabulary
from ontology.hierarchy import Ontology
from ontology.matching.lexicon import Lexicon

LEXICON = Lexicon(Ontology([Vocabulary("test", (Concept("x:dm", "Dark matter"),))]))


def test_link_accepts_the_result_of_another_parser(parser):
    (parse_result,) = parser.parse([("Halos", "We study dark matter.")])
    annotation = Annotator(LEXICON).link(parse_result)
    assert "x:dm" in {term.concept_iri for term in annotation.objects}


def test_annotators_share_one_parser():
    first, second = Annotator(LEXICON), Annotator(Lexicon(Ontology([])))
    assert first.load_parser() is second.load_parser()
