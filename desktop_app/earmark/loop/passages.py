"""How utterances follow one another: runs, and the stretches of a minute or two that they are cut into.

A run is a recording, or a series of one-utterance files from one sitting. The cuts take no account of what
has been transcribed, so a stretch stays the same while it is being worked on.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TypeVar
from weakref import WeakKeyDictionary

from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, Item, Kind, Recording

T = TypeVar("T")

_STRETCH_SECONDS = 60.0  # of speech, at the least; a run's spare seconds are shared among its stretches
_LONG_SECONDS = 2 * _STRETCH_SECONDS
_NUMBER = re.compile(r"(\d+)")


class _Found(Mapping[str, T]):
    """By item, what has been worked out for it, which is done when it is first asked for."""

    def __init__(self, work_out: Callable[[str | None], None]) -> None:
        self.known: dict[str, T] = {}
        self._work_out = work_out

    def __getitem__(self, item: str) -> T:
        if item not in self.known:
            self._work_out(item)
        return self.known[item]

    def __iter__(self) -> Iterator[str]:
        self._work_out(None)
        return iter(self.known)

    def __len__(self) -> int:
        self._work_out(None)
        return len(self.known)


class Layout:
    """Stretches and runs are named by their first item. A long recording is read only when it is needed."""

    def __init__(self, project: Project) -> None:
        self._items, self._recordings = project.items, project.recordings
        self._whole = False
        self.stretch_of = _Found[str](self._work_out)
        self.run_of = _Found[str](self._work_out)
        self.stretches = _Found[Sequence[Item]](self._work_out)  # in listening order
        self.runs = _Found[Sequence[Item]](self._work_out)

    def passage_of(self, unit: str) -> Mapping[str, str]:
        return {"stretch": self.stretch_of, "recording": self.run_of}.get(unit, {})

    def _work_out(self, name: str | None) -> None:
        """The run that holds this item; with None, every run."""
        if self._whole or name in self.run_of.known:
            return
        item = self._items.some([name]).get(name) if name else None
        if name and not (item and item.kind == Kind.UTTERANCE):
            return
        recording = self._recordings.find(item.recording or "") if item else None
        if recording and recording.duration >= _STRETCH_SECONDS:
            items = [one for one in self._items.of_recording(recording.id) if one.kind == Kind.UTTERANCE]
            runs = _runs(items, {recording.id: recording})
        else:
            runs, self._whole = _runs(self._items.all(Kind.UTTERANCE), self._recordings.all()), True
        for run in runs:
            _enter([run], self.runs, self.run_of)
            _enter(_stretches(run), self.stretches, self.stretch_of)


# The window asks between two key presses, and the answer changes only when the items do.
_layouts: WeakKeyDictionary[Project, tuple[object, Layout]] = WeakKeyDictionary()


def layout_of(project: Project) -> Layout:
    revision = project.items.newest(), project.items.turns()
    if project not in _layouts or _layouts[project][0] != revision:
        _layouts[project] = revision, Layout(project)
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


def _enter(passages: Sequence[Sequence[Item]], named: _Found[Sequence[Item]], owners: _Found[str]) -> None:
    for passage in passages:
        named.known[passage[0].id] = passage
        owners.known.update(dict.fromkeys((item.id for item in passage), passage[0].id))
