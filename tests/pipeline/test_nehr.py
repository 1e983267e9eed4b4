import pytest

from pipeline.entities import Entity, MatchKind
from pipeline.nehr import nehr, score_entities

EXACT, VARIATION, NONE = MatchKind


@pytest.mark.parametrize(
    ("matches", "risk", "exact_risk"),
    [
        ([EXACT, EXACT], 0, 0),
        ([NONE], 100, 100),
        ([EXACT, VARIATION, NONE, NONE], 50, 75),
        ([], None, None),
    ],
)
def test_nehr_is_the_share_of_entities_not_found(matches, risk, exact_risk):
    assert nehr(matches) == risk
    assert nehr(matches, variations=False) == exact_risk


def test_equal_shares_give_the_very_same_number():
    assert len({nehr([NONE, EXACT, EXACT] * repeats) for repeats in range(1, 50)}) == 1


def test_every_mention_counts():
    summary = "Rome, Rome, Rome and Oslo"
    entities = [Entity(summary[i : i + 4], i, i + 4, "GPE") for i in (0, 6, 12, 21)]

    assert score_entities("They met in Oslo.", summary, entities).nehr == 75
