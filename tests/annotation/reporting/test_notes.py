"""The notes of Tables 2 and 4 count what those tables leave out."""

from annotation.reporting.contents import report_contents
from tests.support.judged import INVENTED, RIGHT, WRONG, entity, item, report_of


def notes(report, key):
    return " ".join(report_contents(report).table(key).notes)


def test_table_2_counts_an_unresolved_usage_only_where_the_origin_is_settled():
    neither = [entity(RIGHT, INVENTED) for _ in range(3)]
    report = report_of([item(entity(RIGHT, RIGHT), entity(RIGHT, WRONG), *neither)])

    exact = report.origins[0].origins["exact"]
    assert (exact.n, exact.correct.n) == (2, 1)
    assert "3 with an unresolved origin; 1 with an unresolved usage" in notes(report, "table2")


def test_a_draws_table_2_counts_what_it_leaves_out_of_that_draw():
    added = entity(RIGHT, verdict=RIGHT, added=True)
    drawn = item(entity(RIGHT, RIGHT), entity(RIGHT, WRONG), added, sample=1, design="balanced")
    report = report_of([drawn, item(entity(RIGHT, RIGHT), entity(RIGHT, WRONG))])

    assert "the study that are left out: 2 with an unresolved usage" in notes(report, "table2")
    assert "this draw that are left out: 1 with an unresolved" in notes(report, "table2-draw-1")
    assert "only); 1 that annotators added" in notes(report, "table2-weighted-1")


def test_table_4_says_that_what_is_no_entity_is_in_no_column():
    junk, doubt = entity(WRONG, WRONG, verdict="not_entity"), entity("unsure", verdict="unsure")
    report = report_of([item(entity(RIGHT, RIGHT), junk, doubt, entity(RIGHT, WRONG))])

    assert [column.systems["bart"].value for column in report.usage.columns] == [100, 50, 100]
    text = notes(report, "table4")
    assert "1 entity whose usage is unresolved and 1 with a verdict of unsure." in text
    assert 'an annotator\'s too: 1 span whose final label is "not an entity"' in text
