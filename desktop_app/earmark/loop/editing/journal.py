"""Undo and redo. A step is one transaction, remembered as how its items stood before and after it.

Nothing is deleted: an undo appends the earlier answers again, and swaps which items are retired.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace

from earmark.corpus.answers import new_answer
from earmark.corpus.project import Project
from earmark.corpus.records import REMARKS, TRANSCRIPT, Answer, How
from earmark.formats.annotations import joined
from earmark.loop.editing.recutting import RefusedEditError, text_of

_TAKEN_BACK = "You took back its answer"


@dataclass(frozen=True)
class _Standing:
    live: bool
    answers: Mapping[str, Answer]  # by task
    typed: tuple[str, str] | None
    disputes: frozenset[str]  # the texts from elsewhere that wait for a choice
    queued: bool

    def says(self, task: str) -> tuple[str, bool] | None:
        answer = self.answers.get(task)
        return (answer.value, answer.given) if answer else None


@dataclass(frozen=True)
class Step:
    title: str  # such as "split"
    before: Mapping[str, _Standing]  # by item; the one to show comes first
    after: Mapping[str, _Standing]

    def tasks(self, item: str) -> set[str]:
        """Those whose answers it changed."""
        before, after = self.before[item], self.after[item]
        return {task for task in {*before.answers, *after.answers} if before.says(task) != after.says(task)}

    @property
    def shown(self) -> str | None:
        return next((item for item, standing in self.after.items() if standing.live), None)


class Journal:
    def __init__(self, project: Project) -> None:
        self._project = project
        self.done: list[Step] = []
        self.undone: list[Step] = []
        self._unsaved: dict[str, tuple[str, str]] = {}  # by item, the text that an undo put back in the box

    @contextmanager
    def step(self, title: str, items: Iterable[str]) -> Iterator[list[str]]:
        """Change these items inside the block, and add any new ones to the list that it gives."""
        made: list[str] = []
        with self._project.transaction():
            before = self._standings(items)
            yield made
            after = self._standings([*made, *before])
        step = Step(title, before | {item: replace(after[item], live=False) for item in made}, after)
        if made or any(map(step.tasks, before)):
            self.done.append(step)
            self.undone.clear()

    def undo(self, author: str) -> Step:
        """Returns the change that it made."""
        return self._turn(self.done, self.undone, author, "undone")

    def redo(self, author: str) -> Step:
        return self._turn(self.undone, self.done, author, "redone")

    def _turn(self, source: list[Step], target: list[Step], author: str, verb: str) -> Step:
        step = source[-1]
        with self._project.transaction():
            now = self._standings(step.after)
            if self._overtaken(step, now):
                source.pop()  # or it would bar the way to all earlier steps
                raise RefusedEditError(f"The {step.title} cannot be {verb}: newer work would be lost.")
            self._swap(step, now)
            for item in step.before:
                for task in step.tasks(item):
                    self._answer(item, task, step.before[item].answers.get(task), now[item], author)
            self._bring_up_again(step)
            back = Step(step.title, now, self._standings(step.before))
        source.pop()
        target.append(back)
        return back

    def _overtaken(self, step: Step, now: Mapping[str, _Standing]) -> bool:
        since = Step("", step.after, now)
        heirless = not any(was.live and not now[item].live for item, was in step.before.items())
        for item, left in step.after.items():
            swapped = left.live != step.before[item].live
            if not swapped and not step.tasks(item):
                continue
            newer = since.tasks(item) if swapped else since.tasks(item) & step.tasks(item)
            if newer or now[item].live != left.live or now[item].disputes - left.disputes:
                return True
            if swapped and heirless and self._typed_since(item, left, now[item]):
                return True
        return False

    def _typed_since(self, item: str, then: _Standing, now: _Standing) -> bool:
        return now.typed not in (None, then.typed, self._unsaved.get(item))

    def _swap(self, step: Step, now: Mapping[str, _Standing]) -> None:
        project = self._project
        going = [item for item, was in step.before.items() if now[item].live and not was.live]
        coming = [item for item, was in step.before.items() if was.live and not now[item].live]
        going.sort(key=lambda item: project.items.get(item).start)
        project.items.retire(going)
        for item in coming:
            project.items.revive(item, going)
            if going and step.before[item].queued and not now[item].queued:  # its batch was chosen again
                project.queue.hand_on(TRANSCRIPT, going[0], [item])
        if coming and any(self._typed_since(item, step.after[item], now[item]) for item in going):
            texts, drafts = zip(*(text_of(project, item) for item in going), strict=True)
            project.answers.keep_unfinished(coming[0], TRANSCRIPT, joined(texts), joined(drafts))

    def _answer(self, item: str, task: str, wanted: Answer | None, now: _Standing, author: str) -> None:
        answers = self._project.answers
        typed = now.typed
        if task == TRANSCRIPT:
            # A first transcript goes back into the box, as it was just before Enter.
            typed = typed if wanted and wanted.given else text_of(self._project, item)
            answers.drop_unfinished(item, task)
        if wanted:
            answers.restore(wanted)
        else:
            answers.add([new_answer(item, task, "", How.CLEARED, author)])
        if task == TRANSCRIPT and typed and typed[0] and not (wanted and wanted.value == typed[0].strip()):
            answers.keep_unfinished(item, task, *typed)
            if not now.typed:
                self._unsaved[item] = typed

    def _bring_up_again(self, step: Step) -> None:
        """What is no longer answered joins the current batch, where it cannot be forgotten."""
        queue = self._project.queue
        for item, was in reversed(list(step.before.items())):
            for task in step.tasks(item) - {*REMARKS, *was.answers} if was.live else ():
                queue.insert(task, max(1, queue.newest(task)), None, [item], _TAKEN_BACK)

    def _standings(self, items: Iterable[str]) -> dict[str, _Standing]:
        project, standings = self._project, {}
        for item in items:
            newest = {answer.task: answer for answer in project.answers.of_items([item])}
            standings[item] = _Standing(
                bool(project.items.some([item])),
                {task: answer for task, answer in newest.items() if answer.how != How.CLEARED},
                project.answers.unfinished(item, TRANSCRIPT),
                frozenset(conflict.theirs.value for conflict in project.conflicts.of(item)),
                bool(project.queue.batches_of(TRANSCRIPT, item)),
            )
        return standings
