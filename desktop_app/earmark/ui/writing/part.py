"""The project's writing system at the desk."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from earmark.ui.shell import Shell

if TYPE_CHECKING:
    from earmark.ui.project_view import ProjectView


class Writing(QObject):
    def __init__(self, view: "ProjectView", shell: Shell) -> None:
        super().__init__(view)

    def close(self) -> None:
        pass
