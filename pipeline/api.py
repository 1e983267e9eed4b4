"""The library's two jobs. Models are loaded on first use, and kept for later calls."""

from collections.abc import Iterable
from functools import cache

from pipeline.entities import Entity
from pipeline.errors import NehrError
from pipeline.method import GivenSummary, Method, Selection
from pipeline.models import Models
from pipeline.nehr import ScoredSummary
from pipeline.presets import DEFAULT_PRESET, Preset, get_preset

Span = tuple[int, int] | tuple[int, int, str]


def score(
    source: str,
    summary: str,
    *,
    entities: Iterable[Span] | None = None,
    reference: str | None = None,
    ner: str | None = None,
    entailment: bool = False,
    support: bool = False,
    language: str | None = None,
    terms: Iterable[str] = (),
    device: str = "auto",
) -> ScoredSummary:
    """Find a summary's entities, match each in the source, and measure NEHR.

    Given `entities`, as (start, end) or (start, end, type), no tagger is loaded.

    >>> score("The ferry reached Oslo.", "Oslo, then Rome.", entities=[(0, 4), (11, 15)]).nehr
    50.0
    """
    given = None if entities is None else tuple(_entity(summary, *span) for span in entities)
    method = _method(get_preset().with_models(ner=ner), device, entailment, support, terms)
    return method.score(source, [GivenSummary(summary, given)], reference, language)[0]


def summarize(
    source: str,
    *,
    preset: str = DEFAULT_PRESET,
    generator: str | None = None,
    ner: str | None = None,
    seed: int = 0,
    reference: str | None = None,
    entailment: bool = False,
    support: bool = False,
    language: str | None = None,
    terms: Iterable[str] = (),
    device: str = "auto",
) -> Selection:
    """Generate and score candidates. The result's `chosen` is the pick of `min-nehr`."""
    settings = get_preset(preset).with_models(generator=generator, ner=ner)
    method = _method(settings, device, entailment, support, terms)
    return method.summarize(source, seed, reference, language)


def _method(
    preset: Preset, device: str, entailment: bool, support: bool, terms: Iterable[str]
) -> Method:
    if isinstance(terms, str):
        raise NehrError(f'Give the terms as a list, such as ["{terms}"].')
    return Method(preset, _models(device), entailment, with_support=support, terms=tuple(terms))


@cache
def _models(device: str) -> Models:
    return Models(device)


def _entity(summary: str, start: int, end: int, kind: str = "") -> Entity:
    if not 0 <= start < end <= len(summary):
        raise NehrError(
            f"The entity from {start} to {end} is no span of the summary, "
            f"which has {len(summary)} characters."
        )
    return Entity(summary[start:end], start, end, kind)
