"""Extracting a paper's quantities from the text and the terms of its sentences."""

import re
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from itertools import islice

from msgspec.structs import replace

from facetry.models.annotation import Annotation, Sentence
from facetry.models.quantity import Quantity
from indexer.annotate.quantities.attachment import split_words
from indexer.annotate.quantities.changes import is_change, mark_as_change, mark_listed_changes
from indexer.annotate.quantities.entities import describe_context, find_entity
from indexer.annotate.quantities.resolution import PropertyResolver
from indexer.annotate.quantities.sample_sizes import keep_one_sample_size
from indexer.annotate.quantities.scanning import Measurement, find_measurements

MAX_SENTENCE_QUANTITIES = 60  # a longer list is a table of data
MAX_LIMIT_DISTANCE = 90  # characters from "upper limit" to its value

_LIST_SEPARATOR_PATTERN = re.compile(r"(?:,|,? and|,? or| vs?\.?| versus) ")
_CONFIDENCE_PATTERN = re.compile(r" ?(?:C\.?[IL]\b|CrI\b|confidence|credib)", re.IGNORECASE)
_INTERVAL_LINK_PATTERN = re.compile(
    r"(?:\bCI|\bCrI|C\.I\.|intervals?|limits)[])]?(?:[,:=]| =| of| was| from)? ?[(\[]?$"
)
_LIMIT_PATTERN = re.compile(r"\b(upper|lower)[ -](?:\w+ )?(?:limit|bound)s?\b(?!.*\d)")
_EXCLUSION_PATTERN = re.compile(
    r"(?<!not )(?<!not be )\b(?:exclud(?!ed[ -]volume)|exclusion|rul(?:e|es|ed|ing) out|disfavou?r)"
)
# An exclusion does not extend across one of these.
_CLAUSE_BOUNDARY_PATTERN = re.compile(
    r";|, (?:then|and (?:that|we|the|using)|leading)\b"
    r"|\b(?:but|while|whereas|although|assuming|and implies)\b"
    r"|, (?=(?:\w+ly |thus |thereby )?(?:excluding|ruling out|disfavou?ring))"
)
_P_VALUE_PATTERN = re.compile(r"\b[pP] ?[=<>≤] ?0?\.\d+$")


def add_quantities(annotation: Annotation, abbreviations: Mapping[str, str]) -> Annotation:
    """Return `annotation` with its quantities. `abbreviations` maps short forms to long forms as written."""
    drug_labels = {entry.key: entry.label for entry in annotation.objects if entry.semantic_type == "drug"}
    return replace(
        annotation, quantities=extract_quantities(annotation.sentences, abbreviations, drug_labels)
    )


def extract_quantities(
    sentences: Sequence[Sentence], abbreviations: Mapping[str, str], drug_labels: Mapping[str, str]
) -> tuple[Quantity, ...]:
    """Return the quantities of `sentences` in text order. `drug_labels` has the paper's drugs, by key."""
    resolver = PropertyResolver([sentence.text for sentence in sentences], abbreviations)
    quantities: list[Quantity] = []
    for index, sentence in enumerate(sentences):
        if sentence.move and (
            measurements := [*islice(find_measurements(sentence.text), MAX_SENTENCE_QUANTITIES)]
        ):
            sentence_quantities: list[Quantity] = []
            for measurement in _share_list_units(sentence.text, measurements):
                if not _add_confidence_interval(sentence.text, index, measurement, sentence_quantities):
                    quantity = _build_quantity(
                        sentence, index, measurement, sentence_quantities, resolver, drug_labels
                    )
                    sentence_quantities.append(quantity)
            quantities += mark_listed_changes(sentence.text, sentence_quantities)
    return keep_one_sample_size(quantities, sentences)


def _build_quantity(
    sentence: Sentence,
    index: int,
    measurement: Measurement,
    previous: list[Quantity],
    resolver: PropertyResolver,
    drug_labels: Mapping[str, str],
) -> Quantity:
    """Return the quantity for `measurement`, which follows those of `previous` in the sentence `index`."""
    text = sentence.text
    words = split_words(text[: measurement.start])
    attachment, measurement = resolver.resolve(text, measurement, words, previous)
    start, end, value, low, high, unit, *_ = measurement
    name, source, symbol, _ = attachment
    limit = _LIMIT_PATTERN.search(text, max(start - MAX_LIMIT_DISTANCE, 0), start)
    is_listed = previous and _LIST_SEPARATOR_PATTERN.fullmatch(text, previous[-1].end, start)
    # "upper limits of 78 G and 96 G"
    kind: str = (
        previous[-1].kind if is_listed and _LIMIT_PATTERN.search(text, 0, previous[-1].start) else "value"
    )
    kind = f"{limit[1]} bound" if limit else kind
    if kind.endswith("bound") and value is not None and not measurement.counted_noun:
        value, low, high = (None, None, value) if kind == "upper bound" else (None, value, None)
    entity = find_entity(sentence, measurement, attachment, drug_labels)
    if source == "context" and (subject := entity or describe_context(words)):
        name = f"{name} ({subject})"
    is_excluded = value in (None, high) and name != "p-value" and _is_in_exclusion_clause(text, start)
    quantity = Quantity(index, start, end, value, low, high, unit, name, source, symbol, entity, is_excluded)
    return mark_as_change(quantity) if is_change(text, quantity, attachment, previous) else quantity


def _is_in_exclusion_clause(text: str, start: int) -> bool:
    """Return True if the clause of the sentence `text` that contains the offset `start` rules values out."""
    if not _EXCLUSION_PATTERN.search(text):
        return False
    boundaries = [0, *(match.start() for match in _CLAUSE_BOUNDARY_PATTERN.finditer(text)), len(text)]
    index = bisect_right(boundaries, start)
    return bool(_EXCLUSION_PATTERN.search(text, boundaries[index - 1], boundaries[index]))


def _share_list_units(text: str, measurements: list[Measurement]) -> list[Measurement]:
    """Return `measurements` with the unit of a list's last number given to the others: "5, 10 and 20 mg"."""
    for index in range(len(measurements) - 2, -1, -1):
        current, following = measurements[index : index + 2]
        is_listed = not current.unit and _LIST_SEPARATOR_PATTERN.fullmatch(text, current.end, following.start)
        if (
            is_listed
            and following.unit
            and not _CONFIDENCE_PATTERN.match(text, following.end)
            and not _P_VALUE_PATTERN.search(text, max(current.start - 4, 0), current.end)
        ):
            measurements[index] = current._replace(unit=following.unit, counted_noun="")
    return measurements


def _add_confidence_interval(
    text: str, index: int, measurement: Measurement, quantities: list[Quantity]
) -> bool:
    """Return True if `measurement` is the level or the range of a confidence interval, and append it.

    The range also becomes the uncertainty of the estimate before it in `quantities`.
    """
    start, end, value, low, high, unit, *_ = measurement
    if unit == "%" and _CONFIDENCE_PATTERN.match(text, end):
        quantities.append(
            Quantity(index, start, end, value, low, high, unit, "confidence level (CI)", "context")
        )
        return True
    if low is None or high is None or value is not None:
        return False
    is_ratio = bool(quantities) and quantities[-1].property.endswith(("ratio", "relative risk"))
    follows_ratio = is_ratio and text[quantities[-1].end : start] in (" (", " [")
    if not (follows_ratio or _INTERVAL_LINK_PATTERN.search(text, max(start - 24, 0), start)):
        return False
    name = "confidence interval"
    for position in range(len(quantities) - 1, max(len(quantities) - 3, -1), -1):
        estimate = quantities[position]
        is_level = estimate.property.startswith("confidence")
        if not is_level and estimate.value is not None and low <= estimate.value <= high:
            quantities[position] = replace(estimate, low=low, high=high)
            name = f"confidence interval of {estimate.property}"
            break
    quantities.append(Quantity(index, start, end, None, low, high, unit, name, "context"))
    return True
