"""Numbers and places as the window says them."""

from pathlib import Path

from earmark.corpus.records import Item, Kind


def clock(seconds: float, decimals: int = 0) -> str:
    """3:07, or 1:03:07 past an hour."""
    whole, fraction = divmod(round(seconds * 10**decimals), 10**decimals)
    hours, minutes = divmod(whole // 60, 60)
    text = f"{hours}:{minutes:02}:{whole % 60:02}" if hours else f"{minutes}:{whole % 60:02}"
    return f"{text}.{fraction:0{decimals}}" if decimals else text


def name_of(item: Item) -> str:
    """For an utterance with no audio: what the file that it came from called it."""
    return item.source.get("utterance_id", "No audio")


def length_of(item: Item) -> str:
    return f"{1000 * item.seconds:.0f} ms" if item.kind == Kind.SOUND else f"{item.seconds:.1f} s"


def sound_in_word(item: Item) -> str:
    """Such as "a in mwána", as far as the segment's source told."""
    return " in ".join(filter(None, (item.extra.get("letter"), item.extra.get("word"))))


def whereabouts(item: Item, audio: Path | None) -> str:
    start, end = (clock(time, 2 if item.kind == Kind.SOUND else 1) for time in (item.start, item.end))
    place = [audio.name, f"{start} to {end}"] if audio else [name_of(item)]
    return "  ·  ".join(filter(None, [*place, item.speaker]))


def amount(minutes: float) -> str:
    if minutes >= 120:
        return f"{minutes / 60:.1f} h"
    return f"{minutes:.1f} min" if 0 < minutes < 10 else f"{minutes:.0f} min"


def qt_length(text: str) -> int:
    """Qt counts in UTF-16."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
