"""Search in the transcripts, and in every alternative of the networks of untranscribed audio.

The chance of a phrase at a slot is the product of its words' posteriors in successive slots, and of the empty
word's in any slots between them (Mamou, Carmel and Hoory, 2006). Each utterance is listed for its best place.
"""

import heapq
from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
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
from earmark.loop.lexicon.words import Relative, possible_relatives, pronouncer_of, relatives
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
        self._query, self.spell = query, spell
        words = list(map(regex.escape, self.fold(query.text).split()))
        words = [f"(?:{'|'.join(map(regex.escape, each))})" for each in others] or words
        # Half a letter is no match: ɛ does not find ɛ́, just as e does not find é.
        opening, closing = (r"(?<!\S)", r"(?!\S)") if query.whole_words else ("", r"(?!\p{M})")
        self.phrase = regex.compile(opening + " ".join(words) + closing)
        self.words = [
            regex.compile(
                ("^" if at else opening) + word + (closing if at == len(words) - 1 else "$"), regex.MULTILINE
            )
            for at, word in enumerate(words)
        ]

    def fold(self, text: str) -> str:
        return self.without_tones(self.spell(text))

    def without_tones(self, text: str) -> str:
        return normalize("NFC", _TONES.sub("", normalize("NFD", text))) if self._query.ignore_tones else text

    def marked(self, text: str) -> Marked:
        words = tuple(text.split())
        folded = map(self.fold, words)
        return Marked(
            words, frozenset(at for at, word in enumerate(folded) if any(p.search(word) for p in self.words))
        )


class _Networks:
    """Every alternative of some networks, flat. An empty slot after each utterance ends any phrase.

    The words are the lines of one text, since a hundred hours hold a million different ones.
    """

    def __init__(self, project: Project, rows: Sequence[Listed]) -> None:
        numbers = {listed.id: listed.number for listed in rows if not listed.check}
        with Predictions(project, TRANSCRIPT) as predictions:
            details = {item: one.detail for item, one in predictions.some(numbers).items() if one.detail}
        networks = list(map(ConfusionNetwork.alternatives_in, details.values()))
        slots = [slot for network in networks for slot in (*network, ())]
        pairs, ids = list(chain.from_iterable(slots)), {"": 0}
        index = np.min_scalar_type(len(pairs) + len(slots))
        self._numbers = np.array([numbers[item] for item in details], np.int64)
        self._firsts = np.cumsum([0, *(len(network) + 1 for network in networks)])
        self._word = np.array([ids.setdefault(word, len(ids)) for word, _ in pairs], index)
        self._slot = np.repeat(np.arange(len(slots), dtype=index), list(map(len, slots)) or 0)
        self._posterior = np.array([chance for _, chance in pairs], np.float32)
        self._written = "\n".join(word.replace("\n", " ") for word in ids)
        self._spelled: tuple[object, str] = (None, "")

    def words(self, matcher: _Matcher) -> str:
        """Folded, a line each."""
        if self._spelled[0] is not matcher.spell:
            self._spelled = matcher.spell, _respelled(self._written, matcher.spell)
        return matcher.without_tones(self._spelled[1])

    def best(self, matcher: _Matcher, among: np.ndarray) -> list[tuple[int, int, float]]:
        """The item's number, the slot and the chance, for the likeliest utterances. `among` is by number."""
        if not len(self._numbers):
            return []
        words = self.words(matcher)
        lengths = np.array(list(map(len, words.split("\n"))))
        ends = np.cumsum(lengths + 1)

        def matching(pattern: regex.Pattern[str]) -> np.ndarray:
            lines = np.searchsorted(ends, [found.start() for found in pattern.finditer(words)], "right")
            return np.bincount(lines, minlength=len(ends)) > 0

        empty = self._chances(lengths == 0)
        *others, chance = (self._chances(matching(pattern)) for pattern in matcher.words)
        for own in reversed(others):
            rest = chance
            for _ in range(_MOST_SKIPPED):
                rest = chance + empty * np.roll(rest, -1)
            chance = own * np.roll(rest, -1)
        firsts = self._firsts
        tops = np.maximum.reduceat(chance, firsts[:-1]) * among[self._numbers]
        return [
            (
                int(self._numbers[at]),
                int(chance[firsts[at] : firsts[at + 1]].argmax()),
                min(1.0, float(tops[at])),
            )
            for at in np.argsort(-tops, kind="stable")[:MOST_DRAFTS]
            if tops[at] >= _LEAST_CHANCE
        ]

    def _chances(self, wanted: np.ndarray) -> np.ndarray:
        kept = wanted[self._word]
        return np.bincount(self._slot[kept], self._posterior[kept], self._firsts[-1])


def _respelled(lines: str, spell: Callable[[str], str]) -> str:
    """Drafts are mostly spelled right already, which one call can tell."""
    together = lines.replace("\n", " ").strip()
    return lines if spell(together) == together else "\n".join(map(spell, lines.split("\n")))


class _Rows:
    """What a search needs of the list of all utterances."""

    def __init__(self, project: Project, networks: list[_Networks] | None) -> None:
        """The networks are read along with it, unless they are given."""
        self.transcribed: list[Listed] = []
        self.networks = networks or []
        numbers = array("q")
        for chunk in all_listed(project):
            self.transcribed += filter(is_transcribed, chunk)
            numbers.extend(listed.number for listed in chunk if shows_draft(listed))
            if not networks:
                self.networks.append(_Networks(project, chunk))
        self.shows_draft = np.bincount(np.asarray(numbers), minlength=project.items.newest() + 1) > 0

    def words(self, matcher: _Matcher) -> Iterator[list[str]]:
        """Folded, some at a time: those of the transcripts, and then of the networks."""
        yield list(
            dict.fromkeys(w for listed in self.transcribed for w in matcher.fold(listed.value).split())
        )
        yield from (networks.words(matcher).split() for networks in self.networks)


class Searcher:
    """For one thread at a time. It reads the networks once: make another when the drafts have changed."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._networks: list[_Networks] | None = None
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
            rows = self._rows(project)
            typed, drafts = self._find(project, rows, matcher)
            found = {hit.listed.id for hit in typed + drafts}
            others = self._variants(project, settings, rows, query) if query.variants and valued else []
            return Found(typed, drafts, [hit for hit in others if hit.listed.id not in found], valued)

    def spelled(self, variants: Sequence[str]) -> dict[str, list[Hit]]:
        """For each generated variant, where a whole word is spelled like it."""
        with Project(self._folder) as project:
            clean, rows = self._clean(settings_of(project)), self._rows(project)
            known = set[str]().union(*map(set(variants).intersection, rows.words(_Matcher(Query(""), clean))))
            return {
                variant: [
                    replace(hit, note=f"generated {variant}")
                    for hit in chain(*self._find(project, rows, _Matcher(Query(variant, True), clean)))
                ]
                for variant in variants
                if variant in known
            }

    def _clean(self, settings: Settings) -> Callable[[str], str]:
        """The same function for the same orthography, so that the networks need not respell."""
        if not self._cleaner or self._cleaner[0] != settings.orthography:
            self._cleaner = settings.orthography, settings.orthography.clean
        return self._cleaner[1]

    def _rows(self, project: Project) -> _Rows:
        rows = _Rows(project, self._networks)
        self._networks = rows.networks
        return rows

    def _find(self, project: Project, rows: _Rows, matcher: _Matcher) -> tuple[list[Hit], list[Hit]]:
        typed = [listed for listed in rows.transcribed if matcher.phrase.search(matcher.fold(listed.value))]
        hits = [Hit(listed, matcher.marked(listed.value)) for listed in sorted(typed, key=place_of)]
        return hits, _in_drafts(project, matcher, rows)

    def _variants(self, project: Project, settings: Settings, rows: _Rows, query: Query) -> list[Hit]:
        """Whole words only: a variant of part of a word is too often some other word."""
        clean, pronouncer = self._clean(settings), pronouncer_of(settings)
        plain = _Matcher(query, clean)
        fold, known = plain.fold, dict[str, None]()
        words = fold(query.text).split()
        for some in rows.words(plain):
            near = set[str]().union(*(possible_relatives(pronouncer, word, some) for word in words))
            known |= dict.fromkeys(filter(near.__contains__, some))
        related = [relatives(pronouncer, word, known, _TRIES) for word in words]
        if not any(related):
            return []
        others = [[word, *(each.text for each in its)] for word, its in zip(words, related, strict=True)]
        matcher = _Matcher(replace(query, whole_words=True), clean, others)
        by_text = {each.text: each for each in chain.from_iterable(related)}
        return [
            replace(hit, note=_note(hit, fold, by_text)) for hit in chain(*self._find(project, rows, matcher))
        ]


def _in_drafts(project: Project, matcher: _Matcher, among: _Rows) -> list[Hit]:
    found = chain.from_iterable(networks.best(matcher, among.shows_draft) for networks in among.networks)
    best = heapq.nlargest(MOST_DRAFTS, found, key=lambda place: place[2])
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
