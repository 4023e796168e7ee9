"""The names of the tiers that Earmark adds to ELAN and Praat files, which say who made their contents."""

import re
from dataclasses import dataclass
from enum import StrEnum

from earmark.formats.annotations import DRAFT_PREFIX, legible

ALIGNED_PREFIX = "Earmark machine-aligned"


class Role(StrEnum):
    PEOPLE = "labels"
    MACHINE = "machine labels"
    CONFIDENCE = "machine confidence"


_LABELS = re.compile(rf"Earmark (sound )?({'|'.join(Role)}) \[(.+?)\](?: \((.*)\))?(?: #\d+)?")


@dataclass(frozen=True)
class LabelTier:
    label_set: str  # its name
    of_sounds: bool
    home: str  # the transcription tier that it describes; for sounds that overlap, a number

    def name(self, role: Role) -> str:
        home = f" ({self.home})" if self.home else ""
        return legible(f"Earmark {'sound ' * self.of_sounds}{role} [{in_tier_names(self.label_set)}]{home}")


def in_tier_names(label_set: str) -> str:
    """Square brackets would end the name too soon."""
    return legible(label_set).replace("[", "(").replace("]", ")")


def label_tier(name: str) -> tuple[LabelTier, Role] | None:
    found = _LABELS.fullmatch(name)
    return (LabelTier(found[3], bool(found[1]), found[4] or ""), Role(found[2])) if found else None


def aligned_tiers(transcript_tier: str) -> tuple[str, str]:
    return f"{ALIGNED_PREFIX} words ({transcript_tier})", f"{ALIGNED_PREFIX} letters ({transcript_tier})"


def is_renewed(name: str) -> bool:
    """Whether each export writes it afresh, since an import takes in all that can be edited on it."""
    return name.startswith(DRAFT_PREFIX) or bool(label_tier(name))


def is_own(name: str) -> bool:
    return is_renewed(name) or name.startswith(ALIGNED_PREFIX)


def is_machine_made(name: str) -> bool:
    """Of its values. Aligned letters are a person's, and only their times are a machine's."""
    found = label_tier(name)
    return found[1] != Role.PEOPLE if found else name.startswith(DRAFT_PREFIX)
