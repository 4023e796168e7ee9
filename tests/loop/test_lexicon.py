import csv
import shutil
import time
from dataclasses import replace
from pathlib import Path
from string import ascii_lowercase

import numpy as np
import pytest

from earmark.corpus.orthography import Orthography
from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT
from earmark.errors import EarmarkError
from earmark.lattice.network import Slot
from earmark.loop.exporting.run import export
from earmark.loop.finding.hits import Marked
from earmark.loop.finding.search import Query, Searcher
from earmark.loop.lexicon.hearing import hear_variants, weigh
from earmark.loop.lexicon.readings import own_readings, typed_value
from earmark.loop.respelling import change_orthography
from earmark.loop.settings import change_settings, settings_of
from earmark.loop.spelling_history import changes_of
from earmark.loop.tasks import task_of
from earmark.loop.typing_help import TypingHelp
from earmark.progress import finish
from earmark.recognizer.alphabet import Alphabet
from earmark.recognizer.model import Model
from tests.factories import add_items, answer
from tests.finding import draft

VALUED = Orthography(ipa=tuple((letter, letter) for letter in "abdiklmnopstu"))


@pytest.fixture
def items(project):
    items = add_items(project, 6)
    for item, text in zip(items, ["ko ánpa", "ko ámpa li", "ampa", "ko ca"], strict=False):
        answer(project, item.id, text)
    draft(project, item4=[{"ko": 1.0}, {"sapa": 0.7, "ánba": 0.3}], item5=[{"tiko": 1.0}])
    change_orthography(project, VALUED)
    return items


def test_a_tone_mark_leaves_the_value_but_other_marks_make_other_letters():
    orthography = Orthography(
        ipa=(("e", "e"), ("e\u0323", "ɛ"), ("è", "ə"), ("s", "s"), ("n", "n"), ("-", ""))
    )
    values = {"é": "e", "ẹ\u0301": "ɛ", "è": "ə", "ń": "n", "-": "", "ẽ": None, "š": None, "E": None}
    assert {unit: orthography.ipa_of(unit) for unit in values} == values


def test_values_are_stored_without_making_the_model_out_of_date(project):
    recipe = str(task_of(project, TRANSCRIPT).learner().recipe())
    assert not change_orthography(project, VALUED)
    assert settings_of(project).orthography.ipa == VALUED.ipa
    assert (str(task_of(project, TRANSCRIPT).learner().recipe()), changes_of(project)) == (recipe, [])


def test_only_letters_that_read_alike_everywhere_get_their_own_reading():
    letters = "á ɛ̃ B g mb kp ts c j q x y Y ny ng sh th š ñ ö ẹ ' 7 ж t".split()  # noqa: SIM905
    readings = own_readings(letters, Orthography(ipa=(("t", "t̪"),)))
    assert readings == {"a": "a", "ɛ̃": "ɛ̃", "B": "b", "g": "ɡ", "mb": "mb", "kp": "kp", "ts": "ts"}
    assert list(map(typed_value, [" [ɲ] ", "-", " "])) == ["ɲ", "", None]


def test_search_finds_variants_both_ways_and_says_which(project, items):
    def found(text, **options):
        hits = Searcher(project.folder).search(Query(text, variants=True, **options)).variants
        return [(hit.listed.id, hit.note) for hit in hits]

    assert (
        found("ánpa") == found("ko ánpa") == [("item1", "generated variant"), ("item4", "generated variant")]
    )
    assert found("ámpa") == [("item0", "its dictionary form")]
    assert found("diko") == [("item5", "its dictionary form")]
    assert [item for item, _ in found("anpa", ignore_tones=True)] == ["item1", "item2", "item4"]
    assert found("ca") == found("[laughs]") == []
    change_orthography(project, Orthography())
    assert found("ánpa") == []


def test_a_variant_is_looked_for_as_a_whole_word(project, items):
    found = Searcher(project.folder).spelled(["ánba", "ámpa", "ámp"])
    assert {text: [(hit.listed.id, hit.note) for hit in hits] for text, hits in found.items()} == {
        "ánba": [("item4", "generated ánba")],
        "ámpa": [("item1", "generated ámpa")],
    }


def test_typing_a_word_offers_its_known_relatives_after_the_completions(project, items):
    def suggester():
        typing = TypingHelp(project)
        typing.open(items[5], None)
        while typing.loading:
            time.sleep(0.01)
        return typing.suggester()

    offer = (helper := suggester()).complete("ko ámpa")
    assert (offer.choices, offer.notes) == (("ánpa",), ("dictionary form",))
    assert helper.choose(offer, 0).on(offer.text) == "ko ánpa"
    helper.slots = [Slot(0, 1, (("ánpala", 0.6), ("ánba", 0.4)))]
    offer = helper.complete("ánpa")
    assert (offer.choices, offer.notes) == (("ánpala", "ánpa", "ánba", "ámpa"), ("generated variant",) * 2)
    assert helper.choose(offer, 0).on("ánpa") == "ánpala"
    change_orthography(project, Orthography())
    assert suggester().complete("ko ámpa").choices == ()


def test_the_aligners_dictionary_keeps_probability_one_for_dictionary_forms(project, items, tmp_path):
    change_settings(project, variants=20)
    for _ in range(2):
        report = finish(export(project.folder, tmp_path / "out.dict", "mfa"))
    lines = [line.split("\t") for line in (tmp_path / "out.dict").read_text("utf-8").splitlines()]
    with (tmp_path / "out.dict.tsv").open(encoding="utf-8-sig") as file:
        table = list(csv.DictReader(file, delimiter="\t"))
    assert lines == [[row["word"], row["probability"], row["phones"]] for row in table]
    own = {phones: float(probability) for word, probability, phones in lines if word == "ánpa"}
    assert (len(own), own["a n p a"]) == (20, 1)
    assert 0.01 <= min(own.values()) <= own["a m p a"] <= own["a n b a"] < 1
    assert all((row["origin"] == "generated") == (float(row["probability"]) < 1) for row in table)
    assert "Left out 1 word. The letter c has no IPA value" in report.summary()
    change_orthography(project, replace(VALUED, ipa=()))
    with pytest.raises(EarmarkError, match="no IPA value"):
        finish(export(project.folder, tmp_path / "none.dict", "mfa"))
    assert not list(tmp_path.glob("none*"))


def test_the_sound_decides_between_a_word_and_its_variant():
    alphabet = Alphabet(("", " ", *"akmnop"))
    model, marked = Model("log-mel", VALUED, alphabet, (), None), Marked(("ko", "anpa"), frozenset({1}))

    def weighed(said):
        frames = np.log(np.eye(8, dtype=np.float32)[alphabet.encode(said)] * 0.9992 + 0.0001)
        return weigh(model, frames, marked, {"anpa": 0, "ampa": 1.5})

    assert weighed(["", "", *"ko ampa"]).chances["ampa"] > 0.9 > 0.1 > weighed("ko anpa").chances["ampa"]
    assert (weighed(["", "", *"ko ampa"]).frame, weighed("ko")) == (5, None)


def test_a_trained_model_hears_a_variant_where_the_word_was_typed(tmp_path):
    shutil.unpack_archive(Path(__file__).parents[1] / "released" / "format-1.zip", tmp_path)
    folder = tmp_path / "project"
    with Project(folder) as project:
        values = tuple((letter, letter) for letter in ascii_lowercase)
        change_orthography(project, replace(settings_of(project).orthography, ipa=values))
        # The transcript now claims a voiceless sound where the recording has a voiced one.
        taught = next(one for one in project.answers.current(TRANSCRIPT).values() if " bill" in one.value)
        answer(project, taught.item, taught.value.replace(" bill", " pill", 1))
    heard = finish(hear_variants(folder, "pill"))
    (hit,) = heard.hits["bill"]
    assert (heard.tokens, hit.listed.id, hit.start > 0) == (1, taught.item, True)
    assert hit.note.endswith("heard as generated bill")
