"""A table's rows as the items of a scratch project, to simulate on or to label with an exported model."""

from dataclasses import replace
from pathlib import Path

from earmark.corpus.answers import new_answer
from earmark.corpus.label_sets import LabelSet, tidy
from earmark.corpus.records import TRANSCRIPT, How, Item, Kind
from earmark.errors import EarmarkError
from earmark.formats.table import LABEL
from earmark.loop.importing.intake import Intake
from earmark.loop.importing.tables import table_arrivals
from earmark.progress import Job


def admit(
    intake: Intake, label_set: LabelSet, table: Path, column: str | None, blanks: bool = False
) -> Job[list[tuple[Item, str]]]:
    """Each row's item, and its label, which stays out of the project. With a `column`, only labelled rows."""
    project = intake.project
    arrivals = yield from table_arrivals(intake, table.resolve(), blanks)
    if label_set.of_sounds and not any(one.recording for one in arrivals):
        cause = intake.report.problems[-1] if intake.report.problems else ""
        raise EarmarkError(f"{table} has no row with readable audio, which sounds need. {cause}".strip())
    rows = []
    for one in arrivals:
        cells = {tidy(name).casefold(): tidy(value) for name, value in one.item.extra.items()}
        label = cells.get(tidy(column).casefold(), "") if column else ""
        spoken = Kind.SOUND if label_set.of_sounds else Kind.UTTERANCE
        if label or not column:
            # Other columns could give the label away.
            rows.append(
                (replace(one.item, extra={}, kind=spoken if one.recording else Kind.TEXT), label, one)
            )
    if not rows:
        others = ", ".join(dict.fromkeys(name for one in arrivals for name in one.item.extra))
        hint = f"; name one of its columns ({others}) with --label-column" if others else ""
        raise EarmarkError(f"{table} has no labels in a column called {column or LABEL}{hint}.")
    with project.transaction():
        project.recordings.add({one.recording for *_, one in rows if one.recording})
        project.items.add(item for item, *_ in rows)
        if label_set.of_sounds:
            project.label_sets.include(label_set.task, (item.id for item, *_ in rows if item.recording))
        else:
            texts = [(item, one.texts.get(TRANSCRIPT, "").strip()) for item, _, one in rows]
            project.answers.add(
                new_answer(i.id, TRANSCRIPT, text, How.IMPORTED, "") for i, text in texts if text
            )
    return [(item, label) for item, label, _ in rows]
