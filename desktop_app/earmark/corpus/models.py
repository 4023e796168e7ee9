"""The project's trained models, and what each of them made of the check set."""

import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import astuple, replace
from pathlib import Path

from earmark.corpus.database import Database
from earmark.corpus.records import ModelRecord


class Models:
    def __init__(self, database: Database, folder: Path) -> None:
        self._database = database
        self._folder = folder

    def path(self, model: str) -> Path:
        return self._folder / f"{Path(model).name}.earmark"

    def all(self, task: str) -> list[ModelRecord]:
        return self._where("task = ? ORDER BY number", task)

    def newest(self, task: str) -> ModelRecord | None:
        return next(iter(self._where("task = ? ORDER BY number DESC LIMIT 1", task)), None)

    def current(self, task: str) -> ModelRecord | None:
        """The model that drafts, ranks and is exported."""
        return self.held(task) or self.newest(task)

    def held(self, task: str) -> ModelRecord | None:
        """The earlier model that the user went back to. Nothing is trained until it is released."""
        clause = "task = ? AND number = (SELECT value FROM settings WHERE name = ?)"
        return next(iter(self._where(clause, task, f"held:{task}")), None)

    def use(self, model: ModelRecord) -> None:
        newest = self.newest(model.task)
        if newest and newest.number == model.number:
            self.release(model.task)
        else:
            self._database.write(
                "INSERT OR REPLACE INTO settings VALUES (?, ?)", f"held:{model.task}", model.number
            )

    def release(self, task: str) -> None:
        """Go on with the newest."""
        self._database.write("DELETE FROM settings WHERE name = ?", f"held:{task}")

    def add(self, model: ModelRecord, check_drafts: Mapping[str, str]) -> None:
        """Its file is at `path(model.id)` already. It replaces an earlier model of the same number."""
        with self._database.transaction():
            replaced = self._where("task = ? AND number = ?", model.task, model.number)
            self._database.write_many("DELETE FROM models WHERE id = ?", [(old.id,) for old in replaced])
            self._database.write(
                "INSERT INTO models VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                *astuple(model)[:-1],
                json.dumps(model.details),
            )
            self.add_check_drafts(model.id, check_drafts)
        for old in replaced:
            self.path(old.id).unlink(missing_ok=True)

    def add_check_drafts(self, model: str, drafts: Mapping[str, str]) -> None:
        rows = [(model, item, value) for item, value in drafts.items()]
        self._database.write_many("INSERT OR REPLACE INTO check_drafts VALUES (?, ?, ?)", rows)

    def drop_check_drafts(self, model: str) -> None:
        self._database.write("DELETE FROM check_drafts WHERE model = ?", model)

    def check_drafts(self, task: str, answered_only: bool = False) -> dict[str, dict[str, str]]:
        """By model, then by item."""
        drafts: dict[str, dict[str, str]] = defaultdict(dict)
        for model, item, value in self._database.rows(
            """SELECT model, item, value FROM check_drafts JOIN models ON id = model
               WHERE task = ?1 AND (NOT ?2 OR item IN (SELECT item FROM answers WHERE task = ?1))""",
            task,
            answered_only,
        ):
            drafts[model][item] = value
        return drafts

    def _where(self, clause: str, *values: object) -> list[ModelRecord]:
        rows = self._database.rows(f"SELECT * FROM models WHERE {clause}", *values)
        return [replace(ModelRecord(*row), details=json.loads(row[-1])) for row in rows]
