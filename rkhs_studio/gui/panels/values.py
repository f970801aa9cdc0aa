"""A result's values at a glance: a tile for each, with its label above it and its meaning on hover."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QPalette
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from rkhs_studio.arrays import Indices
from rkhs_studio.gui.widgets import tip
from rkhs_studio.plugin.glossary import Glossary
from rkhs_studio.typesetting.escaping import visible

_PADDING, _GAP, _WIDEST = 10, 8, 300


@dataclass(frozen=True)
class Tile:
    #: The value's place among all the result's values, the empty ones too.
    place: int
    label: str
    text: str
    pinned: str
    tip: str


def tiles_of(values: Mapping[str, Any], pinned: Mapping[str, Any], glossary: Glossary) -> list[Tile]:
    tiles = []
    for place, (key, value) in enumerate(values.items()):
        if text := glossary.text(key, value):
            term, before = glossary.term(key), glossary.text(key, pinned.get(key))
            about = tip(f"{term.meaning}\n{key} = {visible(value, 17)[:2000]}".strip())
            tiles.append(Tile(place, term.label, text, f"pinned {before}" if before else "", about))
    return tiles


class ValueTiles(QListWidget):
    def __init__(self) -> None:
        super().__init__()
        self.tiles: list[Tile] = []
        self.setObjectName("values")
        self.setAccessibleName("Values")
        self.setFlow(QListWidget.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setItemDelegate(_TilePainter(self))

    def show_tiles(self, tiles: list[Tile]) -> None:
        """While the labels stay, so does the selection, and no tile shrinks: they hold still in a drag."""
        if [tile.label for tile in tiles] != [tile.label for tile in self.tiles]:
            self.clear()
            for _ in tiles:
                self.addItem(QListWidgetItem())
        self.tiles = tiles
        small, large = map(QFontMetrics, self.fonts())
        for row, tile in enumerate(tiles):
            item = self.item(row)
            below = large.horizontalAdvance(tile.text) + 1
            below += _GAP + small.horizontalAdvance(tile.pinned) if tile.pinned else 0
            width = min(max(small.horizontalAdvance(tile.label) + 1, below), _WIDEST) + 2 * _PADDING
            item.setSizeHint(QSize(max(width, item.sizeHint().width()), small.height() + large.height() + 8))
            item.setText(f"{tile.label}: {tile.text} {tile.pinned}".strip())
            item.setToolTip(tile.tip)

    def changeEvent(self, event: QEvent) -> None:
        """The tiles are measured anew as a presentation begins or ends."""
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            tiles, self.tiles = self.tiles, []
            self.show_tiles(tiles)

    def chosen(self) -> Indices:
        """The places of the selected values."""
        return np.array(sorted(self.tiles[index.row()].place for index in self.selectedIndexes()), np.intp)

    def fonts(self) -> tuple[QFont, QFont]:
        """A label's, and a value's."""
        small, large = QFont(self.font()), QFont(self.font())
        small.setPointSizeF(small.pointSizeF() * 0.92)
        large.setPointSizeF(large.pointSizeF() * 1.15)
        return small, large


class _TilePainter(QStyledItemDelegate):
    def __init__(self, view: ValueTiles) -> None:
        super().__init__(view)
        self._view = view

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        tile, (small, large), palette = self._view.tiles[index.row()], self._view.fonts(), option.palette
        if option.state & (QStyle.StateFlag.State_Selected | QStyle.StateFlag.State_HasFocus):
            shade = palette.color(QPalette.ColorRole.Highlight)
            shade.setAlpha(60 if option.state & QStyle.StateFlag.State_Selected else 20)
            painter.fillRect(option.rect, shade)
        place = option.rect.adjusted(_PADDING, 4, -_PADDING, -4)
        top, bottom = Qt.AlignmentFlag.AlignTop, Qt.AlignmentFlag.AlignBottom
        text = QFontMetrics(large).elidedText(tile.text, Qt.TextElideMode.ElideRight, place.width())
        painter.setFont(large)
        painter.setPen(palette.color(QPalette.ColorRole.Text))
        painter.drawText(place, bottom, text)
        painter.setFont(small)
        painter.setPen(palette.color(QPalette.ColorRole.PlaceholderText))
        painter.drawText(place, top, tile.label)
        place.adjust(QFontMetrics(large).horizontalAdvance(text) + _GAP, 0, 0, -1)
        painter.drawText(place, bottom, tile.pinned)
