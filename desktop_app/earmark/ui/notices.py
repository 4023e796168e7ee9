"""Lines above the desk that tell without interrupting: they never take the keyboard."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from earmark.ui.dialogs import MessageDialog, tell_error
from earmark.ui.widgets import Panel, button, column, label, row

Offers = Mapping[str, Callable[[], object]]  # a button for each
_NAMED = 2  # problems spelled out in the notice itself


class Notice(Panel):
    def __init__(self, text: str, buttons: Sequence[QWidget], role: str) -> None:
        super().__init__(role)
        self.message = label(text, wrap=True)
        layout = row(self.message, *buttons)
        layout.setContentsMargins(12, 5, 6, 5)
        layout.setStretch(0, 1)
        self.setLayout(layout)


class Notices(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.shown: dict[str, Notice] = {}
        self._news: set[str] = set()  # the subjects that ask for nothing
        self._column = column(spacing=6)
        self.setLayout(self._column)
        self.hide()

    def post(
        self,
        subject: str,
        text: str,
        offers: Offers | None = None,
        warning: bool = False,
        lasting: bool = False,
    ) -> None:
        """It replaces the last notice on the same subject. A lasting one cannot be dismissed."""
        self.withdraw(subject)
        buttons = [button(title, run) for title, run in (offers or {}).items()]
        if not (offers or warning or lasting):
            self._news.add(subject)
        if not lasting:
            buttons.append(button("Dismiss", partial(self.withdraw, subject), "link", "close"))
        self.shown[subject] = Notice(text, buttons, "warning" if warning else "notice")
        self._column.addWidget(self.shown[subject])
        self.show()

    def report(self, subject: str, summary: str, problems: Sequence[str]) -> None:
        """What a job did, with the files that it had to leave out."""
        details = partial(MessageDialog, self, "What was left out", summary, "\n".join(problems))
        offers = {f"Show all {len(problems):,}": details} if len(problems) > _NAMED else {}
        self.post(subject, "\n".join([summary, *problems[:_NAMED]]), offers, warning=bool(problems))

    def fault(self, subject: str, what: str, error: Exception, offers: Offers | None = None) -> None:
        tell_error(self, error, lambda cause: self.post(subject, f"{what} {cause}", offers, warning=True))

    def clear_news(self) -> None:
        """Once the user is back at work, what only told them something gives the desk its room back."""
        for subject in list(self._news):
            self.withdraw(subject)

    def withdraw(self, subject: str) -> None:
        self._news.discard(subject)
        if notice := self.shown.pop(subject, None):
            notice.hide()
            notice.deleteLater()
        self.setVisible(bool(self.shown))
