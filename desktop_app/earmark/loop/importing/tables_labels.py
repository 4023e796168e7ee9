"""Which columns of a table hold people's labels."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from earmark.corpus.label_sets import MOST_CLASSES, LabelSet
from earmark.corpus.records import Kind
from earmark.errors import EarmarkError
from earmark.formats.table import GUESS_ENDINGS, LABEL, SOUND_SET, SPREADSHEET_ERRORS
from earmark.formats.table_cells import guarded
from earmark.loop.importing.intake import Intake
from earmark.loop.importing.label_names import folded, known_set, set_for
from earmark.loop.importing.merging import Arrival

# A `label` column in which so many rows nearly all differ names them, and does not class them.
_MANY_ROWS, _DISTINCT_SHARE = 50, 0.9


def is_machine_column(name: str) -> bool:
    return folded(name).endswith(GUESS_ENDINGS)


def column_named(path: Path, headings: Sequence[str], wanted: str) -> str:
    found = next((name for name in headings if folded(name) == folded(wanted)), None)
    if found is None:
        others = ", ".join(name for name in headings if not is_machine_column(name)) or "none"
        raise EarmarkError(f"{path} has no column of labels called {wanted}; its other columns are {others}.")
    if is_machine_column(found):
        raise EarmarkError(f"The column {found} of {path} is a machine's work, so it cannot pass for labels.")
    return found


def label_columns(intake: Intake, path: Path, headings: Sequence[str], of_sounds: bool) -> list[str]:
    """Those asked for, or else `label`; and those that are known to be of a label set."""
    wanted = intake.options.label_columns
    present = [name for name in wanted if folded(name) in map(folded, headings)]
    chosen = [column_named(path, headings, name) for name in present or wanted]
    intake.report.problems += [
        f"{path} has no column called {name}." for name in wanted if name not in present
    ]
    exported = {name.removesuffix(GUESS_ENDINGS[0]) for name in headings if is_machine_column(name)}
    return [
        name
        for name in headings
        if name in chosen
        or (name == LABEL and not wanted)
        or (not is_machine_column(name) and (name in exported or known_set(intake.project, name, of_sounds)))
    ]


def labelled(
    intake: Intake, path: Path, arrivals: Sequence[Arrival], columns: Sequence[str]
) -> list[Arrival]:
    """The labels move from the items' other columns to their sets, which are made if need be."""
    of_sounds = any(one.item.kind == Kind.SOUND for one in arrivals)
    if of_sounds and any(SOUND_SET in one.item.extra for one in arrivals):
        names = [one.item.extra.get(SOUND_SET, LABEL) for one in arrivals]
        listed = {name: set_for(intake.project, name, True) for name in dict.fromkeys(names)}
        return [
            with_labels(intake, path, one, {LABEL: listed[name]}, [SOUND_SET])
            for one, name in zip(arrivals, names, strict=True)
        ]
    columns = [name for name in columns if _holds_classes(intake, path, name, arrivals, of_sounds)]
    wanted = of_sounds or not intake.options.audio_only
    sets = {name: set_for(intake.project, name, of_sounds) for name in columns if wanted}
    return [with_labels(intake, path, one, sets, columns) for one in arrivals]


def with_labels(
    intake: Intake, path: Path, arrival: Arrival, sets: dict[str, LabelSet], dropped: Iterable[str] = ()
) -> Arrival:
    """`sets` are by column."""
    item, texts = arrival.item, dict(arrival.texts)
    for column, label_set in sets.items():
        cell = item.extra.get(column, "").strip()
        if cell in SPREADSHEET_ERRORS:
            intake.report.problems.append(f"In {path} a spreadsheet has replaced a label with {cell}.")
            cell = ""
        elif cell.startswith("'") and cell not in label_set.classes:
            # An export that has lost its own columns still has the apostrophes that guard against formulas.
            cell = next((name for name in label_set.classes if guarded(name) == cell), cell)
        if label_set.of_sounds == (item.kind == Kind.SOUND):
            texts[label_set.task] = texts.get(label_set.task) or cell
    gone = {*sets, *dropped}
    # The recogniser reads a `topic` column too.
    kept = (name for name in item.extra if name not in gone or folded(name) == "topic")
    extra = {name: item.extra[name] for name in kept if not is_machine_column(name)}
    return replace(arrival, item=replace(item, extra=extra), texts=texts)


def _holds_classes(intake: Intake, path: Path, column: str, rows: Sequence[Arrival], of_sounds: bool) -> bool:
    cells = [folded(one.item.extra[column]) for one in rows if column in one.item.extra]
    asked_for = folded(column) in map(folded, intake.options.label_columns)
    if asked_for or of_sounds or known_set(intake.project, column, of_sounds):
        return True
    distinct = len(set(cells))
    if distinct > MOST_CLASSES or (len(cells) >= _MANY_ROWS and distinct > _DISTINCT_SHARE * len(cells)):
        intake.report.notes.append(
            f"The column {column} of {path.name} has {distinct:,} different values, so it is kept as it is,"
            " and is not a label set."
        )
        return False
    return bool(cells)
