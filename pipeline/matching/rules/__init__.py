"""The variation rules, in the order in which they are tried.

To add one, write a function that yields the source's spans for a mention, and list it here.
A rule's name is stored with every match, so it never changes.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from pipeline.matching.mention import Mention
from pipeline.matching.passage import Passage
from pipeline.matching.rules import (
    acronyms,
    aliases,
    clubs,
    counts,
    forms,
    inflection,
    landforms,
    misspellings,
    name_parts,
    organisations,
    people,
    towns,
    values,
)
from pipeline.matching.rules.values import same_value
from pipeline.quantities.values import Kind
from pipeline.tokens import Span


@dataclass(frozen=True, slots=True)
class Rule:
    name: str
    find: Callable[[Passage, Mention], Iterable[Span]]
    description: str
    is_last_resort: bool = False
    """Its finds are shown as evidence only when no earlier rule has any."""


REGISTRY = (
    Rule("accents", forms.accents, "The same name with other accents or apostrophes."),
    Rule("number", same_value(Kind.NUMBER), "The same number, written another way."),
    Rule("ordinal", same_value(Kind.ORDINAL), "The same ordinal, written another way."),
    Rule("money", same_value(Kind.MONEY), "The same sum in the same currency."),
    Rule("percent", same_value(Kind.PERCENT), "The same percentage, written another way."),
    Rule("unit", same_value(Kind.MEASURE), "The same measure, with its unit written another way."),
    Rule("duration", same_value(Kind.DURATION), "The same length of time."),
    Rule("age", same_value(Kind.AGE), "The same age, written another way."),
    Rule("date", same_value(Kind.DATE), "The same date, written another way or in less detail."),
    Rule("time", same_value(Kind.TIME), "The same time of day, written another way."),
    Rule("range", values.several_values, "A range, score or pair whose values are all given."),
    Rule("company_suffix", organisations.company_suffix, "The name with or without Ltd or Inc."),
    Rule("word_form", forms.word_form, "A word abbreviated, spelled out or in American spelling."),
    Rule("inflection", inflection.inflection, "The same name in another case, gender or number."),
    Rule(
        "acronym", acronyms.acronym, "The initials of a name, or a well-known acronym spelled out."
    ),
    Rule("alias", aliases.alias, "Another usual name of the same place, body or event."),
    Rule("demonym", aliases.demonym, "A place and the word for its people."),
    Rule("title", people.title, "A name in the source, with a title added or changed."),
    Rule("short_name", people.short_name, "A person's name, shortened or without middle names."),
    Rule("word_order", organisations.word_order, "The words of a body's name in another order."),
    Rule("descriptor", organisations.descriptor, "The name with or without a word such as City."),
    Rule("plural", forms.plural, "The singular or plural of a name."),
    Rule("town_demonym", towns.town_demonym, "A town and the regular word for its people.", True),
    Rule("split_name", people.split_name, "The two words of a name, given apart.", True),
    Rule("club", clubs.club, "A club's full name, where the source has its short one.", True),
    Rule("bound", values.bound, "A bound that a value within 10% of it satisfies.", True),
    Rule("rounding", values.rounding, "A rounding of a value within 10% of it.", True),
    Rule("magnitude", values.magnitude, "Dozens or hundreds of things that are counted.", True),
    Rule("misspelling", misspellings.misspelling, "A name with a slip of spelling.", True),
    Rule("facility", landforms.facility, "The name with a word such as Airport.", True),
    Rule("name_in_parts", name_parts.name_in_parts, "A first name and surname, each alone.", True),
    Rule("country_prefix", name_parts.country_prefix, "A body with its country in front.", True),
    Rule("multiple", counts.multiple, "A count that is given as once or twice.", True),
    Rule("streak", counts.streak, "The length of a run, and the latest of that run.", True),
    Rule("anniversary", counts.anniversary, "As many years as an anniversary marks.", True),
    Rule("family", people.family, "A surname and its plural, for the family.", True),
    Rule("name_particle", people.name_particle, "A name with or without al- or el-.", True),
    Rule("landform", landforms.landform, "The name with a word such as River or Mount.", True),
)
