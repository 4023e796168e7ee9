"""What there is to read of each item: its transcript, or else the confusion network of its draft."""

from collections.abc import Sequence
from functools import cache, cached_property

from earmark.classifiers.terms import Slots
from earmark.corpus.orthography import Orthography
from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, digest
from earmark.lattice.network import ConfusionNetwork
from earmark.loop.predictions import Predictions


class Readings:
    """Which items have words is settled at the first use, so that one round sees one state of the project."""

    def __init__(self, project: Project, orthography: Orthography) -> None:
        self._project = project
        # Folded, since the capital that opens a sentence says nothing of its class.
        self._clean = cache(lambda text: orthography.clean(text).casefold())

    @cached_property
    def revision(self) -> str:
        return digest(*sorted(self._transcripts.items()), *sorted(self._drafters.items()))

    def has_words(self, item: str) -> bool:
        return item in self._drafters or bool(self._clean(self._transcripts.get(item, "")))

    def texts(self, items: Sequence[str]) -> dict[str, str | Slots]:
        """By item, for those that have words."""
        found: dict[str, str | Slots] = {}
        if drafted := [item for item in items if item in self._drafters]:
            with Predictions(self._project, TRANSCRIPT) as predictions:
                for item, draft in predictions.some(drafted).items():
                    slots = ConfusionNetwork.from_json(draft.detail).slots
                    found[item] = [[(self._clean(w), p) for w, p in slot.alternatives] for slot in slots]
        return found | {i: text for i in items if (text := self._clean(self._transcripts.get(i, "")))}

    @cached_property
    def _transcripts(self) -> dict[str, str]:
        answers = self._project.answers.current(TRANSCRIPT)
        return {item: answer.value for item, answer in answers.items() if answer.given}

    @cached_property
    def _drafters(self) -> dict[str, str]:
        """For each item that has only a draft, the model that made it."""
        with Predictions(self._project, TRANSCRIPT) as predictions:
            drafters = predictions.drafters()
        return {item: model for item, model in drafters.items() if item not in self._transcripts}
