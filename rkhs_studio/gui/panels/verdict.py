"""The verdict line: one sentence, how sure it is, and whether it is up to date."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QMessageBox, QSizePolicy

from rkhs_studio.gui.theme import Theme
from rkhs_studio.gui.widgets import column, flat_button, label, row, tell
from rkhs_studio.plugin.result import Result

_MOST_LETTERS = 200


class VerdictBar(QFrame):
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self._warnings: list[str] = []
        self.sign, self.sentence = label(), label(wraps=True)
        self.basis, self.problem, self.remarks = (
            label(role="basis"),
            label(role="error", wraps=True),
            label(role="muted", wraps=True),
        )
        self.more = flat_button(
            "More…",
            lambda: tell(self, "\n\n".join(self._warnings), QMessageBox.Icon.Information),
            "All remarks",
        )
        for part in (self.sign, self.sentence):
            part.setObjectName("verdict")
        for part in (self.sentence, self.problem, self.remarks):
            part.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
            part.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.basis.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.setLayout(
            column(
                row(self.sign, self.sentence, self.basis, gap=10),
                self.problem,
                row(self.remarks, self.more),
                margin=7,
            )
        )
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.setAccessibleName("Verdict")

    def show_result(self, result: Result | None, pinned: Result | None, state: str, problem: str) -> None:
        """`state` says in a word or two why the result is not the final one for the present parameters."""
        verdict = result.verdict if result else None
        self.sentence.setText(verdict.text if verdict else "" if problem else state)
        self.sentence.setVisible(bool(self.sentence.text()))
        self.sentence.setEnabled(not problem)
        self.sentence.setMinimumHeight(
            2 * self.sentence.fontMetrics().lineSpacing()
        )  # So that plots hold still.
        self.sign.setText(verdict.sign if verdict else "")
        self.sign.setVisible(bool(self.sign.text()))
        color = self._theme.colors.color({"yes": 2, "no": 1}.get(verdict.tone, 4) if verdict else "ink")
        if (sheet := f"color: {color}; font-weight: 700") != self.sign.styleSheet():
            self.sign.setStyleSheet(sheet)
        self.basis.setText(state or (verdict.basis_in_words if verdict else ""))
        self.basis.setVisible(verdict is not None)
        self.problem.setText(problem)
        self.problem.setVisible(bool(problem))
        self._warnings = [f"Pinned: {pinned.verdict.text}"] if pinned and pinned is not result else []
        self._warnings += result.warnings if result and not self._theme.is_large else []
        remarks = " ".join(self._warnings)
        self.remarks.setText(
            remarks if len(remarks) <= _MOST_LETTERS else remarks[: _MOST_LETTERS - 10] + "…"
        )
        self.remarks.setVisible(bool(remarks))
        self.more.setVisible(len(remarks) > _MOST_LETTERS)
        self.setAccessibleDescription(f"{self.sentence.text()} {self.basis.text()} {problem}")
