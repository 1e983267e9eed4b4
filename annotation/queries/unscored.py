"""The imported summaries that a run still has to score."""

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from annotation.models import Entity, Run, Summary


def summaries_to_score(run: Run) -> QuerySet[Summary]:
    """Those that this run hasn't scored; of items, only those that lack a score."""
    wanting = Q(item=None) | Q(scored=False) | Q(rouge1=None, document__reference__regex=r"\S")
    for measure in ("entailment", "support"):
        if run.configuration.get(measure):
            wanting |= Q(**{measure: None})
    imported = Summary.objects.filter(wanting, study_id=run.study_id, run=None)
    # A later import can state the language of a document that was read in another.
    misread = Q(item=None, document__language__gt="") & ~Q(language=F("document__language"))
    return imported.filter(~Q(scored_in=run) | misread) if run.pk else imported


def keeps_its_entities() -> Q:
    """Summaries that no tagger is asked about: the file gave their entities, or people may have
    judged them. An item that came with marks alone has none yet, so a tagger may add some.
    """
    has_entities = Exists(Entity.objects.filter(summary=OuterRef("pk"), added=False))
    return Q(entities_given=True) | (Q(item__isnull=False) & (Q(scored=True) | Q(has_entities)))
