"""What each file held when it was imported or exported: the common ancestor for merging it later."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from earmark.corpus.database import Database
from earmark.corpus.records import TRANSCRIPT, digest, same_text

# One recording's part of a file: by item, then by task, the text. An item with no text is there too.
State = Mapping[str, Mapping[str, str]]
DRAFT = "draft"  # in a state, beside the tasks: the machine's text that was written out

_STAMP = ""  # its key in the stored state, which no item has


@dataclass(frozen=True)
class Stamp:
    """Describes an annotation file. Unlike a table it holds all of its utterances, so it can re-cut them."""

    content: str  # a digest of its bytes
    mark: str = ""  # the export that it descends from, where the format can say
    written: bool = False  # by Earmark
    chosen: Sequence[Sequence[str | None]] = ()  # its transcription tiers, each with its translation tier
    tiers: Sequence[str] = ()  # those, and the others that had text and were passed over
    aligned: Sequence[str] = ()  # a digest of each tier of words or letters that this export made


@dataclass(frozen=True)
class Exchange:
    path: Path
    state: State
    stamp: Stamp | None


class Exchanges:
    def __init__(self, database: Database) -> None:
        self._database = database

    def note(self, recording: str | None, path: Path, state: State, stamp: Stamp | None = None) -> None:
        whole = {**state, _STAMP: asdict(stamp)} if stamp else state
        stored = json.dumps(whole, sort_keys=True, ensure_ascii=False)
        self._database.write(
            "INSERT OR REPLACE INTO exchanges VALUES (NULL, ?, ?, ?, ?)",
            *(recording or "", digest(stored, path), str(path), stored),
        )

    def of(self, recording: str | None) -> list[Exchange]:
        """Oldest first."""
        exchanges = []
        for path, stored in self._database.rows(
            "SELECT path, state FROM exchanges WHERE recording = ? ORDER BY number", recording or ""
        ):
            state = json.loads(stored)
            stamp = state.pop(_STAMP, None)
            exchanges.append(Exchange(Path(path), state, stamp and Stamp(**stamp)))
        return exchanges

    def recording_at(self, path: Path) -> str | None:
        return self._database.value(
            "SELECT recording FROM exchanges WHERE path = ? ORDER BY number DESC LIMIT 1", str(path)
        )

    def last_import(self, recording: str | None, path: Path, stamp: Stamp) -> State:
        """What the file held when it was last imported, if it has since become something never seen."""
        stamped = [(one, one.stamp) for one in self.of(recording) if one.stamp]
        here = [({} if old.written else one.state) for one, old in stamped if one.path == path]
        return here[-1] if here and all(old.content != stamp.content for _, old in stamped) else {}

    def ancestors(
        self, recording: str | None, path: Path, state: State, stamp: Stamp | None = None
    ) -> list[State]:
        """The earlier states that this one most likely grew from; several if they cannot be told apart.

        Files get renamed, e-mailed and copied over each other, so likeness decides and the path breaks ties.
        """
        later = Exchange(path, state, stamp)
        known = [earlier for earlier in self.of(recording) if not stamp or _related(earlier, later)]
        distances = [_distance(earlier, later) for earlier in known]
        least = min(distances, default=0)
        nearest = [earlier for earlier, d in zip(known, distances, strict=True) if d == least]
        here = [earlier for earlier in nearest if earlier.path == path]
        return [earlier.state for earlier in here[-1:] or nearest]


def same_file(earlier: Path, now: Path) -> bool:
    """It may have been moved. Two folders may well each have a file of one name."""
    return earlier == now or (earlier.name == now.name and not earlier.exists())


def _related(earlier: Exchange, later: Exchange) -> bool:
    """Somebody else's annotation of the same recording is not an edit of ours."""
    texts = [{texts.get(TRANSCRIPT) for texts in one.state.values()} - {"", None} for one in (earlier, later)]
    return bool(
        earlier.path.name == later.path.name
        or (earlier.stamp and later.stamp and earlier.stamp.mark and earlier.stamp.mark == later.stamp.mark)
        or earlier.state.keys() & later.state.keys()
        or texts[0] & texts[1]
    )


def _distance(earlier: Exchange, later: Exchange) -> int:
    """What a table lacks does not count, since it may list only a few of a recording's utterances."""
    before = earlier.state
    distance = sum(
        (item not in before)
        + sum(not same_text(before.get(item, {}).get(t, ""), v) for t, v in texts.items())
        for item, texts in later.state.items()
    )
    if later.stamp:
        old = earlier.stamp or Stamp("")
        distance += sum(
            bool(texts.get(TRANSCRIPT)) for item, texts in before.items() if item not in later.state
        )
        distance += (old.content != later.stamp.content) + (old.mark != later.stamp.mark)
    return distance
