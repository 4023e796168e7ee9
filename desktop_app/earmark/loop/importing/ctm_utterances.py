"""Which utterance each word of a CTM belongs to. Its ids may name utterances or whole recordings."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import accumulate

from earmark.audio.spans import WHOLE_SECONDS
from earmark.corpus.records import Item, Kind, Recording
from earmark.formats.ctm import Stretch, ctm_decoding, read_ctm, span_of
from earmark.formats.decoding import Decoding
from earmark.formats.kaldi_data import Source, Utterance
from earmark.loop.importing.intake import Intake
from earmark.loop.importing.lattice_reading import LatticeFile, track_names
from earmark.loop.importing.merging import Arrival
from earmark.loop.importing.utterance_ids import (
    RECORDING_ID,
    UTTERANCE_ID,
    arrival_of,
    find_recording,
    known_ids,
)

_UTTERANCE_SECONDS = 60.0  # anything longer is taken for a recording
_PAUSE_SECONDS = 0.7  # between two utterances
_CHANNELS = {"A": 0, "1": 0, "B": 1, "2": 1}


def ctm_utterances(
    intake: Intake, file: LatticeFile, listed: Mapping[str, Utterance]
) -> Iterator[tuple[Arrival, Decoding]]:
    """`listed` holds the utterances of a segments file."""
    path, reading, known = file.path, file.reading, known_ids(intake)
    tracks = read_ctm(path, reading)
    parts: dict[str, dict[str, Utterance]] = defaultdict(dict)
    for key, item in known.items():
        parts[item.source[RECORDING_ID]][key] = Utterance(key)
    for key, utterance in listed.items():
        parts[utterance.recording][key] = utterance

    for track, ((name, side), stretches) in zip(track_names(list(tracks)), tracks.items(), strict=True):
        whole = listed.get(track) or Utterance(track, recording=name, seconds=span_of(stretches)[1])
        channel = _CHANNELS.get(side.upper()) if track != name or side.upper() == "B" else None
        if channel is not None and track not in known and track not in listed:
            whole = replace(whole, source=Source(f"{name}.wav", channel))
        recording = find_recording(intake, whole, path.parent)
        seconds = recording.duration if recording else whole.seconds or 0.0
        homes = []
        if track not in known and track not in listed:
            homes = [arrival_of(intake, part, path) for part in parts[name].values()]
            homes = list({home.item.id: home for home in _existing(intake, recording) + homes}.values())
            homes = [home for home in homes if _on(home, channel, track, name)]
        if track in known or track in listed or (not homes and seconds <= _UTTERANCE_SECONDS):
            whole = replace(whole, seconds=None) if track in known else whole
            yield arrival_of(intake, whole, path), ctm_decoding(track, stretches, reading)
            continue
        homes.sort(key=lambda home: home.item.start)
        housed, rest = _housed([home.item for home in homes], stretches)
        for at, own in housed.items():
            yield homes[at], ctm_decoding(track, own, reading, homes[at].item.start)
        for own in _between_pauses(rest):
            start, end = span_of(own)
            start, end = max(start, 0.0), max(end, start + 0.01, 0.01)
            piece = replace(whole, id=f"{track}-{round(start * 100):07}", span=(start, end))
            yield arrival_of(intake, piece, path), ctm_decoding(piece.id, own, reading, start)


def _existing(intake: Intake, recording: Recording | None) -> list[Arrival]:
    items = intake.project.items.of_recording(recording.id) if recording else []
    return [Arrival(item, recording) for item in items if item.kind == Kind.UTTERANCE]


def _on(home: Arrival, channel: int | None, track: str, name: str) -> bool:
    """Whether an utterance is on this track of its recording."""
    if track == name or channel is None:
        return True
    if home.item.channel is not None:
        return home.item.channel == channel
    return home.item.source.get(UTTERANCE_ID, "").startswith(f"{track}-")


def _housed(items: list[Item], stretches: list[Stretch]) -> tuple[dict[int, list[Stretch]], list[Stretch]]:
    """Each stretch goes to the latest item that holds its middle."""
    starts, reach = [item.start for item in items], list(accumulate((item.end for item in items), max))
    housed, rest = defaultdict(list), []
    for stretch in stretches:
        middle = sum(span_of([stretch])) / 2
        at = bisect_right(starts, middle) - 1
        if at < 0 or reach[at] < middle:
            rest.append(stretch)
            continue
        while items[at].end < middle:
            at -= 1
        housed[at].append(stretch)
    return housed, rest


def _between_pauses(stretches: list[Stretch]) -> list[list[Stretch]]:
    groups: list[list[Stretch]] = []
    opened = reached = 0.0
    for stretch in stretches:
        start, end = span_of([stretch])
        if (
            not groups
            or (start > reached + _PAUSE_SECONDS)
            or (start >= reached - 0.01 and end > opened + WHOLE_SECONDS)
        ):
            groups.append([])
            opened = start
        groups[-1].append(stretch)
        reached = max(reached, end)
    return groups
