"""The classes of a drug by the stem of its name (WHO's International Nonproprietary Names): -triptan, -olol.

MeSH's descriptors lack most newer drugs, which are therefore terms, and have no parent in the ontology.
"""

import csv
from functools import cache

from facetry.caching import memoize
from facetry.text.word_lists import parse_word_set
from ontology.data import DATA_DIRECTORY
from ontology.normalization.keys import normalize_term

MIN_PREFIX_LENGTH = 2  # letters before the stem
# These end in a stem, but are not of its class.
EXCLUDED_NAMES = parse_word_set(
    "amantadine azacitidine hexetidine mirtazapine rimantadine stanozolol vinblastine"
)
EXCLUDED_ENDINGS = ("sterol", "cytidine", "histidine", "cocaine")


@cache
def _load_class_forms() -> dict[str, tuple[str, ...]]:
    """Return the normalized names of the classes of each stem in `drug_stems.csv`."""
    with (DATA_DIRECTORY / "drug_stems.csv").open(encoding="utf-8") as file:
        return {
            stem.removeprefix("-"): tuple(map(normalize_term, row["classes"].split("|")))
            for row in csv.DictReader(file)
            for stem in row["stems"].split()
        }


@memoize(1 << 16)
def list_class_forms(key: str) -> tuple[str, ...]:
    """Return the normalized names of the classes of the drug `key`. Empty if its name has no known stem."""
    if not key.isalpha() or key in EXCLUDED_NAMES or key.endswith(EXCLUDED_ENDINGS):
        return ()
    if key.startswith("non"):  # "nontriptan"
        return ()
    forms_by_stem = _load_class_forms()
    stems = (key[start:] for start in range(MIN_PREFIX_LENGTH, len(key) - 3))
    return next((forms_by_stem[stem] for stem in stems if stem in forms_by_stem), ())


def is_class_form(form: str) -> bool:
    """Return True if the normalized `form` names a class in `drug_stems.csv`."""
    return form in _load_all_class_forms()


@cache
def _load_all_class_forms() -> frozenset[str]:
    """Return the normalized names of all classes in `drug_stems.csv`."""
    return frozenset().union(*_load_class_forms().values())
