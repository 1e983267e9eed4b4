import pytest

from annotation.runtime.logs import redact


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("no amqp://lab:s3c@ret@db:5672//", "no amqp://lab:***@db:5672//"),
        ("no redis://:hunter2@db/0", "no redis://:***@db/0"),
        ("Server error: /join/abc_DEF-1/", "Server error: /join/***"),
        ("Server error: /reset/MQ/c2-9f/", "Server error: /reset/***"),
        ("Bearer nehr_" + "x" * 43, "Bearer nehr_***"),
        ("at http://127.0.0.1:8000/studies/a/", "at http://127.0.0.1:8000/studies/a/"),
    ],
)
def test_log_lines_hold_no_secrets(line, shown):
    assert redact(line) == shown
