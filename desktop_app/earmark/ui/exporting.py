"""The project's work, out to other programs and people."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QCheckBox, QMenu, QWidget

from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT, Kind
from earmark.loop.background import seed_of
from earmark.loop.exporting.contents import ExportReport
from earmark.loop.exporting.options import ExportOptions
from earmark.loop.exporting.run import EXPORTS, TIERED, export
from earmark.loop.settings import settings_of
from earmark.loop.tasks import uses_lattices
from earmark.recognizer.encoder_catalog import encoder_spec, is_installed, weights_path
from earmark.ui.dialogs import Dialog, pick_folder, pick_target
from earmark.ui.file_field import FileField
from earmark.ui.jobs import Request
from earmark.ui.notices import Notices
from earmark.ui.shell import Shell
from earmark.ui.widgets import Part, button, column, label, tooltip
from earmark.wording import counted

# The formats that can carry drafts, and whether they keep them apart from people's transcripts.
_DRAFTS = {
    "eaf": True,
    "textgrid": True,
    "tsv": True,
    "sounds": True,
    "flextext": False,
    "srt": False,
    "vtt": False,
}
_APART = "They are marked as drafts, apart from people's transcripts."
_MIXED = "In this format a reader may take them for a person's transcripts."
_GUESSES = "They are marked as the machine's, apart from people's work."
_ALIGNED = "The model finds their times in each transcript, and the tiers are marked as machine-aligned."
_NO_MODEL = "This needs a speech model: transcribe a batch first."
_TEMPLATE = "Recordings that came with an ELAN file keep its tiers. The others can take those of a template:"


class ExportDialog(Dialog):
    def __init__(
        self, parent: QWidget, project: Project, name: str, go_on: Callable[[ExportOptions], object]
    ):
        kind, spec = EXPORTS[name], encoder_spec(settings_of(project).encoder)
        super().__init__(parent, f"Export: {kind.title}")
        self.drafts = QCheckBox("Include the model's &drafts where nobody has transcribed")
        self.template = FileField("Template", "None: Earmark's own tiers", "ELAN files (*.eaf *.etf)")
        self.encoder = QCheckBox()
        self.aligned = QCheckBox("Add tiers of &words and letters")
        parts: list[Part] = [label(kind.note, wrap=True)] if kind.note else []
        if name in _DRAFTS:
            self.drafts.setChecked(_DRAFTS[name])
            about = _APART if _DRAFTS[name] else _MIXED
            if _DRAFTS[name] and project.label_sets.all():
                what = "labels" if name == "sounds" else "drafts and labels"
                self.drafts.setText(f"Include the mo&del's {what} where nobody has answered")
                about = _GUESSES
            parts.append(column(self.drafts, label(about, "quiet", wrap=True)))
        if name in TIERED:
            able = bool(project.models.current(TRANSCRIPT) or seed_of(project)) and not uses_lattices(project)
            self.aligned.setEnabled(able)
            parts.append(column(self.aligned, label(_ALIGNED if able else _NO_MODEL, "quiet", wrap=True)))
        if name == "eaf":
            parts.append(column(label(_TEMPLATE, wrap=True), self.template))
        if name == "model" and not spec.built_in and is_installed(spec):
            megabytes = weights_path(spec).stat().st_size / 1e6
            self.encoder.setText(f"Put the &encoder inside (adds {megabytes:,.0f} MB)")
            why = f"For a colleague with no internet, who could not download {spec.title}."
            parts.append(column(self.encoder, label(why, "quiet", wrap=True)))
        if restricted := len(project.recordings.restricted()):
            parts.append(label(f"{counted(restricted, 'restricted recording')} will be left out.", wrap=True))

        def options() -> ExportOptions:
            drafts = self.drafts.isChecked() if name in _DRAFTS else None
            return ExportOptions(
                drafts, self.template.path, self.encoder.isChecked(), aligned=self.aligned.isChecked()
            )

        done = self.choice("Choose where…", lambda: go_on(options()), "primary")
        self.present(*parts, buttons=[button("Cancel", self.reject), done])
        done.setFocus()


class Exporter(QObject):
    def __init__(self, page: QWidget, project: Project, shell: Shell, notices: Notices) -> None:
        super().__init__(page)
        self._page = page
        self._project = project
        self._errands = shell.errands
        self._notices = notices
        common = shell.menus.add_submenu(page, "transfer", "&Export")
        technical = QMenu("For speech &technology", common)
        technical.setToolTipsVisible(True)
        for name, kind in EXPORTS.items():
            action = (technical if kind.technical else common).addAction(f"{kind.title}…")
            action.setToolTip(tooltip(kind.note))
            action.triggered.connect(lambda _=False, name=name: self._ask(name))
            if name == "sounds":
                self._sounds = action
        common.aboutToShow.connect(self._offer_sounds)
        common.addSeparator()
        common.addMenu(technical)

    def _offer_sounds(self) -> None:
        self._sounds.setVisible(bool(self._project.items.totals(Kind.SOUND)[0]))

    def _ask(self, name: str) -> None:
        if EXPORTS[name].note or name in _DRAFTS:
            ExportDialog(self._page, self._project, name, partial(self._ask_for_target, name))
        else:
            self._ask_for_target(name, ExportOptions())

    def _ask_for_target(self, name: str, options: ExportOptions) -> None:
        kind = EXPORTS[name]
        title, send = f"Export: {kind.title}", partial(self._send_out, name, options)
        if kind.suffix:
            pick_target(self._page, title, self._project.folder, kind.suffix, send)
        else:
            pick_folder(self._page, title, send)

    def _send_out(self, name: str, options: ExportOptions, target: Path) -> None:
        failed = partial(self._notices.fault, "export", "The export did not finish.")
        arguments = (self._project.folder, target, name, options)
        self._errands.submit(Request("Exporting", export, arguments, self._exported, failed))

    def _exported(self, report: ExportReport) -> None:
        self._notices.post("export", report.summary())
