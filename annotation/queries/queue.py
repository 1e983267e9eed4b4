"""Which item a person gets next. The cost doesn't grow with the size of the study.

The queue is read with SQL: building these queries in the ORM takes ten times as long as they run.
"""

import random
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from django.db import connection

from annotation.models import Assignment, Item, Study, User
from annotation.models.items import random_place

CHECK_CHANCE = 0.1
_LOOKAHEAD = 40

# The items with a free place that this person has never had, nor seen answers to.
_NEW = """
    item.study_id = %(study)s AND item.kind = %(kind)s AND NOT item.finished
    AND (item.annotators_wanted IS NULL OR item.places_taken < item.annotators_wanted)
    AND NOT EXISTS (
        SELECT 1 FROM annotation_assignment WHERE item_id = item.id AND annotator_id = %(user)s
    )
    AND NOT EXISTS (
        SELECT 1 FROM annotation_exposure WHERE item_id = item.id AND user_id = %(user)s
    )
"""
_DOCUMENT = "(SELECT document_id FROM annotation_summary WHERE id = item.summary_id)"
_ELSEWHERE = f"AND {_DOCUMENT} <> %(last_document)s"
_FROM_A_PLACE = "AND item.places_taken = %(places_taken)s AND item.place <= %(place)s"
_LAST_DOCUMENT = f"""
    SELECT {_DOCUMENT} FROM annotation_item item WHERE id = (
        SELECT item_id FROM annotation_assignment WHERE annotator_id = %(user)s
        ORDER BY given_at DESC LIMIT 1
    )
"""


@dataclass(frozen=True, slots=True)
class _Offer:
    item: int
    document: int
    places_taken: int


def count_new_items(study: Study, user: User) -> int:
    count = f"SELECT COUNT(*) FROM annotation_item item WHERE {_NEW}"
    kinds = (Item.Kind.STUDY.value, Item.Kind.CHECK.value)
    return sum(_rows(count, study=study.pk, user=user.pk, kind=kind)[0][0] for kind in kinds)


def unfinished_work(study: Study, user: User) -> list[Assignment]:
    """What this person holds, then what they let lapse and could take up again."""
    states = [Assignment.State.HELD, Assignment.State.LAPSED]
    own = Assignment.objects.filter(annotator=user, state__in=states).order_by("state", "given_at")
    # The study is compared here: in SQL it tempts the planner to walk all its items.
    return [
        assignment
        for assignment in own.prefetch_related("item")
        if assignment.item.study_id == study.pk
        and assignment.item.kind != Item.Kind.PRACTICE
        and (assignment.takes_place or assignment.item.has_room)
    ]


def choose_item(study: Study, user: User) -> int | None:
    """Now and then a check; otherwise one of the items that are nearest to being finished."""
    last_document = next((row[0] for row in _rows(_LAST_DOCUMENT, user=user.pk)), 0)
    kinds = [Item.Kind.STUDY.value, Item.Kind.CHECK.value]
    if random.random() < CHECK_CHANCE:
        kinds.reverse()
    repeat = None
    for kind in kinds:
        offer = _choose(study=study.pk, user=user.pk, kind=kind, last_document=last_document)
        if offer and offer.document != last_document:
            return offer.item
        repeat = repeat or offer
    return repeat.item if repeat else None


def _choose(**queue: Any) -> _Offer | None:
    front = _front("", count=_LOOKAHEAD, **queue)
    if len(front) < _LOOKAHEAD:
        return _among_the_last(front, queue["last_document"])
    top = (_front(_ELSEWHERE, count=1, **queue) or front)[0]
    # Entering the shuffled queue at a random place gives each person an order of their own.
    entry = {"places_taken": top.places_taken, "place": random_place()}
    return (_front(f"{_ELSEWHERE} {_FROM_A_PLACE}", count=1, **entry, **queue) or [top])[0]


def _among_the_last(offers: Collection[_Offer], last_document: int) -> _Offer | None:
    """A document with over half of what is left goes now, or its summaries would meet later."""
    left = Counter(offer.document for offer in offers)
    return max(
        offers,
        key=lambda offer: (
            offer.document != last_document,
            2 * left[offer.document] > len(offers),
            offer.places_taken,
            random.random(),
        ),
        default=None,
    )


def _front(conditions: str, **values: Any) -> list[_Offer]:
    sql = f"""
        SELECT item.id, {_DOCUMENT}, item.places_taken FROM annotation_item item
        WHERE {_NEW} {conditions} ORDER BY item.places_taken DESC, item.place DESC LIMIT %(count)s
    """
    return [_Offer(*row) for row in _rows(sql, **values)]


def _rows(sql: str, **values: Any) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return list(cursor.fetchall())
