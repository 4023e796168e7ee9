"""Which spans of a recording can be utterances."""

from pathlib import Path

from earmark.errors import EarmarkError

# A recording up to this long is one utterance; a longer one is cut at its pauses.
WHOLE_SECONDS = 25.0
# The recogniser refuses a longer utterance. People annotate sentences, at most paragraphs.
LONGEST_SECONDS = 600.0
# No recording lasts longer (over eleven days), so a later time is damage, or in other units.
LATEST_SECONDS = 1_000_000


def checked_span(audio: Path, duration: float, start: float | None, end: float | None) -> tuple[float, float]:
    """Start and end in whole milliseconds' worth of seconds, the whole file by default."""
    start = start or 0.0
    if end is not None and end <= start:
        raise EarmarkError(f"it ends at {end:g} s, which is not after its start at {start:g} s.")
    if start < 0 or start >= duration:
        raise EarmarkError(f"it starts at {start:g} s, outside {audio.name}, which lasts {duration:.2f} s.")
    # An end a little past the file's is only rounding; one far past it is in other units, or of another file.
    if end is not None and end > duration + max(1.0, 0.1 * duration):
        raise EarmarkError(f"it ends at {end:g} s, outside {audio.name}, which lasts {duration:.2f} s.")
    return round(start, 3), round(min(duration if end is None else end, duration), 3)
