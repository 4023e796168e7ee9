"""One tier of many files, since people keep a TextGrid for each recording."""

from collections.abc import Sequence
from pathlib import Path

from earmark.corpus.project import Project
from earmark.errors import EarmarkError, explain
from earmark.loop.labels.segments import SegmentReport, segments_from_tier
from earmark.progress import Job, Progress, restated


def segments_from_files(
    folder: Path, task: str, paths: Sequence[Path], tier: str, pattern: str, as_labels: bool
) -> Job[SegmentReport]:
    """A file that cannot be used is one of the problems."""
    with Project(folder) as project:
        total = SegmentReport(project.label_sets.get(task).name)
    for at, path in enumerate(paths):
        job = segments_from_tier(folder, task, path, tier, pattern, as_labels)
        try:
            one = yield from restated(job, Progress("Reading the tiers", at, len(paths)))
        except (EarmarkError, OSError) as error:
            total.problems.append(explain(error))
            continue
        total.found += one.found
        total.added += one.added
        total.labels += one.labels
        total.replaced_labels += one.replaced_labels
        total.conflicts += one.conflicts
        total.problems += [problem for problem in one.problems if problem not in total.problems]
    return total
