from dataclasses import replace

from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT
from earmark.loop.lexicon.hearing import Heard
from earmark.loop.settings import settings_of
from earmark.phonetics.gestures import LIPS
from earmark.ui.lexicon.page import LexiconPage
from earmark.ui.writing.alphabet_table import IPA_COLUMN
from tests.factories import answer
from tests.loop.test_lexicon import VALUED
from tests.ui.test_writing import CTRL, open_dialog, opened_with
from tests.ui.user import Key, make_project


def click_row(user, table, wanted, column=0):
    index = table.model().index(next(at for at, row in enumerate(table.rows) if wanted(row)), column)
    table.scrollTo(index)
    user.click(table.viewport(), table.visualRect(index).center())


def test_from_letters_without_values_to_hearing_a_variant(user, tmp_path):
    folder = opened_with(user, tmp_path, "ánpa ya", "ánpa", "ya ámpa")
    page = open_dialog(user, "Lexicon and variants")
    assert isinstance(page, LexiconPage)
    user.wait(lambda: "how your letters are said" in user.reads(page))
    assert [(word.text, word.count) for word in page.words.rows] == [("ya", 2), ("ánpa", 2), ("ámpa", 1)]
    user.push("Give")
    user.look_at(letters := user.dialog())
    user.wait(lambda: letters.alphabet.rows)
    user.push("Fill blank")
    assert "No value yet: y" in user.reads(letters)
    click_row(user, letters.alphabet, lambda letter: letter.text == "y")
    user.type("Y")
    user.push("Save")
    assert "The value of y: “Y” is not IPA" in user.reads(letters)
    click_row(user, letters.alphabet, lambda letter: letter.text == "y", IPA_COLUMN)
    user.press(Key.Key_Backspace)
    palette = letters._palette
    user.click(
        palette.keys.viewport(),
        palette.keys.visualItemRect(palette.keys.item(palette.shown.index("ɐ"))).center(),
    )
    user.push("Save")
    user.look_at(page)
    user.wait(lambda: page.variants.rows)
    assert page.variants.rows[0].ipa == "ɐa"

    page.field.setFocus()
    user.enter("np")
    user.wait(lambda: page.variants.rows and page.variants.rows[0].ipa == "anpa")
    page.most.setValue(12)
    user.wait(lambda: len(page.variants.rows) == 12)
    origins = [page.variants.model().index(at, 3).data() for at in range(12)]
    assert origins == ["dictionary form"] + ["generated"] * 11
    click_row(user, page.variants, lambda each: each.ipa == "ampa")
    assert [each.articulator for each in page.score.moved] == [LIPS]
    assert not page.score.grab().isNull()
    user.push("&Find in")
    user.wait(lambda: page.found.list.hits)
    (hit,) = page.found.list.hits
    assert (hit.listed.value, hit.note) == ("ya ámpa", "generated ámpa")
    assert "perhaps another word: in 1 transcript, and as a guess in 0 drafts" in user.reads(page)
    cells = [page.variants.currentIndex().siblingAtColumn(at) for at in (4, 5)]
    assert [cell.data() for cell in cells] == ["", "1"]
    page.found._listened(Heard({"ámpa": [replace(hit, chance=chance) for chance in (0.2, 0.8)]}, 2))
    assert [cell.data() for cell in cells] == ["1 of 2", "1"]
    page.found.list.setFocus()
    user.press(Key.Key_Return)
    user.wait(lambda: page.found.listening.sound)
    assert page.found.listening.item.id == hit.listed.id
    user.push("&Open at the desk")
    assert user.item.id == hit.listed.id
    with Project(folder) as project:
        assert settings_of(project).variants == 12

    user.press(Key.Key_F, CTRL)
    search = user.view.finding.search
    search.field.setText("ámpa")
    user.wait(lambda: "2 by generated variants" in search.count.text())
    assert [hit.note for hit in search.list.hits] == ["", "its dictionary form", "its dictionary form"]
    user.click(search.variants)
    user.wait(lambda: len(search.list.hits) == 1)


def test_the_desk_offers_the_dictionary_form_of_a_typed_variant(user, tmp_path):
    folder = make_project(tmp_path, rows=12, batch_size=5, orthography=VALUED)
    with Project(folder) as project:
        checks = project.checks.all(TRANSCRIPT)
        answer(
            project, next(item.id for item in project.items.all("utterance") if item.id not in checks), "anpa"
        )
    user.open(folder)
    while user.view.hand.card.check:
        user.enter("ko")
    suggesting = user.editor.suggesting
    user.wait(lambda: not suggesting.help.loading)
    user.type("ko ampa")
    assert suggesting.strip.accessibleDescription() == "1 anpa (dictionary form)"
    user.press(Key.Key_1, CTRL)
    assert user.editor.text() == "ko anpa"
