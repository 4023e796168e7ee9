"""Three ways to count the work that has been done."""

from enum import StrEnum

from earmark.corpus.answers import Work
from earmark.corpus.records import ModelRecord


class Measure(StrEnum):
    AUDIO = "audio"  # minutes transcribed
    CHARACTERS = "characters"
    TIME = "time"  # minutes at the desk

    def of(self, work: Work | ModelRecord) -> float:
        if self is Measure.CHARACTERS:
            return work.characters
        return work.minutes if self is Measure.AUDIO else work.seconds_spent / 60
