"""Reading ELAN's annotation format, EAF 2 and 3."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from lxml import etree

from earmark.errors import EarmarkError
from earmark.formats.annotations import Annotation, Document, Media, Tier, Timing, file_bytes

Element = Any
Span = tuple[float, float]

ALIGNED = "ALIGNABLE_ANNOTATION"
REFERRING = "REF_ANNOTATION"
SLOT_ENDS = ("TIME_SLOT_REF1", "TIME_SLOT_REF2")
_SECONDS_PER_UNIT = {"milliseconds": 0.001, "PAL-frames": 0.04, "NTSC-frames": 1001 / 30000}


class _DamageError(Exception):
    def __init__(self, element: Element, cause: str) -> None:
        super().__init__(f"line {element.sourceline}: {cause}")


def parse_eaf(path: Path) -> Element:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, load_dtd=False)
    try:
        root = etree.fromstring(file_bytes(path).lstrip(), parser)
    except etree.XMLSyntaxError as error:
        cause = re.sub(r",? line \d+, column \d+$", "", error.msg).strip().rstrip(".")
        raise EarmarkError(f"{path}, line {error.lineno}: the XML is damaged ({cause}).") from error
    declared = root.getroottree().docinfo.internalDTD
    if (declared is not None and declared.entities()) or next(root.iter(etree.Entity), None) is not None:
        raise EarmarkError(f"{path} uses XML entities, which ELAN never writes and Earmark does not expand.")
    if root.tag != "ANNOTATION_DOCUMENT":
        raise EarmarkError(f"{path} is not an ELAN file: it has no ANNOTATION_DOCUMENT.")
    return root


def read_eaf(path: Path) -> Document:
    try:
        return document_of(parse_eaf(path))
    except _DamageError as error:
        raise EarmarkError(f"{path}, {error}.") from error


def document_of(root: Element) -> Document:
    types = {kind.get("LINGUISTIC_TYPE_ID"): kind for kind in root.iterfind("LINGUISTIC_TYPE")}
    clock = Clock(root)
    elements = root.findall("TIER")
    uses = Counter(tier.get("TIER_ID") for tier in elements)
    tiers: dict[Element, Tier] = {}
    spans: dict[str, dict[str, Span]] = {}  # by tier, since tools that join files repeat annotation ids
    for tier in _parents_first(elements):
        name, parent = tier.get("TIER_ID", ""), tier.get("PARENT_REF")
        kind = types.get(tier.get("LINGUISTIC_TYPE_REF"), {})
        if parent is not None and uses[parent] > 1:
            raise _DamageError(tier, f"tier {name} depends on {parent}, and several tiers are called that")
        members = annotations_of(tier)
        symbolic = kind.get("CONSTRAINTS", "").startswith("Symbolic") and parent is not None
        referring = members[0].tag == REFERRING if members else symbolic
        times = _shared_out(members, spans.get(parent, {})) if referring else clock.spans(members)
        found = [Annotation(text_of(one), *times[one], one.get("ANNOTATION_ID", "")) for one in members]
        spans[name] = {one.id: (one.start, one.end) for one in found}
        tiers[tier] = Tier(
            name,
            sorted(found, key=lambda one: one.start),
            Timing.PARENT if referring else Timing.SPANS,
            tier.get("PARTICIPANT", "").strip(),
            parent,
            tier.get("LINGUISTIC_TYPE_REF", ""),
            bool(kind.get("CONTROLLED_VOCABULARY_REF")),
        )
    media = [media_of(link) for link in root.iterfind("HEADER/MEDIA_DESCRIPTOR")]
    media += [Media(_paths(old)) for old in root.xpath("HEADER/@MEDIA_FILE") if old]
    properties = {one.get("NAME"): one.text or "" for one in root.iterfind("HEADER/PROPERTY")}
    return Document("eaf", [tiers[tier] for tier in elements], media, properties)


def annotations_of(tier: Element) -> list[Element]:
    return list(tier.iter(ALIGNED, REFERRING))


def text_of(annotation: Element) -> str:
    value = annotation.find("ANNOTATION_VALUE")
    return "" if value is None else "".join(value.itertext("ANNOTATION_VALUE"))


def seconds_per_unit(root: Element) -> float:
    return _SECONDS_PER_UNIT.get(root.xpath("string(HEADER/@TIME_UNITS)"), 0.001)


def media_of(link: Element) -> Media:
    paths = _paths(link.get("RELATIVE_MEDIA_URL", ""), link.get("MEDIA_URL", ""))
    return Media(paths, (_number(link, "TIME_ORIGIN") or 0) / 1000)


def in_order(siblings: list[Element]) -> list[Element]:
    """The annotations that subdivide one parent, each after the one it names as previous."""
    ids = {one.get("ANNOTATION_ID") for one in siblings}
    following = {one.get("PREVIOUS_ANNOTATION"): one for one in siblings}
    ordered: dict[Element, None] = {}
    for one in sorted(siblings, key=lambda one: one.get("PREVIOUS_ANNOTATION") in ids):
        while one is not None and one not in ordered:
            ordered[one] = None
            one = following.get(one.get("ANNOTATION_ID"))
    return list(ordered)


def _paths(*urls: str) -> tuple[str, ...]:
    """ELAN leaves URLs unescaped and other tools escape them, so both readings are given."""
    paths = [re.sub(r"^file:(//(localhost)?(?=/))?", "", url.replace("\\", "/")) for url in urls if url]
    paths = [re.sub(r"^/+(?=[A-Za-z]:|\.\.?/)", "", path) for path in paths]
    return tuple(dict.fromkeys(form for path in paths for form in (path, unquote(path))))


def _number(element: Element, name: str) -> int | None:
    value = element.get(name, "").strip()
    if value and not re.fullmatch(r"[-+]?[0-9]{1,15}(\.0?)?", value):
        raise _DamageError(element, f"{name} is {value[:40]}, which is not a whole number")
    return int(float(value)) if value else None


def _parents_first(tiers: list[Element]) -> Iterator[Element]:
    names = {tier.get("TIER_ID") for tier in tiers}
    children = defaultdict(list)
    for tier in tiers:
        children[tier.get("PARENT_REF") if tier.get("PARENT_REF") in names else None].append(tier)
    waiting = children.pop(None, [])
    while waiting:
        yield (tier := waiting.pop())
        waiting += children.pop(tier.get("TIER_ID"), [])
    for circle in children.values():
        raise _DamageError(circle[0], f"tier {circle[0].get('TIER_ID')} depends on itself")


def _shared_out(members: list[Element], parents: dict[str, Span]) -> dict[Element, Span]:
    families = defaultdict(list)
    for one in members:
        if one.get("ANNOTATION_REF") not in parents:
            raise _DamageError(one, f"annotation {one.get('ANNOTATION_ID')} has no parent on the tier above")
        families[one.get("ANNOTATION_REF")].append(one)
    times: dict[Element, Span] = {}
    for parent, siblings in families.items():
        ordered = in_order(siblings) if siblings[1:] else siblings
        times.update(zip(ordered, pairwise(_steps(*parents[parent], len(ordered))), strict=True))
    return times


def _steps(start: float, end: float, count: int) -> list[float]:
    return [start + (end - start) * at / count for at in range(count)] + [end]


class Clock:
    """Unaligned slots are spread evenly between their aligned neighbours, as ELAN shows them."""

    def __init__(self, root: Element) -> None:
        unit = seconds_per_unit(root)
        self._times: dict[str, float] = {}
        self._guesses: dict[str, float] = {}  # from the order of the slots alone
        last, waiting = 0.0, list[str]()
        for slot in root.iterfind("TIME_ORDER/TIME_SLOT"):
            value = _number(slot, "TIME_VALUE")
            if value is None or value < 0:
                waiting.append(slot.get("TIME_SLOT_ID"))
                continue
            time = self._times[slot.get("TIME_SLOT_ID")] = round(value * unit, 3)
            self._guesses.update(zip(waiting, _steps(last, time, len(waiting) + 1)[1:], strict=False))
            last, waiting = time, []
        self._guesses.update(dict.fromkeys(waiting, last))

    def spans(self, members: list[Element]) -> dict[Element, Span]:
        times = self._times
        ends = {one: (one.get(SLOT_ENDS[0]), one.get(SLOT_ENDS[1])) for one in members}
        following = dict(ends.values())
        for first, _ in ends.values():
            if first in times:
                chain = [first]
                while chain[-1] in following and (len(chain) == 1 or chain[-1] not in times):
                    chain.append(following.pop(chain[-1]))
                if chain[2:] and chain[-1] in times:
                    steps = _steps(times[first], times[chain[-1]], len(chain) - 1)
                    times.update(zip(chain, steps, strict=True))
        for one, slots in ends.items():
            if any(slot not in times and slot not in self._guesses for slot in slots):
                raise _DamageError(one, f"annotation {one.get('ANNOTATION_ID')} names a missing time slot")
        return {one: (self.at(first), self.at(last)) for one, (first, last) in ends.items()}

    def at(self, slot: str) -> float:
        return self._times[slot] if slot in self._times else self._guesses[slot]
