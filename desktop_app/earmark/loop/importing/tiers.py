"""Which tiers hold the transcription, judged by name, type and content, and the utterances on them."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean, median

from earmark.corpus.exchanges import Stamp
from earmark.formats.annotations import (
    NOBODY,
    Annotation,
    Document,
    Lane,
    Tier,
    Timing,
    joined,
    unnumbered,
)
from earmark.formats.own_tiers import is_own
from earmark.loop.importing.options import TierChoice


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W\d_])(?:{pattern})(?![^\W\d_])", re.IGNORECASE)


# The names that Toolbox, FLEx, SayMore, DoReCo and the forced aligners use, and the commonest translations.
_TRANSCRIPT = _words(r"tx|txt|te?xte?o?|trs|trans[ck]ri\w*|orth\w*|po|baseline|vernacular")
_UNIT = _words(r"utt\w*|phrases?|sentences?|speech|spch|iu|clauses?|äußerung\w*|segment\w*|subtitles")
_TRANSLATION = _words(
    r"ft[a-z]?|fg|fte|tl|tf|fn|free|transl\w*|tradu\w*|übersetz\w*|terjemahan|перевод|phrase-gls"
)
_MAYBE_TRANSLATION = _words(
    r"trans|eng?|english|fra?|french|français|spanish|español|portuguese|german|russian|chinese|indonesian"
)
_OTHER = _words(
    r"words?|wd|wort|mots?|palabras?|tokens?|mor(ph|f)\w*|mb|mr|mg|phones?|phonemes?|phonem|ph|syll\w*|kan|mau|"
    r"gloss?\w*|ge|gl|gls|ps|pos|notes?|nt|cm|comment\w*|gest\w*|markers?|noise|language|lang|style|title|"
    r"paragraph|segnum|lit|tones?|topics?|silences?|errors?|confidence"
)
_LABELS = _words(r"refs?|reference|ids?|num\w*")
_GENERIC = _words(r"default(-lt)?|tier|intervals?|annotations?")


@dataclass(frozen=True)
class Utterance:
    choice: TierChoice
    span: Annotation  # on the tier that gives the transcript its times
    text: str
    translation: str | None
    speaker: str


def utterances(document: Document, choices: Sequence[TierChoice]) -> Iterator[Utterance]:
    speakers = speakers_of(document, choices)
    for choice in choices:
        tier, timed = document.named[choice.transcript], document.named[document.timed_by(choice.transcript)]
        translations = document.named[choice.translation] if choice.translation else None
        for span in anchors(timed):
            text = span.text.strip() if tier is timed else joined(one.text for one in tier.within(span))
            translation = joined(one.text for one in translations.within(span)) if translations else None
            yield Utterance(choice, span, text, translation, speakers[choice.transcript])


def anchors(tier: Tier) -> Sequence[Annotation]:
    return tier.filled if tier.timing == Timing.PARTITION else tier.annotations


def speakers_of(document: Document, choices: Sequence[TierChoice]) -> dict[str, str]:
    """Where several transcription tiers name no speaker, each tier's name stands for one."""
    found = {choice.transcript: stated_speaker(document, choice.transcript) for choice in choices}
    nameless = [name for name, speaker in found.items() if not speaker and "@" not in name]
    if len({unnumbered(document.named[name].name) for name in nameless}) > 1:
        found |= {
            name: unnumbered(name) for name in nameless if unnumbered(name) not in ("transcript", "subtitles")
        }
    return found


def stated_speaker(document: Document, name: str) -> str:
    for one in (name, document.timed_by(name)):
        speaker = document.named[one].speaker or unnumbered(one).partition("@")[2].strip()
        if speaker and speaker != NOBODY:
            return speaker
    return ""


def propose(
    document: Document, earlier: Sequence[Stamp] = (), labels: Collection[str] = ()
) -> list[TierChoice]:
    """One transcription tier for each speaker. What was chosen for an `earlier` state of the file holds."""
    named = document.named
    known = max(reversed(earlier), key=lambda stamp: _likeness(stamp, document), default=None)
    chosen: dict[str, str | None] = {}
    declined: set[str] = set()
    if known and _likeness(known, document) >= 0.5:
        chosen = {
            str(name): other if other in named else None for name, other in known.chosen if name in named
        }
        declined = set(known.tiers) if chosen else set()
    declined.update(labels)
    chosen = {name: other for name, other in chosen.items() if name not in labels}
    candidates = [name for name in named if name not in declined and _may_be_transcript(document, name)]
    speakers = {name: stated_speaker(document, name) for name in (*candidates, *chosen)}
    for name in sorted(candidates, key=lambda name: _merit(document, name), reverse=True):
        if name not in chosen and all(_another_voice(document, name, other, speakers) for other in chosen):
            chosen[name] = None
    return [
        TierChoice(name, chosen[name] or translation_of(document, name, {*chosen, *declined}))
        for name in named
        if name in chosen
    ]


def translation_of(document: Document, transcript: str, excluded: set[str]) -> str | None:
    timed, speaker = document.timed_by(transcript), stated_speaker(document, transcript)
    found = []
    for name, tier in document.named.items():
        if name in excluded or name == timed or not _holds_sentences(document, name):
            continue
        sure = _names_translation(tier)
        if not sure and not (_MAYBE_TRANSLATION.search(_role(tier)) and not _OTHER.search(_role(tier))):
            continue
        related = document.timed_by(name) == timed or tier.parent == timed
        beside = tier.parent is None and stated_speaker(document, name) in ("", speaker)
        if related or (beside and _cut_alike(tier, document.named[timed], 0.8)):
            found.append(((related, bool(tier.filled), sure), name))
    return max(found, key=lambda pair: pair[0], default=(None, None))[1]


def _likeness(stamp: Stamp, document: Document) -> float:
    return len(document.named.keys() & set(stamp.tiers)) / max(1, len(stamp.tiers))


def _role(tier: Tier) -> str:
    """The name without the speaker, who may well be called Mark or Eng."""
    name = tier.name.partition("@")[0]
    return _words(re.escape(tier.speaker)).sub("", name) if tier.speaker else name


def _names_translation(tier: Tier) -> bool:
    role = _role(tier)
    by_type = _TRANSLATION.search(tier.kind) and not (_OTHER.search(role) or _TRANSCRIPT.search(role))
    return bool(_TRANSLATION.search(role) or by_type) and not re.search(
        "note|comment|word", role, re.IGNORECASE
    )


def _holds_sentences(document: Document, name: str) -> bool:
    """It has about one annotation for each stretch of time, and not one for each word of it."""
    tier, timed = document.named[name], document.named[document.timed_by(name)]
    if tier.timing == Timing.POINTS or tier.closed or is_own(name):
        return False
    counts = [count for span in timed.annotations if (count := len(tier.within(span)))]
    return tier is timed or not counts or fmean(counts) < 1.5


def _may_be_transcript(document: Document, name: str) -> bool:
    tier = document.named[name]
    if document.format == "subtitles":
        return not is_own(name)
    role = _role(tier)
    if not _holds_sentences(document, name) or _names_translation(tier) or _OTHER.search(role):
        return False
    if _TRANSCRIPT.search(role):
        return not (_in_words(tier) and tier.parent)
    texts = [one.text.strip() for one in tier.filled]
    if _OTHER.search(tier.kind) or (_LABELS.search(f"{role} {tier.kind}") and not _in_sentences(texts)):
        return False
    numbered = sum(bool(re.fullmatch(r"\S*(\d{3}|[-_.]\d+)|\d+", text)) for text in texts)
    return not _in_words(tier) and 2 * numbered <= len(texts)


def _in_sentences(texts: Sequence[str]) -> bool:
    return 2 * sum(len(text.split()) > 2 for text in texts) > len(texts)


def _in_words(tier: Tier) -> bool:
    """Single short tokens that touch. In a word list, pauses part them."""
    filled = tier.filled
    if len(filled) < 2 or fmean(len(one.text.split()) for one in filled) > 1.2:
        return False
    touching = sum(after.start - before.end < 0.02 for before, after in pairwise(filled))
    return 2 * touching >= len(filled) - 1 and median(one.end - one.start for one in filled) < 0.8


def _merit(document: Document, name: str) -> tuple[object, ...]:
    tier = document.named[name]
    role = _role(tier)
    under_text = tier.parent in document.named and _in_sentences(
        [a.text for a in document.named[tier.parent].filled]
    )
    return (
        not (_MAYBE_TRANSLATION.search(role) and tier.parent),
        bool(tier.filled),
        bool(_TRANSCRIPT.search(role)) and not _MAYBE_TRANSLATION.search(role),
        not under_text,
        not _MAYBE_TRANSLATION.search(role),
        bool(document.named[document.timed_by(name)].annotations),
        bool(stated_speaker(document, name)),
        bool(_UNIT.search(role) or _TRANSCRIPT.search(tier.kind) or _UNIT.search(tier.kind)),
        any(_names_translation(other) for other in document.tiers if other.parent == name),
        not _GENERIC.search(role),
        len(tier.filled),
    )


def _another_voice(document: Document, name: str, chosen: str, speakers: Mapping[str, str]) -> bool:
    """Whether the tier adds speech to a chosen one, instead of describing the same speech again."""
    tier, other = document.named[document.timed_by(name)], document.named[document.timed_by(chosen)]
    if tier is other or tier.parent == other.name or other.parent == tier.name:
        return False
    mine, theirs = speakers[name], speakers[chosen]
    if document.format == "subtitles" or (mine and mine != theirs) or (f"@{NOBODY}" in name and theirs):
        return True
    if unnumbered(tier.name) == unnumbered(other.name) and tier.name != other.name:
        return True
    spans, lane = anchors(tier), Lane(anchors(other))
    shared = sum(
        min(a.end, b.end) - max(a.start, b.start) for a in spans for b in lane.touching(a.start, a.end)
    )
    if not spans or mine:
        return False
    if 2 * shared < sum(one.end - one.start for one in spans):
        return True
    vocabularies = [{word for one in t.filled for word in one.text.split()} for t in (tier, other)]
    repeats = 2 * len(vocabularies[0] & vocabularies[1]) > len(vocabularies[1])
    return not (theirs or repeats or _cut_alike(tier, other, 0.3))


def _cut_alike(one: Tier, other: Tier, share: float) -> bool:
    """Whether that share of the sparser tier's annotations start or end with one on the other."""
    few, many = sorted((anchors(one), anchors(other)), key=len)
    lane = Lane(many)
    alike = sum(
        any(min(abs(a.start - b.start), abs(a.end - b.end)) < 0.05 for b in lane.touching(a.start, a.end))
        for a in few
    )
    return bool(few) and alike >= share * len(few)
