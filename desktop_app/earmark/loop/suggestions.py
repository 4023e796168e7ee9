"""What is offered to someone typing a transcript, and what taking it does to the text. It knows no Qt."""

import unicodedata
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from heapq import nlargest
from typing import Protocol

from rapidfuzz.distance import Levenshtein

from earmark.corpus.orthography import Orthography
from earmark.lattice.network import UNSURE, Slot
from earmark.loop.lexicon.words import Relative
from earmark.loop.word_places import Place, places
from earmark.selection.pool import EDITS, Prediction

PREFILLS = ("always", "automatic", "never")
CHOICES = 5
# Mending a filled box costs a journey to each fault, so it pays only where faults are rare.
_FEW_EDITS, _FEW_EDITS_PER_LETTER = 0.5, 0.02
_RELATIVES = 2  # of the choices, at most
_SHORTEST_RELATED = 3  # letters: the start of any word is a variant of some short one


def prefill(prediction: Prediction | None, setting: str) -> str:
    """The text that an empty box starts with."""
    if not prediction or setting == "never":
        return ""
    few = max(_FEW_EDITS, _FEW_EDITS_PER_LETTER * len(prediction.value))
    return prediction.value if setting == "always" or prediction.scores.get(EDITS, few) < few else ""


class Continuer(Protocol):
    def endings(self, stretches: Sequence[str]) -> list[str]: ...

    def rest(self, stretches: Sequence[str]) -> list[str]: ...


class Vocabulary:
    """The words that people have typed."""

    def __init__(self, words: Iterable[str] = ()) -> None:
        self._counts = Counter(words)
        self._sorted = sorted(self._counts)

    @property
    def words(self) -> Collection[str]:
        return self._counts.keys()

    def add(self, words: Iterable[str]) -> None:
        for word in words:
            if word not in self._counts:
                self._sorted.insert(bisect_left(self._sorted, word), word)
            self._counts[word] += 1

    def endings(self, begun: str) -> list[str]:
        first, stop = bisect_left(self._sorted, begun), bisect_left(self._sorted, begun + "\U0010ffff")
        commonest = nlargest(CHOICES, self._sorted[first:stop], key=self._counts.__getitem__)
        return [word[len(begun) :] for word in commonest]


@dataclass(frozen=True)
class Edit:
    """Put `text` in place of the code points from `start` to `end`."""

    start: int
    end: int
    text: str

    def on(self, text: str) -> str:
        return text[: self.start] + self.text + text[self.end :]


@dataclass(frozen=True)
class Offer:
    """All that is on the screen for one text and cursor."""

    text: str = ""
    choices: tuple[str, ...] = ()  # whole words for the cursor's place; "" is the empty word
    slot: int | None = None
    ghost: str = ""  # how the text may go on, with the marked choice
    marked: int | None = None  # None where choices replace a word instead of completing one
    notes: tuple[str, ...] = ()  # what the last choices are to the begun word, which they would replace

    @property
    def ordinary(self) -> int:
        """How many choices come before those."""
        return len(self.choices) - len(self.notes)

    @property
    def whole(self) -> Edit:
        return Edit(len(self.text), len(self.text), self.ghost)

    @property
    def word(self) -> Edit:
        """With the space after it, if more follows."""
        after = self.ghost.find(" ", 1) + 1
        return replace(self.whole, text=self.ghost[: after or None])


@dataclass(frozen=True)
class _End:
    """Where the text stops."""

    stretches: list[str]  # clean, and ending in a space unless a word has been begun
    begun: str
    lead: str  # what must come before a new word


class Suggester:
    """For one utterance. Without a `continuer` it works from the slots and the vocabulary alone."""

    def __init__(self, slots: Sequence[Slot], orthography: Orthography, vocabulary: Vocabulary) -> None:
        self.slots = slots
        self.vocabulary = vocabulary
        self.continuer: Continuer | None = None
        self.relate: Callable[[str, Collection[str]], list[Relative]] | None = None
        self._orthography = orthography
        self._placed: tuple[str, list[Place]] = "", []
        self._expected = " ".join(slot.word for slot in slots if slot.word)

    def places(self, text: str) -> list[Place]:
        if self._placed[0] != text:
            self._placed = text, places(text, self.slots, self._orthography)
        return self._placed[1]

    def complete(self, text: str, marked: int = 0) -> Offer:
        """With the cursor at the end. What is shown stays put for as long as the typing agrees with it."""
        end = self._end(text)
        if not end:
            return Offer(text)
        related = self._related(text, end)
        offer = self._completed(text, end, marked, CHOICES - bool(related))
        related = related[: CHOICES - len(offer.choices)]
        notes = tuple("generated variant" if each.generated else "dictionary form" for each in related)
        return replace(offer, choices=offer.choices + tuple(each.text for each in related), notes=notes)

    def _related(self, text: str, end: _End) -> list[Relative]:
        """Only words that someone has typed, or that the model heard here."""
        if not self.relate or len(self._orthography.units(end.begun)) < _SHORTEST_RELATED:
            return []
        slot = self._slot_of(text, end)
        heard = [] if slot is None else [word for word, _ in self.slots[slot].alternatives]
        found = self.relate(end.begun, heard) + self.relate(end.begun, self.vocabulary.words)
        return list({each.text: each for each in found if not each.text.startswith(end.begun)}.values())[
            :_RELATIVES
        ]

    def _completed(self, text: str, end: _End, marked: int, room: int) -> Offer:
        slot, continuer = self._slot_of(text, end), self.continuer
        found = continuer.endings(end.stretches) if continuer else self._slot_endings(slot, end.begun)
        clean = " ".join(end.stretches)
        agrees = self._expected and self._expected.startswith(clean)
        kept = self._expected[len(clean) :].split(" ") if agrees else []
        known = self.vocabulary.endings(end.begun) if end.begun else []
        endings = list(dict.fromkeys([*kept[:1], *found, *known]))[:room]
        if not endings and end.begun:
            endings = [self._nearest_ending(slot, end.begun)]
        if not end.begun:
            endings = [] if endings[:1] == [""] else list(filter(None, endings))
        if not any(endings) and not self.slots:
            return Offer(text)
        if not endings:
            return Offer(text, slot=slot)
        marked = min(marked, len(endings) - 1)
        ending = endings[marked]
        if kept and not marked:
            rest = kept[1:]
        elif continuer:
            rest = continuer.rest([*end.stretches[:-1], f"{end.stretches[-1]}{ending} "])
        else:
            rest = [later.word for later in self.slots[slot + 1 :] if later.word] if slot is not None else []
        ghost = " ".join([ending, *rest])
        if not marked:
            self._expected = clean + ghost
        return Offer(text, tuple(end.begun + each for each in endings), slot, end.lead + ghost, marked)

    def rivals(self, text: str, cursor: int) -> Offer:
        """With the cursor among the words: the alternatives of the one that it touches."""
        slot = next((place.slot for place in self.places(text) if place.start <= cursor <= place.end), None)
        words = [] if slot is None else [word for word, _ in self.slots[slot].alternatives]
        return Offer(text, tuple(words), slot)

    def choose(self, offer: Offer, number: int) -> Edit:
        if number >= offer.ordinary:
            return _replacing(offer.text, self.places(offer.text)[-1], offer.choices[number])
        if offer.marked is None:
            assert offer.slot is not None
            return self.put(offer.text, offer.slot, offer.choices[number])
        chosen = self.complete(offer.text, number)
        edit = chosen.word
        if chosen.ghost.startswith(" ") and not offer.text[-1].isspace() and self._is_begun(offer.text):
            edit = replace(edit, text=" ")  # the word as it stands
        if number:
            self._expected = " ".join(self._orthography.stretches(chosen.whole.on(offer.text)))
        return edit

    def put(self, text: str, slot: int, word: str) -> Edit:
        """Make this the slot's word. If the text stops short of it, the draft's words fill the gap."""
        found = self.places(text)
        if own := next((place for place in found if place.slot == slot), None):
            if word:
                return _replacing(text, own, word)
            if own.start and text[own.start - 1].isspace():
                return Edit(own.start - 1, own.end, "")
            return Edit(own.start, own.end + text.startswith(" ", own.end), "")
        if later := next((place for place in found if place.slot is not None and place.slot > slot), None):
            return Edit(later.start, later.start, word and word + " ")
        between = [each.word for each in self.slots[_after(found) : slot]]
        following = [each.word for each in self.slots[slot + 1 :] if each.word]
        # No word leaves no trace, so the next goes in too, or the same slot would be suggested again.
        words = " ".join(filter(None, [*between, word or "".join(following[:1])]))
        lead = " " if text[-1:].strip() else ""
        return Edit(len(text), len(text), words and lead + words + " " * (len(following) > (not word)))

    def redraft(self, text: str, cursor: int) -> Edit:
        """Replace all after the cursor's word with what agrees best with the text up to there."""
        while cursor and text[cursor - 1 : cursor].strip() and text[cursor : cursor + 1].strip():
            cursor += 1
        lead = " " if text[cursor - 1 : cursor].strip() else ""
        self._expected = ""
        ghost = self.complete(text[:cursor] + lead).ghost
        return Edit(cursor, len(text), ghost and lead + ghost)

    def unsure(self, text: str) -> list[Place]:
        """The words that still stand as the model drafted them, and that it doubts."""
        return [
            place
            for place in self.places(text)
            if place.slot is not None
            and self.slots[place.slot].word == place.word
            and _is_unsure(self.slots[place.slot])
        ]

    def up_to_unsure(self, offer: Offer) -> Edit:
        """As much of the ghost as comes before its next unsure word, and at least one word."""
        least = len(offer.word.on(offer.text))
        starts = [place.start for place in self.unsure(offer.whole.on(offer.text)) if place.start >= least]
        return (
            replace(offer.whole, text=offer.ghost[: starts[0] - len(offer.text)]) if starts else offer.whole
        )

    def _is_begun(self, text: str) -> bool:
        end = self._end(text)
        return bool(end and end.begun)

    def _end(self, text: str) -> _End | None:
        """None inside a note, and just after untranscribed speech, whose length is unknown."""
        orthography = self._orthography
        *earlier, last = orthography.stretches(text)
        if (orthography.bracketed_notes and text.rfind("[") > text.rfind("]")) or (earlier and not last):
            return None
        token = text.split()[-1] if text[-1:].strip() else ""
        worded = bool(orthography.clean(token))
        closed = token.endswith("]") and orthography.bracketed_notes
        if worded and not closed and token[-1] not in orthography.punctuation:
            return _End([*earlier, last], last.rpartition(" ")[2], "")
        return _End([*earlier, last and last + " "], "", " " if worded or closed else "")

    def _slot_of(self, text: str, end: _End) -> int | None:
        found = self.places(text)
        if end.begun and found and found[-1].slot is not None:
            return found[-1].slot
        return next((at for at in range(_after(found), len(self.slots)) if self.slots[at].word), None)

    def _slot_endings(self, slot: int | None, begun: str) -> list[str]:
        words = [] if slot is None else [word for word, _ in self.slots[slot].alternatives]
        return [word[len(begun) :] for word in words if word and word.startswith(begun)]

    def _nearest_ending(self, slot: int | None, begun: str) -> str:
        """What is left of the slot's word after the part that is most like the typed one."""
        word = "" if slot is None else self.slots[slot].word
        cuts = [at for at in range(len(word) + 1) if at == len(word) or not unicodedata.combining(word[at])]
        return word[
            min(cuts, key=lambda at: (Levenshtein.distance(begun, word[:at]), abs(at - len(begun)))) :
        ]


def _replacing(text: str, place: Place, word: str) -> Edit:
    capital = text[place.start].isupper() and not place.word[0].isupper()
    return Edit(place.start, place.end, word[0].title() + word[1:] if capital else word)


def _is_unsure(slot: Slot) -> bool:
    return slot.alternatives[slot.chosen][1] < UNSURE


def _after(found: Sequence[Place]) -> int:
    """The first slot that the text has not reached."""
    return max((place.slot + 1 for place in found if place.slot is not None), default=0)
