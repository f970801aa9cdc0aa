"""Finds fonts, among matplotlib's and the system's, for the characters that the usual one lacks."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import matplotlib as mpl
from matplotlib.font_manager import findSystemFonts, ttfFontProperty
from matplotlib.ft2font import FT2Font

_BUNDLED = Path(mpl.get_data_path()) / "fonts" / "ttf"
#: The font of figures. A title is bold, and the bold font has fewer glyphs.
SANS, SANS_BOLD = str(_BUNDLED / "DejaVuSans.ttf"), str(_BUNDLED / "DejaVuSans-Bold.ttf")
#: The nearest to LaTeX's own fonts that has the other alphabets, and most signs.
SERIF = str(_BUNDLED / "STIXGeneral.ttf")


@dataclass(frozen=True)
class Face:
    path: str
    family: str
    is_regular: bool

    @property
    def is_truetype(self) -> bool:
        """Whether its outlines are TrueType's, and not PostScript's. The file's ending does not tell."""
        from fontTools.ttLib import TTFont

        with TTFont(self.path, fontNumber=0, lazy=True) as font:
            return "glyf" in font


def lacking(path: str, signs: Iterable[str]) -> set[str]:
    font = FT2Font(path)
    return {sign for sign in signs if not font.get_char_index(ord(sign))}


def faces_for(signs: Iterable[str], first: Iterable[str] = ()) -> dict[str, Face]:
    """A font for each character that any has: one of the `first`, or else the one that has the most of them.

    Few fonts keep a word from being set in several.
    """
    left = set(signs)
    chosen: dict[str, Face] = {}
    for path in first:
        chosen |= dict.fromkeys(left - lacking(path, left), _face(path))
        left -= set(chosen)
    covered = {face: left - lacking(face.path, left) for face in _installed()} if left else {}
    while covered := {face: has & left for face, has in covered.items() if has & left}:
        best = max(covered, key=lambda face: len(covered[face]))
        chosen |= dict.fromkeys(covered[best], best)
        left -= covered[best]
    return chosen


def _face(path: str) -> Face:
    entry = ttfFontProperty(FT2Font(path))
    return Face(path, entry.name, (entry.style, entry.weight, entry.stretch) == ("normal", 400, "normal"))


@cache
def _installed() -> list[Face]:
    """The best come first. matplotlib's own list is a cache, which lacks any font installed since."""
    faces = []
    for path in [SERIF, *sorted(findSystemFonts())]:
        try:
            face = _face(path)
        except Exception:  # A damaged font, or one of pictures, fails in many ways.
            continue
        # "Last Resort" has a placeholder for every character, and macOS hides fonts behind a dot.
        if not face.family.replace(" ", "").startswith(("LastResort", ".")):
            faces.append(face)
    return sorted(faces, key=lambda face: (not face.is_regular, "Sans" not in face.family))
