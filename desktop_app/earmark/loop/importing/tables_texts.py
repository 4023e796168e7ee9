"""Which item a row with no audio is. Many people may say "yes", so its text is not enough."""

import re
from collections import defaultdict, deque
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from earmark.corpus.exchanges import State, same_file
from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, Item, Kind
from earmark.loop.importing.label_names import folded, known_set
from earmark.loop.importing.merging import Arrival
from earmark.loop.importing.merging_spans import with_new_id

ROW_ID = "earmark_id"  # a column of an export
_PREFIX = "id-"  # or a spreadsheet would take some for numbers
_LONG = 30  # characters; so long a text is hardly said twice by chance

# What is known of a row or an item. A fact that only one of the two has says nothing against them.
Facts = Mapping[tuple[str, str], str]
_SPEAKER, _DATE, _COLUMN, _LABEL = "speaker", "date", "column", "label"
_ALL = (_SPEAKER, _DATE, _COLUMN)


def row_id(item: Item) -> str:
    return _PREFIX + item.id


def identified(
    project: Project, path: Path, arrivals: Sequence[Arrival], labels: Sequence[str]
) -> list[Arrival]:
    """Each row with no audio gets the id of the item that it repeats, or a new one. `labels` are columns."""
    rows = {at: one for at, one in enumerate(arrivals) if one.item.kind == Kind.TEXT}
    names = _Matching(project, path, rows, labels).run() if rows else {}
    found = list(arrivals)
    for at, one in rows.items():
        extra = {name: value for name, value in one.item.extra.items() if name != ROW_ID}
        found[at] = replace(one, item=replace(one.item, id=names[at], extra=extra))
    return found


class _Matching:
    def __init__(
        self, project: Project, path: Path, rows: Mapping[int, Arrival], labels: Sequence[str]
    ) -> None:
        self._project, self._path, self._rows = project, path, rows
        self._labels = {column: known_set(project, column, False) for column in labels}
        self._stated = {
            at: stated[1]
            for at, one in rows.items()
            if (stated := re.fullmatch(rf"{_PREFIX}([0-9a-f]{{20}})", one.item.extra.get(ROW_ID, "")))
        }
        self._waiting: dict[str, list[int]] = defaultdict(list)  # the rows by text
        for at, one in rows.items():
            self._waiting[one.texts[TRANSCRIPT].strip()].append(at)
        saying = project.answers.items_that_had(TRANSCRIPT, self._waiting)
        items = project.items.some({*self._stated.values(), *(n for own in saying.values() for n in own)})
        self._items = {name: item for name, item in items.items() if item.kind == Kind.TEXT}
        self._others = items.keys() - self._items.keys()
        self._saying = {text: [name for name in own if name in self._items] for text, own in saying.items()}
        self._names: dict[int, str] = {}
        self._claimed: set[str] = set()

    def run(self) -> dict[int, str]:
        # A row that was copied to make another has the same id, which stays with the unchanged text.
        unchanged = {(name, text) for text, own in self._saying.items() for name in own}
        texts = {at: text for text, own in self._waiting.items() for at in own}
        for at in sorted(self._stated, key=lambda at: (self._stated[at], texts[at]) not in unchanged):
            if (name := self._stated[at]) in self._items and name not in self._claimed:
                self._claim({at: name})
        if len(self._names) < len(self._rows) and self._claimed != self._items.keys():
            self._by_text()
        taken = {*self._items, *self._others}
        for at, one in self._rows.items():
            if at not in self._names:
                self._names[at] = with_new_id(
                    replace(one.item, id=self._stated.get(at, one.item.id)), taken
                ).id
        return self._names

    def _by_text(self) -> None:
        """An earlier version of this table, under any name, shares most of the smaller one's texts."""
        for own, state, size in self._earlier():
            shared, most = self._shared(state), min(size, len(self._waiting)) / 2
            if not own and len(shared) <= most:
                continue
            pairs = self._pairs(shared, state, (*_ALL, _LABEL), _ALL)
            if own or len({self._rows[at].texts[TRANSCRIPT] for at in pairs}) > most:
                self._claim(pairs)
                if len(shared) > most:  # so what differs has been corrected
                    self._claim(self._pairs(shared, state, (_SPEAKER,), *([()] if own else [])))
        everything: State = {name: {} for name in self._items}
        shared = self._shared(everything)
        if not self._stated and len(shared) <= len(self._waiting) / 2:
            shared = [text for text in shared if len(text) >= _LONG]
        self._claim(self._pairs(shared, everything, _ALL))

    def _earlier(self) -> list[tuple[bool, State, int]]:
        """Whether it is this file, what it held, and how many different texts; the likest first."""
        states: dict[Path, dict[str, Mapping[str, str]]] = defaultdict(dict)
        for exchange in self._project.exchanges.of(None):
            states[exchange.path].update(exchange.state)
        found = []
        for path, state in states.items():
            texts = {one.get(TRANSCRIPT, "").strip() for one in state.values()}
            if shared := sum(text in self._waiting for text in texts):
                own = same_file(path, self._path)
                found.append(((own, shared / (len(texts) + len(self._waiting))), (own, state, len(texts))))
        return [one for _, one in sorted(found, key=lambda pair: pair[0], reverse=True)]

    def _shared(self, among: Collection[str]) -> list[str]:
        """The texts that have both a row and an item left."""
        return [
            text
            for text, own in self._saying.items()
            if any(name in among and name not in self._claimed for name in own)
            and any(at not in self._names for at in self._waiting[text])
        ]

    def _pairs(self, texts: Sequence[str], state: State, *passes: Collection[str]) -> dict[int, str]:
        """Each pass names the kinds of fact that must agree."""
        pairs: dict[int, str] = {}
        used = set(self._claimed)
        for kinds in passes:
            for text in texts:
                rows = {
                    at: self._facts(self._rows[at].item, None, kinds)
                    for at in self._waiting[text]
                    if at not in self._names and at not in pairs
                }
                free = (name for name in self._saying[text] if rows and name in state and name not in used)
                for at, name in _agreeing(
                    rows, {n: self._facts(self._items[n], state[n], kinds) for n in free}
                ):
                    pairs[at] = name
                    used.add(name)
        return pairs

    def _facts(self, item: Item, held: Mapping[str, str] | None, kinds: Collection[str]) -> Facts:
        """An item's labels are those that the earlier file `held`, and a row's are among its columns."""
        facts = {(_SPEAKER, ""): item.speaker, (_DATE, ""): item.recorded}
        facts |= {(_COLUMN, n): v for n, v in item.extra.items() if n not in self._labels and n != ROW_ID}
        facts = {key: value for key, value in facts.items() if value and key[0] in kinds}
        for column, one in self._labels.items() if _LABEL in kinds else ():
            if one:
                label = item.extra.get(column, "") if held is None else held.get(one.task, "")
                facts[_LABEL, column] = one.class_named(label) or folded(label)
        return facts

    def _claim(self, pairs: Mapping[int, str]) -> None:
        self._names |= pairs
        self._claimed.update(pairs.values())


def _agreeing(rows: Mapping[int, Facts], items: Mapping[str, Facts]) -> Iterator[tuple[int, str]]:
    """Each row with the first free item that contradicts none of its facts. There may be thousands."""
    shapes: dict[frozenset[tuple[str, str]], list[str]] = defaultdict(list)
    for name, facts in items.items():
        shapes[frozenset(facts)].append(name)
    indexes: dict[object, dict[tuple[str, ...], deque[str]]] = {}
    used = set()
    for at, facts in rows.items():
        for shape in sorted(shapes, key=lambda shape: -len(shape.intersection(facts))):
            common = tuple(sorted(shape.intersection(facts)))
            if (shape, common) not in indexes:
                index = indexes[shape, common] = defaultdict(deque)
                for name in shapes[shape]:
                    index[tuple(items[name][key] for key in common)].append(name)
            queue = indexes[shape, common][tuple(facts[key] for key in common)]
            while queue and queue[0] in used:
                queue.popleft()
            if queue:
                used.add(queue[0])
                yield at, queue[0]
                break
