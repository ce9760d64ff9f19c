"""Tests of encoding detection and of the `encoding` parameter."""

import gzip

import pytest

from facetry.errors import InputError
from facetry.models.record import Notice, Rejection
from tests.indexer.sources.entries import list_titles


def make_ris(title):
    return f"TY  - JOUR\nTI  - {title}\nPY  - 2020\nER  - \n"


@pytest.mark.parametrize("title", ["A β-blocker", "γ-ray bursts", "5 µm", "Ångström", "温度"])
def test_valid_utf_8_is_utf_8(read_file, title):
    assert [record.title for record in read_file(make_ris(title))] == [title]
    assert list_titles(read_file(make_ris(title), encoding="windows-1250")) == [title]


@pytest.mark.parametrize(
    ("encoding", "title"),
    [
        ("cp1250", "Wpływ temperatury na właściwości stali"),
        ("cp1250", "Růst řas v českých řekách"),
        ("cp1250", "A note by Kamiński and Petrović"),
        ("iso8859_2", "Właściwości związków żelaza"),
        ("cp1254", "Çağdaş öğretim yaklaşımları"),
        ("mac_roman", "Étude des propriétés de la région à Zürich"),
        ("cp1251", "Влияние температуры на рост растений"),
        ("koi8_r", "Влияние температуры на рост растений"),
        ("cp1253", "Η επίδραση της θερμοκρασίας στην ανάπτυξη των φυτών"),
        ("gbk", "A note by 张三 and 李四光"),
        ("gbk", "温度对植物生长的影响"),
        ("shift_jis", "温度が植物の成長に及ぼす影響"),
    ],
)
def test_code_page_is_detected_and_reported(read_file, encoding, title):
    notice, record = read_file(make_ris(title).encode(encoding))
    assert record.title == title
    assert "--encoding" in notice.message


@pytest.mark.parametrize(
    "title",
    [
        "Müller cells",
        "Crohn’s disease at 37 °C – “5 µm” ± 2 per m²",
        "Sørensen, Muñoz, Lefèvre and Gonçalves",
        "São Paulo, l’œuvre and Þórður",
        "A cost of £5, ½ of €10 © 2020",
        "Uptake of [¹¹C]PiB and ¹²³I",
        "GBP£20 a year",
        "Peñalver, Delclòs, Lefèvre, João, Sørensen, Muñoz and Szczepañski",
        "CAFÉ” and Straße",
    ],
)
def test_windows_1252_is_preferred(read_file, title):
    assert list_titles(read_file(make_ris(title).encode("cp1252"))) == [title]


def test_unambiguous_windows_1252_has_no_notice(read_file):
    [record] = read_file(make_ris("Müller’s cells").encode("cp1252"))
    assert record.title == "Müller’s cells"


def test_requested_encoding_resolves_ambiguity(read_file):
    content = make_ris("Erdős numbers").encode("cp1250")
    notice, _ = read_file(content)
    assert isinstance(notice, Notice)
    assert '"Erdõs"' in notice.message
    [record] = read_file(gzip.compress(content), encoding="Windows-1250")
    assert record.title == "Erdős numbers"


@pytest.mark.parametrize("encoding", ["klingon", "rot13", "hex"])
def test_unknown_encoding_raises_input_error(read_file, encoding):
    with pytest.raises(InputError, match="not a known encoding"):
        read_file("", encoding=encoding)


def test_concatenated_windows_1252_and_utf_8_are_both_decoded(read_file):
    content = make_ris("Müller").encode("cp1252") * 5 + make_ris("Ødegård’s").encode("utf-8-sig")
    assert list_titles(read_file(content)) == ["Müller"] * 5 + ["Ødegård’s"]


def test_invalid_byte_in_utf_8_rejects_only_its_record(read_file):
    record, rejection = read_file(make_ris("β and γ").encode() + make_ris("Müller").encode("cp1252"))
    assert record.title == "β and γ"
    assert isinstance(rejection, Rejection)
