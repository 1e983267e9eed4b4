"""Nothing that a file brings gives an entity a weight that its balanced draw didn't."""

import pytest

from annotation.actions.imports import import_files, import_into
from annotation.actions.samples import draw_sample
from annotation.models import Label
from annotation.queries.reporting.study_data import study_data
from annotation.sampling.plan import Design, Plan
from pipeline.errors import NehrError
from tests.support.cast import add_summary
from tests.support.files import exported_lines, label, write_lines

LABELS = {"labels": [label("a1", "exact correct")]}
VERDICT = {"verdict": {"origin": "exact", "usage": "correct"}}
LEFT_OUT = r'line 1: the balanced draw left out "(Bergen|Oslo)" at offsets .* Nothing was imported'


def weights(study):
    """Of one unmatched entity and two exact ones, a draw takes one of each: 1 and 2."""
    (item,) = study_data(study).items
    return sorted(entity.weight for entity in item.entities)


@pytest.fixture
def line(study):
    add_summary(study)
    draw_sample(study, Plan(Design.BALANCED))
    (line,) = exported_lines(study)
    return line


def answered(line, answer, drawn):
    entities = [e | answer if e.get("to_label", True) == drawn else e for e in line["entities"]]
    return line | {
        "entities": entities,
        "item": line["item"] | {"assignments": [{"annotator": "a1"}]},
    }


@pytest.mark.parametrize("answer", [LABELS, VERDICT])
@pytest.mark.parametrize("slug", ["ferries", "new"])
def test_an_answer_on_an_undrawn_entity_is_refused(study, line, tmp_path, answer, slug):
    path = write_lines(tmp_path / "a.jsonl", answered(line, answer, drawn=False))
    with pytest.raises(NehrError, match=LEFT_OUT):
        import_into(slug, [path])
    assert weights(study) == [1, 2]


def test_a_plain_row_that_labels_every_entity_is_refused(study, line, tmp_path):
    plain = {key: line[key] for key in ("id", "source", "summary", "system")}
    plain["entities"] = [{"start": e["start"], "end": e["end"], **LABELS} for e in line["entities"]]
    path = write_lines(tmp_path / "a.jsonl", plain)
    with pytest.raises(NehrError, match=LEFT_OUT):
        import_files(study, [path])
    assert import_into("elsewhere", [path]).added.labels == 3


def test_labels_on_the_drawn_entities_keep_their_weights(study, line, tmp_path):
    import_files(study, [write_lines(tmp_path / "a.jsonl", answered(line, LABELS, drawn=True))])
    assert (Label.objects.count(), weights(study)) == (2, [1, 2])


def test_a_draw_asks_only_about_what_it_drew_whatever_the_file_said(study):
    add_summary(study).entities.update(to_label=True)
    draw_sample(study, Plan(Design.BALANCED))
    assert weights(study) == [1, 2]
