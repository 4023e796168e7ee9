"""Finding the recording that an annotation file is about."""

from pathlib import Path

from earmark.audio.reading import AUDIO_SUFFIXES
from earmark.corpus.project import Project
from earmark.corpus.records import Recording
from earmark.formats.annotations import Document, Media
from earmark.loop.clips import place
from earmark.loop.importing.audio_index import AudioIndex
from earmark.loop.importing.tiers import anchors

# Properties of an exported EAF, which ELAN keeps.
EXPORT_PROPERTY = "Earmark export"
RECORDING_PROPERTY = "Earmark recording"  # its id and file name

_PREFERRED = (".wav", ".flac", ".aif", ".aiff", ".mp3", ".m4a", ".ogg", ".opus")


def find_media(path: Path, document: Document, audio: AudioIndex, project: Project | None) -> Path | None:
    links = _links(document)
    names = [Path(one).name for link in links for one in link.paths]
    stated, _, name = document.properties.get(RECORDING_PROPERTY, "").partition(" ")
    # An exported file may since have been linked to another recording, as a template.
    if project and name in names and (recording := project.recordings.find(stated)):
        return place(project, recording)
    for link in links:
        if (found := link.file(path.parent)) and found.suffix.lower() in AUDIO_SUFFIXES:
            return found
    known = _last_time(project, path) if project else None
    if project and known and not links and _written(project, known, path):
        return place(project, known)
    stems = [path.stem, *(Path(name).stem for name in names)]
    if document.format == "subtitles":
        stems.append(Path(path.stem).stem)  # as in film.en.srt
    guesses = [audio.named(name, path.parent) for name in names]
    guesses += [audio.with_stem(stem, path.parent) for stem in stems]
    found = next(filter(None, guesses), None)
    if not project or (found and found.parent == path.parent):
        return found
    known = known or (None if found else _by_spans(project, document))
    return place(project, known) if known else found


def other_media(path: Path, document: Document, audio: AudioIndex, media: Path) -> set[Path]:
    """The files linked along with `media`: the same event on video, or from another microphone."""
    found = set()
    for link in document.media:
        named = (audio.named(Path(one).name, path.parent) for one in link.paths)
        if file := link.file(path.parent) or next(filter(None, named), None):
            found.add(file.resolve())
    return found - {media.resolve()} if media.resolve() in found else set()


def link_for(document: Document, audio: Path) -> Media | None:
    """The link that stands for this file, whose time origin therefore applies."""

    def likeness(link: Media) -> tuple[bool, bool]:
        paths = [Path(one.casefold()) for one in link.paths]
        return (
            any(one.name == audio.name.casefold() for one in paths),
            any(one.suffix == audio.suffix.casefold() for one in paths),
        )

    return max(_links(document), key=likeness, default=None)


def _links(document: Document) -> list[Media]:
    """Sound before video."""
    return sorted(
        document.media, key=lambda link: not any(p.lower().endswith(_PREFERRED) for p in link.paths)
    )


def _last_time(project: Project, path: Path) -> Recording | None:
    return project.recordings.find(project.exchanges.recording_at(path) or "")


def _written(project: Project, recording: Recording, path: Path) -> bool:
    return any(
        one.path == path and one.stamp and one.stamp.written for one in project.exchanges.of(recording.id)
    )


def _by_spans(project: Project, document: Document) -> Recording | None:
    """Half a tier's spans do not agree to the millisecond by chance, unless their times are round."""
    origin = next((link.origin for link in _links(document)), 0.0)
    found = set()
    for name, tier in document.named.items():
        if document.timed_by(name) == name:
            spans = [(round(one.start + origin, 3), round(one.end + origin, 3)) for one in anchors(tier)]
            counts = project.items.with_spans(span for span in spans if round(span[1] * 1000) % 500)
            found |= {recording for recording, count in counts.items() if count >= max(2, len(spans) / 2)}
    return project.recordings.get(found.pop()) if len(found) == 1 else None
