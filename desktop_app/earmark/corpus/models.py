"""The project's trained models, and what each of them made of the check set."""

import json
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import astuple, replace
from pathlib import Path

from earmark.corpus.database import Database
from earmark.corpus.records import ModelRecord

EXPENDABLE = "expendable"  # a detail that the first release's models lack: it promised to keep them all
_RECENT = 10  # models that all keep their files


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

    def thin_out(self, task: str) -> None:
        """Remove the files of old models, except 1, 2, 3, 4, 6, 8, 12, 16, 24... Their records stay."""
        held = self.held(task)
        for model in self.all(task)[:-_RECENT]:
            if _may_go(model) and model != held:
                with suppress(OSError):  # it is open elsewhere, and goes next time
                    self.path(model.id).unlink(missing_ok=True)

    def accept_losses(self) -> None:
        """After a restore, records may have outlived their files. They stay for the curve."""
        gone = [(model.id,) for model in self._where("1") if not self.path(model.id).exists()]
        self._database.write_many(
            "UPDATE models SET details = json_set(details, '$.gone', 1) WHERE id = ?", gone
        )

    def was_thinned_out(self, model: ModelRecord) -> bool:
        newest = self.newest(model.task)
        is_old = newest is not None and model.number <= newest.number - _RECENT
        expected = "gone" in model.details or (is_old and _may_go(model))
        return expected and not self.path(model.id).exists()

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


def _may_go(model: ModelRecord) -> bool:
    return bool(model.details.get(EXPENDABLE)) and len(f"{model.number:b}".rstrip("0")) > 2
