"""A look through an import's files before anything is stored, to learn what the user has to decide."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from earmark.audio.reading import probe
from earmark.corpus.project import Project
from earmark.errors import EarmarkError, explain
from earmark.formats.annotation_files import read_document
from earmark.formats.lattices import LatticeFormat, lattice_format
from earmark.loop.importing.annotations import Preview, TierPreview, preview
from earmark.loop.importing.audio_index import AudioIndex
from earmark.loop.importing.lattices import lattice_assumptions
from earmark.loop.importing.options import ImportOptions, TierChoice
from earmark.loop.importing.survey import Survey, survey
from earmark.progress import Job, Progress
from earmark.wording import counted


@dataclass(frozen=True)
class TierGroup:
    """Annotation files with the same tiers."""

    files: tuple[Path, ...]
    tiers: tuple[TierPreview, ...]  # counted over all the files
    proposed: tuple[TierChoice, ...]  # for most of them
    exceptions: int  # files with another proposal

    @property
    def is_plain(self) -> bool:
        return len(self.tiers) <= 1 and len(self.proposed) == len(self.tiers) and not self.exceptions


@dataclass
class Plan:
    found: str  # a sentence
    has_transcripts: bool
    problems: list[str]
    groups: list[TierGroup] = field(default_factory=list)
    without_media: dict[Path, tuple[str, ...]] = field(default_factory=dict)  # and what each calls its audio
    stereo: int = 0  # recordings with more than one channel
    channels: int = 1  # the most that any has
    lattices: ImportOptions | None = None  # what they would be read with

    @property
    def has_questions(self) -> bool:
        return bool(self.without_media or self.stereo or self.lattices) or not all(
            g.is_plain for g in self.groups
        )


def plan_import(folder: Path, paths: Sequence[Path]) -> Job[Plan]:
    yield Progress("Looking through the files")
    found = survey(paths)
    transcripts = found.annotations or found.tables or found.sidecars or found.kaldi_folders or found.projects
    plan = Plan(_described(found), bool(transcripts), found.problems)
    with Project(folder) as project:
        media = yield from _preview_annotations(plan, found, project)
    audio = list(dict.fromkeys([*found.audio, *found.sidecars.values(), *media]))
    for at, path in enumerate(audio):
        yield Progress("Looking at the recordings", at, len(audio))
        with suppress(EarmarkError, OSError):  # the import will name it
            channels = probe(path).channels
            plan.stereo, plan.channels = plan.stereo + (channels > 1), max(plan.channels, channels)
    # Kaldi's archives come first, since they leave the most unsaid.
    order = [*LatticeFormat, None]
    for path in sorted(found.lattices, key=lambda path: order.index(lattice_format(path))):
        yield Progress("Looking at the lattices")
        try:
            plan.lattices = lattice_assumptions(path, ImportOptions())
            break
        except (EarmarkError, OSError) as error:
            plan.problems.append(explain(error))
    return plan


def _preview_annotations(plan: Plan, found: Survey, project: Project) -> Job[list[Path]]:
    """Returns the media that was found."""
    index = AudioIndex(project, found.audio)
    alike: dict[frozenset[str], dict[Path, Preview]] = defaultdict(dict)
    for at, path in enumerate(found.annotations):
        yield Progress("Looking at the tiers", at, len(found.annotations))
        try:
            seen = preview(path, index, project)
            if not seen.media:
                links = read_document(path).media
                plan.without_media[path] = tuple(Path(name).name for link in links for name in link.paths)
        except (EarmarkError, OSError) as error:
            plan.problems.append(explain(error))
        else:
            alike[frozenset(tier.name for tier in seen.tiers)][path] = seen
    groups = [_group(previews) for names, previews in alike.items() if names]
    plan.groups = sorted(groups, key=lambda group: (group.is_plain, -len(group.files)))
    return [seen.media for previews in alike.values() for seen in previews.values() if seen.media]


def _group(previews: dict[Path, Preview]) -> TierGroup:
    tiers: dict[str, TierPreview] = {}
    for tier in (tier for seen in previews.values() for tier in seen.tiers):
        so_far = tiers.get(tier.name, replace(tier, count=0))
        speaker = tier.speaker if tier.speaker == so_far.speaker else "various"
        tiers[tier.name] = TierPreview(
            tier.name, speaker, so_far.count + tier.count, so_far.samples or tier.samples
        )
    ((proposed, agreeing),) = Counter(frozenset(seen.proposed) for seen in previews.values()).most_common(1)
    ordered = tuple(sorted(proposed, key=lambda choice: choice.transcript))
    return TierGroup(tuple(previews), tuple(tiers.values()), ordered, len(previews) - agreeing)


def _described(found: Survey) -> str:
    counts = {
        "recording": len(found.audio),
        "annotation file": len(found.annotations),
        "table": len(found.tables),
        "transcript file": len(found.sidecars),
        "Kaldi data folder": len(found.kaldi_folders),
        "lattice file": len(found.lattices),
        "text": len(found.texts),
        "model": len(found.models),
        "project": len(found.projects),
    }
    *most, last = [counted(number, noun) for noun, number in counts.items() if number] or ["nothing"]
    return f"Found {', '.join(most)} and {last}." if most else f"Found {last}."
