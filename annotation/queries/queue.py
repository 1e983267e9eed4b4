"""Which item a person gets next. The cost doesn't grow with the size of the study."""

import random
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from annotation.models import Assignment, Exposure, Item, Study, User
from annotation.models.items import random_place

CHECK_CHANCE = 0.1
_LOOKAHEAD = 40

HAS_ROOM = Q(annotators_wanted=None) | Q(places_taken__lt=F("annotators_wanted"))


@dataclass(frozen=True, slots=True)
class _Offer:
    item: int
    document: int
    places_taken: int


def new_items(study: Study, user: User, kind: Item.Kind) -> QuerySet[Item]:
    """The items with a free place that this person has never had, nor seen answers to."""
    had = Assignment.objects.filter(item=OuterRef("pk"), annotator=user)
    seen = Exposure.objects.filter(item=OuterRef("pk"), user=user)
    return Item.objects.filter(
        HAS_ROOM, ~Exists(had), ~Exists(seen), study=study, kind=kind, finished=False
    )


def unfinished_work(study: Study, user: User) -> list[Assignment]:
    """What this person holds, then what they let lapse and could take up again."""
    states = [Assignment.State.HELD, Assignment.State.LAPSED]
    # The study is compared here: in SQL it tempts the planner to walk all its items.
    own = Assignment.objects.filter(annotator=user, state__in=states).select_related("item")
    return [
        assignment
        for assignment in own.order_by("state", "given_at")
        if assignment.item.study_id == study.pk
        and assignment.item.kind != Item.Kind.PRACTICE
        and (assignment.takes_place or assignment.item.has_room)
    ]


def choose_item(study: Study, user: User) -> int | None:
    """Now and then a check; otherwise one of the items that are nearest to being finished."""
    latest = Assignment.objects.filter(annotator=user).order_by("-given_at")
    last_document = latest.values_list("item__summary__document", flat=True).first()
    kinds = [Item.Kind.STUDY, Item.Kind.CHECK]
    if random.random() < CHECK_CHANCE:
        kinds.reverse()
    repeat = None
    for kind in kinds:
        offer = _choose(new_items(study, user, kind), last_document)
        if offer and offer.document != last_document:
            return offer.item
        repeat = repeat or offer
    return repeat.item if repeat else None


def _choose(items: QuerySet[Item], last_document: int | None) -> _Offer | None:
    front = _front(items, _LOOKAHEAD)
    if len(front) < _LOOKAHEAD:
        return _among_the_last(front, last_document)
    elsewhere = items.exclude(summary__document=last_document) if last_document else items
    top = next((offer for offer in front if offer.document != last_document), None)
    top = top or (_front(elsewhere, 1) or front)[0]
    # Entering the shuffled queue at a random place gives each person an order of their own.
    peers = elsewhere.filter(places_taken=top.places_taken, place__lte=random_place())
    return (_front(peers, 1) or [top])[0]


def _front(items: QuerySet[Item], count: int) -> list[_Offer]:
    rows = items.order_by("-places_taken", "-place")
    return [
        _Offer(*row) for row in rows.values_list("pk", "summary__document", "places_taken")[:count]
    ]


def _among_the_last(offers: Collection[_Offer], last_document: int | None) -> _Offer | None:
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
