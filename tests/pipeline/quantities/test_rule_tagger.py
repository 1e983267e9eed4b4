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
OTHER_CASES = {
    "fr": [
        "Il annonce [mardi 3 mars DATE] un plan de [2,5 Md€ MONEY] sur [cinq ans DATE].",
        "Elle a [52,3 % PERCENT] des voix au [second ORDINAL] tour, [hier soir TIME].",
        "Il y a [plus de 12 000 CARDINAL] fans et [une centaine CARDINAL] de bus à [22h15 TIME].",
        "Il coûte [entre 3 et 5 millions d'euros MONEY], [un tiers CARDINAL] de [2019 DATE].",
        "Il fait [-5 °C QUANTITY] à [1 500 m QUANTITY] depuis [début mars DATE].",
        "Il est né au [XXe siècle DATE], [il y a quarante ans DATE].",
        "Un homme et une femme ont un vélo neuf.",
        "Un jour, le premier ministre a été mis en quarantaine avec les premiers secours.",
        "Il a vu la demi-finale, le G20 et le Covid-19.",
    ],
    "de": [
        "Am [Dienstag, dem 3. März 2020 DATE], kamen [2,5 Mrd. Euro MONEY] an.",
        "[3. April DATE]: Der [45-Jährige DATE] kam [gestern Abend TIME] um [22.15 Uhr TIME].",
        "[Rund 100 CARDINAL] Helfer und [mehrere Tausend CARDINAL] Fans sahen das [3:1 CARDINAL].",
        "Er wurde [2010 DATE] Bürgermeister, und [2000 CARDINAL] Menschen kamen.",
        "Es kamen [Hunderte CARDINAL] zur [90. ORDINAL] Minute, [vor drei Jahren DATE].",
        "Er bekam eine [dreijährige DATE] Strafe und [anderthalb Prozent PERCENT].",
        "Einer der Männer sah am Morgen eine Frau, in erster Linie einen Gast.",
        "August Varnholt und die Elf achten auf Erste Hilfe.",
    ],
    "es": [
        "El [martes 3 de marzo DATE] dio [2.500 millones de euros MONEY], un [52,3 % PERCENT].",
        "Murió [anoche TIME] a las [22.15 horas TIME] con [treinta y nueve años DATE].",
        "[Un centenar CARDINAL] de bomberos hizo [unos 300 kilómetros QUANTITY].",
        "Vio a las [tres CARDINAL] hermanas a las [tres TIME], [hace un año DATE].",
        "Quedó [3.º ORDINAL] en [los años 80 DATE] y a [finales de 1999 DATE].",
        "Uno de ellos vio el mar por la mañana con unos amigos, y cada uno pagó.",
        "Julio Varnholt y el primer ministro cuidan el medio ambiente en Santo Domingo.",
    ],
    "it": [
        "Il [3 marzo 2020 DATE] erano [1.500 CARDINAL], il [2,5% PERCENT], in [5 giorni DATE].",
        "Sei un uomo a second may.",
    ],
}
MARK = re.compile(r"\[([^]]+) ([A-Z]+)\]")


@pytest.mark.parametrize(
    ("code", "marked"),
    [(code, case) for code, cases in {"en": CASES, **OTHER_CASES}.items() for case in cases],
)
def test_quantities_are_spanned_and_typed(code, marked):
    text = MARK.sub(r"\1", marked)
    found = [
        (text[entity.start : entity.end], entity.type)
        for entity in find_quantities(text, get_language(code))
    ]
    assert found == MARK.findall(marked)
