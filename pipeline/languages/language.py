"""A language: all that the rules know of its words, numbers, dates and sentences."""

from functools import cache, cached_property
from importlib.resources import files

from pipeline.languages.names import english_name
from pipeline.languages.tables import Row, read_dictionary, read_tables


class Language:
    """Get one from `get_language`. Its tables are read when first needed.

    A table that the language lacks is empty. Words are given and returned as token keys.
    """

    def __init__(self, code: str) -> None:
        self.code = code
        self._folder = files("pipeline.languages") / code
        self.has_rules = self._folder.is_dir()
        """Whether it has a folder. If not, only digits, symbols and what CLDR gives are read."""
        self.rows = cache(self._rows)
        self.words = cache(self._words)
        self.meanings = cache(self._meanings)
        self._dictionary = cache(lambda name: read_dictionary(self._folder, name))

    def __repr__(self) -> str:
        return f"Language({self.code!r})"

    @property
    def name(self) -> str:
        """In English."""
        return english_name(self.code)

    def has(self, trait: str) -> bool:
        """Whether it has a habit such as decimal_comma."""
        return trait in self.words("traits")

    @property
    def has_dictionary(self) -> bool:
        """If not, no word is known to be a common one."""
        return bool(self._dictionary("common_words"))

    def is_common_word(self, key: str) -> bool:
        return key in self._dictionary("common_words")

    def is_proper_name(self, key: str) -> bool:
        return key in self._dictionary("proper_names")

    def is_function_word(self, key: str) -> bool:
        return key in self.words("function_words")

    def is_institution_word(self, key: str) -> bool:
        """Council, court, minister: a word that means the same with or without its capital."""
        words = self.words("institution_words")
        return key in words or key[:-1] in words

    @cached_property
    def _tables(self) -> dict[str, list[Row]]:
        return read_tables(self._folder) if self.has_rules else {}

    def _rows(self, name: str) -> tuple[Row, ...]:
        """The lines of a table, as they are written."""
        return tuple(self._tables.get(name, ()))

    def _words(self, *names: str) -> frozenset[str]:
        """Every cell of these tables."""
        rows = (row for name in names for row in self.rows(name))
        return frozenset(cell.casefold() for row in rows for cell in row)

    def _meanings(self, name: str) -> dict[str, str]:
        """For a table whose lines give a meaning and then its words: each word's meaning."""
        return {word.casefold(): meaning for meaning, *words in self.rows(name) for word in words}
