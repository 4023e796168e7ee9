"""Numbers and places as the window says them."""

from pathlib import Path

from earmark.corpus.records import Item


def clock(seconds: float, decimals: int = 0) -> str:
    """3:07, or 1:03:07 past an hour."""
    whole, fraction = divmod(round(seconds * 10**decimals), 10**decimals)
    hours, minutes = divmod(whole // 60, 60)
    text = f"{hours}:{minutes:02}:{whole % 60:02}" if hours else f"{minutes}:{whole % 60:02}"
    return f"{text}.{fraction:0{decimals}}" if decimals else text


def name_of(item: Item) -> str:
    """For an utterance with no audio: what the file that it came from called it."""
    return item.source.get("utterance_id", "No audio")


def whereabouts(item: Item, audio: Path | None) -> str:
    place = [audio.name, f"{clock(item.start, 1)} to {clock(item.end, 1)}"] if audio else [name_of(item)]
    return "  ·  ".join(filter(None, [*place, item.speaker]))


def amount(minutes: float) -> str:
    if minutes >= 120:
        return f"{minutes / 60:.1f} h"
    return f"{minutes:.1f} min" if 0 < minutes < 10 else f"{minutes:.0f} min"


def qt_length(text: str) -> int:
    """Qt counts in UTF-16."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
