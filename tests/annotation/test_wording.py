import pytest

from annotation.wording import counted


@pytest.mark.parametrize(
    ("count", "noun", "words"),
    [
        (1, "summary", "1 summary"),
        (0, "entity", "0 entities"),
        (7, "day", "7 days"),
        (1200, "label", "1,200 labels"),
    ],
)
def test_a_count_takes_its_plural(count, noun, words):
    assert counted(count, noun) == words
