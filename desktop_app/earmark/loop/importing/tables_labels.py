"""Which columns of a table hold people's labels."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from earmark.corpus.label_sets import MOST_CLASSES, LabelSet
from earmark.corpus.records import How, Kind
from earmark.errors import EarmarkError
from earmark.formats.table import GUESS_ENDINGS, LABEL, SOUND_SET, SPREADSHEET_ERRORS
from earmark.formats.table_cells import guarded
from earmark.loop.importing.intake import Intake
from earmark.loop.importing.label_names import (
    another_set,
    folded,
    known_set,
    remember_file,
    set_for,
    sets_fed,
    share_known,
)
from earmark.loop.importing.merging import Arrival
from earmark.loop.importing.origins import how_beside
from earmark.loop.topics import is_topic

ORIGIN_ENDING = "_origin"  # in an export, after the heading of a column of labels
_ORIGINS = {How.ACCEPTED.value: How.ACCEPTED, How.CORRECTED.value: How.CORRECTED} | dict.fromkeys(
    [How.TYPED, How.IMPORTED], How.IMPORTED
)

# A `label` column in which so many rows nearly all differ names them, and does not class them.
_MANY_ROWS, _DISTINCT_SHARE = 50, 0.9
_FEW_LABELS = 10  # so few may share no class with their set by chance


def is_machine_column(name: str) -> bool:
    return folded(name).endswith(GUESS_ENDINGS)


def stays_a_column(name: str) -> bool:
    """The recogniser reads a `topic` column too."""
    return is_topic(folded(name))


def stated_how(
    task: str, text: str, origin: str, guess: str, label_set: LabelSet | None = None
) -> dict[str, How]:
    """By task, what an export's own cells tell of how the text beside them came to be."""
    if text.strip() and guess.strip():
        return {task: how_beside([guess], text, label_set)}
    return {task: _ORIGINS[origin]} if origin in _ORIGINS else {}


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
    sets = {name: _set_of(intake, path, name, arrivals, of_sounds) for name in columns if wanted}
    return [with_labels(intake, path, one, sets, columns) for one in arrivals]


def with_labels(
    intake: Intake, path: Path, arrival: Arrival, sets: dict[str, LabelSet], dropped: Iterable[str] = ()
) -> Arrival:
    """`sets` are by column."""
    item, texts, hows = arrival.item, dict(arrival.texts), dict(arrival.hows)
    for column, label_set in sets.items():
        cell = item.extra.get(column, "").strip()
        if cell in SPREADSHEET_ERRORS:
            intake.report.problems.append(f"In {path} a spreadsheet has replaced a label with {cell}.")
            cell = ""
        elif cell.startswith("'") and cell not in label_set.classes:
            # An export that has lost its own columns still has the apostrophes that guard against formulas.
            cell = cell[1:] if guarded(cell[1:]) == cell and label_set.class_named(cell[1:]) else cell
        if label_set.of_sounds == (item.kind == Kind.SOUND):
            texts[label_set.task] = texts.get(label_set.task) or cell
            origin, guess = (item.extra.get(column + end, "") for end in (ORIGIN_ENDING, GUESS_ENDINGS[0]))
            hows |= stated_how(label_set.task, cell, origin, guess, label_set)
    gone = {*sets, *dropped}
    gone |= {name + ORIGIN_ENDING for name in gone if item.extra.get(name + ORIGIN_ENDING) in _ORIGINS}
    kept = (name for name in item.extra if name not in gone or stays_a_column(name))
    extra = {name: item.extra[name] for name in kept if not is_machine_column(name)}
    return replace(arrival, item=replace(item, extra=extra), texts=texts, hows=hows)


def _set_of(intake: Intake, path: Path, column: str, rows: Sequence[Arrival], of_sounds: bool) -> LabelSet:
    """Tables that answer different questions may call their columns alike."""
    project = intake.project
    labels = {one.item.id: one.item.extra[column] for one in rows if column in one.item.extra}
    own, fed = sets_fed(project, column, of_sounds, path)
    if not fed:
        found = set_for(project, column, of_sounds)
    elif own:
        found = own
    else:
        sets = [*filter(None, [known_set(project, column, of_sounds)]), *fed]
        found = max(sets, key=lambda one: share_known(one, labels.values()))
        if found.classes and not share_known(found, labels.values()):
            # People also keep a file for each class.
            telling = len(labels) >= _FEW_LABELS and len(set(labels.values())) > 1
            if telling or not labels.keys().isdisjoint(project.answers.current(found.task)):
                other, found = found, another_set(project, column, path, of_sounds)
                intake.report.notes.append(
                    f"The column {column} of {path.name} has none of the classes of {other.name},"
                    f" so it is a new label set, {found.name}."
                )
    remember_file(project, column, path, found)
    return found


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
