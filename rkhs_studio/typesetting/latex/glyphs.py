"""Characters for which pdfLaTeX has no font: their outlines go into the file that uses them.

The text keeps the characters themselves, so it can be edited, and XeLaTeX and LuaLaTeX take them from the
document's own fonts.
"""

import unicodedata
from collections.abc import Iterable

from rkhs_studio.typesetting.latex.text import is_unknown, known_width

_CODE_WIDTH = 3.2

# LaTeX looks a character up as the command "u8:" and its bytes. The two hidden full stops carry the
# character for search and copying, and a stroke around the outline makes it bold.
_MACROS = r"""% pdfLaTeX has no font for some characters below, so these lines draw them.
\def\rkhsdefine#1{\protected\expandafter\def\csname u8:\detokenize{#1}\endcsname}%
\def\rkhssize{\csname f@size\endcsname}%
\def\rkhsdraw#1#2#3{\leavevmode\hbox to\dimexpr\rkhssize pt*#2/1000\relax{\vphantom{Ay}%
\pdfliteral{q \rkhssize\space 0 0 \rkhssize\space 0 0 cm .001 0 0 .001 0 0 cm #3
\ifnum\pdfstrcmp{\csname f@series\endcsname}{m}=0 f\else 30 w B\fi\space Q}%
\pdfliteral page{/Span<</ActualText<FEFF#1>>>BDC 3 Tr}.\hss.\pdfliteral page{0 Tr EMC}}}%
\def\rkhscode#1{\mbox{\scriptsize[#1]}}%
"""


class Glyphs:
    """One that no font has, or that runs from right to left, is shown as its code point."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._unknown = sorted(filter(is_unknown, {sign for text in texts for sign in text}))
        drawn = [sign for sign in self._unknown if unicodedata.bidirectional(sign) not in ("R", "AL")]
        self._outlines: dict[str, tuple[int, str]] = {}
        if drawn:
            from rkhs_studio.typesetting.latex.outlines import outlines

            self._outlines = outlines(drawn)

    def width(self, sign: str) -> float:
        """In em."""
        if sign in self._outlines:
            return (
                1.03 * self._outlines[sign][0] / 1000
            )  # At 12 points, Computer Modern's em is less than 12.
        return _CODE_WIDTH if is_unknown(sign) else known_width(sign)

    @property
    def definitions(self) -> str:
        """What must come before the text, if anything. It may stand within the document."""
        lines = [rf"\rkhsdefine{{{sign}}}{{{self._drawing(sign)}}}%" + "\n" for sign in self._unknown]
        return _MACROS + "".join(lines) if lines else ""

    def _drawing(self, sign: str) -> str:
        if sign not in self._outlines:
            return rf"\rkhscode{{{ord(sign):04X}}}"
        width, path = self._outlines[sign]
        return rf"\rkhsdraw{{{sign.encode('utf-16-be').hex()}}}{{{width}}}{{{path}}}"
