"""Telling a person's own answers from the machine's guesses that they copied or mended in a file.

The learning curve leaves out the latter, since they would score the model against itself.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from earmark.corpus.exchanges import DRAFT
from earmark.corpus.label_sets import LabelSet
from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, How, Item, same_text
from earmark.loop.importing.merging import Arrival
from earmark.loop.importing.merging_spans import Nearby, same_span

# A file with no other trace of an export was made from one if so many of its answers are the guesses.
_COPIED_SHARE = 0.9


def guess_key(task: str) -> str:
    """In an exchange's state, the machine's label that was written out, as `noted_guess` gives it."""
    return f"guess {task}"


def noted_guess(guess: str, confidence: float) -> str:
    return f"{confidence:.3f} {guess}"


def how_beside(guesses: Sequence[str], text: str, label_set: LabelSet | None) -> How:
    """How a text came to be that was written with these guesses in view."""
    named = label_set.class_named(text) if label_set else None
    copies = (
        same_text(one, text) or (label_set and named and label_set.class_named(one) == named)
        for one in guesses
    )
    return How.ACCEPTED if any(copies) else How.CORRECTED


def with_origins(project: Project, path: Path, arrivals: Sequence[Arrival], aided: bool) -> list[Arrival]:
    """Marks the texts for which an export has shown a guess. `aided`: the file still holds guesses."""
    sets = {one.task: one for one in project.label_sets.all()}
    groups: dict[str | None, list[int]] = defaultdict(list)
    for at, one in enumerate(arrivals):
        if any(one.texts.values()):
            groups[one.item.recording].append(at)
    found: dict[int, dict[str, How]] = defaultdict(dict)
    for recording, places in groups.items():
        shown = _Shown(project, recording, list(sets))
        aided = aided or path in shown.paths
        for at in places if shown.paths else ():
            for task, text in arrivals[at].texts.items():
                if text.strip() and (guesses := shown.at(arrivals[at].item, task)):
                    found[at][task] = how_beside(guesses, text, sets.get(task))
    copies = defaultdict(list)
    for task, how in (pair for hows in found.values() for pair in hows.items()):
        copies[task].append(how == How.ACCEPTED)
    tasks = {task for task, own in copies.items() if aided or sum(own) >= _COPIED_SHARE * len(own)}
    return [
        replace(one, hows={**{t: how for t, how in found[at].items() if t in tasks}, **one.hows})
        if at in found
        else one
        for at, one in enumerate(arrivals)
    ]


class _Shown:
    """Every guess that the project has written out for one recording, or for the items that have none."""

    def __init__(self, project: Project, recording: str | None, label_tasks: Sequence[str]) -> None:
        keys = {DRAFT: TRANSCRIPT} | {guess_key(task): task for task in label_tasks}
        self._guesses: dict[tuple[str, str], list[str]] = defaultdict(list)
        self.paths: set[Path] = set()  # of the files that held any
        for exchange in project.exchanges.of(recording):
            for item, texts in exchange.state.items():
                for key in filter(texts.get, keys):
                    guess = texts[key] if key == DRAFT else texts[key].partition(" ")[2]
                    self._guesses[item, keys[key]].append(guess)
                    self.paths.add(exchange.path)
        self._index = Nearby()
        if recording and self.paths:
            self._index = Nearby(project.items.of_recording(recording) + project.items.retired_of(recording))

    def at(self, item: Item, task: str) -> list[str]:
        near = self._index.sharing(item) if item.recording else [item]
        near = [one for one in near if same_span(one, item)] or near
        return [guess for one in near for guess in self._guesses.get((one.id, task), ())]
