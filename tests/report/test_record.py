from html.parser import HTMLParser

import numpy as np
import pytest

from sayso import BadInput, Event
from sayso.report.page import write_page
from sayso.report.record import Recorder, read_record

MARKUP = '<script>alert("x")</script>'


def record(folder, text):
    recorder = Recorder(folder, {"world": text})
    thing = {"id": 1, "name": text, "position": [0, 0, 0], "boxes": {"fixed": [1, 2, 3, 4]}}
    recorder(Event("request", 0.0, {"text": text}))
    recorder(Event("look", 0.0, {"things": [thing], "held": None}, {"fixed": np.zeros((8, 8, 3), np.uint8)}))


def test_the_page_keeps_text_as_text_and_needs_no_other_file(tmp_path):
    record(tmp_path, MARKUP)
    tags, links, parser = [], [], HTMLParser()

    def on_tag(tag, attributes):
        tags.append(tag)
        links.extend(value for key, value in attributes if key in ("src", "href"))

    parser.handle_starttag = on_tag
    parser.feed(page := write_page(tmp_path).read_text())
    assert "script" not in tags and "&lt;script&gt;" in page
    assert [link[:16] for link in links] == ["data:image/jpeg;"]


def test_an_earlier_record_is_kept(tmp_path):
    for text in ("first", "second", "third"):
        record(tmp_path, text)
    assert [read_record(tmp_path / name)[0]["world"] for name in ("earlier-1", "earlier-2", "")] == [
        "first",
        "second",
        "third",
    ]


def test_a_log_that_a_kill_cut_short_opens(tmp_path):
    record(tmp_path, "a")
    (log := tmp_path / "events.jsonl").write_bytes(log.read_bytes()[:-9])
    assert [event["kind"] for event in read_record(tmp_path)[1]] == ["request"]


def test_a_newer_log_is_refused(tmp_path):
    (tmp_path / "events.jsonl").write_text('{"format": "sayso-events", "version": 2}\n')
    with pytest.raises(BadInput, match="version 2"):
        read_record(tmp_path)
