"""Which backups stay."""

from collections.abc import Callable, Sequence
from itertools import chain, groupby, zip_longest
from pathlib import Path

from earmark.corpus.backup_file import Backup, backups_in

_RECENT, _DAYS, _MONTHS, _OCCASIONS = 10, 14, 12, 5
_MOST_BYTES = 1_000_000_000
_FEWEST = 5  # whatever their size


def rotate(folder: Path) -> None:
    """For when the newest has been verified. Those of another project that once had this folder stay."""
    found = backups_in(folder)
    own = [one for one in found if one.origin in ("", found[0].origin)]
    kept: set[Path] = set()
    size = 0
    for one in _dearest_first(own):
        size += sum(path.stat().st_size for path in (one.path, one.table) if path.exists())
        if size <= _MOST_BYTES or len(kept) < _FEWEST:
            kept.add(one.path)
    for one in own:
        if one.path not in kept:
            one.table.unlink(missing_ok=True)
            one.path.unlink(missing_ok=True)


def _dearest_first(backups: Sequence[Backup]) -> list[Backup]:
    """The kinds take turns, so that where room is short some of each remain. Only days of work count."""
    occasional = [one for one in backups if one.occasion]
    kinds = (
        backups[:_RECENT],
        [*_fullest_of_each_day(occasional)[:_OCCASIONS], *occasional[:_OCCASIONS]],
        _last_of_each(backups, lambda one: one.time[:10])[:_DAYS],
        _last_of_each(backups, lambda one: one.time[:7])[:_MONTHS],
    )
    # The newest heads three of the kinds; without it, the first turn takes one from each.
    turns = zip_longest(*([one for one in kind if one is not backups[0]] for kind in kinds))
    return list({one.path: one for one in chain(backups[:1], *turns) if one}.values())


def _fullest_of_each_day(backups: Sequence[Backup]) -> list[Backup]:
    """Trying one backup after another must not push out the work that the first restore set aside."""
    days = groupby(backups, lambda one: one.time[:10])
    return [max(own, key=lambda one: one.answers) for _, own in days]


def _last_of_each(backups: Sequence[Backup], period: Callable[[Backup], str]) -> list[Backup]:
    last: dict[str, Backup] = {}
    for one in backups:
        last.setdefault(period(one), one)
    return list(last.values())
