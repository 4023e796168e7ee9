"""How utterances follow one another: runs, and the stretches of a minute or two that they are cut into.

A run is a recording, or a series of one-utterance files from one sitting. The cuts take no account of what
has been transcribed, so a stretch stays the same while it is being worked on.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, Item, Kind, Recording

_STRETCH_SECONDS = 60.0  # of speech, at the least; a run's spare seconds are shared among its stretches
_LONG_SECONDS = 2 * _STRETCH_SECONDS
_NUMBER = re.compile(r"(\d+)")


@dataclass(frozen=True)
class Layout:
    """Stretches and runs are named by their first item."""

    items: Sequence[Item]  # in import order
    stretch_of: Mapping[str, str]  # by item
    run_of: Mapping[str, str]
    stretches: Mapping[str, Sequence[Item]]  # in listening order
    runs: Mapping[str, Sequence[Item]]

    def passage_of(self, unit: str) -> Mapping[str, str]:
        return {"stretch": self.stretch_of, "recording": self.run_of}.get(unit, {})


# The window asks between two key presses, and the answer changes only when the items do.
_layouts: WeakKeyDictionary[Project, tuple[object, Layout]] = WeakKeyDictionary()


def layout_of(project: Project) -> Layout:
    revision = project.items.newest(), project.items.totals(Kind.UTTERANCE), project.items.turns()
    if project not in _layouts or _layouts[project][0] != revision:
        items = project.items.all(Kind.UTTERANCE)
        runs = {run[0].id: run for run in _runs(items, project.recordings.all())}
        stretches = {stretch[0].id: stretch for run in runs.values() for stretch in _stretches(run)}
        _layouts[project] = revision, Layout(items, _owners(stretches), _owners(runs), stretches, runs)
    return _layouts[project][1]


def suits_stretches(project: Project) -> bool:
    """Whether most of the audio is in long recordings."""
    durations = [recording.duration for recording in project.recordings.all().values()]
    return 2 * sum(seconds for seconds in durations if seconds >= _LONG_SECONDS) > sum(durations)


def recording_progress(project: Project) -> list[tuple[Recording, int, int]]:
    """Each recording with how many of its utterances are transcribed or skipped, and how many it has."""
    rows = project.database.rows(
        """SELECT recording, sum(id IN (SELECT item FROM current_answers WHERE task = ?)), count(*)
           FROM items WHERE NOT retired AND kind = ? GROUP BY recording""",
        *(TRANSCRIPT, Kind.UTTERANCE),
    )
    counts = {name: (done, total) for name, done, total in rows}
    return [(one, *counts[name]) for name, one in project.recordings.all().items() if name in counts]


def _runs(items: Sequence[Item], recordings: Mapping[str, Recording]) -> Iterator[list[Item]]:
    sizes = Counter(item.recording for item in items)
    runs: dict[object, list[tuple[tuple[object, ...], Item]]] = defaultdict(list)
    for number, item in enumerate(items):
        recording = recordings.get(item.recording or "")
        if not recording:
            runs[None, item.speaker, item.recorded].append(((number,), item))
        elif sizes[recording.id] == 1 and recording.duration < _STRETCH_SECONDS:
            path = recording.path
            runs[path.parent, item.speaker, item.recorded].append((_natural(path.stem), item))
        else:
            runs[recording.id].append(((item.start, item.end), item))
    return ([item for _, item in sorted(run, key=lambda pair: pair[0])] for run in runs.values())


def _natural(name: str) -> tuple[object, ...]:
    return tuple(int(part) if at % 2 else part.casefold() for at, part in enumerate(_NUMBER.split(name)))


def _stretches(run: Sequence[Item]) -> list[list[Item]]:
    total = sum(item.seconds for item in run)
    length = max(total / max(total // _STRETCH_SECONDS, 1), _STRETCH_SECONDS)
    stretches, reached = defaultdict(list), 0.0
    for item in run:
        stretches[(reached + item.seconds / 2) // length].append(item)
        reached += item.seconds
    return list(stretches.values())


def _owners(passages: Mapping[str, Sequence[Item]]) -> dict[str, str]:
    return {item.id: name for name, items in passages.items() for item in items}
