"""Quotes the words of a command, so that the shell passes each of them on unchanged."""

import os
import re
import shlex
from collections.abc import Iterable

#: PowerShell takes typographic quotes for plain ones.
_SINGLE_QUOTE = re.compile("['‘’‚‛]")
_IN_DOUBLE_QUOTES = re.compile('[`$"“”„]')
_CONTROL = re.compile("[\x00-\x1f\x7f\ud800-\udfff]")
_ESCAPES = {"\n": "`n", "\r": "`r", "\t": "`t"}
_BARE = re.compile(r"[A-Za-z][\w.-]*|--[a-z][\w-]*(=\w+)?", re.ASCII)
#: False in Windows PowerShell 5.1 and up to 7.2, which hand a word to a program without escaping it.
_ESCAPES_BY_ITSELF = "$PSNativeCommandArgumentPassing -in 'Windows','Standard'"


def for_posix(words: Iterable[str]) -> str:
    return " ".join(map(_posix_word, words))


def for_powershell(words: Iterable[str]) -> str:
    return " ".join(map(_powershell_word, words))


def _posix_word(word: str) -> str:
    """The bytes of a file's name that are no characters cannot be pasted, so printf makes them."""
    if not re.search("[\udc80-\udcff]", word):
        return shlex.quote(word)
    return "".join(
        "\"$(printf '" + "".join(f"\\{byte:o}" for byte in os.fsencode(part)) + "')\""
        if i % 2
        else shlex.quote(part)
        for i, part in enumerate(re.split("([\udc80-\udcff]+)", word))
    )


def _powershell_word(word: str) -> str:
    if _BARE.fullmatch(word):
        return word
    if '"' in word or (word.endswith("\\") and re.search(r"\s", word)):
        # The C runtime reads "" within quotes as one. Unlike \", that keeps PowerShell's count of quotes.
        quoted = '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '""') + '"'
        return f"$(if ({_ESCAPES_BY_ITSELF}) {{ {_literal(word)} }} else {{ {_literal(quoted)} }})"
    return _literal(word)


def _literal(text: str) -> str:
    """A PowerShell string on one line, with no tab: pasted into a console, a tab would complete a name."""
    if not _CONTROL.search(text):
        return "'" + _SINGLE_QUOTE.sub(r"\g<0>\g<0>", text) + "'"
    text = _IN_DOUBLE_QUOTES.sub(r"`\g<0>", text)
    return '"' + _CONTROL.sub(lambda sign: _ESCAPES.get(sign[0], f"$([char]{ord(sign[0])})"), text) + '"'
