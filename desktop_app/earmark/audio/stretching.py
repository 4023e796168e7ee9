"""Slower or faster sound at the same pitch, by Signalsmith Stretch.

Its Python binding takes whole clips only, and holds the interpreter's lock meanwhile. So short pieces are
stretched with a margin, and each is joined to the last where their waves agree. No piece is moved by more
than a few milliseconds and the moves do not add up, so time in the result stays proportional.
"""

from collections.abc import Iterator

import numpy as np
from python_stretch import Signalsmith

from earmark.audio.decoders import Samples

_PIECE_SECONDS = 1.0
_MARGIN_SECONDS = 0.2  # the stretcher's window is 0.12 s, and its edges are faint
_FADE_SECONDS = 0.02
_SHIFT_SECONDS = 0.008  # either way: one period of the lowest voices


def stretched(blocks: Iterator[Samples], rate: int, speed: float) -> Iterator[Samples]:
    stretcher = Signalsmith.Stretch()
    stretcher.preset(1, rate)
    stretcher.setTimeFactor(speed)
    piece, margin = round(_PIECE_SECONDS * rate), round(_MARGIN_SECONDS * rate)
    fade, shift = round(_FADE_SECONDS * rate), round(_SHIFT_SECONDS * rate)
    rising = np.linspace(0, 1, fade, dtype=np.float32)
    pending, taken, tail = np.zeros(margin, np.float32), 0, None
    while True:
        while len(pending) < piece + 2 * margin and (block := next(blocks, None)) is not None:
            pending = np.concatenate([pending, block])
        if (size := min(piece, len(pending) - margin)) <= 0:
            return
        source = pending[: size + 2 * margin]
        source = np.pad(source, (0, size + 2 * margin - len(source)))
        stretcher.reset()
        result = np.asarray(stretcher.process(source[None]))[0]
        at, length = round(margin / speed), round((taken + size) / speed) - round(taken / speed)
        if tail is not None:
            at += int(np.correlate(result[at - shift : at + shift + fade], tail).argmax()) - shift
            result[at : at + fade] = result[at : at + fade] * rising + tail * (1 - rising)
        yield result[at : at + length]
        pending, taken, tail = pending[size:], taken + size, result[at + length : at + length + fade]
