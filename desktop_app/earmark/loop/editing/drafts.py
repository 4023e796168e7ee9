"""The old drafts, cut to fit new boundaries. They serve until a model has heard the new utterances."""

from collections.abc import Sequence
from dataclasses import replace

from earmark.corpus.lattices import Lattices
from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, Item
from earmark.lattice.network import ConfusionNetwork
from earmark.loop.predictions import Predictions
from earmark.selection.pool import EDITS, Prediction

_NO_MODEL = "re-cut"  # no model's name, so the next round drafts the item again


def hand_on_drafts(project: Project, olds: Sequence[Item], heirs: Sequence[Item]) -> None:
    """A merged item gets a draft only if every part had one: half a draft would look whole."""
    if [(old.start, old.end) for old in olds] == [(heir.start, heir.end) for heir in heirs]:
        with Lattices(project) as lattices:
            if stored := lattices.get(olds[0].id):
                lattices.put(heirs[0].id, *stored)
    with Predictions(project, TRANSCRIPT) as predictions:
        found = predictions.some(old.id for old in olds)
        parts = [(old, found[old.id]) for old in olds if old.id in found and found[old.id].detail]
        if len(parts) == len(olds):
            helped = [heir for heir in heirs if not project.checks.holds(TRANSCRIPT, heir.id)]
            drafts = {heir.id: _fitted(parts, heir, whole=len(heirs) == 1) for heir in helped}
            predictions.put(_NO_MODEL, {item: draft for item, draft in drafts.items() if draft})


def _fitted(parts: Sequence[tuple[Item, Prediction]], heir: Item, whole: bool) -> Prediction | None:
    """A slot goes where its middle lies. Slots without times cannot be divided."""
    slots, edits = [], 0.0
    for old, prediction in parts:
        shift = old.start - heir.start
        edits += prediction.scores.get(EDITS, 0.0) * heir.overlap(old) / old.seconds
        for slot in ConfusionNetwork.from_json(prediction.detail).slots:
            if slot.start is None or slot.end is None:
                if not whole:
                    return None
                slots.append(slot)
            elif 0 <= (slot.start + slot.end) / 2 + shift < heir.seconds:
                start, end = max(0.0, slot.start + shift), min(heir.seconds, slot.end + shift)
                slots.append(replace(slot, start=round(start, 3), end=round(end, 3)))
    network = ConfusionNetwork(tuple(slots))
    scores = {name: edits if name == EDITS else score for name, score in parts[0][1].scores.items()}
    return Prediction(network.text, [word.confidence for word in network.words()], scores, network.to_json())
