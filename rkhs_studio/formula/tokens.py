"""Text to tokens. What people type (2xy, |x|, x², π) is settled here, so that the grammar stays plain."""

import re
from collections.abc import Collection, Iterator

from lark import Token

from rkhs_studio.errors import InputError, did_you_mean
from rkhs_studio.formula.names import ALIASES, CONSTANTS, FUNCTIONS, KERNELS, VECTORS

_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
_PLAIN = str.maketrans("−–—×·⋅∗÷₀₁₂₃₄₅₆₇₈₉" + _RAISED, "---****/01234567890123456789-")
_LETTER = rf"[^\W\d{_RAISED}π]"
_TOKEN = re.compile(
    rf"""(?P<NUMBER>(?:[0-9]+(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?)
       |(?P<RAISED>[{_RAISED}]+) |(?P<NAME>[π∞]|{_LETTER}(?:{_LETTER}|[0-9])*)
       |(?P<_POWER>\^|\*\*) |(?P<TIMES>[*×·⋅∗]) |(?P<OVER>[/÷]) |(?P<_PLUS>\+) |(?P<_MINUS>[-−–—])
       |(?P<COMPARE><=|>=|==|!=|[<>=≤≥≠]) |(?P<_BANG>!) |(?P<_ROOT>√) |(?P<_DOTS>\.\.) |(?P<_COMMA>,)
       |(?P<_OPEN>[(\[{{]) |(?P<_CLOSE>[)\]}}]) |(?P<BAR>[|∣]) |(?P<NORM>[‖∥]) |(?P<OTHER>\S)""",
    re.VERBOSE,
)
_COORDINATE = re.compile(r"([a-z])_?([1-9][0-9]{0,5})")
_ENDS_A_VALUE = ("NUMBER", "SYMBOL", "_CLOSE", "_BAR_CLOSE", "_BANG")
_STARTS_A_VALUE = ("NUMBER", "SYMBOL", "FUNCTION", "KERNEL", "_OPEN", "_ROOT")
_MAX_NAME = 64
_CLOSER = {"(": ")", "[": "]", "{": "}"}


def error_at(text: str, place: int, message: str) -> InputError:
    """An error that shows the formula with a caret under the place at fault."""
    start = max(0, place - 40)
    shown = ("…" if start else "") + re.sub(r"\s", " ", text[start : place + 40])
    return InputError(f"{shown}\n{' ' * (place - start + bool(start))}^ {message}")


def token(kind: str, value: str, place: int) -> Token:
    return Token(kind, value, start_pos=place)


def place_of(token: Token) -> int:
    return token.start_pos or 0


def scan(text: str, start: int, stop: int) -> Iterator[Token]:
    """The raw tokens of a stretch of the text."""
    for match in _TOKEN.finditer(text, start, stop):
        kind, value, place = str(match.lastgroup), match[0].translate(_PLAIN), match.start()
        if kind == "OTHER":
            hint = " Type formulas without LaTeX's backslashes." if value == "\\" else ""
            raise error_at(text, place, f"Unexpected character {value!r}.{hint}")
        if kind == "RAISED":
            yield token("_POWER", "^", place)
            if value.startswith("-"):
                yield token("_MINUS", "-", place)
            if not (digits := value.removeprefix("-")).isdigit():
                raise error_at(text, place, "This exponent is not a number.")
            yield token("NUMBER", digits, place)
        else:
            yield token(kind, value, place)


def tokens(text: str, raw: list[Token], symbols: Collection[str]) -> list[Token]:
    """The tokens that the grammar reads. `symbols` are the variables and constants that have a value."""
    indices = {  # Those of sums and integrals, which are named only after the term that uses them.
        name.value
        for before, name, after in zip(raw, raw[1:], raw[2:], strict=False)
        if (before.type, name.type, after.type) == ("_COMMA", "NAME", "_COMMA")
    }
    named: list[Token] = []
    callers: list[str] = []
    for current, after in zip(raw, [*raw[1:], token("END", "", 0)], strict=False):
        if current.type == "_OPEN":
            callers.append(named[-1].type if named else "")
        elif current.type == "_CLOSE" and callers:
            callers.pop()
        if current.type != "NAME":
            named.append(current)
        elif after.value == "=" and callers[-1:] == ["KERNEL"]:
            named.append(current.update("KEY"))
        else:
            named += _Namer(text, {*symbols, *indices}).split(current, after.type == "_OPEN")
    return _pair_bars(text, named)


class _Namer:
    """Reads a run of letters as one name, or as a product of names such as `xy` or `xsin`."""

    def __init__(self, text: str, symbols: set[str]) -> None:
        self.text, self.symbols = text, symbols

    def split(self, word: Token, is_called: bool) -> list[Token]:
        name, place = word.value, place_of(word)
        function = self._function(name, place)
        if function and is_called and name in self.symbols:
            raise error_at(
                self.text, place, f"'{name}' is both your constant and a function. Write {name}*(…)."
            )
        if function and name not in self.symbols:
            if not is_called and function.type == "FUNCTION":
                example = f"{function.value}(x) or {function.value}(x)^2"
                raise error_at(self.text, place, f"'{name}' needs parentheses, as in {example}.")
            return [function]
        if len(name) > _MAX_NAME:
            raise error_at(self.text, place, f"This name is too long: the limit is {_MAX_NAME} letters.")
        pieces: dict[int, list[Token]] = {len(name): []}  # How to read the name from each letter on.
        for start in reversed(range(len(name))):
            for stop in sorted(pieces):  # The longest name wins, and a function over any.
                if stop > start and (symbol := self._symbol(name[start:stop])):
                    pieces[start] = [token("SYMBOL", symbol, place + start), *pieces[stop]]
            if is_called and (last := self._function(name[start:], place + start)):
                pieces[start] = [last]
        if 0 not in pieces:
            raise error_at(self.text, place, self._unknown(name, is_called))
        return pieces[0]

    def _symbol(self, name: str) -> str | None:
        if name in self.symbols:
            return name
        lower = ALIASES.get(name.lower(), name.lower())
        coordinate = _COORDINATE.fullmatch(lower)
        if coordinate and coordinate[1] in VECTORS and coordinate[1] in self.symbols:
            return coordinate[1] + coordinate[2]
        return lower if lower in CONSTANTS or (lower in VECTORS and lower in self.symbols) else None

    @staticmethod
    def _function(name: str, place: int) -> Token | None:
        if name in KERNELS:
            return token("KERNEL", name, place)
        name = ALIASES.get(name.lower(), name.lower())
        kind = "FUNCTION" if name in FUNCTIONS else "KERNEL" if name in KERNELS else None
        return token(kind, name, place) if kind else None

    def _unknown(self, name: str, is_called: bool) -> str:
        if is_called and len(name) > 1:
            return f"Unknown function '{name}'." + did_you_mean(name, [*FUNCTIONS, *KERNELS])
        near = did_you_mean(name, [*self.symbols, *CONSTANTS, *FUNCTIONS, *KERNELS]) if len(name) > 1 else ""
        return f"'{name}' has no value.{near} Add one after a semicolon: \"; {name}=1\"."


def _marked_bar(
    bar: Token, following: str, follows_value: bool, opened: list[tuple[Token, int]], doubtful: set[int]
) -> tuple[Token, int] | None:
    """The bar as one that opens or closes, and its width; or None if it is ambiguous."""
    if opened and opened[-1][0].type == bar.type:
        width = opened.pop()[1]
        if not follows_value or (width == 2 and following != "BAR"):
            return None
        if width == 1 and bar.type == "BAR" and following in _STARTS_A_VALUE:
            doubtful.add(len(opened))
        return bar.update("_BAR_CLOSE"), width
    if follows_value and len(opened) in doubtful:
        return None
    width = 2 if bar.type == following == "BAR" else 1
    opened.append((bar, width))
    return bar.update("BAR_OPEN", "norm" if width == 2 or bar.type == "NORM" else "abs"), width


def _pair_bars(text: str, scanned: list[Token]) -> list[Token]:
    """Marks each bar as opening or closing, and checks that the brackets match."""
    nested = "Nested bars are ambiguous. Write abs(…), or put * between the factors."
    paired: list[Token] = []
    opened: list[tuple[Token, int]] = []  # Each open bracket or bar, and how many bars wide it is.
    doubtful: set[int] = set()  # Depths at which a closing bar could also have opened a nested pair.
    index = 0
    while index < len(scanned):
        current = scanned[index]
        follows_value = bool(paired) and paired[-1].type in _ENDS_A_VALUE
        width = 1
        if current.type == "_OPEN":
            opened.append((current, 1))
        elif current.type == "_CLOSE":
            if not opened:
                raise error_at(text, place_of(current), f"Unexpected '{current}': nothing was opened.")
            if _CLOSER.get(opened[-1][0].value) != current.value:
                break
            doubtful.discard(len(opened))
            opened.pop()
        elif current.type in ("BAR", "NORM"):
            following = scanned[index + 1].type if index + 1 < len(scanned) else ""
            if not (marked := _marked_bar(current, following, follows_value, opened, doubtful)):
                raise error_at(text, place_of(current), nested)
            current, width = marked
        paired.append(current)
        index += width
    if opened:
        raise error_at(text, place_of(opened[-1][0]), f"This '{opened[-1][0]}' is never closed.")
    return paired
