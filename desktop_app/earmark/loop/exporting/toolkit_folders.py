"""Ids and folders for speech toolkits, which want no spaces in names and no stale files in a folder."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from earmark.atomic import atomic_path, scratch_path
from earmark.errors import EarmarkError
from earmark.loop.exporting.contents import Line
from earmark.loop.importing.utterance_ids import RECORDING_ID, UTTERANCE_ID

_MANIFEST = ".earmark-export"


def recording_names(lines: Sequence[Line]) -> dict[str, str]:
    """By item: the id that its recording came with, or else the audio's stem."""
    names, owners = {}, set()
    for line in lines:
        item = line.item
        name = item.source.get(RECORDING_ID) or (line.audio.stem if line.audio else item.id)
        names[item.id] = name = "_".join(name.split())
        owners.add((name, item.recording))
    shared = Counter(name for name, _ in owners)
    for item in (line.item for line in lines):
        if shared[names[item.id]] > 1 and item.recording:
            names[item.id] += f"_{item.recording[:8]}"
    return names


def utterance_names(lines: Sequence[Line]) -> dict[str, str]:
    """By item: the id that it came with, or else its recording's name and, if that has several, its span."""
    recordings = recording_names(lines)
    sizes = Counter(recordings.values())
    names = {}
    for item in (line.item for line in lines):
        name = recordings[item.id]
        if sizes[name] > 1 or item.start:
            name += f"-{round(item.start * 1000):08}-{round(item.end * 1000):08}"
        names[item.id] = "_".join(item.source.get(UTTERANCE_ID, name).split())
    return distinct(names)


def distinct(names: dict[str, str]) -> dict[str, str]:
    """Also on a disk that ignores case."""
    uses = Counter(name.casefold() for name in names.values())
    return {item: f"{name}-{item[:8]}" if uses[name.casefold()] > 1 else name for item, name in names.items()}


def file_stem(name: str) -> str:
    return re.sub(r'^\.|[\x00-\x1f/\\:*?"<>|]', "_", name).encode()[:200].decode(errors="ignore")


@contextmanager
def replaced_folder(target: Path) -> Iterator[Path]:
    """Yield a folder to fill. If the block ends normally its files replace those of the last export.

    Files that no export wrote are never touched: the target may hold the user's own lattices or data.
    """
    manifest = target / _MANIFEST
    try:
        with scratch_path(target.parent) as scratch:
            scratch.mkdir()
            yield scratch
            files = sorted(scratch.iterdir())
            names = {file.name for file in files}
            listed = manifest.read_text("utf-8").split("\n") if manifest.is_file() else []
            earlier = {file.name for file in target.glob("*")}.intersection(listed)
            for name in sorted(names - earlier):
                if (target / name).exists():
                    raise EarmarkError(
                        f"{target / name} is not Earmark's to replace: choose an empty folder."
                    )
            with atomic_path(manifest) as partial:
                partial.write_text("\n".join(sorted(names | earlier)), "utf-8")
            for file in files:
                file.replace(target / file.name)
            for name in earlier - names:
                (target / name).unlink()
    except OSError as error:
        raise EarmarkError(f"{target} could not be written: {error.strerror or error}.") from error
