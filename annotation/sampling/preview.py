"""A draw that is worked out but not stored, and what to tell the admin of it."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from annotation.sampling.draw import Draw, Obstacle
from annotation.sampling.plan import Design, Plan, each_for
from annotation.sampling.power import LEVEL, POWER, detectable_difference
from annotation.wording import UNNAMED, counted, listed


@dataclass(frozen=True, slots=True)
class Preview:
    study: str
    plan: Plan
    """With its defaults filled in."""
    draw: Draw
    defaulted: bool = False
    repeats: int | None = None
    """The number of an earlier draw that was this very one."""
    unfinished_jobs: int = 0
    annotators_joined: int = 0
    has_crowd_link: bool = False

    @property
    def items(self) -> int:
        return 0 if self.repeats or self.refusal else len(self.draw.picks)

    @property
    def entities(self) -> int:
        return sum(len(pick.entities) for pick in self.draw.picks) if self.items else 0

    @property
    def by_system(self) -> dict[str, int]:
        """How many of the new items count for each selector and system."""
        picks = self.draw.picks if self.items else ()
        counts = Counter(name for pick in picks for name in pick.entry.asked)
        return {name or UNNAMED: counts[name] for name in self.plan.names}

    @property
    def refusal(self) -> str | None:
        """Why the draw can't be made. Having nothing new to add is no failure."""
        eligible, n = self.draw.eligible, self.plan.n
        enough = eligible >= n if n else eligible or Obstacle.ALREADY_UP in self.draw.left_out
        if enough or self.repeats:
            return None
        unit = self.plan.design.unit
        if eligible:
            verb = "is" if eligible == 1 else "are"
            cause = f"Only {counted(eligible, unit)} {verb} eligible, and {n:,} were asked for."
        else:
            cause = f"No {unit} is eligible."
        advice = [f"Ask for at most {eligible:,}."] if eligible else []
        return " ".join([cause, *self._left_out(), *advice, "Nothing was drawn."])

    @property
    def nothing_new(self) -> str | None:
        if self.repeats:
            return (
                f"Draw {self.repeats} was this very draw, so nothing is added. "
                "To draw more, give another seed."
            )
        if not self.items and not self.refusal:
            return "All of these are up for annotation already, so nothing is added."
        return None

    @property
    def scope(self) -> str:
        """What is drawn from, as a sentence."""
        plan, parts = self.plan, []
        if plan.selectors:
            of_run = f" of run {plan.run}" if plan.run else ""
            parts.append(f"the {listed(plan.selectors)} picks{of_run}")
        if plan.systems:
            parts.append(f"the imported summaries of {listed(plan.systems)}")
        opening = (
            "No selector or system was named, so this takes" if self.defaulted else "This takes"
        )
        return f"{opening} {', and '.join(parts)}."

    @property
    def outcome(self) -> str:
        plan, draw, noun = self.plan, self.draw, "pilot item" if self.plan.pilot else "item"
        return (
            f"{counted(self.items, noun)} with {counted(self.entities, 'entity')}, "
            f"each for {each_for(plan.annotators)} ({plan.design}: {draw.drawn:,} of "
            f"{counted(draw.eligible, plan.design.unit)} eligible, seed {plan.seed})"
        )

    @property
    def notes(self) -> list[str]:
        if self.refusal or self.repeats:
            return []
        return [*self._left_out(), *(self._about_items() if self.items else ())]

    def _left_out(self) -> Iterable[str]:
        left_out, unit = self.draw.left_out, self.plan.design.unit
        if parts := [f"{counted(left_out[o], unit)} {o.value}" for o in Obstacle if o in left_out]:
            yield f"Left out: {'; '.join(parts)}."
        if Obstacle.UNTAGGED in left_out:
            yield (
                f"To find their entities, run `nehr run {self.study} --score-only`, "
                "or score them on the Runs page."
            )
        if self.unfinished_jobs:
            yield (
                f"Run {self.plan.run} has yet to finish "
                f"{counted(self.unfinished_jobs, 'document')}, which this draw can't reach."
            )

    def _about_items(self) -> Iterable[str]:
        plan, picks = self.plan, self.draw.picks
        if plan.design is Design.HARD:
            rules = [f"{detector.name} {detector.rule}" for detector in plan.detectors]
            yield f"Detectors vote hallucinated at: {'; '.join(rules)}."
        if self.draw.tied:
            yield f"The seed broke a tie with {self.draw.tied:,} more, as hard as the last drawn."
        if shared := sum(len(pick.entry.asked) > 1 for pick in picks):
            yield f"Labelled once for several systems, which gave the same text: {shared:,}."
        if empty := sum(not pick.entities for pick in picks):
            yield f"With no entity to label, so only to be read as a whole: {empty:,}."
        yield from self._pilot() if plan.pilot else self._power()
        if self.annotators_joined < (plan.annotators or 1) and not self.has_crowd_link:
            yield (
                f"The study has {counted(self.annotators_joined, 'annotator')} so far. Invite more "
                f"on the Team page, or with `nehr invite {self.study} --role annotator`."
            )

    def _pilot(self) -> Iterable[str]:
        yield "A pilot's labels stay out of the findings, and no later draw takes its summaries."
        if self.draw.drawn == self.draw.eligible:
            yield "This pilot takes all that are eligible, and leaves none for the main draw."
        elif self.plan.design is Design.HARD:
            yield "It takes the hardest, so a later draw will describe only the others."

    def _power(self) -> Iterable[str]:
        sizes, design = sorted(self.by_system.values()), self.plan.design
        if len(sizes) < 2 or design in (Design.BALANCED, Design.HARD):
            return
        first, second = (self.draw.drawn,) * 2 if design is Design.PAIRED else sizes[:2]
        points = detectable_difference(first, second, math.comb(len(sizes), 2))
        if points is None:
            yield "A draw of this size is too small to show a difference between its systems."
            return
        yield (
            f"A draw of this size can detect a difference of about {math.ceil(points)} points "
            f"between two systems' percentages of hallucinated summaries ({POWER:.0%} power at the "
            f"{LEVEL:.0%} level, for rates near 50%)."
        )
        if design is Design.RANDOM:
            yield "Paired differences take only shared documents, which the paired design ensures."
