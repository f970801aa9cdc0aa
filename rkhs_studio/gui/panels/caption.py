"""The Caption panel: a scene's words, as far as they have been revealed."""

from collections.abc import Iterable, Sequence
from html import escape

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QFrame

from rkhs_studio.export.contents import ProofStep, Scene
from rkhs_studio.export.lecture import Beat, Paragraph, wordings
from rkhs_studio.gui.panels.browser import MathBrowser
from rkhs_studio.gui.theme import Theme
from rkhs_studio.gui.widgets import column, flat_button, label, row
from rkhs_studio.gui.worker import tasks
from rkhs_studio.gui.worker.client import Worker
from rkhs_studio.gui.worker.messages import Page
from rkhs_studio.typesetting.formulas import Typeset
from rkhs_studio.typesetting.passages import passage_html

_MOST_KEPT = 2000


class CaptionPanel(QFrame):
    def __init__(self, theme: Theme, worker: Worker) -> None:
        super().__init__()
        self._theme, self._worker = theme, worker
        self._pages: dict[str, Page] = {}
        self._name = ""
        #: Those in sight, and those that come next.
        self._texts: list[str] = []
        #: Those that later scenes will need.
        self._coming: list[str] = []
        self._is_preparing = False
        self._wordings: list[list[Paragraph]] = [[]]
        self.text = MathBrowser(theme)
        self.text.setAccessibleName("Caption")
        self.text.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.text.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.back, self.next = flat_button("◀", name="Back"), flat_button("▶", name="Next")
        self.leave, self.position = flat_button("Leave", name="Leave the presentation"), label(role="muted")
        self.setLayout(
            column(self.text, row(self.back, self.next, self.position, None, self.leave, margin=3), gap=0)
        )
        self.setFocusProxy(self.next)
        self.pause = QTimer(self, singleShot=True, interval=0)
        self.pause.timeout.connect(self._render)
        self.text.outdated.connect(self.pause.start)

    @property
    def is_typeset(self) -> bool:
        """Whether the words in hand have their formulas."""
        return all(paragraph.text in self._pages for paragraph in self._wordings[0])

    def prepare(self, texts: Iterable[str]) -> None:
        """Has them typeset, one at a time, whenever the worker has nothing else to do."""
        self._coming = [text for text in dict.fromkeys(texts) if text not in self._pages]
        self._prepare_next()

    def _prepare_next(self) -> None:
        if self._coming and not self._is_preparing:
            self._is_preparing, task = True, tasks.passages([self._coming.pop(0)])
            self._worker.submit(
                task, owner=self, can_wait=True, done=self._prepared, failed=lambda _: self._prepared({})
            )

    def _prepared(self, pages: dict[str, Page]) -> None:
        self._is_preparing = False
        self._got_pages(pages)
        self._prepare_next()

    def show_scene(self, scene: Scene, steps: Sequence[ProofStep], beat: Beat, position: str) -> None:
        self.position.setText(position)
        self.leave.setVisible(self._theme.is_large)
        choices = list(wordings(scene, steps, beat))
        if (scene.name, choices) != (self._name, self._wordings):
            self._name, self._wordings = scene.name, choices
            if len(self._pages) > _MOST_KEPT:
                self._pages = {}
            coming = [step.text for step in steps[beat.steps :][:3]]
            self.pause.start()
            self._texts = [*(paragraph.text for paragraph in choices[0]), *coming]

    def _got_pages(self, pages: dict[str, Page]) -> None:
        self._pages |= pages
        if any(paragraph.text in pages for paragraph in self._wordings[0]):
            self.pause.start()

    def _render(self) -> None:
        if not self.isVisible():
            return
        if missing := [text for text in self._texts if text not in self._pages]:
            self._worker.submit(tasks.passages(missing), key="caption", owner=self, done=self._got_pages)
        for paragraphs in self._wordings:
            html = f'<h3 style="margin: 0">{escape(self._name)}</h3>'
            formulas: dict[str, Typeset] = {}
            for paragraph in paragraphs:
                page = self._pages.get(paragraph.text) or Page(passage_html(paragraph.text, lambda *_: " … "))
                formulas |= page.formulas
                html += self._html(paragraph, page.html)
            self.text.show_page(Page(html, formulas))
            if self.text.document().size().height() <= self.text.viewport().height():
                return
        if any(paragraph.is_news for paragraph in paragraphs):
            self.text.verticalScrollBar().setValue(self.text.verticalScrollBar().maximum())

    def showEvent(self, event: QShowEvent) -> None:
        self.pause.start()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.pause.start()

    def _html(self, paragraph: Paragraph, text: str) -> str:
        colors = self._theme.colors
        text = f"<b>{escape(paragraph.lead)}</b> {text}" if paragraph.lead else text
        if paragraph.color is None:
            return f'<table width="100%" style="margin-top: 5px"><tr><td>{text}</td></tr></table>'
        bar = colors.color(paragraph.color)
        pairs = zip(bytes.fromhex(bar[1:]), bytes.fromhex(colors.paper[1:]), strict=True)
        tint = "#" + bytes((own + 9 * paper) // 10 for own, paper in pairs).hex()
        return (
            f'<table width="100%" cellspacing="0" style="margin-top: 7px"><tr><td bgcolor="{bar}" width="1" '
            f'style="padding: 2px"></td><td bgcolor="{tint}" '
            f'style="padding: 4px 7px">{text}</td></tr></table>'
        )
