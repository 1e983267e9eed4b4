"""Keeps an item's slots and its `finished` true as its assignments change state.

Whoever changes an item's assignments, labels or verdicts locks the item's row first.
"""

from datetime import timedelta

from django.db.models import Exists, Q, QuerySet
from django.utils import timezone

from annotation.models import Assignment, Item, sql
from annotation.queries.panel import answered, counted_assignments
from annotation.queries.workbench.blindness import awaited_annotators

State = Assignment.State


def locked(items: QuerySet[Item]) -> QuerySet[Item]:
    """In one order, so that two writers never wait for each other."""
    return items.select_for_update(of=["self"], no_key=True).order_by("pk")


def lock_item(item_id: int) -> Item | None:
    """None if it has been deleted meanwhile."""
    return next(iter(sql.select(Item, "id = %s", item_id, lock=True)), None)


def set_state(assignment: Assignment, state: str, hold_minutes: int = 0) -> None:
    """Saves the assignment in this state. Its item must be locked, and have a slot if needed."""
    item, was, took_slot = assignment.item, assignment.state, assignment.takes_slot
    now = timezone.now()
    assignment.state = state
    assignment.held_until = now + timedelta(minutes=hold_minutes) if state == State.HELD else None
    if state != was:
        assignment.finished_at = now if state == State.DONE else None
    if assignment.takes_slot and not took_slot:
        assignment.given_at = now
    if assignment.pk:  # Never `saw_others`, which readers set without the lock.
        sql.update(assignment, "state", "given_at", "held_until", "finished_at", "active_seconds")
    else:
        sql.create([assignment])
    if assignment.takes_slot != took_slot:
        item.places_taken += 1 if assignment.takes_slot else -1
        sql.update(item, "places_taken")
    if state != was and {state, was} != {State.HELD, State.LAPSED}:
        update_finished(item)


def update_finished(item: Item) -> None:
    """Works out whether a locked item is finished. A check never is: it is for everyone."""
    if item.kind != Item.Kind.STUDY:
        return
    if item.annotators_wanted is None:
        update_finished_for_all(item.study_id, Item.objects.filter(pk=item.pk))
        return
    done = 0 if item.has_free_slot else counted_assignments().filter(item=item).count()
    if item.finished != (done == item.annotators_wanted):
        item.finished = not item.finished
        sql.update(item, "finished")


def update_finished_for_all(study_id: int, items: QuerySet[Item]) -> None:
    """Such an item is finished once somebody has answered and no annotator is still to."""
    complete = Q(answered(), ~Exists(awaited_annotators(study_id)))
    items.filter(complete, finished=False).update(finished=True)
    items.filter(~complete, finished=True).update(finished=False)
