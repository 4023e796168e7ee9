"""What the user can say about an import. Every default is Earmark's own best guess."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

MIX = 0
EACH = -1


@dataclass(frozen=True)
class TierChoice:
    transcript: str  # a tier's name
    translation: str | None = None


@dataclass(frozen=True)
class ImportOptions:
    audio_only: bool = False  # leave the transcripts and labels out
    channel: int = MIX  # or a channel counted from 1, or EACH for one speaker on each

    label_columns: tuple[str, ...] = ()  # of tables, each a label set; with none, a column called `label`

    # Annotation files
    label_tiers: tuple[str, ...] = ()  # each a label set for the utterances
    tiers: tuple[str, ...] = ()  # the transcription tiers of every file that has them
    tiers_by_file: Mapping[Path, tuple[TierChoice, ...]] = field(default_factory=dict)
    media_by_file: Mapping[Path, Path] = field(default_factory=dict)  # the audio, where it was not found

    # Lattices; None takes what the files say, or else the format's custom
    words: Path | None = None
    segments: Path | None = None
    acoustic_scale: float | None = None
    frame_shift: float | None = None
    non_words: tuple[str, ...] | None = None
