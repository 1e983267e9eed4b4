"""Hypothesis strategies that break a JSON value in one place."""

import copy

from hypothesis import strategies as st


def json_values():
    words = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=8)
    numbers = st.integers() | st.floats(allow_nan=False, allow_infinity=False)
    return st.recursive(
        st.none() | st.booleans() | st.integers(0, 3) | numbers | words,
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3),
        max_leaves=5,
    )


def paths(value, path=()):
    keys = (
        range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ()
    )
    for key in keys:
        yield (*path, key)
        yield from paths(value[key], (*path, key))


@st.composite
def mutated(draw, original):
    """With one part removed, or replaced by any other value."""
    parent = value = copy.deepcopy(original)
    *steps, last = draw(st.sampled_from(list(paths(value))))
    for step in steps:
        parent = parent[step]
    if draw(st.integers(0, 4)):
        parent[last] = draw(json_values())
    else:
        del parent[last]
    return value
