"""Which entities have a final label to write, and under whose name."""

from annotation.records.types import EntityRecord, ItemRecord, Person, SummaryRecord


def is_asked(item: ItemRecord, entity: EntityRecord) -> bool:
    """The item asks about it, or someone who finished added it, or it has a verdict."""
    if entity.to_label or entity.verdict:
        return True
    return any(label.annotator.name in item.finishers for label in entity.labels)


def final_person(item: ItemRecord, entity: EntityRecord) -> Person:
    """Simulated if any of those who settled it is."""
    adjudicator = entity.verdict and entity.verdict.adjudicator
    deciders = [adjudicator] if adjudicator else list(item.finishers.values())
    return Person("final", any(person.simulated for person in deciders))


def is_settled(summary: SummaryRecord) -> bool:
    """It is an item, and none of its entities is unanswered or unresolved."""
    item = summary.item
    if item is None:
        return False
    finals = (item.final_label(entity) for entity in summary.entities if is_asked(item, entity))
    return all(final and final.resolved for final in finals)
