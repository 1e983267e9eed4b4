"""Number words that count nothing in the source: pronouns, adverbs, and a text's own order."""

from pipeline.quantities.numerals import Form, read_numeral
from pipeline.tokens import Gap, Tokens, phrase_table

_MOST_PARTS = 10
_REACH = 3
"""How many words may stand between a count and its noun: two very different topics."""
_PARTNER_REACH = 60


def idle_numbers(tokens: Tokens) -> set[int]:
    """The positions of such words among the tokens."""
    idle: set[int] = set()
    parts, is_listing = 0, False
    for index, token in enumerate(tokens):
        if idiom := phrase_table(tokens.language, "idle_phrases").starting(tokens, index):
            idle.update(range(*idiom[0]))
        is_word = token.key in tokens.language.words("number_words")
        numeral = read_numeral(tokens, index) if is_word or token.is_number else None
        if numeral is None or numeral.end > index + 1 or not 0 < numeral.value <= _MOST_PARTS:
            continue
        if numeral.form is Form.ORDINAL:
            is_ordering = _orders_the_text(tokens, index, is_listing or numeral.value == 1)
            is_listing |= is_ordering or (numeral.value == 1 and _opens_a_part(tokens, index))
            is_idle = is_ordering or (numeral.value <= parts and _opens_a_part(tokens, index))
            is_idle |= numeral.value == 1 and _is_adverb(tokens, index)
        elif numeral.value == 1:
            is_idle = is_word and _is_pronoun(tokens, index, is_listing)
        elif is_idle := _counts_own_parts(tokens, index):
            parts, is_listing = int(numeral.value), True
        if is_idle:
            idle.add(index)
    return idle


def _counts_own_parts(tokens: Tokens, index: int) -> bool:
    """As in "The passage describes two films. The first is…", where the summary then gives them."""
    language = tokens.language
    nouns = tokens.phrase_from(index + 1, _REACH)
    verb = phrase_table(language, "telling").ending(tokens, index)
    subject = tokens.keys[max(verb[0].first - _REACH - 1, 0) : verb[0].first] if verb else []
    if language.words("text_words").isdisjoint(subject):
        return any(phrase_table(language, "own_parts").starting(tokens, index + n) for n in (1, 2))
    return not language.words("part_words").isdisjoint(nouns) or _are_given(tokens, index + 1)


def _are_given(tokens: Tokens, noun: int) -> bool:
    """Whether a colon, a list or "the first" follows."""
    for index in range(noun + 1, min(noun + _PARTNER_REACH, len(tokens))):
        between = tokens.before(index)
        is_apposition = index - noun <= _REACH and "," in between and tokens[index].is_capitalised
        is_listed = tokens[index].key in tokens.language.words("listing_words")
        if ":" in between or is_apposition or is_listed:
            return True
    return False


def _starts_clause(tokens: Tokens, index: int) -> bool:
    return not tokens.preceding(index) or tokens.follows(index, "conjunctions")


def _opens_a_part(tokens: Tokens, index: int) -> bool:
    return tokens.follows(index, "definite_articles") and _starts_clause(tokens, index - 1)


def _orders_the_text(tokens: Tokens, index: int, may_be_listed: bool) -> bool:
    """As "Second, …" and "The first is…" do."""
    has_comma = tokens[index + 1].gap is Gap.COMMA
    if has_comma and _starts_clause(tokens, index):
        return may_be_listed or tokens[index].gap is Gap.STOP
    stands_alone = has_comma or tokens.continues_with(index + 1, "auxiliaries", "one")
    return may_be_listed and stands_alone and _opens_a_part(tokens, index)


def _is_adverb(tokens: Tokens, index: int) -> bool:
    """As in "she first checked"; not "her first win", "came first" or "first prize"."""
    if tokens[index].key not in tokens.language.words("ordinal_adverbs"):
        return False
    if Gap.HYPHEN in (tokens[index].gap, tokens[index + 1].gap):
        return False
    is_owned = tokens[index].gap is Gap.POSSESSIVE or "’" in tokens.before(index).replace("'", "’")
    if (
        is_owned
        or tokens.follows(index, "before_rank")
        or tokens.continues_with(index + 1, "ranked")
    ):
        return False
    following = tokens.continuing(index + 1)
    is_verb = following.endswith(tuple(tokens.language.words("verb_endings")))
    is_noun = bool(following) and not (is_verb or tokens.language.is_function_word(following))
    # A headline leaves out the article: "Ferry makes first crossing".
    is_object = tokens.preceding(index)[-1:] in ("", "s") or tokens.preceding(index).endswith("ed")
    has_verb = tokens.continues_with(index + 1, "irregular_verbs")
    return not is_noun or has_verb or not is_object


def _is_pronoun(tokens: Tokens, index: int, is_listing: bool) -> bool:
    """As in "no one", "a larger one" and "one is a film, and the other a book"."""
    language, following = tokens.language, tokens.continuing(index + 1)
    if tokens.follows(index, "before_pronoun_one"):
        return True
    if tokens.continues_with(index + 1, "after_pronoun_one"):
        return True
    if following and not language.is_function_word(following) and not following.endswith("ed"):
        return False  # It has a noun, as in "one ferry".
    if tokens.follows(index - 1, "before_pronoun_one") and tokens.preceding(index).isalpha():
        return not following or not tokens.preceding(index).endswith("s")
    rest = tokens.keys[index : index + _PARTNER_REACH]
    has_partner = is_listing or not language.words("partners_of_one").isdisjoint(rest)
    return has_partner and _starts_clause(tokens, index)
