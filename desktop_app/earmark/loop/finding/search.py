"""Search in the transcripts, and in every alternative of the networks of untranscribed audio.

The chance of a phrase at a slot is the product of its words' posteriors in successive slots, and of the empty
word's in any slots between them (Mamou, Carmel and Hoory, 2006). Each utterance is listed for its best place.
"""

from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import chain
from pathlib import Path
from unicodedata import normalize

import numpy as np
import regex

from earmark.corpus.listing import Listed, all_listed, some_listed
from earmark.corpus.orthography import Orthography
from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT
from earmark.lattice.network import ConfusionNetwork
from earmark.loop.finding.hits import Hit, Marked
from earmark.loop.finding.table import is_transcribed, place_of, shows_draft
from earmark.loop.lexicon.words import Relative, pronouncer_of, relatives
from earmark.loop.predictions import Predictions
from earmark.loop.settings import Settings, settings_of

MOST_DRAFTS = 500
_LEAST_CHANCE = 0.01
_TRIES = 40  # words of like spelling that a query might be a variant of
_MOST_SKIPPED = 2  # slots between two words of a phrase
# Level and contour accents, tone letters, step arrows and raised digits. A tilde or a dot below is no tone.
_TONES = regex.compile(
    "[\u0300-\u0302\u0304\u030b-\u030d\u030f\u1dc4-\u1dc9\u02e5-\u02e9\ua71b\ua71c⁰¹²³⁴-⁹]"
)


@dataclass(frozen=True)
class Query:
    text: str
    whole_words: bool = False
    ignore_tones: bool = False
    variants: bool = False  # also its words' generated variants, and the words that they are variants of


@dataclass(frozen=True)
class Found:
    transcripts: list[Hit]  # in the order of the recordings
    drafts: list[Hit]  # the likeliest first, and no more than MOST_DRAFTS
    variants: list[Hit] = field(default_factory=list)  # in other utterances of either kind
    has_variants: bool = False  # the orthography has IPA values


class _Matcher:
    def __init__(
        self, query: Query, spell: Callable[[str], str], others: Sequence[Iterable[str]] = ()
    ) -> None:
        """`others` are the spellings to take for each word, in place of the query's."""
        self._query, self._spell = query, spell
        words = list(map(regex.escape, self.fold(query.text).split()))
        words = [f"(?:{'|'.join(map(regex.escape, each))})" for each in others] or words
        # Half a letter is no match: ɛ does not find ɛ́, just as e does not find é.
        opening, closing = (r"(?<!\S)", r"(?!\S)") if query.whole_words else ("", r"(?!\p{M})")
        self.phrase = regex.compile(opening + " ".join(words) + closing)
        self.words = [
            regex.compile(("^" if at else opening) + word + (closing if at == len(words) - 1 else "$"))
            for at, word in enumerate(words)
        ]

    def fold(self, text: str) -> str:
        text = self._spell(text)
        return normalize("NFC", _TONES.sub("", normalize("NFD", text))) if self._query.ignore_tones else text

    def marked(self, text: str) -> Marked:
        words = tuple(text.split())
        folded = map(self.fold, words)
        return Marked(
            words, frozenset(at for at, word in enumerate(folded) if any(p.search(word) for p in self.words))
        )


class _Networks:
    """Every alternative of every network, flat. An empty slot after each utterance ends any phrase."""

    def __init__(self, project: Project) -> None:
        ids = {"": 0}
        word, slot, posterior = array("i"), array("i"), array("f")
        self.numbers, self.firsts = array("q"), array("q", [0])
        for chunk in all_listed(project):
            numbers = {listed.id: listed.number for listed in chunk if not listed.check}
            for item, network in _networks_of(project, list(numbers)).items():
                for at, one in enumerate(network.slots, self.firsts[-1]):
                    for spelled, chance in one.alternatives:
                        word.append(ids.setdefault(spelled, len(ids)))
                        slot.append(at)
                        posterior.append(chance)
                self.numbers.append(numbers[item])
                self.firsts.append(self.firsts[-1] + len(network.slots) + 1)
        self.words = list(ids)
        self._word, self._slot, self._posterior = map(np.asarray, (word, slot, posterior))

    def best(self, matcher: _Matcher, among: list[int]) -> list[tuple[int, int, float]]:
        """The item's number, the slot and the chance, for the likeliest utterances."""
        if not self.numbers:
            return []
        folded = list(map(matcher.fold, self.words))
        empty = self._chances([not word for word in folded])
        *others, chance = (self._chances([bool(p.search(word)) for word in folded]) for p in matcher.words)
        for own in reversed(others):
            rest = chance
            for _ in range(_MOST_SKIPPED):
                rest = chance + empty * np.roll(rest, -1)
            chance = own * np.roll(rest, -1)
        firsts = self.firsts
        tops = np.maximum.reduceat(chance, np.asarray(firsts[:-1])) * np.isin(self.numbers, among)
        return [
            (self.numbers[at], int(chance[firsts[at] : firsts[at + 1]].argmax()), min(1.0, float(tops[at])))
            for at in np.argsort(-tops, kind="stable")[:MOST_DRAFTS]
            if tops[at] >= _LEAST_CHANCE
        ]

    def _chances(self, wanted: list[bool]) -> np.ndarray:
        kept = np.array(wanted)[self._word]
        return np.bincount(self._slot[kept], self._posterior[kept], self.firsts[-1])


class Searcher:
    """For one thread at a time. It reads the networks once: make another when the drafts have changed."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._networks: _Networks | None = None
        self._cleaner: tuple[Orthography, Callable[[str], str]] | None = None

    def search(self, query: Query) -> Found:
        with Project(self._folder) as project:
            settings = settings_of(project)
            matcher = _Matcher(query, self._clean(settings))
            # What the orthography leaves out, such as [laughs], is looked for as it was typed.
            matcher = matcher if matcher.words else _Matcher(query, partial(normalize, "NFC"))
            valued = bool(settings.orthography.ipa)
            if not matcher.words:
                return Found([], [], [], valued)
            rows = list(chain.from_iterable(all_listed(project)))
            typed, drafts = self._find(project, rows, matcher)
            found = {hit.listed.id for hit in typed + drafts}
            others = self._variants(project, settings, rows, query) if query.variants and valued else []
            return Found(typed, drafts, [hit for hit in others if hit.listed.id not in found], valued)

    def spelled(self, variants: Sequence[str]) -> dict[str, list[Hit]]:
        """For each generated variant, where a whole word is spelled like it."""
        with Project(self._folder) as project:
            clean, rows = self._clean(settings_of(project)), list(chain.from_iterable(all_listed(project)))
            known = self._known(project, rows, clean)
            return {
                variant: [
                    replace(hit, note=f"generated {variant}")
                    for hit in chain(*self._find(project, rows, _Matcher(Query(variant, True), clean)))
                ]
                for variant in variants
                if variant in known
            }

    def _clean(self, settings: Settings) -> Callable[[str], str]:
        if not self._cleaner or self._cleaner[0] != settings.orthography:
            self._cleaner = settings.orthography, cache(settings.orthography.clean)
        return self._cleaner[1]

    def _find(self, project: Project, rows: list[Listed], matcher: _Matcher) -> tuple[list[Hit], list[Hit]]:
        typed, untranscribed = [], []
        for listed in rows:
            if shows_draft(listed):
                untranscribed.append(listed.number)
            elif is_transcribed(listed) and matcher.phrase.search(matcher.fold(listed.value)):
                typed.append(listed)
        hits = [Hit(listed, matcher.marked(listed.value)) for listed in sorted(typed, key=place_of)]
        return hits, self._in_drafts(project, matcher, untranscribed)

    def _known(self, project: Project, rows: list[Listed], fold: Callable[[str], str]) -> dict[str, None]:
        """Every word of the transcripts, and then of the networks."""
        self._networks = self._networks or _Networks(project)
        texts = chain((listed.value for listed in rows if is_transcribed(listed)), self._networks.words)
        return dict.fromkeys(word for text in texts for word in fold(text).split())

    def _variants(self, project: Project, settings: Settings, rows: list[Listed], query: Query) -> list[Hit]:
        """Whole words only: a variant of part of a word is too often some other word."""
        clean = self._clean(settings)
        fold = _Matcher(query, clean).fold
        words, known = fold(query.text).split(), self._known(project, rows, fold)
        related = [relatives(pronouncer_of(settings), word, known, _TRIES) for word in words]
        if not any(related):
            return []
        others = [[word, *(each.text for each in its)] for word, its in zip(words, related, strict=True)]
        matcher = _Matcher(replace(query, whole_words=True), clean, others)
        by_text = {each.text: each for each in chain.from_iterable(related)}
        return [
            replace(hit, note=_note(hit, fold, by_text)) for hit in chain(*self._find(project, rows, matcher))
        ]

    def _in_drafts(self, project: Project, matcher: _Matcher, among: list[int]) -> list[Hit]:
        self._networks = self._networks or _Networks(project)
        best = self._networks.best(matcher, among)
        rows = some_listed(project, (number for number, _, _ in best))
        networks = _networks_of(project, [listed.id for listed in rows])
        hits = (
            _draft_hit(listed, networks[listed.id], matcher, slot, chance)
            for listed, (_, slot, chance) in zip(rows, best, strict=True)
            if listed.id in networks
        )
        return list(filter(None, hits))


def _note(hit: Hit, fold: Callable[[str], str], related: Mapping[str, Relative]) -> str:
    marked = hit.transcript or hit.draft
    assert marked
    found = (related.get(fold(marked.words[at])) for at in marked.marks)
    return "generated variant" if all(each.generated for each in found if each) else "its dictionary form"


def _networks_of(project: Project, items: list[str]) -> dict[str, ConfusionNetwork]:
    with Predictions(project, TRANSCRIPT) as predictions:
        drafts = predictions.some(items)
    return {item: ConfusionNetwork.from_json(draft.detail) for item, draft in drafts.items() if draft.detail}


def _draft_hit(
    listed: Listed, network: ConfusionNetwork, matcher: _Matcher, first: int, chance: float
) -> Hit | None:
    """The draft, with the words that were asked for in their places. None if it has been drafted anew."""
    words: list[str] = []
    marks: set[int] = set()
    for at, slot in enumerate(network.slots):
        word = slot.word
        if at >= first and len(marks) < len(matcher.words):
            wanted = matcher.words[len(marks)]
            word = next((one for one, _ in slot.alternatives if wanted.search(matcher.fold(one))), "")
            if word:
                marks.add(len(words))
        if word:
            words.append(word)
    if len(marks) < len(matcher.words):
        return None
    return Hit(listed, None, Marked(tuple(words), frozenset(marks)), chance, network.slots[first].start)
