"""What a cell says: a number in one of the ways that people write it, a missing value, or a word."""

import math
import re
from typing import NamedTuple

from rkhs_studio.caches import cached

_MARKS = """na n/a n.a. n.a nan -nan null none nil missing ? ?? - -- --- – — . .. ... * ** *** **** *****
    <na> nd n.d. \\n #n/a #na #null! #div/0! #value! #num! #ref! #name? #nv k.a. unknown"""
MISSING = frozenset(["", *_MARKS.split()])

_CURRENCY = r"(?:[€£¥￥₹₽₩₺₪₴₫฿]|(?:US|R|A|C|CA|NZ|HK|S|MX)?\$|USD|EUR|GBP|CHF|JPY|SEK|PLN|kr\.?|zł|Kč|Ft)"
#: A spreadsheet's accounting format shows −3 as $ (3), and 0 as $ -.
_SIGN_BEFORE_BRACKET = re.compile(rf"^{_CURRENCY}\s*\(")
_NO_MONEY = re.compile(rf"{_CURRENCY}\s*-|-\s*{_CURRENCY}")
_NUMBER = re.compile(
    rf"""(?P<open>\()?(?P<sign>[-+−–]?)\s?{_CURRENCY}?\s*(?P<inner>[-−]?)
         (?P<digits>[.,]?[0-9][0-9.,'’ \xa0\u202f]*?)
         (?:[eEdD](?P<exponent>[-+−]?[0-9]+))?(?P<after>-?)\s?(?P<percent>%)?{_CURRENCY}?(?(open)\))""",
    re.VERBOSE,
)


def _spelling(decimal: str, other: str) -> re.Pattern[str]:
    grouped = (
        rf"[1-9][0-9]{{0,2}}(?:[{other}'’ \xa0\u202f][0-9]{{3}})+|[1-9][0-9]?(?:,[0-9]{{2}})+,[0-9]{{3}}"
    )
    return re.compile(rf"(?P<whole>[0-9]*|{grouped})(?:[{decimal}](?P<part>[0-9]*))?")


_SPELLINGS = _spelling(".", ","), _spelling(",", ".")
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_PLAIN = re.compile(r"[-+]?[0-9]+")


class Reading(NamedTuple):
    """A cell's value if the decimal mark is a point, and if it is a comma. None: it is then no number."""

    point: float | None
    comma: float | None


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


@cached(4096)
def read_number(cell: str) -> Reading:
    """What a cell means with a decimal point, and with a decimal comma."""
    if _PLAIN.fullmatch(cell):
        return Reading(float(cell), float(cell))
    cell = cell.translate(_FULL_WIDTH)
    cell = cell.removeprefix("'").removeprefix('="').removesuffix('"')  # How spreadsheets guard text.
    if cell.lower().lstrip("+-−") in ("inf", "infinity", "∞"):
        return Reading(*[-math.inf if cell[0] in "-−" else math.inf] * 2)
    cell = _SIGN_BEFORE_BRACKET.sub("(", cell)
    if _NO_MONEY.fullmatch(cell):
        return Reading(0.0, 0.0)
    if len(cell) > 400 or not (match := _NUMBER.fullmatch(cell)):
        return Reading(None, None)
    is_negative = match["sign"] not in "+" or match["inner"] or match["after"] or match["open"]
    exponent = int((match["exponent"] or "0").replace("−", "-")) - 2 * bool(match["percent"])

    def value(spelling: re.Pattern[str]) -> float | None:
        if not (parts := spelling.fullmatch(match["digits"])):
            return None
        whole = re.sub(r"\D", "", parts["whole"])
        return float(f"{'-' if is_negative else ''}0{whole}.{parts['part'] or 0}e{exponent}")

    return Reading(*map(value, _SPELLINGS))


def is_number(cell: str) -> bool:
    return read_number(cell) != (None, None)


def is_word(cell: str) -> bool:
    return not is_missing(cell) and not is_number(cell)
