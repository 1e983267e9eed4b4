from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.entities import Entity, MatchKind
from pipeline.languages import get_language
from pipeline.matching import RULES, Source
from pipeline.matching.evidence import find_evidence
from pipeline.quantities import find_quantities
from pipeline.sentences import split_sentences

# The words that the rules react to, so that random text reaches their branches.
PIECES = """
0 1 3 5 12 21 30 400 2015 1990 1,000 2.5 0.0 21:30 9.30 3.3.2019 ٣ ½ ⅓ ² 1e999
99999999999999999999999999999 a an the of and to for between from in more than nearly about or
over last next past ago early aged old one two twenty hundred million dozen half third quarter
first second point minus nil st nd th s m bn k £ $ € US$ % & + - − pm a.m. o'clock noon GMT May
March Sept Monday night year years pounds km hundreds Mr Ms Dr Ilse Varnholt Varnhold M. J.K. U.S.
UK WHO French University City United Ltd FC Council won Malmö Malmo\u0308 İ ß ﬁ ǅ 北京 🎉 ' 's ’ Â ʼ
\u200b \u00ad \x00 al Varnholts River Mount Islands Secretary State MP North Mass TfL at on
""".split()  # noqa: SIM905
GAPS = [
    "",
    " ",
    " ",
    " ",
    " ",
    "-",
    "–",
    " - ",
    "/",
    ", ",
    ". ",
    "\n",
    "\r\n",
    "\u00a0",
    " (",
    '" ',
]

word_salad = st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from(GAPS)), max_size=12).map(
    lambda pairs: "".join(piece + gap for piece, gap in pairs)
)
any_text = st.one_of(word_salad, word_salad, st.text(st.characters(), max_size=40))
types = st.sampled_from(["", "PERSON", "PER", "ORG", "GPE", "DATE", "CARDINAL", "misc"])


@st.composite
def summary_and_entity(draw):
    summary = draw(any_text)
    start = draw(st.integers(0, len(summary)))
    end = draw(st.integers(start, len(summary)))
    return summary, Entity(summary[start:end], start, end, draw(types))


@settings(max_examples=600)
@given(any_text, summary_and_entity())
def test_no_text_breaks_the_matcher_or_its_offsets(other, case):
    summary, entity = case
    text = f"{other} {summary.swapcase()}"
    match = Source(text).match(entity, summary)
    if match.kind is MatchKind.NONE:
        assert (match.rule, match.source_start, match.source_end) == (None, None, None)
    else:
        assert 0 <= match.source_start < match.source_end <= len(text)
        assert (match.rule in RULES) == (match.kind is MatchKind.VARIATION)


@settings(max_examples=200)
@given(any_text, summary_and_entity())
def test_evidence_lies_in_the_source_and_agrees_with_the_match(text, case):
    summary, entity = case
    source = Source(text)
    evidence = find_evidence(source, summary, entity)
    assert all(0 <= each.start < each.end <= len(text) for each in evidence)
    is_matched = source.match(entity, summary).kind is not MatchKind.NONE
    assert any(each.kind == "match" for each in evidence) == is_matched


@settings(max_examples=300)
@given(any_text.filter(str.strip), types)
def test_text_matches_itself_exactly(text, entity_type):
    entity = Entity(text, 0, len(text), entity_type)
    assert Source(text).match(entity, text).kind is MatchKind.EXACT


@settings(max_examples=400)
@given(any_text)
def test_quantities_are_ordered_spans_that_a_copy_of_the_text_supports(text):
    end = 0
    for entity in find_quantities(text, get_language("en")):
        assert end <= entity.start < entity.end
        assert text[entity.start : entity.end] == entity.text
        assert Source(text).match(entity, text).kind is not MatchKind.NONE
        end = entity.end


@given(st.integers(0, 10**9), st.integers(0, 10**9))
def test_precise_number_matches_no_other(claimed, stated):
    claimed = 10 * claimed + 1
    summary = f"{claimed:,} people came."
    entity = Entity(f"{claimed:,}", 0, len(f"{claimed:,}"))
    for number in (stated, claimed - 1, claimed, claimed + 1):
        match = Source(f"In all, {number:,} people came.").match(entity, summary)
        assert (match.kind is not MatchKind.NONE) == (number == claimed)


@given(any_text)
def test_sentences_hold_everything_but_white_space(text):
    spans = split_sentences(text, get_language("en"))
    assert "".join("".join(text[start:end] for start, end in spans).split()) == "".join(
        text.split()
    )
    assert all(start < end for start, end in spans)
