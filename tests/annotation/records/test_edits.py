from annotation.records.edits import MarkContent, content_json
from annotation.records.labels import MarkLabel
from annotation.records.types import Span


def test_the_history_keeps_a_span_as_an_object_as_earlier_releases_did():
    assert content_json(MarkContent(Span(0, 4), (MarkLabel.BENIGN,))) == {
        "span": {"start": 0, "end": 4},
        "labels": ["Benign"],
        "note": "",
        "evidence": None,
    }
