"""Control characters in a request reach neither its search record nor the command that repeats it."""

import io
import re

import pytest

from facetry.parameters import strip_value

CONTROL_PATTERN = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def test_parameter_keeps_only_tabs_and_line_breaks():
    assert strip_value(" a\0b \x1b[31mc\x07\r\nd\te\x0cf\x9b ") == "ab c\nd\te\nf"


@pytest.mark.parametrize("has_sheet", [False, True])
def test_search_record_has_no_control_characters(client, has_sheet):
    form = {
        "format": "txt",
        "statement": "Dark\0 matter \x1b[31mheats stars",
        "heading": "A\x1b]0;title\x07",
        "cited": "x\x08y",
        "q": "dark\x7f",
        "not": "journal:\x1b[2J",
    }
    if has_sheet:
        form["sheet"] = (
            io.BytesIO(b"id,statement,known\nR\x1b1,Dark matter \x1b[31mheats stars,z\x07\n"),
            "a.csv",
        )
    record = client.post("/papers/evidence/export", data=form).text
    assert "-- 'Dark matter heats stars'" in record
    assert not CONTROL_PATTERN.search(record)
