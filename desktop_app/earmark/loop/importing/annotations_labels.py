"""Labels on the tiers of an ELAN or Praat file. A machine's counts only once a person has changed it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from earmark.corpus.exchanges import Exchange
from earmark.corpus.label_sets import tidy
from earmark.corpus.records import TRANSCRIPT, Item, Kind, Recording
from earmark.errors import EarmarkError
from earmark.formats.annotations import Annotation, Document, Tier, Timing, unnumbered
from earmark.formats.own_tiers import LabelTier, Role, is_machine_made, is_own, label_tier
from earmark.loop.importing.intake import Intake
from earmark.loop.importing.label_names import folded, is_label_tier, remember_tier, set_for
from earmark.loop.importing.merging import Arrival
from earmark.loop.importing.merging_spans import Nearby, one_speaker, same_span
from earmark.loop.importing.origins import guess_key
from earmark.loop.importing.tiers import anchors, stated_speaker

# So much of a tier's confidences must be as this project exported them. Another model's hardly ever are.
_RECOGNISED_SHARE = 0.8
_FOREIGN = (
    "Machine labels that cannot be traced to an export of this project were left out;"
    " if any were edited, copy those to the tier of labels."
)


def peoples_label_tiers(intake: Intake, source: str, document: Document) -> list[str]:
    """Those asked for, each for any speaker, and those that were asked for in earlier imports."""
    wanted = set(map(folded, intake.options.label_tiers))
    names = [name for name, tier in document.named.items() if tier.timing != Timing.POINTS]
    found = [name for name in names if wanted & {folded(name), folded(_role(name))}]
    if wanted and not found:
        missing = intake.options.label_tiers[0]
        raise EarmarkError(f"{source} has no tier called {missing}; it has {', '.join(names) or 'none'}.")
    for name in filter(is_machine_made, found):
        raise EarmarkError(f"The tier {name} of {source} is a machine's work, so it cannot pass for labels.")
    return [n for n in names if not is_own(n) and (n in found or is_label_tier(intake.project, _role(n)))]


class Labelling:
    """Adds a file's labels to its utterances, and its segments to them."""

    def __init__(
        self,
        intake: Intake,
        document: Document,
        recording: Recording,
        arrivals: Sequence[Arrival],
        item_of: Callable[[str, Annotation, str, Kind], Item | None],
    ) -> None:
        self._intake, self._project, self._document = intake, intake.project, document
        self._recording, self._item_of = recording, item_of
        self._arrivals = {str(at): one for at, one in enumerate(arrivals)}
        self._index = Nearby(replace(one.item, id=key) for key, one in self._arrivals.items())
        live = self._project.items.of_recording(recording.id)
        self._live = Nearby(live)
        self._ever = {item.id: item for item in (*live, *self._project.items.retired_of(recording.id))}
        self._exported = [one for one in self._project.exchanges.of(recording.id) if one.stamp]
        self.problems: list[str] = []

    def run(self, peoples_tiers: Sequence[str]) -> list[Arrival]:
        families: dict[LabelTier, dict[Role, Tier]] = defaultdict(dict)
        for name, tier in self._document.named.items():
            if found := label_tier(name):
                families[found[0]][found[1]] = tier  # of two, the later is the newer
        renewed = set()
        for family, tiers in families.items():
            if family.of_sounds or not self._intake.options.audio_only:
                renewed.add(task := set_for(self._project, family.label_set, family.of_sounds).task)
                self._take_own(task, family, tiers)
        for name in () if self._intake.options.audio_only else peoples_tiers:
            task = set_for(self._project, _role(name), False).task
            remember_tier(self._project, _role(name))
            self._take_peoples(task, name, outdated=task in renewed)
        return list(self._arrivals.values())

    def _take_own(self, task: str, family: LabelTier, tiers: Mapping[Role, Tier]) -> None:
        kind = Kind.SOUND if family.of_sounds else Kind.UTTERANCE
        people = tiers.get(Role.PEOPLE, Tier("", []))
        labels = list(self._labels(people.name, anchors(people), kind))
        given = Nearby(item for item, text in labels if text)
        edited = self._edited(task, tiers, kind)
        labels += [(item, text) for item, text in edited if not given.sharing(item)]
        if family.of_sounds:
            changed = Nearby(item for item, text in labels if text)
            for item, text in labels:
                if text or not changed.sharing(item):
                    self._add(Arrival(item, self._recording, {task: text}))
            return
        home = family.home
        speaker = stated_speaker(self._document, home) if home in self._document.named else ""
        labels = [(replace(item, speaker=speaker), text) for item, text in labels if text]
        known = any(one.item.source.get("tier") == home for one in self._arrivals.values())
        self._put(task, labels, home, lambda tier: not known or tier in (home, ""))

    def _take_peoples(self, task: str, name: str, outdated: bool) -> None:
        """An export leaves a person's own tier as it was, so beside Earmark's it may be `outdated`."""
        document, timed = self._document, self._document.timed_by(name)
        labels = list(self._labels(name, document.named[name].filled, Kind.UTTERANCE))
        if outdated:
            labels = [(item, text) for item, text in labels if not self._had(task, item, text)]
        homes = {one for one in document.named if one != name and document.timed_by(one) == timed}
        used = homes & {one.item.source.get("tier") for one in self._arrivals.values()}
        self._put(task, labels, name, lambda tier: not used or tier in {*used, name})

    def _put(
        self, task: str, labels: Sequence[tuple[Item, str]], home: str, suits: Callable[[str], bool]
    ) -> None:
        found: dict[str, dict[str, str]] = defaultdict(dict)
        for item, text in labels:
            hosts = self._hosts_in_file(item, home, suits)
            for host in hosts:
                found[host.id][folded(text)] = text
            if not hosts:
                self.problems.append(f"The label “{text}” at {item.start:g} s is on no utterance.")
        for key, texts in found.items():
            arrival = self._arrivals[key]
            if len(texts) > 1:
                self.problems.append(
                    f"The utterance at {arrival.item.start:g} s has several labels "
                    f"({', '.join(texts.values())}), so none was taken."
                )
            else:
                self._arrivals[key] = replace(arrival, texts={**arrival.texts, task: texts.popitem()[1]})

    def _hosts_in_file(self, label: Item, home: str, suits: Callable[[str], bool]) -> list[Item]:
        """A TextGrid cannot show an utterance that has no text, so the project's, or a new one, is added."""
        there = self._hosts(self._index, label)
        if not any(suits(one.source.get("tier", "")) for one in there):
            live = self._hosts(self._live, label)
            for host in [one for one in live if same_span(one, label)][:1] or live or [label]:
                if not any(same_span(host, one) for one in there):
                    self._add(Arrival(host, self._recording, {TRANSCRIPT: ""}), home)
            there = self._hosts(self._index, label)
        return [one for one in there if suits(one.source.get("tier", ""))]

    def _edited(self, task: str, tiers: Mapping[Role, Tier], kind: Kind) -> list[tuple[Item, str]]:
        """The machine's labels that differ from what the export said, which the confidences identify."""
        if Role.MACHINE not in tiers:
            return []
        guesses, sureness = tiers[Role.MACHINE], tiers.get(Role.CONFIDENCE, Tier("", []))
        shown = [
            (item, text, " ".join(one.text.strip() for one in sureness.within(span)))
            for span in guesses.filled
            for item, text in self._labels(guesses.name, [span], kind)
        ]
        exports = [self._as_exported(task, one, shown) for one in self._exported]
        # Any model may say 1.000 or 0.500.
        telling = {at for at, (*_, figure) in enumerate(shown) if figure and not figure.endswith("00")}
        most = max((len(telling & one.keys()) for one in exports), default=0)
        exports = [one for one in exports if len(telling & one.keys()) == most]
        if not most or most < _RECOGNISED_SHARE * len(telling):
            if shown and _FOREIGN not in self._intake.report.notes:
                self._intake.report.notes.append(_FOREIGN)
            return []
        return [
            (item, text)
            for at, (item, text, _) in enumerate(shown)
            if (before := [one[at] for one in exports if at in one])
            and not any(text in written for written in before)
        ]

    def _as_exported(
        self, task: str, exchange: Exchange, shown: Sequence[tuple[Item, str, str]]
    ) -> dict[int, list[str]]:
        """For each label whose confidence is as in this export, the guesses that it had there."""
        key = guess_key(task)
        written = {name: texts[key].split(" ", 1) for name, texts in exchange.state.items() if key in texts}
        index = Nearby(self._ever[name] for name in written if name in self._ever)
        found = {}
        for at, (item, _, confidence) in enumerate(shown if written else ()):
            there = [written[one.id] for one in index.sharing(item)]
            if any(confidence == figure for figure, _ in there):
                found[at] = [guess for _, guess in there]
        return found

    def _labels(self, tier: str, spans: Sequence[Annotation], kind: Kind) -> Iterator[tuple[Item, str]]:
        speaker = stated_speaker(self._document, tier) if spans and not is_own(tier) else ""
        for span in spans:
            if item := self._item_of(tier, span, speaker, kind):
                yield item, tidy(span.text)

    def _had(self, task: str, item: Item, text: str) -> bool:
        histories = (self._project.answers.history(one.id, task) for one in self._hosts(self._live, item))
        return any(folded(answer.value) == folded(text) for history in histories for answer in history)

    def _hosts(self, index: Nearby, item: Item) -> list[Item]:
        return [one for one in index.sharing(item) if one_speaker(one, item)]

    def _add(self, arrival: Arrival, tier: str = "") -> None:
        key = str(len(self._arrivals))
        self._arrivals[key] = arrival
        self._index.add(replace(arrival.item, id=key, source={"tier": tier}))


def _role(tier: str) -> str:
    return unnumbered(tier).partition("@")[0].strip() or tier
