"""Moving, splitting, merging and adding utterances. Times are seconds from the start of the audio file.

Each function returns the new items, in order. Call it inside a step of `Journal`, which is its transaction.
"""

from collections.abc import Sequence
from dataclasses import replace

from earmark.corpus.project import Project
from earmark.corpus.records import FLAG, REMARKS, TRANSCRIPT, Answer, How, Item, digest, same_text, span_id
from earmark.errors import EarmarkError
from earmark.formats.annotations import joined
from earmark.loop.editing.drafts import hand_on_drafts
from earmark.loop.editing.succession import combined, given, hand_on_labels, succeed
from earmark.loop.importing.merging_spans import one_speaker
from earmark.loop.importing.utterance_ids import UTTERANCE_ID

_SHORTEST_SECONDS = 0.1
_WIDEST_GAP_SECONDS = 10.0
_MENDED_DRAFT = "(a draft)"  # its words are not stored, only that they differed
_ADDED = "Added by you"
_UNFINISHED = "Re-cut: its text is not saved yet"


class RefusedEditError(EarmarkError):
    """The edit makes no sense as asked, and nothing was changed."""


def move(project: Project, item: Item, start: float, end: float) -> list[Item]:
    heir = _cut(project, item, start, end, [item])
    return [] if (heir.start, heir.end) == (item.start, item.end) else _take_over(project, item, heir)


def set_speaker(project: Project, item: Item, speaker: str) -> list[Item]:
    """It makes a new item, because annotation files tell utterances apart by span and speaker."""
    speaker = " ".join(speaker.split())
    if speaker == item.speaker:
        return []
    heir = _named(project, replace(item, speaker=speaker, parents=(item.id,)))
    return _take_over(project, item, heir)


def split(project: Project, item: Item, at: float, letters: int) -> list[Item]:
    """The first so many letters of its text go to the first part."""
    if not item.start + _SHORTEST_SECONDS <= at <= item.end - _SHORTEST_SECONDS:
        raise RefusedEditError("To split, first put the playhead inside the utterance, where it divides.")
    heirs = [_cut(project, item, item.start, at, [item]), _cut(project, item, at, item.end, [item])]
    text, draft = text_of(project, item.id)
    halves = text[:letters].strip(), text[letters:].strip()
    # With the cursor at either end nobody has said which words belong where, so nothing counts as saved.
    saved = given(project, [item], TRANSCRIPT) if _is_saved(project, item) and all(halves) else []
    succeed(project, heirs)
    for heir, half in zip(heirs, halves, strict=True):
        hand_on_labels(project, [item], heir)
        if saved:
            project.answers.restore(replace(saved[0], item=heir.id, value=half))
        elif half:
            project.answers.keep_unfinished(heir.id, TRANSCRIPT, half, half if draft == text else draft)
    _hand_on_remarks(project, [item], heirs[0], REMARKS)
    _hand_on_remarks(project, [item], heirs[1], [FLAG])
    return _finish(project, [item], heirs)


def neighbour(project: Project, item: Item, later: bool) -> Item:
    """The utterance that it can be merged with."""
    reach = item.start - _WIDEST_GAP_SECONDS, item.end + _WIDEST_GAP_SECONDS
    around = [
        other
        for other in project.items.touching(item.recording or "", *reach)
        if (other.kind, other.channel) == (item.kind, item.channel)
    ]
    around = sorted({one.id: one for one in (*around, item)}.values(), key=lambda one: (one.start, one.end))
    at = around.index(item)
    for other in around[at + 1 :] if later else reversed(around[:at]):
        if one_speaker(item, other):
            return other
        if 2 * item.overlap(other) < other.seconds:  # a turn of their own, not a word thrown in
            raise RefusedEditError(
                f"{other.speaker} speaks {'next' if later else 'before this'}. "
                "To merge the two, first give them the same speaker."
            )
    raise RefusedEditError(
        f"This recording has no utterance within {_WIDEST_GAP_SECONDS:g} seconds "
        f"{'after' if later else 'before'} this one."
    )


def merge(project: Project, item: Item, other: Item) -> list[Item]:
    olds = sorted([item, other], key=lambda old: old.start)
    both = replace(item, speaker=item.speaker or other.speaker, extra={**other.extra, **item.extra})
    heir = _cut(project, both, olds[0].start, max(item.end, other.end), olds)
    texts, drafts = zip(*(text_of(project, old.id) for old in olds), strict=True)
    succeed(project, [heir])
    # Text for only a part of the speech must not be learned or scored as the whole.
    if all(_is_saved(project, old) for old in olds):
        project.answers.restore(combined(given(project, olds, TRANSCRIPT), heir.id))
    elif any(texts):
        project.answers.keep_unfinished(heir.id, TRANSCRIPT, joined(texts), joined(drafts))
    _hand_on_remarks(project, olds, heir, REMARKS)
    hand_on_labels(project, olds, heir)
    return _finish(project, olds, [heir])


def add(project: Project, beside: Item, start: float, end: float) -> list[Item]:
    """Speech that was missed, near an utterance whose channel and speaker it takes."""
    new = _cut(project, replace(beside, source={}, extra={}), start, end, [])
    for other in project.items.touching(beside.recording or "", new.start, new.end):
        if other.kind == new.kind and new.overlap(other) > 0.8 * max(new.seconds, other.seconds):
            raise RefusedEditError("The selection is an utterance already.")
    succeed(project, [new])
    project.queue.insert(TRANSCRIPT, max(1, project.queue.newest(TRANSCRIPT)), beside.id, [new.id], _ADDED)
    return [new]


def text_of(project: Project, item: str) -> tuple[str, str]:
    """What is half typed, else what is saved; and the machine's draft that it grew from, if any."""
    if typed := project.answers.unfinished(item, TRANSCRIPT):
        return typed
    answer = project.answers.get(item, TRANSCRIPT)
    if not answer or not answer.given:
        return "", ""
    return answer.value, draft_of(answer)


def draft_of(answer: Answer) -> str:
    """A draft with which its text, saved again, is recorded as it was the first time."""
    return {How.ACCEPTED: answer.value, How.CORRECTED: _MENDED_DRAFT}.get(answer.how, "")


def _is_saved(project: Project, item: Item) -> bool:
    text = text_of(project, item.id)[0]
    return any(same_text(answer.value, text) for answer in given(project, [item], TRANSCRIPT))


def _cut(project: Project, like: Item, start: float, end: float, parents: Sequence[Item]) -> Item:
    """New boundaries fall on whole milliseconds, as annotation files have them."""
    kept = {time for parent in parents for time in (parent.start, parent.end)}
    start, end = (next((k for k in kept if abs(k - t) < 5e-4), round(t, 3)) for t in (start, end))
    start, end = max(0.0, start), min(end, project.recordings.get(like.recording or "").duration)
    if round(end - start, 3) < _SHORTEST_SECONDS:
        raise RefusedEditError(f"An utterance must be at least {_SHORTEST_SECONDS:g} seconds long.")
    source = {name: value for name, value in like.source.items() if name != UTTERANCE_ID}
    names = tuple(parent.id for parent in parents)
    return _named(project, replace(like, start=start, end=end, parents=names, source=source))


def _named(project: Project, item: Item) -> Item:
    """The same edit gives the same id in a colleague's copy."""
    name = span_id(
        item.kind, item.recording or "", item.channel, item.start, item.end, item.speaker, item.parents
    )
    while project.items.exists(name):
        name = digest(name)
    return replace(item, id=name)


def _take_over(project: Project, item: Item, heir: Item) -> list[Item]:
    succeed(project, [heir])
    project.answers.carry(item.id, heir.id)
    return _finish(project, [item], [heir])


def _hand_on_remarks(project: Project, olds: Sequence[Item], heir: Item, tasks: Sequence[str]) -> None:
    for task in tasks:
        if answers := given(project, olds, task):
            project.answers.restore(combined(answers, heir.id))


def _finish(project: Project, olds: Sequence[Item], heirs: list[Item]) -> list[Item]:
    for conflict in (one for old in olds for one in project.conflicts.of(old.id)):
        if ours := project.answers.get(heirs[0].id, conflict.theirs.task):
            theirs = replace(
                conflict.theirs, id=digest(conflict.theirs.id, ours.item, "open"), item=ours.item
            )
            project.conflicts.add(ours, theirs, conflict.source)
    # What has lost its saved text must come up again, even if it was opened out of turn.
    if any(project.answers.any_work(old.id) for old in olds):
        waiting = [heir.id for heir in heirs if not project.answers.get(heir.id, TRANSCRIPT)]
        project.queue.insert(TRANSCRIPT, max(1, project.queue.newest(TRANSCRIPT)), None, waiting, _UNFINISHED)
    hand_on_drafts(project, olds, heirs)
    return heirs
