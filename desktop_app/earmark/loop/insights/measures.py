"""The ways to count the work that has been done."""

from enum import StrEnum

from earmark.corpus.answers import Work
from earmark.corpus.records import ModelRecord


class Measure(StrEnum):
    AUDIO = "audio"  # minutes transcribed
    CHARACTERS = "characters"
    TIME = "time"  # minutes at the desk
    LABELS = "labels"  # the one measure for a label set

    def of(self, work: Work | ModelRecord) -> float:
        if self is Measure.LABELS:
            return work.answers
        if self is Measure.CHARACTERS:
            return work.characters
        return work.minutes if self is Measure.AUDIO else work.seconds_spent / 60


FOR_TRANSCRIPTS = (Measure.AUDIO, Measure.CHARACTERS, Measure.TIME)
