"""Tests of the BibTeX that particular publishers and databases write."""

import pytest

from facetry.models.record import Author


def test_mode_conditionals_are_resolved(read_file):
    [record] = read_file(
        r"@article{a, title = {Mixing of $B\ifmmode \bar{B}\else \={B}\fi{}$"
        r" at 5\ifmmode^\circ\else\textdegree\fi{}},"
        r" author = {\ifmmode \mbox{\c{S}}\else \c{S}\fi{}ahin, A."
        r" and Kova\ifmmode \check{c}\else \v{c}\fi{}, B.}}"
    )
    assert record.title == r"Mixing of $B{\bar{B}}$ at 5°"
    assert record.authors == (Author("Şahin", "A."), Author("Kovač", "B."))


@pytest.mark.parametrize(
    ("macro", "journal"),
    [(r"\solphys", "Solar Physics"), (r"{\applopt}", "Applied Optics"), (r"\xyz", "XYZ")],
)
def test_journal_macro_is_expanded(read_file, macro, journal):
    assert read_file(f"@article{{a, title = {{Cracks}}, journal = {{{macro}}}}}")[0].journal == journal


def test_name_suffix_is_separate(read_file):
    [record] = read_file("@article{a, title = {Cracks}, author = {Author, Jr., Ann}}")
    assert record.authors[0].given == "Ann"
    assert record.authors[0].suffix.startswith("Jr")


def test_unread_fields_give_one_notice(read_file):
    _, _, notice = read_file("@article{a, title = {Cracks}, publisher = {P}, summary = {Text}, x = {}}\n" * 2)
    assert notice.message.endswith("not read: summary")


def test_one_repeated_field_is_reported(read_file):
    record, notice = read_file("@article{a, title = {Cracks}, title = {Fissures}}")
    assert record.title == "Cracks"
    assert notice.message.endswith("not read: a second title")
