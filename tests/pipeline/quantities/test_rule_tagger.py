import re

import pytest

from pipeline.languages import get_language
from pipeline.quantities import find_quantities

# Model-labelled. Each entity is marked as [text TYPE].
CASES = [
    "[More than 400 CARDINAL] ran, and [twenty-five CARDINAL] fell.",
    "It has [2.5 million CARDINAL] users, [half a million CARDINAL] of them new.",
    "[Hundreds of thousands CARDINAL] came, [two-thirds CARDINAL] by train.",
    "They won [3-1 CARDINAL] with a [third ORDINAL] goal, her [21st ORDINAL].",
    "[Some 2000 CARDINAL] fans came in [2000 DATE].",
    "It cost [£5m MONEY], [US$3.2bn MONEY], [40m euros MONEY] or [50p MONEY].",
    "He paid a [$5 MONEY] fee on [$ 160 million MONEY] .",
    "It costs [£3-5m MONEY] a year, or [millions of pounds MONEY].",
    "It rose [between 10 and 15% PERCENT], from [5% PERCENT] to [7 per cent PERCENT].",
    "They walked [10km QUANTITY] at [-5C QUANTITY] with [nearly 12st QUANTITY] of kit.",
    "It passed on [Monday, March 4th, 2019 DATE], not [Sept. 14 DATE] or [2019-03-04 DATE].",
    "It ran from [3 DATE] to [5 May DATE] in the [2014-15 DATE] season.",
    "In [March DATE] [30 CARDINAL] people died.",
    "It grew in [the early 1990s DATE], [last year DATE] and [earlier this month DATE].",
    "It shut [two and a half years ago DATE], after [a decade DATE].",
    "He stays until [the end of the season DATE].",
    "It doubled in [the past five years DATE].",
    "The [39-year-old DATE] met Holm, [41 DATE], [yesterday DATE].",
    "It rang at [about 9.30pm TIME], [21:30 BST TIME] and [noon TIME].",
    "It took [half an hour TIME] on [Saturday night TIME].",
    "🎉\r\n [Three CARDINAL] came.",
    "It gives information about [two CARDINAL] films.",
    "Ilse May said that they may march in a protest.",
    "No one is one of them, at first.",
    "The A9, the G20, COVID-19, 3D and League One.",
    "They sat in the sun by a spring, and saw it fall.",
    "",
]
MARK = re.compile(r"\[([^]]+) ([A-Z]+)\]")


@pytest.mark.parametrize("marked", CASES)
def test_quantities_are_spanned_and_typed(marked):
    text = MARK.sub(r"\1", marked)
    found = [
        (text[entity.start : entity.end], entity.type)
        for entity in find_quantities(text, get_language("en"))
    ]
    assert found == MARK.findall(marked)
