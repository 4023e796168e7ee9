import pytest

from earmark.corpus.orthography import Orthography
from earmark.corpus.project import Project
from earmark.corpus.scoring import error_rates
from earmark.loop.item_features import ItemFeatures
from earmark.progress import finish
from earmark.recognizer.encoder_catalog import encoder_spec
from earmark.recognizer.lessons import Material, Transcribed
from earmark.recognizer.recipe import Recipe
from earmark.recognizer.spelling import Speller
from earmark.recognizer.training import _examples
from tests.factories import demo_project


def test_a_note_is_not_learned_and_audio_with_a_gap_teaches_no_silence(tmp_path):
    texts = {"note": "wo [laughs] bi", "gap": "wo [unclear] bi", "only gap": "[Unclear, two words]"}
    with Project(demo_project(tmp_path / "project", 1, 1)) as project:
        item = project.items.get(next(iter(project.answers.current("transcript"))))
        features = finish(ItemFeatures(project, encoder_spec("log-mel"), []).load([item]))[item.id]
        material = Material([Transcribed(name, text, features) for name, text in texts.items()])
        speller = Speller(material, Recipe("log-mel"))
        examples, _ = _examples(material, speller)
    assert not set("[]laughsncer") & set(speller.alphabet.units)
    assert list(examples) == ["note"]
    assert list(examples["note"].labels) == list(speller.alphabet.encode(list("wo bi")))


@pytest.mark.parametrize(
    ("transcript", "wrong"),
    [
        ("wo [unclear] bi", False),
        ("wo [ unclear 2 s] bi", False),
        ("wo xxx bi", False),
        ("wo [laughs] bi", True),
        ("wo [unclearly] bi", True),
        ("woxxx bi", True),
    ],
)
def test_only_a_gap_excuses_what_the_model_heard_there(transcript, wrong):
    orthography = Orthography(gap_marks=("[unclear]", "xxx"))
    assert (error_rates([(transcript, "wo something bi")], orthography)[0] > 0) == wrong
