"""An utterance with the recording around it. Times are seconds from the utterance's start."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from earmark.audio.decoders import Samples
from earmark.audio.reading import Clip, read, stream

CONTEXT_SECONDS = 3.0
_HELD_SECONDS = 40.0


@dataclass(frozen=True, eq=False)
class Sound:
    """Its opening is in memory, so that it starts at once. The rest is read when it is wanted."""

    clip: Clip
    rate: int
    duration: float  # of the whole recording
    held: Samples
    first: int  # the number, in the recording, of the first sample held

    @property
    def seconds(self) -> float:
        return self.clip.end - self.clip.start

    def inside(self, time: float) -> float:
        """The nearest moment that the recording has."""
        return min(max(time, -self.clip.start), self.duration - self.clip.start)

    def blocks(self, start: float, end: float) -> Iterator[Samples]:
        first, last = (round((self.clip.start + self.inside(time)) * self.rate) for time in (start, end))
        if self.first <= first < self.first + len(self.held):
            block = self.held[first - self.first : max(first, last) - self.first]
            first += len(block)
            yield block
        if first < last:
            yield from stream(replace(self.clip, start=first / self.rate, end=last / self.rate), self.rate)

    def samples(self, start: float, end: float) -> Samples:
        return np.concatenate([np.empty(0, np.float32), *self.blocks(start, end)])


def open_sound(clip: Clip, rate: int, duration: float) -> Sound:
    start = max(0.0, clip.start - CONTEXT_SECONDS)
    end = min(clip.end + CONTEXT_SECONDS, start + _HELD_SECONDS)
    return Sound(clip, rate, duration, read(replace(clip, start=start, end=end), rate), round(start * rate))
