"""Names that stand for the same thing, and the words for a place's people."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from countryinfo import CountryInfo

from pipeline.languages import Language
from pipeline.matching.lexicon import without_accents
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
    names = {known.name: known for known in _from_library(language)}
    for row in language.rows("aliases"):
        names |= {name: KnownName(name, row[0], is_place=False) for name in row}
    # The table has the last word: the library gives "French" to Martinique as well.
    for row in language.rows("places"):
        for cell in row:
            name, mark = cell.lstrip("~>"), cell[0]
            names[name] = KnownName(
                name, row[0], is_place=True, is_demonym=mark == "~", needs_town=mark == ">"
            )
    for name, known in list(names.items()):
        names.setdefault(without_accents(name), known)
        if known.is_demonym and not name.endswith(("s", "sh", "ch", "ese")):
            names.setdefault(f"{name}s", known)
    return PhraseTable(names, language)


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
