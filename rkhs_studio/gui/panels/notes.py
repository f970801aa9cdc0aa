"""The Notes panel: the theorem, the result's derivation, the proof, examples to load and questions to try."""

import re
from functools import partial
from html import escape

from PySide6.QtCore import QTimer, QUrl, Signal
from PySide6.QtGui import QTextCursor

from rkhs_studio.calculus.steps import Step
from rkhs_studio.gui.panels.browser import PALE, MathBrowser
from rkhs_studio.gui.theme import Theme
from rkhs_studio.gui.veil import BLINK_MS, OUT_OF_DATE
from rkhs_studio.gui.worker import tasks
from rkhs_studio.gui.worker.client import Worker
from rkhs_studio.gui.worker.messages import Notes, Page
from rkhs_studio.plugin.parameters import Description
from rkhs_studio.typesetting.formulas import Typeset

_PAUSE_MS = 100


class NotesPanel(MathBrowser):
    """It typesets nothing while it is out of sight."""

    example_chosen = Signal(str)

    def __init__(self, theme: Theme, worker: Worker) -> None:
        super().__init__(theme)
        self.setAccessibleName("Notes")
        self._worker = worker
        self._is_in_sight = False
        self._description: Description | None = None
        self._notes: dict[str, Notes] = {}
        self._steps: list[Step] = []
        self._derivation = Page()
        #: The steps that `_derivation` is of. It is behind from a change of them until the next pause.
        self._typeset_steps = self._steps
        self._is_out_of_date, self._is_behind = False, False
        self._has_asked_notes, self._has_asked_steps = False, False
        self._blink = QTimer(self, singleShot=True, interval=BLINK_MS)
        self._blink.timeout.connect(lambda: self._render() if self._is_in_sight else None)
        self._revealed: set[str] = set()
        self._formulas: dict[str, Typeset] = {}
        #: An experiment, and the word of its notes to keep in sight until the reader moves on.
        self._sought = "", ""
        self.verticalScrollBar().actionTriggered.connect(self._stop_seeking)
        # Typesetting and laying a page out wait for a pause, so that they never slow a drag.
        self.pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self.pause.timeout.connect(self._catch_up)
        self.anchorClicked.connect(self._follow)
        self.outdated.connect(lambda: self.pause.start(100))

    def set_in_sight(self, is_in_sight: bool) -> None:
        """Qt counts a panel behind another's tab as visible, so its dock has to say."""
        self._is_in_sight = is_in_sight
        self._blink.stop()
        self._catch_up()

    def show_experiment(self, description: Description | None) -> None:
        if description is self._description:
            return
        if self._description and self._description.name == self._sought[0]:
            self._stop_seeking()
        self._description, self._revealed, self._steps, self._derivation = description, set(), [], Page()
        self._typeset_steps, self._has_asked_notes = self._steps, False
        self._blink.stop()
        self.verticalScrollBar().setValue(0)
        self.pause.start(0)

    def show_derivation(self, steps: list[Step], is_out_of_date: bool) -> None:
        """The derivation that is in sight is out of date also while the next one is being typeset."""
        if is_out_of_date != self._is_out_of_date:
            self._is_out_of_date = is_out_of_date
            if self._derivation.html:
                self.pause.start(0)
        if steps != self._steps:
            if self._derivation.html and not self._is_behind:
                self._blink.start()
            self._steps, self._is_behind, self._has_asked_steps = steps, True, False
            if self.pause.interval() or not self.pause.isActive():
                self.pause.start(_PAUSE_MS)

    def seek(self, experiment: str, word: str) -> None:
        """Scrolls to the word once that experiment's notes are here, and opens an answer that hides it."""
        self._sought = experiment, word
        self.pause.start(0)

    def _stop_seeking(self) -> None:
        self._sought = "", ""

    def _got_notes(self, description: Description, notes: Notes) -> None:
        self._notes[description.name] = notes
        self.pause.start(0)

    def _got_steps(self, steps: list[Step], page: Page) -> None:
        if steps is self._steps:
            self._derivation, self._typeset_steps = page, steps
            self.pause.start(0)

    def _catch_up(self) -> None:
        if not self._is_in_sight:
            return
        self._is_behind = self._typeset_steps is not self._steps
        self._ask_for_pages()
        if self._is_out_of_date or not (self._is_behind and self._blink.isActive()):
            self._blink.stop()
            self._render()

    def _ask_for_pages(self) -> None:
        description, submit = self._description, partial(self._worker.submit, owner=self)
        if description and description.name not in self._notes and not self._has_asked_notes:
            self._has_asked_notes = True
            done = partial(self._got_notes, description)
            submit(tasks.notes(description.notes), key=self, done=done)
        if self._is_behind and not self._has_asked_steps:
            self._has_asked_steps = True
            submit(
                tasks.derivation(self._steps), key="derivation", done=partial(self._got_steps, self._steps)
            )

    def _follow(self, link: QUrl) -> None:
        self._stop_seeking()
        if link.hasFragment():
            self.scrollToAnchor(link.fragment())
        elif link.scheme() == "example" and self._description:
            self.example_chosen.emit(list(self._description.examples)[int(link.path())])
        elif link.scheme() == "reveal":
            self._revealed ^= {link.path()}
            self._render()

    def _folded(self, key: str, title: str, page: Page) -> str:
        is_open = key in self._revealed
        return f'<p><a href="reveal:{key}">{"▾" if is_open else "▸"} {title}</a></p>' + (
            self._use(page) if is_open else ""
        )

    def _use(self, page: Page) -> str:
        self._formulas |= page.formulas
        return re.sub(r"<(/?)h2>", r"<\1h3>", page.html.replace("h3>", "h4>"))

    def _derivation_html(self) -> str:
        if not (self._steps and self._derivation.html):
            return ""
        if not (self._is_behind or self._is_out_of_date):
            return _heading("Derivation", "Derivation of this result") + self._use(self._derivation)
        pale = Page(
            self._derivation.html.replace('<img src="', f'<img src="{PALE}'),
            {PALE + key: formula for key, formula in self._derivation.formulas.items()},
        )
        return (
            f'<h3 style="color: {self._theme.error}">{OUT_OF_DATE}: derivation</h3>'
            f'<div style="color: {self._theme.faded}">{self._use(pale)}</div>'
        )

    def _html(self, description: Description) -> str:
        notes = self._notes.get(description.name, Notes())
        sections = {"Derivation": self._derivation_html()}
        sections["Proof"] = self._use(notes.body).replace("<h3>Proof</h3>", _heading("Proof"))
        if description.examples:
            titles = enumerate(map(escape, description.examples))
            links = "".join(f'<li><a href="example:{i}">{title}</a></li>' for i, title in titles)
            sections["Examples"] = f"{_heading('Examples')}<ul>{links}</ul>"
        if notes.questions:
            sections["Questions"] = _heading("Questions") + "".join(
                self._use(question) + self._folded(str(i), "Answer", answer)
                for i, (question, answer) in enumerate(notes.questions)
            )
        contents = (f'<a href="#{name}">{name}</a>' for name, html in sections.items() if f'"{name}"' in html)
        return "".join(
            [
                f"<h2>{escape(description.title)}</h2><p>{escape(description.summary)}</p>",
                f"<p><small>{' · '.join(contents)}</small></p>",
                self._use(notes.statement),
                self._folded("basics", "What is an RKHS?", notes.basics),
                *sections.values(),
            ]
        )

    def _render(self) -> None:
        place, self._formulas = self.verticalScrollBar().value(), {}
        name, word = self._sought
        notes = self._notes.get(name) if self._description and self._description.name == name else None
        if notes and word not in notes.statement.html + notes.body.html:
            self._revealed |= {str(i) for i, (_, answer) in enumerate(notes.questions) if word in answer.html}
        html = self._html(self._description) if self._description else ""
        self.show_page(Page(html, self._formulas))
        self.verticalScrollBar().setValue(place)
        if notes:
            self.moveCursor(QTextCursor.MoveOperation.Start)
            if self.find(word):
                bar = self.verticalScrollBar()
                bar.setValue(bar.value() + self.cursorRect().top() - self.viewport().height() // 3)


def _heading(anchor: str, title: str = "") -> str:
    return f'<h3><a name="{anchor}"></a>{title or anchor}</h3>'
