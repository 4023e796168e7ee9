"""What the user can say about an export."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class ExportOptions:
    drafts: bool | None = None  # None: only where the format can keep them apart from people's transcripts
    template: Path | None = None  # an EAF whose tiers new recordings get
    with_encoder: bool = False  # put the encoder's weights inside the model file
    label_set: str = ""  # whose model to write, by name, in place of the speech model
    aligned: bool = False  # add tiers of words and letters, timed by the recogniser
