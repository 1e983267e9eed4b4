"""Which language a text is in, by CLD2."""

import pycld2

from pipeline.errors import NehrError
from pipeline.languages.names import language_code

_DEFAULT = "en"
_MOST_CHARACTERS = 20_000
_LEAST_PLAIN_WORDS = 6
"""With fewer, and no letter that English lacks, a few names decide the guess."""


def detect_language(text: str) -> str:
    """The language's code. Where the detector is unsure, that of English.

    >>> detect_language("Die Brücke wurde am Montag gesperrt."), detect_language("Ilse met Per.")
    ('de', 'en')
    """
    words = text[:_MOST_CHARACTERS].split()
    if len(words) < _LEAST_PLAIN_WORDS and text.isascii():
        return _DEFAULT
    printable = "".join(filter(str.isprintable, " ".join(words)))  # CLD2 refuses the others.
    is_sure, _, guesses = pycld2.detect(printable, isPlainText=True, hintLanguage=_DEFAULT)
    code = guesses[0][1]
    try:
        # Informal English is often taken for Scots.
        return language_code(code) if is_sure and code != "sco" else _DEFAULT
    except NehrError:  # CLD2 has codes of its own, for a script alone and for no language.
        return _DEFAULT
