"""SubRip and WebVTT subtitles. Each of WebVTT's voices is a tier."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from earmark.errors import EarmarkError
from earmark.formats.annotations import Annotation, Document, Tier, draft_tiers, joined, legible
from earmark.formats.text_file import read_text

DRAFT_MARK = "[draft]"

_TIME = r"(?:(\d{1,4}):)?(\d{1,3}):(\d\d?)(?:[.,](\d{1,6}))?"
_TIMES = re.compile(rf"{_TIME}\s*--?>\s*{_TIME}(?:\s.*)?")
_MEANT_AS_TIMES = re.compile(
    r"-?\d+:\S*\s*--?>|\S*\s*-->\s*\d+:|\d+:\d\d:\d\d[.,]\d++\s*+(-*+$|(\S*+\s++\d*?|\S*?)\d:\d\d:)"
)
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?(?:\s([^<>]*))?>|</v>")
_VTT_MARKUP = re.compile(r"<rt\b[^<>]*>[^<]*|</?(?:[cibu]|ruby|rt|lang|font)(?:[.\s][^<>]*)?>|<[\d:.]+>")
_SRT_MARKUP = re.compile(r"</?([ibu]|font)(?:\s[^<>]*)?>|\{\\[^{}]*\}", re.IGNORECASE)


@dataclass(frozen=True)
class Cue:
    text: str
    start: float
    end: float
    speaker: str = ""


def read_subtitles(path: Path) -> Document:
    lines = [line.strip() for line in re.split(r"(?<!\r)\r*+\n|\r", read_text(path))]
    vtt = path.suffix.lower() == ".vtt" or lines[0].startswith("WEBVTT")
    tiers: dict[tuple[str, str], list[Annotation]] = defaultdict(list)
    for start, end, text in _cues(path, lines, vtt):
        for speaker, said in (_voices(text) if vtt else {"": _without_markup(text)}).items():
            name = speaker or "subtitles"
            name = draft_tiers(name)[0] if said.startswith(DRAFT_MARK) else name
            tiers[name, speaker].append(Annotation(said.removeprefix(DRAFT_MARK).strip(), start, end))
    if not tiers and not lines[0].startswith("WEBVTT"):
        raise EarmarkError(f"{path} holds no subtitles: no line gives times such as 00:00:01 --> 00:00:02.")
    return Document("subtitles", [Tier(name, cues, speaker=who) for (name, who), cues in tiers.items()])


def srt_text(cues: Sequence[Cue]) -> str:
    return "".join(f"{n}\n{_times(cue, ',')}\n{_one_line(cue.text)}\n\n" for n, cue in enumerate(cues, 1))


def vtt_text(cues: Sequence[Cue]) -> str:
    blocks = ["WEBVTT\n"]
    for cue in cues:
        speaker, text = (html.escape(_one_line(part), quote=False) for part in (cue.speaker, cue.text))
        blocks.append(f"{_times(cue, '.')}\n{f'<v {speaker}>' if speaker else ''}{text}\n")
    return "\n".join(blocks)


def _cues(path: Path, lines: list[str], vtt: bool) -> Iterator[tuple[float, float, str]]:
    starts = []
    for at, line in enumerate(lines):
        if times := _TIMES.fullmatch(line):
            starts.append((at, times.groups()))
        elif _MEANT_AS_TIMES.match(line):
            raise EarmarkError(f"{path}, line {at + 1}: the times in “{line[:60]}” cannot be read.")
    stops = [at for at, _ in starts[1:]] + [len(lines)]
    for (at, parts), stop in zip(starts, stops, strict=False):
        body = lines[at + 1 : stop]
        # The line before the next times is that cue's number or name.
        if stop < len(lines) and body and (body[-2:-1] == [""] or (body[-1].isdigit() and not vtt)):
            body.pop()
        blocks = "\n".join(body).split("\n\n")
        said = [blocks[0], *(b for b in blocks[1:] if not re.match(r"\s*(NOTE|STYLE|REGION)\b", b))]
        yield _seconds(parts[:4]), _seconds(parts[4:]), " ".join(" ".join(said).split())


def _seconds(parts: Sequence[str | None]) -> float:
    hours, minutes, seconds, fraction = (part or "0" for part in parts)
    return round(int(hours) * 3600 + int(minutes) * 60 + float(f"{seconds}.{fraction}"), 3)


def _voices(text: str) -> dict[str, str]:
    pieces = ["", *_VOICE.split(text)]
    said = defaultdict(list)
    for speaker, piece in zip(pieces[::2], pieces[1::2], strict=True):
        if plain := html.unescape(_VTT_MARKUP.sub("", piece)).strip():
            said[html.unescape(speaker or "").strip()].append(plain)
    return {speaker: joined(parts) for speaker, parts in said.items()} or {"": ""}


def _without_markup(text: str) -> str:
    """A tag that is never closed is text, such as the infix in s<u>lat."""
    closed = set(re.findall(r"</(\w+)>", text.lower()))
    return _SRT_MARKUP.sub(lambda tag: "" if not tag[1] or tag[1].lower() in closed else tag[0], text).strip()


def _one_line(text: str) -> str:
    return " ".join(legible(text).split())


def _times(cue: Cue, point: str) -> str:
    return " --> ".join(
        f"{ms // 3600000:02}:{ms // 60000 % 60:02}:{ms // 1000 % 60:02}{point}{ms % 1000:03}"
        for ms in (round(cue.start * 1000), round(cue.end * 1000))
    )
