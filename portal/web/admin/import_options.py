"""The form fields that uploads and harvests share, and their conversion to a command's options."""

from collections.abc import Mapping

from facetry.errors import InputError

ONTOLOGY_LABELS = {"physh": "PhySH, for physics", "uat": "UAT, for astronomy", "mesh": "MeSH, for medicine"}


def parse_choice(form: Mapping[str, str], field: str, choices: Mapping[str, str]) -> str:
    """Return the value of `field` in `form`. Raise InputError unless it is empty or a key of `choices`."""
    if (value := form.get(field, "")) and value not in choices:
        raise InputError(f"`{field}` must be one of {', '.join(choices)}, not {value[:40]!r}.")
    return value


def parse_ontology(form: Mapping[str, str]) -> str:
    """Return the name of the ontology in `form`, or "". A path or a URL is never accepted."""
    return parse_choice(form, "ontology", ONTOLOGY_LABELS)


def build_import_options(form: Mapping[str, str]) -> list[str]:
    """Return `ontology` and `embeddings` of `form` as options of `facetry index` or `facetry harvest`."""
    options = [f"--ontology={ontology}"] if (ontology := parse_ontology(form)) else []
    return [*options, "--embeddings"] if "embeddings" in form else options
