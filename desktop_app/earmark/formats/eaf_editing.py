"""Changing an ELAN file's XML in place, so that whatever Earmark does not understand stays as it was."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from itertools import count, pairwise

from lxml import etree

from earmark.formats import eaf
from earmark.formats.annotations import (
    DRAFT_PREFIX,
    Annotation,
    Draft,
    Lane,
    Timing,
    draft_tiers,
    for_speaker,
    joined,
    legible,
    unused,
)
from earmark.formats.eaf import ALIGNED, REFERRING, SLOT_ENDS, Element
from earmark.formats.eaf_header import insert
from earmark.formats.own_tiers import is_renewed

_ASSOCIATION = "Symbolic_Association"
_INCLUDED = "Included_In"
_SUBDIVISION = "Time_Subdivision"


class EafEditor:
    def __init__(self, root: Element, outdated: Container[str] = ()) -> None:
        self._root = root
        last = root.xpath("HEADER/PROPERTY[@NAME = 'lastUsedAnnotationId']/text()")
        self._annotation_numbers = _numbers_after(root.xpath("TIER/ANNOTATION/*/@ANNOTATION_ID") + last)
        self._tiers: dict[str, Element] = {}
        for tier in root.iterfind("TIER"):
            self._adopt(tier)
        for name in [name for name in self._tiers if is_renewed(name) or name in outdated][::-1]:
            # One that a person has hung their own tier on stays.
            if not self._children(name):
                root.remove(self._tiers.pop(name))
        self.document = eaf.document_of(root)
        self._unit = eaf.seconds_per_unit(root)
        self._order = root.find("TIME_ORDER")
        if self._order is None:
            self._order = insert(root, "TIME_ORDER")
        self._slots = {slot.get("TIME_SLOT_ID"): slot for slot in self._order.iterfind("TIME_SLOT")}
        self._lanes = defaultdict(Lane, {tier.name: Lane(tier.annotations) for tier in self.document.tiers})
        self._elements: dict[tuple[str, str], Element] = {}  # by tier and id
        self._referring: dict[tuple[str, str], list[Element]] = defaultdict(list)  # by tier and parent's id
        for name, tier in self._tiers.items():
            for one in eaf.annotations_of(tier):
                self._index(name, one)
        self._slot_numbers = _numbers_after(list(self._slots))
        self._changed: set[str] = set()
        self._constraints = {
            kind.get("LINGUISTIC_TYPE_ID"): kind.get("CONSTRAINTS")
            for kind in root.iterfind("LINGUISTIC_TYPE")
        }

    def add_tier(self, name: str, speaker: str, translating: str | None = None) -> str:
        if translating:
            return self._new_tier(name, speaker, "translation", translating, _ASSOCIATION)
        return self._new_tier(name, speaker, "transcript")

    def copy_tiers(self, names: Sequence[str], old: str, new: str) -> dict[str, str]:
        """Empty copies of these tiers' whole hierarchies, for speaker `new`. Returns their names."""
        copies: dict[str, str] = {}
        for top in dict.fromkeys(self._line(name)[0] for name in names):
            for name in (top, *self._below(top)):
                copy = insert(self._root, "TIER", self._tiers[name].attrib)
                copies[name] = unused(legible(for_speaker(name, old, new)), self._tiers)
                self._tiers[copies[name]] = copy
                copy.set("TIER_ID", copies[name])
                if name != top:
                    copy.set("PARENT_REF", copies[copy.get("PARENT_REF")])
                if old != new:
                    copy.set("PARTICIPANT", legible(new))
        return copies

    def add(self, tier: str, start: float, end: float) -> Annotation | None:
        """A blank annotation that gives the tier this span, with the parents it needs; None if taken."""
        *above, tier = self._aligned_line(tier)
        span = self._lanes[tier].room(start, end)
        if not span:
            return None
        around = self._lanes[above[-1]].touching(*span) if above else []
        if around:
            inside = around[0].start <= span[0] and span[1] <= around[0].end
            if not inside or self._constraint(tier) != _INCLUDED:
                return None
        elif above:
            parent = self.add(above[-1], *span)
            if not parent:
                return None
            span = parent.start, parent.end
            if self._constraint(tier) == _SUBDIVISION:
                return self._aligned(tier, span, _ends(self._elements[above[-1], parent.id]))
        return self._aligned(tier, span, [self._slot(time) for time in span])

    def write(self, tier: str, anchor: Annotation, text: str) -> None:
        """Set the text under an annotation from `add`. Words that subdivide it take a word each."""
        line = self._line(tier)
        timed = self._aligned_line(tier)[-1]
        members = [self._elements[timed, anchor.id]]
        for name in line[line.index(timed) + 1 :]:
            ids = [one.get("ANNOTATION_ID") for one in members]
            members = [one for parent in ids for one in eaf.in_order(self._referring[name, parent])]
            members = members or [self._annotation(name, REFERRING, ANNOTATION_REF=ids[0])]
        words = text.split(maxsplit=len(members) - 1)
        for at, one in enumerate(members):
            _set_text(one, words[at] if at < len(words) else "")

    def retime(self, tier: str, olds: Sequence[Annotation], start: float, end: float) -> Annotation | None:
        """Make one annotation of `olds`, with the first one's id and all that depended on any of them."""
        *above, tier = self._aligned_line(tier)
        span = self._lanes[tier].room(start, end, olds)
        if not span:
            return None
        if above:
            around = self._lanes[above[-1]].touching(olds[0].start, olds[-1].end)
            if (around[0].start, around[-1].end) == (olds[0].start, olds[-1].end) and len(around) == len(
                olds
            ):
                # The parents are cut alike, and take these along.
                if not self.retime(above[-1], around, *span):
                    return None
                olds = self._lanes[tier].touching(*span)
                span = olds[0].start, olds[-1].end
                return self._join(tier, olds, span)
            inside = around[:1] and around[0].start <= span[0] and span[1] <= around[0].end
            if not inside or self._constraint(tier) != _INCLUDED:
                return None
        self._stretch(tier, olds, span)
        return self._join(tier, self._lanes[tier].touching(*span), span)

    def add_drafts(self, tier: str, speaker: str, drafts: Sequence[Draft]) -> None:
        names = draft_tiers(tier)
        whole = self._new_tier(names[0], speaker, DRAFT_PREFIX)
        words = self._new_tier(names[1], speaker, f"{DRAFT_PREFIX} word", whole, _INCLUDED)
        # With times of its own, since pympi cannot read a tier that refers to an included one.
        sureness = self._new_tier(names[2], speaker, f"{DRAFT_PREFIX} confidence", whole, _INCLUDED)
        for draft in drafts:
            self._timed(whole, draft.whole)
            for word, confidence in draft.words:
                self._timed(words, word)
                self._timed(sureness, replace(word, text=f"{confidence:.2f}"))

    def add_layer(
        self, name: str, speaker: str, members: Sequence[Annotation], on: str | None = None
    ) -> None:
        """A new tier. `on` a transcription tier, its members are annotations from `add` with other texts."""
        if not on:
            name = self._new_tier(name, speaker, "Earmark span")
            for one in members:
                self._timed(name, one)
            return
        name = self._new_tier(name, speaker, "Earmark label", self._aligned_line(on)[-1], _ASSOCIATION)
        for one in members:
            _set_text(self._annotation(name, REFERRING, ANNOTATION_REF=one.id), one.text)

    def finish(self) -> int:
        """Put slots and annotations in order of time, as ELAN expects. Returns the last id used."""
        used = {slot for one in self._root.iter(ALIGNED) for slot in _ends(one)}
        clock = eaf.Clock(self._root)
        for tier in self._tiers.values():
            clock.spans(list(tier.iter(ALIGNED)))
        self._order[:] = [self._slots[name] for name in sorted(self._slots, key=clock.at) if name in used]
        for tier in eaf.document_of(self._root).tiers:
            if tier.name in self._changed:
                members = [self._elements[tier.name, one.id].getparent() for one in tier.annotations]
                self._tiers[tier.name].extend(members)
        return next(self._annotation_numbers) - 1

    def _adopt(self, tier: Element) -> None:
        """Scripts write files that repeat names and ids, which ELAN forbids."""
        tier.set("TIER_ID", unused(tier.get("TIER_ID", ""), self._tiers))
        self._tiers[tier.get("TIER_ID")] = tier
        seen: set[str | None] = {None}
        for one in eaf.annotations_of(tier):
            if one.get("ANNOTATION_ID") in seen:
                one.set("ANNOTATION_ID", f"a{next(self._annotation_numbers)}")
            seen.add(one.get("ANNOTATION_ID"))

    def _stretch(self, tier: str, olds: Sequence[Annotation], span: eaf.Span) -> None:
        """Give them and their aligned dependants new slots, since neighbours may share the old ones."""
        first, last = olds[0].start, olds[-1].end
        family = [(tier, one) for one in olds] + [
            (name, one)
            for name in self._below(tier)
            if self._aligned_line(name)[-1] == name
            for old in olds
            for one in self._lanes[name].touching(old.start, old.end)
        ]
        inner = [t for _, one in family for t in (one.start, one.end) if t not in (first, last)]
        fits = all(span[0] < time < span[1] for time in inner)

        def moved(time: float) -> float:
            share = (time - first) / (last - first)
            return time if fits and 0 < share < 1 else round(span[0] + share * (span[1] - span[0]), 3)

        slots: dict[str, str] = {}
        for name, one in family:
            element = self._elements[name, one.id]
            for side, time in zip(SLOT_ENDS, (one.start, one.end), strict=True):
                old = element.get(side)
                if old not in slots:
                    aligned = self._slots[old].get("TIME_VALUE") is not None
                    slots[old] = self._slot(moved(time)) if aligned else old
                element.set(side, slots[old])
        for name, one in family:
            self._lanes[name].put(replace(one, start=moved(one.start), end=moved(one.end)), one)
            self._changed.add(name)

    def _join(self, tier: str, parts: Sequence[Annotation], span: eaf.Span) -> Annotation:
        keeper, *others = (self._elements[tier, one.id] for one in parts)
        for other in others:
            keeper.set(SLOT_ENDS[1], other.get(SLOT_ENDS[1]))
            self._absorb(tier, keeper, other)
        whole = self._lanes[tier].put(replace(parts[0], start=span[0], end=span[1]), *parts)
        for name in self._children(tier) if others else ():
            chain = [self._elements[name, one.id] for one in self._lanes[name].touching(*span)]
            if chain and self._constraint(name) == _SUBDIVISION:  # which allows no gaps
                chain[0].set(SLOT_ENDS[0], keeper.get(SLOT_ENDS[0]))
                chain[-1].set(SLOT_ENDS[1], keeper.get(SLOT_ENDS[1]))
                for before, after in pairwise(chain):
                    before.set(SLOT_ENDS[1], after.get(SLOT_ENDS[0]))
        return whole

    def _absorb(self, tier: str, keeper: Element, other: Element) -> None:
        _set_text(keeper, joined(map(eaf.text_of, (keeper, other))))
        for name in self._children(tier):
            kept = self._referring[name, keeper.get("ANNOTATION_ID")]
            moving = eaf.in_order(self._referring.pop((name, other.get("ANNOTATION_ID")), []))
            if kept and moving and self._constraint(name) == _ASSOCIATION:
                self._absorb(name, kept[0], moving.pop(0))
            elif kept and moving:
                moving[0].set("PREVIOUS_ANNOTATION", eaf.in_order(kept)[-1].get("ANNOTATION_ID"))
            for one in moving:
                one.set("ANNOTATION_REF", keeper.get("ANNOTATION_ID"))
            kept += moving
        self._tiers[tier].remove(other.getparent())

    def _new_tier(
        self, name: str, speaker: str, kind: str, parent: str | None = None, constraint: str | None = None
    ) -> str:
        if self._constraints.get(kind, constraint) != constraint:
            kind = f"Earmark {kind}"
        if kind not in self._constraints:
            self._constraints[kind] = constraint
            alignable = str(constraint != _ASSOCIATION).lower()
            facts = {"LINGUISTIC_TYPE_ID": kind, "TIME_ALIGNABLE": alignable, "GRAPHIC_REFERENCES": "false"}
            insert(self._root, "LINGUISTIC_TYPE", {**facts, "CONSTRAINTS": constraint})
        if constraint and not self._root.xpath("CONSTRAINT[@STEREOTYPE = $name]", name=constraint):
            insert(self._root, "CONSTRAINT", {"STEREOTYPE": constraint, "DESCRIPTION": constraint})
        name = unused(legible(name), self._tiers)
        facts = {"TIER_ID": name, "LINGUISTIC_TYPE_REF": kind}
        self._tiers[name] = insert(
            self._root, "TIER", {**facts, "PARENT_REF": parent, "PARTICIPANT": legible(speaker) or None}
        )
        return name

    def _timed(self, tier: str, one: Annotation) -> None:
        slots = dict(zip(SLOT_ENDS, map(self._slot, (one.start, one.end)), strict=True))
        _set_text(self._annotation(tier, ALIGNED, **slots), one.text)

    def _aligned(self, tier: str, span: eaf.Span, slots: Sequence[str]) -> Annotation:
        element = self._annotation(tier, ALIGNED, **dict(zip(SLOT_ENDS, slots, strict=True)))
        return self._lanes[tier].put(Annotation("", *span, element.get("ANNOTATION_ID")))

    def _annotation(self, tier: str, tag: str, **facts: str) -> Element:
        holder = etree.SubElement(self._tiers[tier], "ANNOTATION")
        element = etree.SubElement(holder, tag, ANNOTATION_ID=f"a{next(self._annotation_numbers)}", **facts)
        etree.SubElement(element, "ANNOTATION_VALUE")
        self._index(tier, element)
        self._changed.add(tier)
        return element

    def _index(self, tier: str, element: Element) -> None:
        self._elements[tier, element.get("ANNOTATION_ID", "")] = element
        if element.tag == REFERRING:
            self._referring[tier, element.get("ANNOTATION_REF")].append(element)

    def _slot(self, time: float) -> str:
        name, value = f"ts{next(self._slot_numbers)}", str(round(time / self._unit))
        self._slots[name] = etree.SubElement(self._order, "TIME_SLOT", TIME_SLOT_ID=name, TIME_VALUE=value)
        return name

    def _constraint(self, tier: str) -> str | None:
        return self._constraints.get(self._tiers[tier].get("LINGUISTIC_TYPE_REF"))

    def _children(self, tier: str) -> list[str]:
        return [name for name, one in self._tiers.items() if one.get("PARENT_REF") == tier]

    def _below(self, tier: str) -> list[str]:
        return [name for child in self._children(tier) for name in (child, *self._below(child))]

    def _line(self, tier: str) -> list[str]:
        """From the top of its hierarchy down to it."""
        parent = self._tiers[tier].get("PARENT_REF")
        return [*self._line(parent), tier] if parent in self._tiers else [tier]

    def _aligned_line(self, tier: str) -> list[str]:
        line, named = self._line(tier), self.document.named
        while line[1:] and (
            (self._constraint(line[-1]) or "").startswith("Symbolic")
            or (line[-1] in named and named[line[-1]].timing == Timing.PARENT)
        ):
            line.pop()
        return line


def _ends(element: Element) -> list[str]:
    return [element.get(side) for side in SLOT_ENDS]


def _set_text(element: Element, text: str) -> None:
    etree.strip_elements(element, "ANNOTATION_VALUE")
    etree.SubElement(element, "ANNOTATION_VALUE").text = legible(text)


def _numbers_after(names: list[str]) -> Iterator[int]:
    numbers = (re.search(r"[0-9]{1,15}$", name.strip()) for name in names)
    return count(max((int(number[0]) for number in numbers if number), default=0) + 1)
