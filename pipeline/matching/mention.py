"""An entity as the rules see it: its words, and what they mean where they stand."""

from bisect import bisect_right
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property, lru_cache

from pipeline.entities import QUANTITY_TYPES, TERM_TYPE, Entity
from pipeline.languages import Language
from pipeline.matching.lexicon import is_given_name
from pipeline.matching.passage import Passage
from pipeline.quantities.units import read_unit
from pipeline.quantities.values import Amount, Kind, Quantity
from pipeline.tokens import Span, Token

_PERSON_TYPES = ("PERSON", "PER")
_UNINFORMATIVE_TYPES = ("", "MISC")
_PHRASE_REACH = 5


@dataclass(frozen=True)
class Mention:
    words: list[Token]
    """Without a leading article."""
    type: str
    alone: Passage
    """The entity's text by itself."""
    in_context: list[Quantity]
    """The summary's quantities that the entity overlaps, with their bounds and units."""
    before: str
    """The word before those quantities in the summary."""
    after: list[str]
    """The next few words after them, up to any punctuation."""
    follows_the: bool
    """Whether "the" stands before its words, within the entity or in the summary."""

    @property
    def language(self) -> Language:
        return self.alone.language

    @property
    def keys(self) -> list[str]:
        return [word.key for word in self.words]

    @property
    def counted(self) -> str:
        """The word after "of" in the summary: jobs, for "hundreds" in "hundreds of jobs"."""
        first, second, *_ = (*self.after, "", "")
        if first in self.language.words("of"):
            return second
        return first if self.language.has("capitalised_nouns") else ""  # Hunderte Menschen.

    @property
    def is_typed_person(self) -> bool:
        return self.type in _PERSON_TYPES

    @property
    def is_untyped(self) -> bool:
        return self.type in _UNINFORMATIVE_TYPES

    @property
    def may_be_person(self) -> bool:
        """Types can be missing or wrong, so the words have a say."""
        if self.is_typed_person:
            return True
        first, *rest = self.keys
        if any(
            self.language.is_institution_word(key) or key in self.language.words("club_suffixes")
            for key in rest
        ):
            return False
        if self.is_untyped or first in self.language.words("honorifics"):
            return True
        return bool(rest) and is_given_name(first)

    @property
    def is_name(self) -> bool:
        """Whether a word outside its quantities has a capital, as in Euro 2016."""
        if self.is_typed_person and len(self.words) == 1 and self.words[0].is_capitalised:
            return True  # Summer, April.
        others = set(self.other_words)
        return any(word.is_capitalised and word.key in others for word in self.words)

    @cached_property
    def claims(self) -> list[list[Quantity]]:
        """The ways to read its quantities, the likeliest first."""
        alone, in_context = self.alone.quantities, self.in_context
        if not alone or self.is_name:
            return []
        if len(in_context) != len(alone):
            in_context = alone
        if len(alone) == 1 and alone[0].kind is Kind.DATE and alone[0].number:
            return [[self._year_or_count(in_context[0], alone[0].number)]]
        is_article = self.keys[0] in self.language.words("indefinite_articles")
        # The tagger's span says that "a third" is a share, whatever word follows it.
        is_share = is_article and in_context[0].kind is Kind.ORDINAL
        return [alone] if is_share or in_context is alone else [in_context, alone]

    def _year_or_count(self, in_context: Quantity, number: Decimal) -> Quantity:
        """Where the type doesn't say what "2000" is, its place in the summary does."""
        if self.type == "DATE":
            return self.alone.quantities[0]
        if self.type == "CARDINAL" and in_context.kind is Kind.DATE:
            readings = (*in_context.readings, Amount(Kind.NUMBER, number))
            return replace(in_context, kind=Kind.NUMBER, readings=readings)
        return in_context

    @cached_property
    def other_words(self) -> list[str]:
        """The content words outside its quantities, as "goals" in "three goals"."""
        keys = (key for n, key in enumerate(self.alone.keys) if not self.alone.is_in_quantity(n))
        return [key for key in keys if key not in self.language.words("function_words", "emphasis")]


def read_mention(entity: Entity, summary: str, language: Language) -> Mention:
    text, in_context, before, verb, after = entity.text, [], "", "", []
    if text and summary[entity.start : entity.end] == text:
        context = read_summary(summary, language)
        before = summary[max(entity.start - 5, 0) : entity.start]
        in_context = _overlapping(context, entity)
        text = _with_whole_numbers(context, entity, in_context)
        if in_context:
            verb = context.preceding(in_context[0].span.first)
            after = context.phrase_from(in_context[-1].span.end, _PHRASE_REACH)
    alone = Passage(text, language)
    words = _without_idle_capitals(alone, entity.type.upper())
    articles = language.words("definite_articles", "indefinite_articles")
    if (len(words) > 1 and words[0].key in articles and not _article_belongs(alone)) or (
        len(words) > 1
        and words[0].text.islower()
        and words[0].key in language.words("contractions")
    ):
        del words[0]
    follows_the = not language.words("definite_articles").isdisjoint(
        [alone[0].key, *before.lower().split()[-1:]]
    )
    return Mention(words, entity.type.upper(), alone, in_context, verb, after, follows_the)


@lru_cache(maxsize=16)
def read_summary(summary: str, language: Language) -> Passage:
    """Cached, since its entities are matched one after another."""
    return Passage(summary, language)


def _overlapping(context: Passage, entity: Entity) -> list[Quantity]:
    quantities = context.quantities
    first = bisect_right(quantities, entity.start, key=lambda q: context.offsets(q.span)[1])
    end = bisect_right(quantities, entity.end - 1, key=lambda q: context.offsets(q.span)[0])
    return quantities[first:end]


def _with_whole_numbers(context: Passage, entity: Entity, quantities: list[Quantity]) -> str:
    """Taggers cut "£1m" to "£1" or "1m". The claim is the whole sum, with its currency."""
    start, end = entity.start, entity.end
    for quantity in quantities:
        if quantity.numeral is None:
            continue
        first, last = quantity.numeral
        if quantity.kind is Kind.MONEY and not context[first - 1].key.isalnum():
            first = max(first - 1, quantity.span.first)
        is_part = quantity.kind in (Kind.MONEY, Kind.PERCENT) or context.attached(last)
        if is_part and (unit := read_unit(context, last)):
            last = min(unit[0], quantity.span.end)
        number_start, number_end = context.offsets(Span(first, last))
        if number_start < entity.end and entity.start < number_end:
            start, end = min(start, number_start), max(end, number_end)
    return context.text[start:end]


def _without_idle_capitals(alone: Passage, entity_type: str) -> list[Token]:
    """The capital of "Three" or "Last year" doesn't make a name. That of May does."""
    words = list(alone)
    if entity_type == TERM_TYPE:
        return [word._replace(text=word.key) for word in words]
    for index, word in enumerate(words):
        is_quantity = entity_type in QUANTITY_TYPES or alone.is_in_quantity(index)
        is_idle = (
            is_quantity
            and entity_type not in _PERSON_TYPES
            and alone.language.is_common_word(word.key)
        )
        if is_idle and word.key not in alone.language.meanings("months"):
            words[index] = word._replace(text=word.key)
        elif alone.language.has("capitalised_nouns") and alone.is_in_quantity(index - 1):
            words[index] = word._replace(text=word.key)  # 12.000 Besucher.
    return words


def _article_belongs(alone: Passage) -> bool:
    """The A of A9 is no article, and that of "a year" is a number."""
    if alone.keys[0] in alone.language.words("definite_articles"):
        return False
    is_number = any(quantity.span.first == 0 for quantity in alone.quantities)
    return is_number or bool(alone.attached(1)) or alone.text[alone[0].end] in "-."
