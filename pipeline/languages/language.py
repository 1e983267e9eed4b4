"""A language: all that the rules know of its words, numbers, dates and sentences."""

from functools import cache, cached_property
from importlib.resources import files

from pipeline.languages.cldr import cldr_tables
from pipeline.languages.dictionaries import Simplemma, WordLists
from pipeline.languages.names import english_name
from pipeline.languages.tables import Row, read_tables

_FOLDERS = files("pipeline.languages")


class Language:
    """Get one from `get_language`. Its tables are read when first needed.

    A table that the language lacks is empty. Words are given and returned as token keys.
    """

    def __init__(self, code: str) -> None:
        self.code = code
        self._folder = _FOLDERS / code
        self.has_rules = self._folder.is_dir()
        """Whether it has a folder. If not, only digits, symbols and what CLDR gives are read."""
        self.rows = cache(self._rows)
        self.words = cache(self._words)
        self.meanings = cache(self._meanings)

    def __repr__(self) -> str:
        return f"Language({self.code!r})"

    @property
    def name(self) -> str:
        """In English."""
        return english_name(self.code)

    def has(self, trait: str) -> bool:
        """Whether it has a habit such as decimal_comma."""
        return trait in self.words("traits")

    @cached_property
    def dictionary(self) -> Simplemma | WordLists:
        return Simplemma(self.code) if self.has("simplemma") else WordLists(self._folder)

    @property
    def has_dictionary(self) -> bool:
        """If not, no word is known to be a common one."""
        return bool(self.dictionary)

    def is_common_word(self, key: str) -> bool:
        return key in self.words("more_common_words") or self.dictionary.is_common_word(key)

    def is_rare_word(self, key: str) -> bool:
        """Whether it is no name, though too rare for the folder's own list of common words."""
        return not self.is_proper_name(key) and self._rare_words.is_common_word(key)

    @cached_property
    def _rare_words(self) -> Simplemma | WordLists:
        return Simplemma(self.code) if self.has("simplemma_for_rare_words") else self.dictionary

    def is_proper_name(self, key: str) -> bool:
        return self.dictionary.is_proper_name(key) or key in self.words("more_names")

    def is_function_word(self, key: str) -> bool:
        return key in self.words("function_words")

    def is_institution_word(self, key: str) -> bool:
        """Council, court, minister: a word that means the same with or without its capital."""
        return self.has_noun("institution_words", key)

    def has_noun(self, table: str, key: str) -> bool:
        """Whether the table has the word, its singular, or the last part of its compound."""
        words = self.words(table)
        if self.has("compounds"):
            return any(each.endswith(tuple(words)) for each in (key, key[:-1], key[:-2]))
        return key in words or key[:-1] in words

    @cached_property
    def _tables(self) -> list[dict[str, list[Row]]]:
        """The folder's come last, so that their meanings win."""
        own = read_tables(self._folder) if self.has_rules else {}
        if any("self_contained" in row for row in own.get("traits", ())):
            return [own]
        common = read_tables(_FOLDERS / "common")
        return [common, cldr_tables(self.code, common), own]

    def _rows(self, name: str) -> tuple[Row, ...]:
        """The lines of a table, as they are written."""
        return tuple(row for tables in self._tables for row in tables.get(name, ()))

    def _words(self, *names: str) -> frozenset[str]:
        """Every cell of these tables."""
        rows = (row for name in names for row in self.rows(name))
        return frozenset(cell.casefold() for row in rows for cell in row)

    def _meanings(self, name: str) -> dict[str, str]:
        """For a table whose lines give a meaning and then its words: each word's meaning."""
        return {word.casefold(): meaning for meaning, *words in self.rows(name) for word in words}
