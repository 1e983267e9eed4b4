import pytest

from pipeline.matching import Source

SOURCE = "Police said that Bill O'Dowd of NASA sent the bill to Halden Port Authority by iPhone."


@pytest.mark.parametrize(
    "summary",
    [
        "Bill O'Dowd sent the bill.",
        "The police wrote to NASA and Halden Port Authority by iPhone.",
        "He flew to New York and Lisbon on Friday, 3 May, and may stay.",
        "The US told us that Mr Brown met John Smith.",
        "Lindqvist met Anna el Bahri.",
        "The upcoming, groundbreaking tour reached Lindqvist.",
        "O'Dowd didn't drive 5 km. He walked to Tromsø.",
    ],
)
@pytest.mark.parametrize("flatten", [str.lower, str.upper])
def test_capitals_come_from_the_source_and_else_from_the_dictionary(summary, flatten):
    assert Source(SOURCE).with_capitals(flatten(summary)) == summary


@pytest.mark.parametrize("summary", ["40 people sailed.", "He told Brown of the bill.", "", "ß İ"])
def test_a_summary_that_lacks_no_name_is_left_alone(summary):
    assert Source(SOURCE).with_capitals(summary) == summary


def test_without_a_dictionary_only_the_source_gives_capitals():
    source = Source("Il sindaco di Milano ha parlato.", "it")

    assert source.with_capitals("il sindaco lascia milano") == "Il sindaco lascia Milano"
