"""The annotations of a tier of phones as segments."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from earmark.corpus.label_sets import tidy
from earmark.corpus.records import Kind
from earmark.errors import EarmarkError
from earmark.formats.annotation_files import read_document
from earmark.formats.annotations import SAME_SECONDS, Annotation, Document, Lane, Timing
from earmark.formats.own_tiers import is_machine_made
from earmark.loop.aligning import EDGE, GAP
from earmark.loop.importing.annotations import Reading
from earmark.loop.importing.intake import Intake
from earmark.loop.importing.merging import Arrival
from earmark.loop.importing.sounds import LETTER, WORD
from earmark.loop.importing.tiers import stated_speaker
from earmark.loop.labels.patterns import parse_pattern
from earmark.loop.settings import settings_of

_WORD_TIER = re.compile(r"(?i)(?<![^\W\d_])(words?|wd|wort|mots?|palabras?|ort-mau)(?![^\W\d_])")
_PAUSES = {"sil", "sp", "spn", "<p:>", "<sil>", "<eps>"}  # as the forced aligners write them


def tier_arrivals(
    intake: Intake, task: str, path: Path, tier: str, pattern: str, as_labels: bool
) -> list[Arrival]:
    document = read_document(path)
    name = _tier_named(path, document, tier)
    if as_labels and is_machine_made(name):
        raise EarmarkError(f"The tier {name} of {path} is a machine's work, so it cannot pass for labels.")
    phones = [one for one in document.named[name].filled if tidy(one.text) not in _PAUSES]
    words = _words_around(document, name, phones)
    orthography = settings_of(intake.project).orthography
    values = dict.fromkeys(tidy(one.text) for one in phones)
    parsed = parse_pattern(pattern, replace(orthography, multigraphs=(*orthography.multigraphs, *values)))
    symbols, places = _symbols(phones, words)
    matches = parsed.find(symbols)
    reading = Reading(intake, path, document)
    arrivals = []
    for match in matches:
        first, last = places[match[0]], places[match[-1]]
        span = Annotation("".join(symbols[at] for at in match), phones[first].start, phones[last].end)
        if item := reading.item(name, span, stated_speaker(document, name), Kind.SOUND):
            # Shown beside a check item, its label would give the answer away.
            extra = {} if as_labels else {LETTER: span.text}
            if word := words[first]:
                extra[WORD] = tidy(word.text)
            texts = {task: span.text if as_labels else ""}
            arrivals.append(Arrival(replace(item, extra=extra), reading.recording, texts))
    reading.conclude(intake, len(arrivals))
    intake.report.problems += parsed.warnings()
    return arrivals


def _tier_named(path: Path, document: Document, wanted: str) -> str:
    """With no name, the only tier that has annotations."""
    names = [name for name, tier in document.named.items() if tier.filled]
    alike = [name for name in names if not wanted or tidy(name).casefold() == tidy(wanted).casefold()]
    if wanted not in names and len(alike) != 1:
        cause = f"has no annotations on a tier called {wanted}" if wanted else "needs a tier to be chosen"
        raise EarmarkError(f"{path} {cause}; it has {', '.join(names) or 'none'}.")
    name = wanted if wanted in names else alike[0]
    if document.named[name].timing == Timing.POINTS:
        raise EarmarkError(f"The tier {name} of {path} holds points, and a segment needs a start and an end.")
    return name


def _words_around(document: Document, name: str, phones: Sequence[Annotation]) -> list[Annotation | None]:
    """Each phone's word, on the word tier whose boundaries best agree with the phones'."""
    starts, speaker = {round(one.start, 3) for one in phones}, stated_speaker(document, name)
    candidates = [
        tier.filled
        for other, tier in document.named.items()
        if other != name and _WORD_TIER.search(other) and stated_speaker(document, other) in ("", speaker)
    ]
    lane = Lane(max(candidates, key=lambda all_: sum(round(w.start, 3) in starts for w in all_), default=()))
    return [next(iter(lane.touching(one.middle, one.middle + 1e-6)), None) for one in phones]


def _symbols(
    phones: Sequence[Annotation], words: Sequence[Annotation | None]
) -> tuple[list[str], dict[int, int]]:
    """The tier as a transcript, and for each of its letters the phone's number. A blank ends a word too."""
    symbols, places = [EDGE], {}
    for at, phone in enumerate(phones):
        if at and phone.start - phones[at - 1].end > SAME_SECONDS:
            symbols += [GAP] if words[at] and words[at] == words[at - 1] else [EDGE]
        elif at and words[at] != words[at - 1]:
            symbols.append(EDGE)
        places[len(symbols)] = at
        symbols.append(tidy(phone.text))
    return [*symbols, EDGE], places
