"""Changing a TextGrid's intervals and adding tiers, while all other boundaries stay where they are."""

from collections.abc import Container, Sequence
from dataclasses import replace

from earmark.formats.annotations import (
    Annotation,
    Document,
    Draft,
    Lane,
    Tier,
    Timing,
    draft_tiers,
    for_speaker,
    unused,
)
from earmark.formats.own_tiers import is_renewed


class TextGridEditor:
    def __init__(self, document: Document, outdated: Container[str] = ()) -> None:
        tiers = [tier for name, tier in document.named.items() if not (is_renewed(name) or name in outdated)]
        self.document = replace(document, tiers=tiers)
        self._tiers = dict(self.document.named)
        self._lanes: dict[str, Lane] = {}  # of the tiers being changed, without the original's blanks
        self._texts: dict[tuple[str, float], str] = {}  # new ones, by tier and start

    def add_tier(self, name: str, speaker: str, translating: str | None = None) -> str:
        name = unused(name, self._tiers)
        self._tiers[name] = Tier(name, [], Timing.PARTITION)
        return name

    def copy_tiers(self, names: Sequence[str], old: str, new: str) -> dict[str, str]:
        return {name: self.add_tier(for_speaker(name, old, new), new) for name in names}

    def add(self, tier: str, start: float, end: float) -> Annotation | None:
        return self.retime(tier, [], start, end)

    def write(self, tier: str, anchor: Annotation, text: str) -> None:
        self._lane(tier)
        self._texts[tier, anchor.start] = text

    def retime(self, tier: str, olds: Sequence[Annotation], start: float, end: float) -> Annotation | None:
        lane = self._lane(tier)
        span = lane.room(start, end, olds)
        return lane.put(Annotation("", *span), *olds) if span else None

    def add_drafts(self, tier: str, speaker: str, drafts: Sequence[Draft]) -> None:
        words = [pair for draft in drafts for pair in draft.words]
        contents = (
            [draft.whole for draft in drafts],
            [word for word, _ in words],
            [replace(word, text=f"{confidence:.2f}") for word, confidence in words],
        )
        for name, members in zip(draft_tiers(tier), contents, strict=True):
            self._tiers[name] = Tier(name, members, Timing.PARTITION)

    def add_layer(
        self, name: str, speaker: str, members: Sequence[Annotation], on: str | None = None
    ) -> None:
        name = unused(name, self._tiers)
        self._tiers[name] = Tier(name, members, Timing.PARTITION)

    def finish(self, duration: float) -> Document:
        tiers = [self._filled(name) if name in self._lanes else tier for name, tier in self._tiers.items()]
        start, end = self.document.extent
        return replace(self.document, tiers=tiers, extent=(start, end or duration))

    def _lane(self, tier: str) -> Lane:
        if tier not in self._lanes:
            self._lanes[tier] = Lane(self._tiers[tier].filled)
        return self._lanes[tier]

    def _filled(self, name: str) -> Tier:
        tier, lane = self._tiers[name], self._lanes[name]
        blanks = [one for one in tier.annotations if not one.text.strip()]
        kept = [one for one in blanks if not lane.touching(one.start, one.end)]
        members = [replace(one, text=self._texts.get((name, one.start), one.text)) for one in lane.held]
        return replace(tier, annotations=members + kept)
