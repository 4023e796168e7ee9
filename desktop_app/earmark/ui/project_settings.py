"""A project's settings: the dialog, the offer to work in stretches, and what a change sets going."""

from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction

from earmark.loop.passages import suits_stretches
from earmark.loop.settings import change_settings, settings_of
from earmark.loop.tasks import uses_lattices
from earmark.recognizer.encoder_catalog import encoder_spec
from earmark.ui.notices import Offers
from earmark.ui.settings_dialog import OTHER_ENCODER, SettingsDialog
from earmark.ui.shell import Shell

if TYPE_CHECKING:
    from earmark.ui.project_view import ProjectView

_STRETCHES = (
    "These recordings are long. Work through stretches of a minute or two, with their context, "
    "instead of scattered utterances?"
)
_PICKING = {"batch_size", "unit", "strategy", "window_days", "forget_days"}  # settings that shape no model


class ProjectSettings(QObject):
    def __init__(self, view: "ProjectView", shell: Shell) -> None:
        super().__init__(view)
        self._view = view
        self._project = view.project
        self._preferences = shell.preferences
        self._never_imported = not view.project.items.newest()
        action = shell.menus.add(self, "settings", "&Settings…", self._show, "Ctrl+,")
        action.setMenuRole(QAction.MenuRole.PreferencesRole)

    def offer_stretches(self) -> None:
        """After the first import only."""
        project, notices = self._project, self._view.notices
        if not self._never_imported or not project.items.newest():
            return
        self._never_imported = False
        if settings_of(project).unit == "utterance" and suits_stretches(project):
            offers: Offers = {
                "Work in stretches": partial(self._apply, unit="stretch"),
                "Whole recordings": partial(self._apply, unit="recording"),
                "Keep single utterances": partial(notices.withdraw, "stretches"),
            }
            notices.post("stretches", _STRETCHES, offers, lasting=True)

    def _show(self) -> None:
        project, view = self._project, self._view
        SettingsDialog(view, view.hand.desk.author, settings_of(project), uses_lattices(project), self._save)

    def _save(self, author: str, changes: dict[str, Any]) -> None:
        view = self._view
        self._preferences.author = author
        for hand in view.hands:
            hand.desk.author = author
        encoder = changes.pop("encoder", None)
        if changes:
            self._apply(**changes)
        if encoder == OTHER_ENCODER:
            view.encoders.ask_for_other()
        elif encoder:
            view.encoders.choose(encoder_spec(encoder))

    def _apply(self, **changes: Any) -> None:
        view = self._view
        change_settings(self._project, **changes)
        view.notices.withdraw("stretches")
        if changes.keys() & _PICKING:
            for hand in view.hands:
                hand.rerank()
        if changes.keys() - _PICKING:
            view.encoders.remind()
            view.trainer.restart()
        elif changes.keys() != {"batch_size"}:
            view.trainer.request()
        view.progress.measure_all()
