"""Drafts that come back in an exported file. Only those that a person has edited become transcripts."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from unicodedata import normalize

from earmark.corpus.exchanges import DRAFT, Exchange
from earmark.corpus.records import TRANSCRIPT, How, Item, same_text
from earmark.loop.importing.merging import Arrival
from earmark.loop.importing.merging_spans import Nearby, same_span


class ExportedDrafts:
    """Every draft that the project has written out for one recording."""

    def __init__(self, exchanges: Sequence[Exchange], items: Mapping[str, Item]) -> None:
        self._texts: dict[str, set[str]] = defaultdict(set)
        for exchange in exchanges:
            for item, texts in exchange.state.items():
                if texts.get(DRAFT) and item in items:
                    self._texts[item].add(_plain(texts[DRAFT]))
        self._all = {text for texts in self._texts.values() for text in texts}
        self._index = Nearby(items[item] for item in self._texts)

    def knows(self, item: Item) -> bool:
        return any(same_span(item, one) for one in self._index.near(item))

    def holds(self, item: Item, text: str) -> bool:
        """Splitting, joining or moving drafts does not make their words a person's."""
        near = self._index.near(item)
        known = [text for one in near if same_span(item, one) for text in self._texts[one.id]]
        if known:
            return _plain(text) in known
        words = {word for one in near if item.overlap(one) for t in self._texts[one.id] for word in t.split()}
        return _plain(text) in self._all or words.issuperset(_plain(text).split())

    def edit(self, item: Item, whole: str, words: str, ours: bool) -> str | None:
        """The person's text, "" for an untouched draft, and None where that cannot be told.

        `ours` says that the file was written by this project, and not by a colleague's with other drafts.
        """
        if self.holds(item, whole):
            respelled = set(_plain(words).split()) - set(_plain(whole).split())
            return words if respelled and not self.holds(item, words) else ""
        if ours or (words and self.holds(item, words)):
            return whole
        return "" if not words or same_text(whole, words) else None


def with_drafts(people: list[Arrival], drafts: Sequence[Arrival], exported: ExportedDrafts) -> list[Arrival]:
    """Add the drafts' spans where a person's tier has none, and edited drafts where it has no text."""
    arrivals = {str(at): one for at, one in enumerate(people)}
    index = Nearby(replace(one.item, id=key) for key, one in arrivals.items())
    for at, draft in enumerate(drafts):
        edited = draft.texts[TRANSCRIPT]
        tier = draft.item.source["tier"]
        hosts = [
            one
            for one in index.sharing(draft.item)
            if one.id in arrivals
            and (one.source["tier"] == tier or (not tier and same_span(one, draft.item)))
        ]
        if hosts and (not edited or any(arrivals[one.id].texts[TRANSCRIPT] for one in hosts)):
            continue
        draft = replace(draft, hows={TRANSCRIPT: How.CORRECTED})
        for host in hosts:
            blank = arrivals.pop(host.id)
            # Of two nearly equal spans, the one that was moved is the person's.
            close = len(hosts) == 1 and host.overlap(draft.item) > 0.75 * max(
                host.seconds, draft.item.seconds
            )
            item = blank.item if close and not exported.knows(host) else draft.item
            draft = replace(draft, item=item, texts={**blank.texts, TRANSCRIPT: edited})
        arrivals[f"draft {at}"] = draft
    return list(arrivals.values())


def _plain(text: str) -> str:
    return " ".join(normalize("NFC", text).split())
