"""Keeps users' text as text in Markdown and in spreadsheets."""

import math
import re
from typing import Any

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|-inf")


def encoded(text: str) -> bytes:
    """UTF-8. A byte of a file's name that is no character is written as its escape, which JSON reads back."""
    return text.encode(errors="backslashreplace")


def for_markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|$&~#!])", r"\\\1", " ".join(text.splitlines()))


def for_spreadsheet(text: str) -> str:
    """Text that a spreadsheet would take for a formula gets a leading apostrophe."""
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r"))
    return f"'{text}" if is_formula and not _NUMBER.fullmatch(text) else text


def visible(value: Any, digits: int = 6) -> str:
    """A value for people to read. What is unknown is blank."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.{digits}g}"
    if isinstance(value, list | tuple):
        return ", ".join(visible(item, digits) for item in value)
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
