"""Where the panels are: the usual layout, the user's own, and the bare one of a presentation."""

from collections.abc import Mapping

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtWidgets import QDockWidget, QMainWindow, QWidget

from rkhs_studio.gui.panels.stage import Stage
from rkhs_studio.gui.theme import Theme

_Area = Qt.DockWidgetArea
_SIDE_SHARE = 0.33


class Docks:
    def __init__(
        self, window: QMainWindow, panels: Mapping[str, QWidget], stage: Stage, theme: Theme
    ) -> None:
        self._window, self._stage, self._theme = window, stage, theme
        self._before_presenting: tuple[QByteArray, Qt.WindowState] | None = None
        self.by_title: dict[str, QDockWidget] = {}
        for title, panel in panels.items():
            self.by_title[title] = dock = QDockWidget(title, window)
            dock.setObjectName(title)
            dock.setWidget(panel)
        window.setAnimated(False)
        window.setCorner(Qt.Corner.BottomLeftCorner, _Area.LeftDockWidgetArea)
        window.setCorner(Qt.Corner.BottomRightCorner, _Area.RightDockWidgetArea)

    def reset(self) -> None:
        window = self._window
        topics, parameters, tables, notes, *_ = self.by_title.values()
        left, bottom, right = _Area.LeftDockWidgetArea, _Area.BottomDockWidgetArea, _Area.RightDockWidgetArea
        for dock, area in ((topics, left), (parameters, left), (tables, bottom), (notes, right)):
            dock.setFloating(False)
            window.addDockWidget(area, dock)
            dock.show()
        self._add_lecture_docks()
        widths, heights = [262, max(290, window.width() // 5)], [262, window.height() - 322, 112]
        window.resizeDocks([parameters, notes], widths, Qt.Orientation.Horizontal)
        window.resizeDocks([topics, parameters, tables], heights, Qt.Orientation.Vertical)
        self._stage.use_layouts({})

    def _add_lecture_docks(self) -> None:
        """They wait behind the topics and the notes."""
        for title, front in (("Scenes", self.by_title["Topics"]), ("Caption", self.by_title["Notes"])):
            dock = self.by_title[title]
            dock.setFloating(False)
            self._window.addDockWidget(self._window.dockWidgetArea(front), dock)
            if front.isVisibleTo(self._window) and not front.isFloating():
                self._window.tabifyDockWidget(front, dock)
            dock.setVisible(title == "Scenes")
            front.raise_()

    def bring_forward(self, title: str) -> None:
        """Unless a presentation has put the panels away."""
        if not self._before_presenting:
            self.by_title[title].show()
            if layout := self._window.layout():  # Until then the panel has no tab to raise.
                layout.activate()
            self.by_title[title].raise_()

    def layout(self) -> dict[str, str]:
        state = self._before_presenting[0] if self._before_presenting else self._window.saveState()
        return self._stage.layouts() | {"window": bytes(state.toBase64().data()).decode()}

    def restore(self, layout: Mapping[str, str]) -> None:
        if "window" in layout and not self._before_presenting:
            self._window.restoreState(state := QByteArray.fromBase64(layout["window"].encode()))
            if not state.contains("Scenes".encode("utf-16-be")):  # Qt would squeeze in a dock that it lacks.
                self._add_lecture_docks()
            self._stage.use_layouts({key: state for key, state in layout.items() if ":" in key})

    def focus(self, title: str) -> None:
        dock = self.by_title[title]
        dock.show()
        dock.raise_()
        if panel := dock.widget():
            panel.setFocus(Qt.FocusReason.ShortcutFocusReason)

    def present(self, is_on: bool) -> None:
        """Large text, and only the plots, the caption and the form."""
        window = self._window
        if is_on == (self._before_presenting is not None):
            return
        window.menuBar().setVisible(not is_on)
        self._stage.top.setVisible(not is_on)
        side = [self.by_title["Caption"], self.by_title["Parameters"]]
        for dock in side:
            dock.setTitleBarWidget(QWidget(dock) if is_on else None)  # type: ignore[arg-type]
        if self._before_presenting:
            (state, shape), self._before_presenting = self._before_presenting, None
            self._theme.set(is_large=False)
            window.setWindowState(shape)
            window.restoreState(state)
            return
        self._before_presenting = window.saveState(), window.windowState()
        for dock in self.by_title.values():
            dock.hide()
        for dock in side:
            dock.setFloating(False)
            window.addDockWidget(_Area.LeftDockWidgetArea, dock)
        self._theme.set(is_large=True)
        window.showFullScreen()
        self.show_side(True)

    def show_side(self, is_shown: bool) -> None:
        """In a presentation, the column with the caption and the form."""
        side = [self.by_title["Caption"], self.by_title["Parameters"]]
        if self._before_presenting and side[0].isHidden() == is_shown:
            for dock in side:
                dock.setVisible(is_shown)
            width = round(_SIDE_SHARE * self._window.screen().size().width())
            self._window.resizeDocks(side, [width, width], Qt.Orientation.Horizontal)
