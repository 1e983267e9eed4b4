"""Which words a language has: from lists in its folder, or from simplemma."""

import gzip
from functools import cached_property, lru_cache
from importlib.resources.abc import Traversable


class WordLists:
    """The folder's common_words.txt.gz and proper_names.txt.gz. Either may be missing."""

    def __init__(self, folder: Traversable) -> None:
        self._folder = folder

    def __bool__(self) -> bool:
        return bool(self._common_words)

    def is_common_word(self, key: str) -> bool:
        return key in self._common_words

    def is_proper_name(self, key: str) -> bool:
        return key in self._proper_names

    def lemmas(self, key: str) -> frozenset[str]:
        return frozenset()

    @cached_property
    def _common_words(self) -> frozenset[str]:
        return self._read("common_words")

    @cached_property
    def _proper_names(self) -> frozenset[str]:
        return self._read("proper_names")

    def _read(self, name: str) -> frozenset[str]:
        file = self._folder / f"{name}.txt.gz"
        return frozenset(
            gzip.decompress(file.read_bytes()).decode().split() if file.is_file() else ()
        )


class Simplemma:
    """Its dictionary alone, packed: its guesses at unknown words would take names apart."""

    def __init__(self, code: str) -> None:
        # Imported late, since most English studies have no use for it.
        from simplemma.strategies import DictionaryLookupStrategy
        from simplemma.strategies.dictionaries import LOW_MEMORY_DICTIONARY_FACTORY

        self._code = code
        self._dictionary = DictionaryLookupStrategy(LOW_MEMORY_DICTIONARY_FACTORY)
        self._lemma = lru_cache(maxsize=20_000)(self._look_up)

    def is_common_word(self, key: str) -> bool:
        return self._lemma(key)[:1].islower()

    def is_proper_name(self, key: str) -> bool:
        """In German, any noun."""
        return self._lemma(key.capitalize())[:1].isupper()

    def lemmas(self, key: str) -> frozenset[str]:
        return frozenset(filter(None, map(self._lemma, (key, key.capitalize()))))

    def _look_up(self, word: str) -> str:
        if not word.isalpha():
            return ""
        spellings = dict.fromkeys((word, word.replace("ss", "ß")))  # Keys have no ß.
        lemmas = (self._dictionary.exact_lemma(each, self._code) for each in spellings)
        return next(filter(None, lemmas), "")
