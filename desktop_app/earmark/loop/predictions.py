"""The models' guesses and the ranking made from them. They live in the cache, apart from all human work."""

import json
from collections.abc import Iterable, Mapping
from typing import Self

from earmark.corpus.database import CacheDatabase
from earmark.corpus.project import Project
from earmark.selection.pool import Pick, Prediction

_TABLES = (
    """CREATE TABLE IF NOT EXISTS predictions (task TEXT, item TEXT, model TEXT, value TEXT,
       confidences TEXT, scores TEXT, detail TEXT, PRIMARY KEY (task, item))""",
    "CREATE TABLE IF NOT EXISTS frames (task TEXT, item TEXT, frames BLOB, PRIMARY KEY (task, item))",
    "CREATE TABLE IF NOT EXISTS rankings (task TEXT PRIMARY KEY, picks TEXT)",
)


class Predictions:
    """Open it briefly, in a `with` block: the cache may be deleted at any time."""

    def __init__(self, project: Project, task: str) -> None:
        self._task = task
        self._database = CacheDatabase(project.cache_folder / "predictions.sqlite", _TABLES)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()

    def put(self, model: str, predictions: Mapping[str, Prediction]) -> None:
        self._database.write_many(
            "INSERT OR REPLACE INTO predictions VALUES (?, ?, ?, ?, ?, ?, ?)",
            [
                (self._task, item, model, p.value, json.dumps(p.confidences), _packed(p), p.detail)
                for item, p in predictions.items()
            ],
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
        return stored or b""

    def get(self, item: str) -> Prediction | None:
        return self.some([item]).get(item)

    def some(self, items: Iterable[str]) -> dict[str, Prediction]:
        """With their details."""
        rows = self._database.rows(
            """SELECT item, value, confidences, scores, detail, model FROM predictions
               WHERE task = ? AND item IN (SELECT value FROM json_each(?))""",
            *(self._task, json.dumps(list(items))),
        )
        return {
            item: _unpacked(value, confidences, scores, model, detail)
            for item, value, confidences, scores, detail, model in rows
        }

    def all(self) -> dict[str, Prediction]:
        rows = self._database.rows(
            "SELECT item, value, confidences, scores, model FROM predictions WHERE task = ?", self._task
        )
        return {
            item: _unpacked(value, confidences, scores, model)
            for item, value, confidences, scores, model in rows
        }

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
        return json.loads(
            self._database.value("SELECT picks FROM rankings WHERE task = ?", self._task) or "{}"
        )


def _packed(prediction: Prediction) -> str:
    return json.dumps(
        {**prediction.scores, "rival": prediction.rival} if prediction.rival else prediction.scores
    )


def _unpacked(value: str, confidences: str, scores: str, model: str, detail: str = "") -> Prediction:
    sure, measured = json.loads(f"[{confidences},{scores}]")
    rival = measured.pop("rival", "")
    return Prediction(value, sure, measured, detail, model, rival=rival)
