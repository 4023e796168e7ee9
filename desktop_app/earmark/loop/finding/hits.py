"""An utterance that search or review has turned up."""

from dataclasses import dataclass

from earmark.corpus.listing import Listed


@dataclass(frozen=True, slots=True)
class Marked:
    """Words, some of which are the reason for showing them."""

    words: tuple[str, ...]
    marks: frozenset[int]


@dataclass(frozen=True, slots=True)
class Hit:
    listed: Listed
    transcript: Marked | None = None
    draft: Marked | None = None
    chance: float | None = None  # that the draft's marked words were said
    start: float | None = None  # of those words, in seconds from the utterance's start
    note: str = ""  # why it is listed, where that is not the words that were asked for
