import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.formats.terms import checked_terms, parse_terms, read_terms, terms_text
from pipeline.errors import NehrError

TERMS = ("sémaglutide", "2,4-D", "Merck, Inc.")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('sémaglutide\n2,4-D\n"Merck, Inc."', "utf-8"),
        ('# Ours\r\n sémaglutide \r\n\r\n2,4-D\r\n"Merck,\xa0 Inc."\r\n2,4-D\r\n', "utf-16"),
        ('sep=;\rTerm;;\rsémaglutide;;\r"2,4-D";;\r;;\r"Merck, Inc.";;\r', "cp1252"),
        ('"terms"\n""\n"sémaglutide"\n"2,4-D"\n"Merck, Inc."\n', "utf-8-sig"),
    ],
)
def test_a_list_is_read_however_it_was_saved(tmp_path, text, encoding):
    (file := tmp_path / "terms.txt").write_bytes(text.encode(encoding))
    assert read_terms(file) == TERMS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("aspirin\nibuprofen, naproxen\n", r"terms\.txt, line 2: .* several terms or columns"),
        ("drug\tclass\n", "line 1: .* several terms or columns"),
        ('["aspirin"]', "line 1: .* several terms or columns"),
        ("aspirin\n---\n", "line 2: .* no letter or digit"),
        ('"baby\noil"', "line 1: a double quote is not closed"),
        ("x" * 256, "line 1: a term has 256 characters"),
        ("# None yet\n", "it holds no terms"),
    ],
)
def test_what_is_no_list_is_refused_with_its_place(tmp_path, text, message):
    (file := tmp_path / "terms.txt").write_text(text)
    with pytest.raises(NehrError, match=message):
        read_terms(file)


@given(st.lists(st.text('a1 ,;"#[|', max_size=5).map("{}a".format), max_size=4))
def test_the_settings_page_shows_a_list_that_reads_back_the_same(given):
    terms = checked_terms(given)
    assert parse_terms(terms_text(terms).splitlines(), "Terms") == terms
