"""Knows a file's format by its first bytes, whatever it is called, and has it read."""

import re
from collections.abc import Callable
from dataclasses import replace

from rkhs_studio.data import described, variables
from rkhs_studio.data.archives import unpacked, zipped_names
from rkhs_studio.data.held import VERBATIM_FORMAT
from rkhs_studio.data.options import Options
from rkhs_studio.data.table import DataTable
from rkhs_studio.data.text import as_utf8, read_text
from rkhs_studio.data.typed import as_lines
from rkhs_studio.errors import InputError
from rkhs_studio.words import first_few

#: For a dialog that opens files.
SUFFIXES = [
    "csv",
    "tsv",
    "tab",
    "txt",
    "dat",
    "data",
    "xlsx",
    "xlsm",
    "xlsb",
    "xls",
    "ods",
    "parquet",
    "feather",
    "arrow",
    "arff",
    "libsvm",
    "svm",
    "mat",
    "npy",
    "npz",
    "dta",
    "sav",
    "zsav",
    "mtx",
    "json",
    "jsonl",
    "gz",
    "bz2",
    "xz",
    "zip",
]

_Reader = Callable[[str, bytes, Options], DataTable]
_BINARY: list[tuple[bytes, str, _Reader]] = [
    (rb"\x93NUMPY", "array", variables.read_npy),
    (rb"MATLAB \d\.\d MAT-file", "MATLAB file", variables.read_matlab),
    (rb"PAR1[\0-\x1f]", "Parquet file", described.read_parquet),
    (rb"ARROW1\0", "Arrow file", described.read_arrow),
    (rb"<stata_dta>|[\x66-\x73][\0-\x02]\x01", "Stata file", described.read_stata),
    (rb"\$FL[23]@", "SPSS file", described.read_spss),
]
_PAIR = rb"[ \t]+(?:qid|\d+):[-+.\deE]+"
_TEXTUAL: list[tuple[bytes, str, _Reader]] = [
    (rb"%%MatrixMarket", "Matrix Market file", described.read_matrix_market),
    (rb"(?i)(?:\s|%[^\n]*+)*+@relation\b", "ARFF file", described.read_arff),
    (rb"(?:\s|(?:```|//)[^\n]*+)*+(?:\[\s*)?\{\s*\"", "JSON file", described.read_json),
]
_LIBSVM = re.compile(rb"(?:[-+.\deE]+(?:%s)*+)?\s*(?:#.*)?" % _PAIR)
_REFUSED = [
    (rb"\x80[\x02-\x05]", "a pickle, which could run code"),
    (rb"\x89HDF", "an HDF5 file"),
    (rb"RD[XAB][23]\n|X\n\0\0\0", "one of R's data files"),
    (rb"%PDF-", "a PDF document"),
    (rb"(?s).{257}ustar", "a tar archive"),
    (rb"(?i)\s*<(?:\?xml|!doctype|html|table)\b", "a web page or XML"),
]
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_MOST_NESTED = 2


def read_file(name: str, raw: bytes, options: Options, most_rows: int | None, depth: int = 0) -> DataTable:
    parts = zipped_names(raw)
    if raw.startswith(b"\xd0\xcf\x11\xe0") or _WORKBOOK_PARTS & set(parts):
        from rkhs_studio.data.workbook import read_workbook

        return read_workbook(name, raw, options, most_rows)
    if parts and all(part.endswith(".npy") for part in parts):
        return _by_library("archive of arrays", variables.read_npz, name, raw, options)
    if depth < _MOST_NESTED and (member := unpacked(name, raw, options.sheet)):
        inner = replace(options, sheet=None) if member.choices else options
        table = read_file(name, member.content, inner, most_rows, depth + 1)
        if not member.choices:
            return table
        note = f"Read the file '{member.name}' of {first_few(member.choices)}. Set sheet to read another."
        notes = table.notes if options.sheet else [note, *table.notes]
        return replace(table, how=f"file '{member.name}', {table.how}", notes=notes, sheets=member.choices)
    for start, what, read in _BINARY:
        if re.match(start, raw):
            return _by_library(what, read, name, raw, options)
    for start, what in _REFUSED:
        if re.match(start, raw):
            raise InputError(f"this is {what}, and is not read. Save the table as CSV or Parquet.")
    text, notes = as_utf8(raw, options.encoding)
    table = read_utf8(name, text, options, most_rows)
    return replace(table, notes=notes + table.notes)


def read_utf8(name: str, raw: bytes, options: Options, most_rows: int | None) -> DataTable:
    if raw.startswith(f'{{"format": "{VERBATIM_FORMAT}"'.encode()):
        from rkhs_studio.data.verbatim import read_verbatim

        return read_verbatim(name, raw, options, most_rows)
    for start, what, read in _TEXTUAL:
        if re.match(start, raw):
            return _by_library(what, read, name, raw, options)
    if options.separator == "auto" and _is_libsvm(raw):
        return _by_library("libsvm file", described.read_libsvm, name, raw, options)
    if re.match(rb"\s*(?:[\[(]|(?:np\.)?array\()|[^\n]*+\Z", raw):
        raw = as_lines(raw.decode()).encode()
    return read_text(name, raw, options, most_rows)


def is_delimited(start: bytes) -> bool:
    """Whether a file that starts so is a table in plain text."""
    starts = [
        rb"PK\x03\x04|\xd0\xcf|\x1f\x8b|\xfd7zXZ|BZh\d1AY",
        *(row[0] for row in _BINARY + _TEXTUAL + _REFUSED),
    ]
    return not any(re.match(known, start) for known in starts) and not _is_libsvm(start)


def _is_libsvm(raw: bytes) -> bool:
    """Each line is a label and pairs such as 3:0.5. A number beside a time, as in 1 10:30, looks the same."""
    lines = raw[:1_000_000].splitlines()[:50]
    if not all(map(_LIBSVM.fullmatch, lines[:-1] or lines)):
        return False
    pairs = [pair for line in lines for pair in re.findall(_PAIR, line.partition(b"#")[0])]
    return not all(re.fullmatch(rb"\s+\d\d?:\d\d", pair) for pair in pairs)


def _by_library(what: str, read: _Reader, name: str, raw: bytes, options: Options) -> DataTable:
    try:
        return read(name, raw, options)
    except (InputError, MemoryError):
        raise
    except BaseException as error:  # A damaged file fails in its library in many ways, by Rust's panics too.
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        raise InputError(f"this {what} cannot be read: {str(error).partition(chr(10))[0][:200]}") from None
