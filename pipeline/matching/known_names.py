"""Names that stand for the same thing, and the words for a place's people."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from countryinfo import CountryInfo

from pipeline.languages import Language
from pipeline.matching.lexicon import with_endings, without_accents
from pipeline.tokens import PhraseTable, Token, keys_of


@dataclass(frozen=True, slots=True)
class KnownName:
    name: str
    referent: str
    """The usual name of what is meant."""
    is_place: bool
    is_demonym: bool = False
    needs_town: bool = False
    """It means this only after a town, as Mass does in "Boston, Mass"."""

    @property
    def is_acronym(self) -> bool:
        return " " not in self.name and self.name[-1].isupper()


@cache
def known_names(language: Language) -> PhraseTable[KnownName]:
    library = _from_library(language) if language.has("countryinfo") else ()
    names = {known.name: known for known in library}
    for row in language.rows("aliases"):
        names |= {name: KnownName(name, row[0], is_place=False) for name in row}
    # The table has the last word: the library gives "French" to Martinique as well.
    for row in language.rows("places"):
        for cell in row:
            name, mark = cell.lstrip("~>"), cell[0]
            names[name] = KnownName(
                name, row[0], is_place=True, is_demonym=mark == "~", needs_town=mark == ">"
            )
    # Names that differ only in letter case are one to a PhraseTable.
    table = {name.casefold(): known for name, known in names.items()}
    for known in names.values():
        for form in _forms(known, language):
            listed = table.setdefault(form.casefold(), known)
            # "Argentine" is the country, and in lower case a word for its people.
            if form.islower() and listed.referent == known.referent and not listed.is_demonym:
                table[form.casefold()] = replace(listed, name=form)
    return PhraseTable(table, language)


def demonym_forms(demonym: str, language: Language) -> list[str]:
    """Its other genders, numbers and cases, by the longest ending that the language lists."""
    rows = [row for row in language.rows("demonym_endings") if demonym.endswith(row[0][1:])]
    return with_endings(demonym, max(rows, key=lambda row: len(row[0]))) if rows else []


def _forms(known: KnownName, language: Language) -> list[str]:
    forms = [known.name]
    if known.is_demonym:
        forms += demonym_forms(known.name, language)
    elif not known.is_acronym:
        forms += (known.name + ending for ending in language.words("genitive_endings"))
    return [*forms, *map(without_accents, forms)]


@cache
def known_words(language: Language) -> frozenset[str]:
    """The known names that are one word."""
    names = known_names(language).meanings.items()
    return frozenset(keys[0] for keys, known in names if len(keys) == 1 and not known.needs_town)


def is_known_place(words: Sequence[Token], language: Language) -> bool:
    known = known_names(language).meanings.get(tuple(word.key for word in words))
    return known is not None and known.is_place and not known.needs_town


def _from_library(language: Language) -> Iterator[KnownName]:
    claims = defaultdict(list)
    for country in CountryInfo.all().values():
        referent = country["name"].removeprefix("The ")
        for name in (referent, *country.get("altSpellings", ())):
            is_code = name.isupper() and len(name) <= 3  # CAN, PER and AND are ISO codes.
            if not is_code and "," not in name and keys_of(name, language):
                yield KnownName(name, referent, is_place=True)
        for demonym in re.split("[,/]", country.get("demonym") or ""):
            if demonym and demonym != referent:
                claims[demonym].append(referent)
    for demonym, referents in claims.items():
        if len(referents) == 1:
            yield KnownName(demonym, referents[0], is_place=True, is_demonym=True)
