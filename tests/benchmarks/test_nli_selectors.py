import json
from io import StringIO

import pytest
from django.core.management import call_command

from benchmarks.nli_selectors import picks_among, read_candidates, some_of
from benchmarks.scoring import tagged_alike
from benchmarks.support.cache import CachedModels
from pipeline.method import Method
from pipeline.models import Models


def test_the_picks_are_those_of_a_run_also_from_a_cache_that_was_cut_short(
    tiny_preset, tmp_path, monkeypatch
):
    source, export, cache = (tmp_path / name for name in ("a.txt", "all.jsonl", "answers"))
    source.write_text("Omar visited 12 farms near Oslo on Friday. Priya left Rome.")
    flags = ["--preset", tiny_preset.name, "--entailment", "--support", "--candidates"]
    call_command("summarize", source, *flags, stdout=(output := StringIO()))
    row = json.loads(output.getvalue())
    document = {key: row[key] for key in ("id", "source")}
    export.write_text("".join(json.dumps(document | each) + "\n" for each in row["candidates"]))
    (document,) = read_candidates(export)

    def picks():
        method = Method(tiny_preset, CachedModels(cache), with_entailment=True, with_support=True)
        return picks_among(method, *document)

    first = picks()
    assert {"min-nehr", "entailment", "support"} <= set(first)
    assert all(name in summary.generation.selected_by for name, summary in first.items())
    cache.write_bytes(cache.read_bytes()[:-5])
    assert picks() == first
    monkeypatch.delattr(Models, "_get")
    assert picks() == first


def test_more_candidates_add_to_those_of_fewer_so_that_the_cache_serves():
    few, more, every = (some_of(range(77), count, seed="a") for count in (4, 12, 77))
    assert (few[:2], len(few), len(more), every) == ([0, 1], 4, 12, list(range(77)))
    assert set(few) < set(more) != set(some_of(range(77), 12, seed="b"))


@pytest.mark.parametrize(("names", "expected"), [(False, (2, 4)), (True, (1, 3))])
def test_an_entity_is_tagged_alike_only_with_the_same_span_and_type(names, expected):
    def rows(*types):
        return [{"entities": [{"start": 0, "end": 4, "type": each}]} for each in types]

    found = tagged_alike(rows("ORG", "ORG", "DATE"), rows("ORG", "LOC", "DATE"), names=names)
    assert found == expected
