"""The project's writing system at the desk."""

from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QApplication, QWidget

from earmark.corpus.orthography import Orthography
from earmark.corpus.records import TRANSCRIPT
from earmark.loop.alphabet import Letter, Usage, read_usage
from earmark.loop.respelling import Done, change_orthography, undoable
from earmark.loop.settings import settings_of
from earmark.ui.jobs import Latest
from earmark.ui.lexicon.page import LexiconPage
from earmark.ui.shell import Shell
from earmark.ui.writing.orthography_dialog import OrthographyDialog
from earmark.ui.writing.palette import Palette
from earmark.ui.writing.respell_dialog import RespellDialog, Rewriting, UndoDialog
from earmark.ui.writing.script import Script, direct_tables, script_of
from earmark.wording import counted

if TYPE_CHECKING:
    from earmark.ui.project_view import ProjectView

_FEW_TEXTS = 100  # up to here, any answer may bring a letter or settle the direction


class Writing(QObject):
    def __init__(self, view: "ProjectView", shell: Shell) -> None:
        super().__init__(view)
        self._view, self._project, self._shell = view, view.project, shell
        self._usage: Usage | None = None
        self._letters: list[Letter] = []
        self._shown: tuple[Script, bool] = (Script(), False)
        self.palette = Palette()
        view.editor.add_row(self.palette)
        self.palette.setVisible(shell.preferences.value("palette", False))
        self.palette.picked.connect(view.editor.box.insertPlainText)
        self.palette.left.connect(self._back_to_text)
        menus = shell.menus
        menus.add(self, "writing", "Insert a &letter", self._reach_palette, "Ctrl+P")
        menus.share(
            menus.add(self, "writing", "&Orthography and font…", self._show_orthography, "Ctrl+Shift+O"),
            menus.add(self, "writing", "Le&xicon and variants…", self._show_lexicon),
        )
        menus.add(self, "writing", "Re&spell…", self._show_respelling)
        self._undo = menus.add(self, "writing", "Un&do the respelling…", self._show_undo)
        self._undo.setEnabled(undoable(self._project) is not None)
        self._keep = menus.add(self, "focus", "&Keep the palette open", self._keep_palette)
        self._keep.setCheckable(True)
        self._keep.setChecked(shell.preferences.value("palette", False))
        self._reader = Latest(self)
        self._reader.ready.connect(self._counted)
        self._reader.failed.connect(partial(view.notices.fault, "alphabet", "The letters were not counted."))
        view.importer.ended.connect(self._count)
        view.hand.batch_finished.connect(self._count)
        view.after_answer.timeout.connect(self._count_if_few)
        self._apply_script()
        self._count()

    def close(self) -> None:
        for page in self._view.findChildren(LexiconPage):
            page.reject()  # its threads and its job must not outlive the project
        self._reader.close()

    def _count(self) -> None:
        self._reader.request(read_usage, self._project.folder, settings_of(self._project).orthography)

    def _count_if_few(self) -> None:
        if self._usage and len(self._usage.texts) < _FEW_TEXTS:
            self._count()

    def _counted(self, found: tuple[Usage, list[Letter]]) -> None:
        self._usage, self._letters = found
        self.palette.offer(self._letters)
        self._apply_script()
        for dialog in self._view.findChildren(OrthographyDialog):
            if dialog.isVisible():
                dialog.show_usage(*found)

    def _apply_script(self) -> None:
        script = script_of(self._project)
        backwards = script.right_to_left(bool(self._usage and self._usage.right_to_left))
        if (script, backwards) != self._shown:
            self._shown = script, backwards
            self._view.setStyleSheet(script.style_sheet())
            self._view.editor.set_script(script.font(), backwards)
            self.palette.set_font(script.font())
            if backwards:
                direct_tables(self._view)

    def _reach_palette(self) -> None:
        if self.palette.search.hasFocus():
            self._back_to_text()
        elif self._view.hand.card:
            QApplication.inputMethod().commit()
            self.palette.show()
            self.palette.setFocus(Qt.FocusReason.ShortcutFocusReason)

    def _back_to_text(self) -> None:
        self._view.editor.box.setFocus()
        self.palette.setVisible(self._keep.isChecked())

    def _keep_palette(self) -> None:
        self._shell.preferences.set_value("palette", self._keep.isChecked())
        self._back_to_text()

    def _show_orthography(self, parent: QWidget | None = None) -> OrthographyDialog:
        orthography, script = settings_of(self._project).orthography, script_of(self._project)
        dialog = OrthographyDialog(parent or self._view, orthography, script, self._save)
        self._count()
        return dialog

    def _show_lexicon(self) -> None:
        labelling = self._view.labelling
        (labelling.page or self._view).listening.pause()
        page = LexiconPage(self._view, self._project, self._shell.errands, self._show_orthography)
        page.found.opened.connect(page.accept)
        page.found.opened.connect(lambda _: labelling.choose(TRANSCRIPT))
        page.found.opened.connect(self._view.hand.open_any)

    def _save(self, orthography: Orthography, script: Script) -> None:
        self._project.set(script=asdict(script))
        self._apply_script()
        if change_orthography(self._project, orthography):
            self._catch_up()

    def _show_respelling(self) -> None:
        script, backwards = self._shown
        orthography, folder = settings_of(self._project).orthography, self._project.folder
        dialog = RespellDialog(self._view, folder, orthography, self._letters, (script.font(), backwards))
        self._watch(dialog)

    def _show_undo(self) -> None:
        if rule := undoable(self._project):
            self._watch(UndoDialog(self._view, self._project.folder, rule))

    def _watch(self, dialog: Rewriting) -> None:
        dialog.began.connect(self._view.hand.keep)
        dialog.began.connect(self._shell.training.abandon)  # it is learning the old spelling
        dialog.ended.connect(self._respelled)

    def _respelled(self, done: Done | None) -> None:
        self._catch_up()
        if not done:
            return
        can_undo, transcripts = undoable(self._project) is not None, counted(done.changed, "transcript")
        self._undo.setEnabled(can_undo)
        if can_undo:
            text = f"Respelled {done.rule} in {transcripts}. Drafts come back once the model has learned it."
        else:
            left = f" {done.left:,} that you edited since stayed as edited." if done.left else ""
            text = f"Undid {done.rule} in {transcripts}.{left}"
        self._view.notices.post("respelling", text, {"Undo…": self._show_undo} if can_undo else {})

    def _catch_up(self) -> None:
        view = self._view
        view.hand.reread()
        view.trainer.restart()
        view.progress.measure_all()
        self._count()
