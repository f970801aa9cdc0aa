"""What a cell says: a number in one of the ways that people write it, a missing value, or a word."""

import math
import re
from collections.abc import Collection
from itertools import product
from typing import NamedTuple

from rkhs_studio.caches import cached

_MARKS = """na n/a n.a. n.a nan -nan null none nil missing ? ?? - -- --- – — . .. ... * ** *** **** *****
    <na> nd n.d. \\n #n/a #na #null! #div/0! #value! #num! #ref! #name? #nv k.a. unknown :"""
#: In every mix of upper and lower case, so that a million cells are looked up without a step of Python each.
MISSING = frozenset(
    "".join(letters)
    for mark in ("", *_MARKS.split())
    for letters in product(*({sign, sign.upper()} for sign in mark))
)
#: Among words, these are classes like any other.
_CLASS_NAMES = frozenset(["none", "nil", "unknown", "missing", "nd", "-", "--", "*", "**", "***"])
#: Beside these, NA is North America.
_REGIONS = frozenset(["EMEA", "APAC", "LATAM"])
#: As statistical offices mark a figure: 114 e, 87*, 5 (p), 3[1].
_FLAGGED = re.compile(r"(.{0,40}[0-9:])(?: +[bcdefnprsuz]{1,3}| ?(?:[*†‡]{1,3}|\([a-z]\)|\[\w\w?\]))")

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
#: Whole, or with a sign that can only be a decimal mark, since no group of three digits follows it.
_SIMPLE = re.compile(r"[-+]?[0-9]+|[-+]?[0-9]{1,99}([.,])(?:[0-9]{1,2}|[0-9]{4,99})")
_NO_DIGIT = re.compile(r"\D")
#: A number as programs write it.
PLAIN = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")


class Reading(NamedTuple):
    """A cell's value if the decimal mark is a point, and if it is a comma. None: it is then no number."""

    point: float | None
    comma: float | None


def is_missing(cell: str) -> bool:
    return cell in MISSING


def gaps_among_words(texts: Collection[str]) -> set[str]:
    """The texts of a column that mean a gap. Sodium, a person called Nan and Namibia's code do not."""
    gaps = {text for text in MISSING.intersection(texts) if text.lower() not in _CLASS_NAMES} - {"Na", "Nan"}
    if gaps & {"NA", "na"}:
        others = [text for text in texts if text not in gaps]
        pairs = [text for text in others if len(text) == 2 and text.isalpha() and text.lower() != "no"]
        are_codes = any(map(str.isupper, pairs)) and all(len(text) <= 5 and text.isupper() for text in others)
        if are_codes or _REGIONS & set(others):
            gaps.discard("NA")
        if len(pairs) == len(others) > 1 and all(map(str.islower, pairs)):
            gaps.discard("na")
    return gaps


def unflagged(cell: str) -> str:
    return match[1] if cell[-1:] not in "0123456789%" and (match := _FLAGGED.fullmatch(cell)) else cell


@cached(4096)
def read_number(cell: str) -> Reading:
    """What a cell means with a decimal point, and with a decimal comma."""
    if simple := _SIMPLE.fullmatch(cell):
        number = float(cell.replace(",", "."))
        return Reading(None if simple[1] == "," else number, None if simple[1] == "." else number)
    cell = cell if cell.isascii() else cell.translate(_FULL_WIDTH)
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
        whole = _NO_DIGIT.sub("", parts["whole"])
        return float(f"{'-' if is_negative else ''}0{whole}.{parts['part'] or 0}e{exponent}")

    point, comma = map(value, _SPELLINGS)
    # Who writes $1,200 or £1,200 means over a thousand.
    return Reading(
        point, None if point is not None and "," in cell and cell.lstrip("(-")[0] in "$£" else comma
    )


def is_number(cell: str) -> bool:
    return bool(PLAIN.fullmatch(cell)) or read_number(unflagged(cell)) != (None, None)


def is_word(cell: str) -> bool:
    return not is_number(cell) and not is_missing(unflagged(cell))
