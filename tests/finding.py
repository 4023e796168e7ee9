"""Stand-ins for what a model hears. An utterance is a list of slots, which map words to posteriors."""

from earmark.corpus.records import TRANSCRIPT
from earmark.lattice.network import ConfusionNetwork, Slot
from earmark.loop.finding.review import listen_again
from earmark.loop.predictions import Predictions
from earmark.progress import finish
from earmark.selection.pool import Prediction


def _prediction(slots):
    network = ConfusionNetwork(tuple(Slot(at, at + 1, tuple(slot.items())) for at, slot in enumerate(slots)))
    return Prediction(network.text, [word.confidence for word in network.words()], {}, network.to_json())


def draft(project, **heard):
    with Predictions(project, TRANSCRIPT) as predictions:
        predictions.put("stand-in", {item: _prediction(slots) for item, slots in heard.items()})


class _Listener:
    def ready(self, items):
        return items

    def predict(self, heard, items):
        yield from ()
        return {item.id: _prediction(heard[item.id]) for item in items if item.id in heard}


def second_opinions(project, **heard):
    finish(listen_again(project, _Listener(), heard))
