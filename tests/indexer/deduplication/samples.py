"""The record that the tests of deduplication vary."""

from facetry.models.record import Author, Record

TITLE = "Rotation curves of nearby dwarf galaxies"
PAPER = Record(
    title=TITLE, authors=(Author("Author", "A."),), date="2020", abstract="We measure their curves."
)
CITATION = {"journal": "Journal of Sample Physics", "volume": "45", "issue": "2", "pages": "10-19"}
RETRACTION_NOTICE = (
    "This article has been retracted at the request of the editor, after concerns about its data."
)
TEAM = {"authors": (Author("Author", "A."), Author("Second", "B."), Author("Third", "C."))}
LONG_ABSTRACT = (
    "We measured the rotation curves of 26 dwarf galaxies with a radio interferometer. Their central density"
    " profiles are shallower than simulations without stellar feedback predict, and the slope correlates with"
    " the duration of recent star formation, which suggests repeated outflows."
)


def make_authors(*given_names):
    """Return the `authors` field for people with one family name and `given_names`."""
    return {"authors": tuple(Author("Author", name) for name in given_names)}
