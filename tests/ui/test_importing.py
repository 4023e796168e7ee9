import numpy as np
import pympi
import soundfile
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QFileDialog

from earmark.corpus.records import TRANSCRIPT, TRANSLATION, Kind
from earmark.loop.importing.options import TierChoice
from earmark.loop.importing.planning import plan_import
from earmark.loop.settings import settings_of
from earmark.progress import finish
from earmark.ui.importing import tier_picker
from tests.ui.user import Key, Modifier, make_table


def sound(path, channels=1, seed=0):
    path.parent.mkdir(exist_ok=True)
    soundfile.write(path, np.random.default_rng(seed).normal(0, 0.1, (32000, channels)), 16000)
    return path


def eaf(path, media, tiers=("tx", "ft", "notes")):
    path.parent.mkdir(exist_ok=True)
    document = pympi.Eaf()
    document.remove_tier("default")
    document.add_linked_file(f"file:///C:/old/{media}", mimetype="audio/x-wav")
    for tier in tiers:
        document.add_tier(tier, part="Ana")
        document.add_annotation(tier, 0, 2000, f"<b>{tier} of {path.stem}")
    document.to_file(path)


def tick(user, picker, tier, column):
    (line,) = picker.table.findItems(tier, Qt.MatchFlag.MatchExactly, tier_picker.NAME)
    cell = picker.table.visualRect(picker.table.indexFromItem(line, column))
    user.click(picker.table.viewport(), QPoint(cell.left() + 10, cell.center().y()))


def texts(user, task):
    return {answer.value for answer in user.view.project.answers.current(task).values()}


def test_only_real_choices_raise_questions(project, tmp_path):
    def plan(*paths):
        return finish(plan_import(project.folder, paths))

    eaf(tmp_path / "one" / "a.eaf", sound(tmp_path / "one" / "a.wav").name, ["tx"])
    assert not plan(tmp_path / "one", make_table(tmp_path, rows=2)).has_questions
    assert plan(sound(tmp_path / "stereo.wav", channels=2)).has_questions
    for name in "bc":
        eaf(tmp_path / "one" / f"{name}.eaf", "a.wav")
    (tmp_path / "one" / "cut.eaf").write_text("<ANNOTATION_DOCUMENT")
    found = plan(tmp_path / "one")
    assert found.found == "Found 1 recording and 4 annotation files."
    assert [(len(group.files), group.tiers[0].count) for group in found.groups] == [(2, 2), (1, 1)]
    assert found.groups[0].proposed == (TierChoice("tx", "ft"),)
    assert "cut.eaf" in found.problems[0]


def test_one_choice_of_tiers_and_media_serves_all_the_files(desk, tmp_path):
    for seed, name in enumerate("ab"):
        eaf(tmp_path / "elan" / f"{name}.eaf", f"take {name}.wav")
        sound(tmp_path / "stick" / f"take {name}.wav", seed=seed)
    desk.drop(tmp_path / "elan")
    dialog = desk.dialog()
    assert "learn from: tx, translated in ft." in desk.reads(dialog)
    tick(desk, dialog.tiers, "tx", tier_picker.TRANSCRIPTION)
    tick(desk, dialog.tiers, "notes", tier_picker.TRANSCRIPTION)
    tick(desk, dialog.tiers, "tx", tier_picker.TRANSLATION)
    desk.push("Find its audio")
    desk.pick(tmp_path / "stick" / "take a.wav")
    assert "Every file has its audio" in desk.reads(dialog)
    desk.push("Import")
    desk.wait(lambda: "Added 2 utterances" in desk.reads())
    assert texts(desk, TRANSCRIPT) == {"<b>notes of a", "<b>notes of b"}
    assert texts(desk, TRANSLATION) == {"<b>tx of a", "<b>tx of b"}

    stereo = sound(tmp_path / "duet" / "duet.wav", channels=2)
    stereo.with_suffix(".txt").write_text("not wanted")
    desk.drop(stereo.parent)
    dialog = desk.dialog()
    for _ in range(2):
        desk.qtbot.keyClick(dialog.channel, Key.Key_Down)
    desk.click(dialog.audio_only, QPoint(8, 10))
    desk.push("Import")
    desk.wait(lambda: "Added 1 utterance and 0 transcripts" in desk.reads())
    assert desk.view.project.items.all(Kind.UTTERANCE)[-1].channel == 1


def test_a_ticked_tier_becomes_a_label_set(desk, tmp_path):
    eaf(tmp_path / "elan" / "a.eaf", sound(tmp_path / "elan" / "a.wav").name)
    desk.drop(tmp_path / "elan")
    tick(desk, desk.dialog().tiers, "notes", tier_picker.LABELS)
    desk.push("Import")
    desk.wait(desk.view.labelling.tabs.isVisible)
    assert texts(desk, desk.view.project.label_sets.named("notes").task) == {"<b>notes of a"}


def test_dropped_lattices_make_a_project_that_needs_no_encoder_or_audio(user, tmp_path):
    (folder := tmp_path / "decode").mkdir()
    (folder / "words.txt").write_text("<eps> 0\nwa 1\nma 2\num 3\n")
    lattice = "0 1 1 0,10,\n0 1 2 0,11,\n1 2 3 0,1,\n2 0,0,\n\n"
    (folder / "lat.txt").write_text("".join(f"utt{n}\n{lattice}" for n in range(3)))
    user.drop(folder)
    assert isinstance(user.dialog(), QFileDialog)
    assert user.dialog().selectedFiles()[0].endswith("decode project")
    user.pick(tmp_path / "new")
    form = user.dialog().lattices
    assert form.words.path == folder / "words.txt"
    user.qtbot.keyClicks(form.scale, "big")
    user.push("Import")
    assert "must be a number" in user.reads(user.dialog())
    form.scale.clear()
    user.qtbot.keyClicks(form.scale, "0,5")
    user.qtbot.keyClicks(form.non_words, "um ")
    user.push("Import")
    user.wait(lambda: "acoustic scale 0.5" in user.reads())
    user.wait_for_training()
    user.wait(lambda: user.editor.network.slots)
    assert [[word for word, _ in slot.alternatives] for slot in user.editor.network.slots] == [["wa", "ma"]]
    assert not user.dialogs()
    assert not user.editor.waveform.isVisible()
    assert user.editor.transport.place.text().startswith("utt")
    assert "encoder" not in user.reads()

    user.press(Key.Key_Comma, Modifier.ControlModifier)
    dialog = user.dialog()
    assert not dialog.encoder.isVisible()
    user.click(dialog.advanced)
    user.look_at(dialog)
    user.qtbot.keyClick(dialog.fields["pivot"], Key.Key_Down)
    user.click(dialog.fields["use_times"], QPoint(8, 10))
    user.push("Save")
    settings = settings_of(user.view.project)
    assert (settings.pivot, settings.use_times) == ("longest", False)


def test_an_export_takes_its_options_and_technical_ones_are_apart(desk, tmp_path):
    item = desk.item
    desk.enter("wa")
    eaf(tmp_path / "template.eaf", "none.wav", ["orthography"])
    (tmp_path / "out").mkdir()
    desk.choose("ELAN")
    desk.qtbot.keyClicks(desk.dialog().template.line, str(tmp_path / "template.eaf"))
    desk.push("Choose where")
    desk.pick(tmp_path / "out")
    desk.wait(lambda: "Wrote" in desk.reads())
    name = desk.view.project.recordings.get(item.recording).path.stem
    written = pympi.Eaf(tmp_path / "out" / f"{name}.eaf")
    tiers = [tier for tier in written.get_tier_names() if tier.startswith("orthography")]
    assert "wa" in [one[2] for tier in tiers for one in written.get_annotation_data_for_tier(tier)]
    assert desk.action("Lexicon…").parent().title() == "For speech &technology"
