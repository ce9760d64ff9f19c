"""Fixtures for passage search: a small collection with full texts."""

import io

import pytest
from PIL import Image

from facetry.models.record import Paragraph, Record
from indexer.jobs.import_files import ImportOptions, index_entries


@pytest.fixture(scope="session")
def index_records(home_settings, solr):
    """A function that indexes `records` into the collection `name`; keywords are `ImportOptions`."""

    def run_import(name, *records, settings=home_settings, **options):
        index_entries(settings, name, "tests", records, ImportOptions(**options))

    return run_import


@pytest.fixture(scope="session")
def figure_png():
    """The bytes of a small PNG image."""
    buffer = io.BytesIO()
    Image.new("RGB", (4, 4)).save(buffer, "PNG")
    return buffer.getvalue()


@pytest.fixture(scope="session")
def full_text_collection(index_records, figure_png):
    """The name of a collection with two closed full texts."""
    filler = "The cages were cleaned on the following day. " * 120
    paragraphs = (
        Paragraph("Quokkas were fed aspirin in a walled garden.", "Methods", 2),
        Paragraph("The walled garden has a secret gate.", "Methods", 2),
        Paragraph("Aspirin halved <b>stroke</b> in quokkas.", "Results", 3),
        Paragraph("Figure 1. Survival of the herd.", "Results", 3, caption=True, image=figure_png),
        Paragraph(f"First words. {filler}One numbat escaped. {filler}Last words.", "Notes", 4),
        *(Paragraph(f"Wombat number {100 + index} slept.", "Appendix", 5) for index in range(70)),
    )
    index_records(
        "library",
        Record(
            id="a/1", title="A trial in a zoo", abstract="We fed animals.", date="2020", full_text=paragraphs
        ),
        Record(id="b", title="Burrows", date="2024", full_text=(Paragraph("A wombat digs deep and long."),)),
        Record(id="c", title="Aspirin in people", abstract="Aspirin thins the blood.", retracted=True),
        Record(id="d", title="MoS2 and leukemic IL6 cells"),
        *(
            Record(id=f"o{index}", title=f"Orbit {100 + index}", abstract="A comet passes.")
            for index in range(30)
        ),
    )
    return "library"
