from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QWidget

from earmark.ui.exporting import ExportDialog


def test_aligned_tiers_can_be_asked_for_once_there_is_a_model(qtbot, project, tmp_path):
    qtbot.addWidget(page := QWidget())
    chosen = []
    dialog = ExportDialog(page, project, "textgrid", chosen.append)
    assert not dialog.aligned.isEnabled()
    dialog.reject()
    project.originals.keep(tmp_path / "seed.earmark", b"a model to start from", "earmark", None, {})
    dialog = ExportDialog(page, project, "textgrid", chosen.append)
    qtbot.keyClick(dialog.aligned, Qt.Key.Key_Space)
    next(one for one in dialog.findChildren(QPushButton) if one.text().startswith("Choose")).click()
    qtbot.waitUntil(lambda: bool(chosen))
    assert (chosen[0].aligned, chosen[0].drafts) == (True, True)
