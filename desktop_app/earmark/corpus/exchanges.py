"""What each file held when it was imported or exported: the common ancestor for merging it later."""

import json
from collections.abc import Mapping
from pathlib import Path

from earmark.corpus.database import Database
from earmark.corpus.records import digest, same_text

# One recording's part of a file: by item, then by task, the text. An item with no text is there too.
State = Mapping[str, Mapping[str, str]]


class Exchanges:
    def __init__(self, database: Database) -> None:
        self._database = database

    def note(self, recording: str | None, path: Path, state: State) -> None:
        stored = json.dumps(state, sort_keys=True, ensure_ascii=False)
        self._database.write(
            "INSERT OR REPLACE INTO exchanges VALUES (NULL, ?, ?, ?, ?)",
            *(recording or "", digest(stored), str(path), stored),
        )

    def ancestors(self, recording: str | None, path: Path, state: State) -> list[State]:
        """The earlier states that this one most likely grew from; several if they cannot be told apart.

        Files get renamed, e-mailed and copied over each other, so likeness decides and the path breaks ties.
        """
        rows = self._database.rows(
            "SELECT path, state FROM exchanges WHERE recording = ? ORDER BY number", recording or ""
        )
        known = [(where, json.loads(stored)) for where, stored in rows]
        distances = [_distance(earlier, state) for _, earlier in known]
        nearest = [pair for pair, d in zip(known, distances, strict=True) if d == min(distances)]
        here = [earlier for where, earlier in nearest if where == str(path)]
        return here[-1:] or [earlier for _, earlier in nearest]


def _distance(earlier: State, later: State) -> int:
    """Only over what the later one holds, since a table may list a few of a recording's utterances."""
    return sum(
        (item not in earlier)
        + sum(not same_text(earlier.get(item, {}).get(t, ""), v) for t, v in texts.items())
        for item, texts in later.items()
    )
