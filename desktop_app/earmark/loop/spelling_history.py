"""How a project's spelling has changed, so that models from before and after are scored on equal terms."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from earmark.corpus.orthography import Orthography
from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, ModelRecord
from earmark.corpus.scoring import edits
from earmark.loop.settings import settings_of
from earmark.loop.spelling_rule import Match, Rule


@dataclass(frozen=True)
class Change:
    """A respelling or, with no `old`, a change of the orthography's settings."""

    after: int  # the number of the last model that was trained before it
    orthography: Orthography  # as it was before
    old: str = ""
    new: str = ""
    match: Match = Match.LETTERS
    undone_after: int | None = None

    @property
    def rule(self) -> Rule:
        return Rule(self.old, self.new, self.match, self.orthography)

    @property
    def title(self) -> str:
        if not self.old:
            return "Orthography changed"
        return f"Respelled {self.rule}{'' if self.undone_after is None else ', later undone'}"


def changes_of(project: Project) -> list[Change]:
    def read(stored: dict[str, Any]) -> Change:
        orthography = Orthography.from_json(stored["orthography"])
        return replace(Change(**stored), orthography=orthography, match=Match(stored["match"]))

    return list(map(read, project.settings().get("spelling_changes", [])))


def store_changes(project: Project, changes: list[Change]) -> None:
    project.set(spelling_changes=list(map(asdict, changes)))


def last_model(project: Project) -> int:
    return max((model.number for model in project.models.all(TRANSCRIPT)), default=0)


class Terms:
    """The terms on which one model's drafts meet today's transcripts.

    Its drafts are respelled as the transcripts were since, and it answers only for the distinctions that both
    its own orthography and today's make: a model that was told to ignore tone is not blamed for lacking it.
    """

    def __init__(self, model: ModelRecord, changes: list[Change], today: Orthography) -> None:
        since = [change for change in changes if change.after >= model.number]
        self._own = since[0].orthography if since else today
        self._today = replace(today, gap_marks=tuple(dict.fromkeys(today.gap_marks + self._own.gap_marks)))
        self._on_drafts = [self._as_drafted(c.rule) for c in since if c.old and c.undone_after is None]
        # A respelling can merge two spellings, so one that was undone cannot be run backwards on the drafts.
        self._on_answers = [c.rule for c in changes if c.after < model.number <= (c.undone_after or 0)]
        self.changed = bool(since or self._on_answers)

    def draft(self, text: str) -> str:
        for rule in self._on_drafts:
            text = rule.apply(text)
        return self._own.clean(self._today.clean(text)) if self.changed else text

    def errors(self, answer: str, draft: str) -> tuple[int, int]:
        for rule in self._on_answers:
            answer = rule.apply(answer)
        return edits([self._own.clean(part) for part in self._today.stretches(answer)], self.draft(draft))

    def _as_drafted(self, rule: Rule) -> Rule:
        """A draft has the word without whatever the model ignores."""
        return replace(rule, old=self._own.clean(rule.old)) if rule.match == Match.WORDS else rule


def terms_of(project: Project, models: list[ModelRecord]) -> list[Terms]:
    changes, today = changes_of(project), settings_of(project).orthography
    return [Terms(model, changes if model.task == TRANSCRIPT else [], today) for model in models]
