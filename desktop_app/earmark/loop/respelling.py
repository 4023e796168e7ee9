"""Changing how a project spells. Each function opens the project anew, so any thread may call them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from earmark.corpus.orthography import Orthography
from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, Answer, Item
from earmark.errors import EarmarkError
from earmark.loop.predictions import Predictions
from earmark.loop.settings import change_settings, settings_of
from earmark.loop.spelling_history import Change, changes_of, last_model, store_changes
from earmark.loop.spelling_rule import Rule

_REPLACED = "respelled_answers"  # the ids of those that the last respelling replaced


@dataclass(frozen=True)
class Done:
    rule: Rule
    changed: int
    left: int = 0  # by an undo, because they were edited since


def preview(folder: Path, rule: Rule) -> list[tuple[str, str]]:
    """Each transcript that would change, before and after."""
    with Project(folder) as project:
        return [(answer.value, text) for answer, text in _respelled(project, rule)]


def respell(folder: Path, rule: Rule) -> Done:
    """All or nothing. Each transcript keeps its author, its date and how it came to be."""
    with Project(folder) as project, project.transaction():
        changed = _respelled(project, rule)
        if emptied := next((answer.value for answer, text in changed if not text.strip()), None):
            raise EarmarkError(
                f"Nothing was respelled: it would leave nothing of the transcript “{emptied}”."
            )
        if changed:
            _rewrite(project, changed)
            change = Change(last_model(project), rule.orthography, rule.old, rule.new, rule.match)
            store_changes(project, [*changes_of(project), change])
            project.set(**{_REPLACED: [answer.id for answer, _ in changed]})
        return Done(rule, len(changed))


def undoable(project: Project) -> Rule | None:
    last = next((change for change in reversed(changes_of(project)) if change.old), None)
    return last.rule if last and last.undone_after is None else None


def undo_respelling(folder: Path) -> Done:
    """Takes back the last respelling, in the transcripts that still read as it left them."""
    with Project(folder) as project, project.transaction():
        if not (rule := undoable(project)):
            raise EarmarkError(f"There is no respelling to undo in {folder}.")
        before = {a.item: a.value for a in map(project.answers.by_id, project.settings()[_REPLACED]) if a}
        current = project.answers.current(TRANSCRIPT)
        back = []
        for item in project.items.some(current).values():
            answer = current[item.id]
            was = (before[name] for name in _lineage(project, item) if name in before)
            if answer.given and (text := next((t for t in was if rule.apply(t) == answer.value), None)):
                back.append((answer, text))
        _rewrite(project, back)
        changes = changes_of(project)
        at = max(at for at, change in enumerate(changes) if change.old)
        changes[at] = replace(changes[at], undone_after=last_model(project))
        store_changes(project, changes)
        project.set(**{_REPLACED: []})
        return Done(rule, len(back), max(0, len(before) - len(back)))


def change_orthography(project: Project, orthography: Orthography) -> bool:
    """False if it reads transcripts as the project's does already, whatever its IPA values."""
    with project.transaction():
        before = settings_of(project).orthography
        if orthography == before:
            if orthography.ipa != before.ipa:
                change_settings(project, orthography=orthography)
            return False
        store_changes(project, [*changes_of(project), Change(last_model(project), before)])
        change_settings(project, orthography=orthography)
        if (
            replace(before, multigraphs=orthography.multigraphs) != orthography
        ):  # those change no draft's text
            _drop_drafts(project)
    return True


def _respelled(project: Project, rule: Rule) -> list[tuple[Answer, str]]:
    answers = [answer for answer in project.answers.current(TRANSCRIPT).values() if answer.given]
    return [(answer, text) for answer in answers if (text := rule.apply(answer.value)) != answer.value]


def _rewrite(project: Project, changed: list[tuple[Answer, str]]) -> None:
    answers = project.answers
    conflicts = [one for one in project.conflicts.all() if one.ours.task == TRANSCRIPT]
    for answer, text in changed:
        typed = answers.unfinished(answer.item, TRANSCRIPT)
        begun_on_it = typed and answers.when_begun(answer.item, TRANSCRIPT, None) == answer
        answers.restore(replace(answer, value=text))
        if typed and begun_on_it:  # or saving it would set the user against their own respelled text
            answers.drop_unfinished(answer.item, TRANSCRIPT)
            answers.keep_unfinished(answer.item, TRANSCRIPT, *typed)
    rewritten = {answer.item for answer, _ in changed}
    for one in conflicts:  # a newer answer would settle them unasked
        if one.ours.item in rewritten and (ours := answers.get(one.ours.item, TRANSCRIPT)):
            project.conflicts.add(ours, one.theirs, one.source)
    if changed:
        _drop_drafts(project)


def _drop_drafts(project: Project) -> None:
    project.models.release(TRANSCRIPT)  # a model that the user went back to would write them again
    with Predictions(project, TRANSCRIPT) as drafts:
        drafts.clear()


def _lineage(project: Project, item: Item) -> Iterator[str]:
    """Moving a boundary makes a new item with the same text."""
    yield item.id
    for parent in item.parents:
        yield from _lineage(project, project.items.get(parent))
