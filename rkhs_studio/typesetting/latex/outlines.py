"""The outlines of characters, as paths of PDF."""

from collections.abc import Iterable
from typing import Any

from fontTools.pens.basePen import BasePen
from fontTools.ttLib import TTFont

from rkhs_studio.typesetting.fonts import SANS, SERIF, faces_for

Point = tuple[float, float]


def outlines(signs: Iterable[str]) -> dict[str, tuple[int, str]]:
    """For each character that a font has, its width and its path, in thousandths of an em."""
    faces, drawn = faces_for(signs, first=(SERIF, SANS)), {}
    for face in set(faces.values()):
        with TTFont(face.path, fontNumber=0, lazy=True) as font:
            shapes, names, scale = (
                font.getGlyphSet(),
                font.getBestCmap() or {},
                1000 / font["head"].unitsPerEm,
            )
            for sign in (sign for sign in faces if faces[sign] == face and ord(sign) in names):
                shape = shapes[names[ord(sign)]]
                shape.draw(pen := _PathPen(shapes, scale))
                if pen.steps:  # A font of colored pictures has none.
                    drawn[sign] = round(shape.width * scale), " ".join(pen.steps)
    return drawn


class _PathPen(BasePen):  # type: ignore[misc]
    def __init__(self, shapes: Any, scale: float) -> None:
        super().__init__(shapes)
        self.scale = scale
        self.steps: list[str] = []

    def _add(self, operator: str, *points: Point) -> None:
        self.steps += [*(f"{x * self.scale:.0f} {y * self.scale:.0f}" for x, y in points), operator]

    def _moveTo(self, point: Point) -> None:
        self._add("m", point)

    def _lineTo(self, point: Point) -> None:
        self._add("l", point)

    def _curveToOne(self, first: Point, second: Point, end: Point) -> None:
        self._add("c", first, second, end)

    def _closePath(self) -> None:
        self._add("h")
