"""The dynamic pool: audio arrives over time, and in time is forgotten.

The present is the date of the newest audio, never the computer's clock, so an archive can be worked on too.
"""

import heapq
from collections import defaultdict, deque
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import UTC, datetime

from earmark.corpus.records import Item
from earmark.loop.settings import Settings
from earmark.selection.pool import Pick

_UNDATED_DAY = 3600.0  # so many seconds of audio with no date count as a day


class Timeline:
    def __init__(self, items: Sequence[Item], settings: Settings, passage_of: Mapping[str, str]) -> None:
        """`items` are in import order. A passage arrives with the last of its items."""
        self._items = items
        own = _days(items)
        latest: dict[str, float] = defaultdict(float)
        for item, day in own.items():
            latest[passage_of.get(item, item)] = max(day, latest[passage_of.get(item, item)])
        days = {item: latest[passage_of.get(item, item)] for item in own}
        length, now = settings.window_days, max(days.values(), default=0.0)
        self.window = {item: int(day // length) if length else 0 for item, day in days.items()}
        # The newest window is always on offer, even if it is longer than the forgetting time.
        oldest = min(now - settings.forget_days, now // length * length if length else now)
        self.forgotten = {item for item, day in days.items() if settings.forget_days and day < oldest}

    def shared(self, passages: Iterator[list[Pick]], answered: Collection[str]) -> Iterator[list[Pick]]:
        """Each time, the best passage of the window that has the smallest share of its audio done."""
        total: dict[int, float] = defaultdict(float)
        done: dict[int, float] = defaultdict(float)
        for item in self._items:
            total[self.window[item.id]] += item.seconds
            done[self.window[item.id]] += item.seconds * (item.id in answered)

        def turn(window: int) -> tuple[float, int]:
            return done[window] / (total[window] or 1), -window

        waiting: dict[int, deque[list[Pick]]] = defaultdict(deque)
        still_open = {w for i, w in self.window.items() if i not in answered and i not in self.forgotten}
        turns = sorted(map(turn, still_open))
        while turns:
            window = -heapq.heappop(turns)[1]
            while not waiting[window] and (passage := next(passages, None)):
                waiting[self.window.get(passage[0].item.id, window)].append(passage)
            if waiting[window]:
                yield (passage := waiting[window].popleft())
                done[window] += sum(pick.item.seconds for pick in passage)
                heapq.heappush(turns, turn(window))


def _days(items: Sequence[Item]) -> dict[str, float]:
    """Since the start of the first day. What has no date comes after all that was imported before it."""
    dates = {text: _day(text) for text in {item.recorded for item in items}}
    first = min((day for day in dates.values() if day is not None), default=0.0) // 1
    days, clock = {}, 0.0
    for item in items:
        date = dates[item.recorded]
        days[item.id] = clock if date is None else date - first
        clock = clock + item.seconds / _UNDATED_DAY if date is None else max(clock, date - first)
    return days


def _day(recorded: str) -> float | None:
    try:
        moment = datetime.fromisoformat(recorded + "0000-01-01"[len(recorded) :])  # it may be only a year
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() / 86400
