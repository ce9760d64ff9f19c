"""The values of a property as JSON and as CSV, the same for the API and the command line."""

from collections.abc import Iterator

from indexer.catalog.reader import Paper
from portal.features.quantities.service import QuantityRequest, ReportedValue, ValueSelection
from portal.render.exports.spreadsheet import write_csv_table
from portal.render.json.search import Json

CSV_COLUMNS = (
    *("property", "entity", "kind", "value", "low", "high", "unit", "text", "sentence"),
    *("paperId", "title", "year", "doi", "retracted"),
)


def serialize_values(selection: ValueSelection, request: QuantityRequest) -> Json:
    """Return the JSON of the page of `selection` that `request` asks for."""
    return {
        "property": selection.interval.name,
        "unit": selection.interval.unit,
        "total": selection.total,
        "papers": selection.paper_count,
        "notices": selection.plan.notices,
        "otherUnits": [{"unit": unit or "1", "total": total} for unit, total in selection.other_units],
        "values": [
            _serialize_value(value, paper, selection) for value, paper in selection.fetch_page(request)
        ],
    }


def write_values_csv(selection: ValueSelection, order: str) -> Iterator[str]:
    """Yield the header and one line for each value of `selection`, in `order`."""
    rows = (
        _serialize_value(value, paper, selection)
        | {"unit": selection.interval.unit, "retracted": "yes" if paper.record.retracted else "no"}
        for value, paper in selection.iter_values(order)
    )
    return write_csv_table(CSV_COLUMNS, ([row[column] for column in CSV_COLUMNS] for row in rows))


def _serialize_value(value: ReportedValue, paper: Paper, selection: ValueSelection) -> Json:
    sentence = paper.annotation.sentences[value.sentence_index].text
    return {
        "paperId": paper.id,
        "title": paper.title,
        "year": paper.record.year,
        "doi": paper.record.doi or None,
        "retracted": paper.record.retracted,
        "property": value.property,
        "entity": value.entity or None,
        "kind": value.kind,
        "value": value.value,
        "low": value.low,
        "high": value.high,
        "text": value.text,
        "sentence": selection.plan.collection.permissions.export_sentence(sentence),
    }
