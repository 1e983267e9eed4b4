from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.entities import Entity, MatchKind
from pipeline.languages import get_language
from pipeline.matching import Source
from pipeline.quantities import find_quantities

# The words that the rules react to, so that random text reaches their branches.
SHARED = "0 1 3 3. 20 30 2019 1.500 2,5 1,500 12'000 20.30 20:30 3:1 3.4. 03.04.2019 ½ € % M km - ʼ"
PIECES = {
    "fr": """un une deux vingt et demi neuf cent pour millions de d' l' le du à entre h heures ans
        mars sept 1er e XXe siècle années dernier midi trentaine tiers plus Lyon lyonnais Mme""",
    "de": """ein eine zwei halb halbe einhalb anderthalb dritte Mio. Euro Uhr um am bis zum vor
        Jahre jährige dreijährige stunde April Montagabend rund er Hamburgs Hamburg Kölner des ß""",
    "es": """un una uno dos treinta y medio media mil millones de del a las año años siglo XX por
        ciento º .º tercera parte Julio julio mañana hace más unos h Sevilla sevillano EE. UU.""",
    "it": "un due marzo milioni euro giorni martedì Germania",
}
GAPS = ["", " ", " ", " ", " ", "-", "/", ", ", ". ", "\u202f"]


@st.composite
def texts(draw):
    code = draw(st.sampled_from(sorted(PIECES)))
    pairs = st.tuples(st.sampled_from(f"{SHARED} {PIECES[code]}".split()), st.sampled_from(GAPS))
    return code, "".join(piece + gap for piece, gap in draw(st.lists(pairs, max_size=10)))


@settings(max_examples=400, derandomize=True, deadline=None)
@given(texts(), st.integers(0, 40), st.integers(0, 20))
def test_no_text_breaks_a_languages_rules_and_a_text_supports_its_quantities(case, start, length):
    code, text = case
    for entity in find_quantities(text, get_language(code)):
        assert text[entity.start : entity.end] == entity.text
        assert Source(text, code).match(entity, text).kind is not MatchKind.NONE
    part = text[start : start + length]
    other = " ".join(reversed(text.split()))
    match = Source(other, code).match(Entity(part, start, start + len(part)), text)
    assert match.kind is MatchKind.NONE or 0 <= match.source_start < match.source_end <= len(other)
