"""The models' guesses and the ranking made from them. They live in the cache, apart from all human work."""

import json
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, Self

from earmark.corpus.database import CacheDatabase
from earmark.corpus.project import Project
from earmark.corpus.records import is_label
from earmark.errors import EarmarkError
from earmark.loop.labels.guesses import up_to_date
from earmark.selection.pool import Pick, Prediction

_TABLES = (
    """CREATE TABLE IF NOT EXISTS predictions (task TEXT, item TEXT, model TEXT, value TEXT,
       confidences TEXT, scores TEXT, detail TEXT, PRIMARY KEY (task, item))""",
    "CREATE TABLE IF NOT EXISTS frames (task TEXT, item TEXT, frames BLOB, PRIMARY KEY (task, item))",
    "CREATE TABLE IF NOT EXISTS rankings (task TEXT PRIMARY KEY, picks TEXT)",
)
_PAGE = 4000  # rows in one read, which keeps other processes from writing while it lasts


class Predictions:
    """Open it briefly, in a `with` block: the cache may be deleted at any time."""

    def __init__(self, project: Project, task: str) -> None:
        self._task = task
        label_set = project.label_sets.get(task) if is_label(task) else None
        self._renamed = label_set if label_set and label_set.renames else None
        self._database = CacheDatabase(project.cache_folder / "predictions.sqlite", _TABLES)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()

    def put(self, model: str, predictions: Mapping[str, Prediction]) -> None:
        self._database.write_many(
            "INSERT OR REPLACE INTO predictions VALUES (?, ?, ?, ?, ?, ?, ?)",
            [(self._task, item, model, *_cells(item, model, p)) for item, p in predictions.items()],
        )
        self._database.write_many(
            "INSERT OR REPLACE INTO frames VALUES (?, ?, ?)",
            [(self._task, item, p.frames) for item, p in predictions.items()],
        )

    def clear(self) -> None:
        for table in ("predictions", "frames"):
            self._database.write(f"DELETE FROM {table} WHERE task = ?", self._task)

    def frames(self, item: str) -> bytes:
        stored = self._database.value(
            "SELECT frames FROM frames WHERE task = ? AND item = ?", self._task, item
        )
        return stored if isinstance(stored, bytes) else b""

    def get(self, item: str) -> Prediction | None:
        return self.some([item]).get(item)

    def some(self, items: Iterable[str]) -> dict[str, Prediction]:
        """With their details."""
        rows = self._database.rows(
            """SELECT item, value, confidences, scores, model, detail FROM predictions
               WHERE task = ? AND item IN (SELECT value FROM json_each(?))""",
            *(self._task, json.dumps(list(items))),
        )
        return self._undamaged(rows)

    def all(self) -> dict[str, Prediction]:
        return {item: prediction for page in self.pages() for item, prediction in page.items()}

    def pages(self) -> Iterator[dict[str, Prediction]]:
        """All of them, some at a time, without their details."""
        detail = ", detail" if self._renamed else ""  # merged classes are summed from it
        query = f"""SELECT item, value, confidences, scores, model{detail} FROM predictions
                    WHERE task = ? AND item > ? ORDER BY item LIMIT {_PAGE}"""
        after = ""
        while rows := self._database.rows(query, self._task, after):
            yield self._undamaged(rows)
            after = rows[-1][0]

    def drafters(self) -> dict[str, str]:
        """For each item whose prediction is not empty, the model that made it."""
        query = "SELECT item, model FROM predictions WHERE task = ? AND value != ''"
        return dict(self._database.rows(query, self._task))

    def made_by(self, model: str) -> set[str]:
        rows = self._database.rows(
            "SELECT item FROM predictions WHERE task = ? AND model = ?", self._task, model
        )
        return {item for (item,) in rows}

    def put_ranking(self, picks: Iterable[Pick]) -> None:
        rows = {pick.item.id: pick.reason for pick in picks}
        self._database.write("INSERT OR REPLACE INTO rankings VALUES (?, ?)", self._task, json.dumps(rows))

    def ranking(self) -> dict[str, str]:
        """The reason for each item, best first."""
        stored = self._database.value("SELECT picks FROM rankings WHERE task = ?", self._task)
        with suppress(ValueError, TypeError):
            return dict(json.loads(stored))
        return {}

    def _undamaged(self, rows: list[Any]) -> dict[str, Prediction]:
        """The others are deleted, so that they are drafted again."""
        found, damaged = {}, []
        for row in rows:
            try:
                stored = _unpacked(*row)
                if prediction := up_to_date(stored, self._renamed) if self._renamed else stored:
                    found[row[0]] = prediction
            except (ValueError, TypeError, AttributeError):
                damaged.append((self._task, row[0]))
        if damaged:
            with suppress(EarmarkError):
                self._database.write_many("DELETE FROM predictions WHERE task = ? AND item = ?", damaged)
        return found


def _cells(item: str, model: str, prediction: Prediction) -> tuple[str, str, str, str]:
    """Two checksums follow the confidences: of the row, and of its detail, which is not always read."""
    value, sure, scores = prediction.value, json.dumps(prediction.confidences), _packed(prediction)
    sums = f";{_checksum(f'{item}{model}{value}{sure}{scores}')};{_checksum(prediction.detail)}"
    return value, sure + sums, scores, prediction.detail


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode())


def _packed(prediction: Prediction) -> str:
    return json.dumps(
        {**prediction.scores, "rival": prediction.rival} if prediction.rival else prediction.scores
    )


def _unpacked(item: str, value: str, checked: str, scores: str, model: str, *detail: str) -> Prediction:
    confidences, *sums = checked.split(";")  # the first release wrote none
    if sums and int(sums[0]) != _checksum(f"{item}{model}{value}{confidences}{scores}"):
        raise ValueError(item)
    if sums and detail and int(sums[-1]) != _checksum(*detail):
        raise ValueError(item)
    sure, measured = json.loads(f"[{confidences},{scores}]")
    rival = measured.pop("rival", "")
    return Prediction(value, list(sure), measured, "".join(detail), model, rival=rival)
