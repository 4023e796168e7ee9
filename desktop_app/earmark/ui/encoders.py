"""Choosing the project's encoder, and fetching its weights if the user agrees."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from earmark.corpus.project import Project
from earmark.corpus.records import TRANSCRIPT
from earmark.loop.encoder_need import needs_encoder
from earmark.loop.settings import change_settings, settings_of
from earmark.progress import Job
from earmark.recognizer.encoder_catalog import (
    BUILT_IN_ENCODER,
    DEFAULT_ENCODER,
    encoder_spec,
    is_installed,
)
from earmark.recognizer.encoder_download import add_encoder, download, install_from
from earmark.recognizer.encoder_spec import EncoderSpec
from earmark.ui.dialogs import Dialog, pick_folder
from earmark.ui.jobs import JobQueue, Request
from earmark.ui.notices import Notices
from earmark.ui.widgets import button, label, row

_WHAT = "The encoder is the part of the model that already knows what speech sounds like."
_OTHER = (
    "Name a model of the wav2vec2 family on Hugging Face, such as facebook/mms-300m, or the folder that "
    "holds one. Earmark reads its description from there, and asks before it downloads the model itself."
)


def size_of(spec: EncoderSpec) -> str:
    return f"{spec.download_bytes / 1e6:,.0f} MB"


class EncoderChoice(QObject):
    """The project changes over only once the weights are there, so a failed download leaves it working."""

    changed = Signal()

    def __init__(self, page: QWidget, project: Project, errands: JobQueue, notices: Notices) -> None:
        super().__init__(page)
        self._page = page
        self._project = project
        self._errands = errands
        self._notices = notices
        self.task = TRANSCRIPT  # the one in view

    @property
    def current(self) -> EncoderSpec:
        return encoder_spec(settings_of(self._project).encoder)

    def remind(self) -> None:
        """Say so, if training is waiting for an encoder."""
        spec = self.current
        if is_installed(spec) or not needs_encoder(self._project, self.task):
            self._notices.withdraw("encoder")
        else:
            size = f", {size_of(spec)}" if spec.repository else ""
            verb = "transcribe" if self.task == TRANSCRIPT else "label"
            text = f"You can {verb} now, but learning needs an encoder ({spec.title}{size})."
            offers = {"Get the encoder…": partial(self.choose, spec)}
            self._notices.post("encoder", text, offers, warning=True, lasting=True)

    def settle(self) -> None:
        """Ask a new project's user, unless there is no need."""
        if needs_encoder(self._project, self.task):
            self.choose(self.current)

    def offer_default(self) -> None:
        spec = encoder_spec(DEFAULT_ENCODER)
        if not is_installed(spec):
            self.choose(spec)
            return
        dialog = Dialog(self._page, f"Change to {spec.title}?")
        text = (
            f"{_WHAT} {spec.title} is more accurate, and is already on this computer. All your work is kept."
        )
        change = dialog.choice("Change", partial(self._adopt, spec), "primary")
        dialog.present(label(text, wrap=True), buttons=[button("Not now", dialog.reject), change])

    def ask_for_other(self) -> None:
        dialog = Dialog(self._page, "Another encoder")
        name = QLineEdit(placeholderText="owner/model, or a folder")
        name.setAccessibleName("The model's name or folder")
        browse = partial(pick_folder, dialog, "The model's folder", lambda path: name.setText(str(path)))
        # Windows copies a path in quotes.
        go_on = dialog.choice("Look it up", lambda: self._look_up(name.text().strip().strip('"')), "primary")
        go_on.setEnabled(False)
        name.textChanged.connect(lambda text: go_on.setEnabled(bool(text.strip())))
        parts = label(_OTHER, wrap=True), row(name, button("Browse…", browse))
        dialog.present(*parts, buttons=[button("Cancel", dialog.reject), go_on])
        name.setFocus()

    def choose(self, spec: EncoderSpec) -> None:
        if is_installed(spec):
            self._adopt(spec)
            return
        install = partial(self._fetch, spec, install_from)
        from_folder = partial(pick_folder, self._page, f"The folder that holds {spec.title}", install)
        if not spec.repository:  # a colleague took it from a folder
            from_folder()
            return
        dialog = Dialog(self._page, f"Download {spec.title} ({size_of(spec)})?")
        text = (
            f"{_WHAT} It is fetched once, from Hugging Face, and serves all your projects. "
            "Nothing of yours is sent.\n\n"
            "Without the internet, take it from a folder, such as a colleague's USB stick, or use the "
            "built-in encoder, whose drafts are less accurate. You can change later and keep all your work."
        )
        buttons = [
            button("Not now", dialog.reject),
            dialog.choice("Use the built-in one", partial(self._adopt, encoder_spec(BUILT_IN_ENCODER))),
            dialog.choice("Take from a folder…", from_folder),
            dialog.choice(f"Download {size_of(spec)}", partial(self._fetch, spec, download), "primary"),
        ]
        dialog.present(label(text, wrap=True), buttons=buttons)

    def _look_up(self, name: str) -> None:
        self._notices.withdraw("download")
        offers = {"Try another…": self.ask_for_other}
        failed = partial(self._notices.fault, "download", "The encoder was not changed.", offers=offers)
        self._errands.submit(Request("Looking up the encoder", add_encoder, (name,), self.choose, failed))

    def _fetch(self, spec: EncoderSpec, function: Callable[..., Job[None]], *more: object) -> None:
        def failed(error: Exception) -> None:
            self.remind()
            self._notices.fault("download", f"{spec.title} was not installed.", error)

        self._notices.withdraw("encoder")
        self._notices.withdraw("download")
        title = f"Fetching {spec.title}"
        self._errands.submit(
            Request(title, function, (spec, *more), lambda _: self._adopt(spec), failed, self.remind)
        )

    def _adopt(self, spec: EncoderSpec) -> None:
        change_settings(self._project, encoder=spec.name)
        self._notices.withdraw("download")
        self.remind()
        self.changed.emit()
