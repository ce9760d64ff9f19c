"""Progress reports, as text and as events."""

from facetry.progress import EVENTS_VARIABLE, MessageEvent, parse_events, print_message, track_progress


def test_output_is_text_by_default(monkeypatch, capsys):
    monkeypatch.delenv(EVENTS_VARIABLE, raising=False)
    with track_progress("Reading", 4) as bar:
        bar.update(4)
    print_message("Done")
    output = capsys.readouterr()
    assert "Reading: 100%" in output.err and output.err.endswith("Done\n") and not output.out


def test_parse_events_returns_the_latest_state_of_each_task(monkeypatch, capsys):
    monkeypatch.setenv(EVENTS_VARIABLE, "1")
    with track_progress("Reading: a|b", 4, "files") as bar:
        print_message("First line\nsecond line")
        bar.update(3)
    with track_progress("Reading: a|b") as bar:
        bar.update(7)
    first_task, message, second_task = parse_events(capsys.readouterr().err.split("\n"))
    assert (first_task.label, first_task.unit, first_task.percent) == ("Reading: a|b", "files", 75)
    assert message == MessageEvent("First line\nsecond line")
    assert (second_task.completed, second_task.percent, second_task.remaining_seconds) == (7, None, None)


def test_message_event_escapes_an_undecodable_file_name(monkeypatch, capsys):
    monkeypatch.setenv(EVENTS_VARIABLE, "1")
    print_message("Skipped \udce9.ris")
    assert parse_events([capsys.readouterr().err]) == [MessageEvent("Skipped \\udce9.ris")]


def test_parse_events_keeps_other_output_as_messages():
    lines = ["Error: the disk is full", "", '{"type": "other"}', "12"]
    assert parse_events(lines) == [MessageEvent(line) for line in lines if line]
