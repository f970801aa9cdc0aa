"""A table is read alike at every size, though a long one is cut into cells by polars."""

import errno
import io
from unittest.mock import patch

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import example, given, settings, strategies as st

from rkhs_studio import InputError
from rkhs_studio.data import chunks, parser, text as text_reader
from rkhs_studio.data.formats import read_file
from rkhs_studio.data.held import HeldFile
from rkhs_studio.data.options import Options
from rkhs_studio.data.reading import read_table
from rkhs_studio.export import tables
from rkhs_studio.export.look import Look
from rkhs_studio.plugin.table import Table

NUMBERS = ["1", "2.5", "-3", "1e3", "7", "0.25", "12", "1.10"]
ODD = [
    "",
    "NA",
    " 4",
    "4 ",
    "1,5",
    '"1,5"',
    '"2"',
    ' "2"',
    "007",
    "$5",
    "114 e",
    "1_0",
    "inf",
    "nan",
    "x",
    "+1",
    '""',
]
WORDS = ["a", "b", "Na", "é", '"p,q"', '"say ""hi"""', "true", "2024-01-05"]
STRAYS = ['6" nail', '"big', '"two\nlines"', '"a" b', " c ", "\xa0d", "", "#1", "Total"]
LINES = [
    "",
    " ",
    "# note",
    "Source: us",
    "a{0}b{0}c",
    "{0}{0}",
    "1{0}2",
    "1{0}2{0}3{0}",
    "1{0}2{0}3{0}4",
    "1{0}2{0}a\r",
]


def outcome(raw):
    try:
        table = read_file("a.csv", raw, Options(), None)
    except InputError as error:
        return str(error)
    columns = [
        (
            name,
            column.kind,
            column.fault,
            column.remark,
            list(column.cells),
            column.values.astype(str).tolist(),
        )
        for name, column in table.columns.items()
    ]
    return columns, table.lines.tolist(), table.notes, table.left_out, table.how


@st.composite
def texts(draw):
    sign = draw(st.sampled_from(",,;\t "))
    number, word = st.sampled_from(NUMBERS * 12 + ODD), st.sampled_from(WORDS * 8 + STRAYS)
    kinds = draw(st.permutations([number, number, word]))
    lines = draw(st.lists(st.tuples(*kinds).map(sign.join), min_size=3, max_size=9))
    for line in draw(st.lists(st.sampled_from(LINES), max_size=2)):
        lines.insert(draw(st.integers(0, len(lines))), line.format(sign))
    head = draw(st.sampled_from([[], ["a{0}b{0}c"], ['A "title', "", "a{0}b{0}c", "m{0}g{0}-"]]))
    end = draw(st.sampled_from(["\n", "\r\n"]))
    return end.join([line.format(sign) for line in head] + lines) + draw(st.sampled_from(["", end]))


@settings(max_examples=120)
@given(texts())
@example('5" x\n\na,b,c\n"47","q",90\n"7","a,b",17\n"65",x,9\n"12","q","75')
@example('a,b,c\n1,"q",90\n7,"a,b",17\n6" x,p,9\n2,q,"')
@example('a,b,c\n"1","q",90\n"NA","a,b",""\n"6""x",p,"1,5"\n2,q,"3 "')
@example("1,1,a\n1,1,a\n1,1,a\n1,2,3,")
@example("1,1,a\n1,1,a\n1,1,a\n1,2,,")
@example("name,kind\np,x\nq,y\nr,x\n")
@example("x^2,b\n1,2\n3,5\n4,7\n")
@example('a,b\r\n1,"x\r\n\r\ny"\r\nNA,z\r\n+nan,"p\nq"\r\n7,z\r\n8')
@example('a,b,c\n1,x,2\n3,"y,4\n5,z",6\n7,x,8\n')
@example("a;b\n1,5;St. Ives\n2,25;x\n" + "3,5;y\n" * 200 + "1.200;z\n")
def test_the_short_and_the_long_form_of_a_table_are_equal(text):
    short = outcome(text.encode())
    with patch.multiple(text_reader, _LONG=0, _LONG_COLUMN=0):
        assert outcome(text.encode()) == short
        with patch.object(parser, "_CALL", -100):  # The text of any rows is then read from their lines.
            assert outcome(text.encode()) == short


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("padding", range(3))
def test_one_sign_beyond_ascii_is_read_right_wherever_it_stands(codec, padding):
    for size in (2**18, 2**19, 700_000):  # At the end of the start, and after it.
        text = ("1,a\n" * size)[: size - padding] + "€"
        for whole in (text, text + "1,a\n" * 70_000):
            assert text_reader.as_utf8(whole.encode(codec), None)[0].decode() == whole


@pytest.mark.parametrize("sign", ",;")
@pytest.mark.parametrize("gap", ["", "NA"])
def test_polars_reads_a_long_export_with_gaps_quotes_and_cells_of_several_lines(sign, gap):
    random = np.random.default_rng(0)
    notes = random.choice(["fine", 'a "b"; c, d', "two\nlines", "é" * 70], 3000)
    values = np.where(random.random(3000) < 0.1, np.nan, random.normal(size=3000).round(4))
    frame = pd.DataFrame({"note": notes, "value": values})
    raw = frame.to_csv(sep=sign, decimal="," if sign == ";" else ".", na_rep=gap, index=False).encode()
    with (
        patch.object(text_reader, "_LONG", 0),
        patch.object(text_reader.Grid, "of", side_effect=AssertionError("polars should take this file")),
    ):
        table = read_file("a.csv", raw, Options(), None)
    assert table.columns["note"].values.tolist() == notes.tolist()
    assert np.array_equal(table.columns["value"].numbers, values, equal_nan=True)
    assert np.array_equal(np.diff(table.lines), 1 + (notes[:-1] == "two\nlines"))


@pytest.mark.parametrize("count", [20, 3000])
def test_a_word_among_rare_numbers_is_a_fault_at_every_size(count):
    cells = ["oops", "1", "", "2", "", "3"] + [""] * count
    text = "a,b\n" + "".join(f"{row % 7}.5,{cell}\n" for row, cell in enumerate(cells))
    assert "'oops' is not a number" in read_table(text).columns["b"].fault


@pytest.mark.parametrize("long", [0, 10**9])
@pytest.mark.parametrize("late", [["02134", "00501"], ["9007199254740993", "9007199254740992"]])
def test_a_code_keeps_its_digits_though_the_first_rows_look_like_numbers(late, long):
    codes = ["0", *map(str, range(90_000, 92_000)), *late]
    raw = ("id,x\n" + "".join(f"{code},{row % 7}.5\n" for row, code in enumerate(codes))).encode()
    with patch.object(text_reader, "_LONG", long):
        assert read_file("a.csv", raw, Options(), None).columns["id"].values.tolist() == codes


@pytest.fixture(scope="module")
def joined():
    """Two files of spectra with a gap, a comment and a total, over 2 MB in all."""
    values = np.random.default_rng(0).random((40_000, 8)).round(5)
    lines = [",".join(["s", *map(str, row)]) for row in values.tolist()]
    header, total = (
        "name,400,405,410,415,420,425,430,435",
        ",".join(["Итого", *map(str, values.sum(axis=0).round(5))]),
    )
    lines = [header, *lines[:30_000], "", "# second file", header, *lines[30_000:], total, "Source: the lab"]
    return values, "\r\n".join(lines).encode()


def test_a_long_file_loses_its_second_header_and_its_total_with_a_word(joined):
    values, raw = joined
    with patch.object(text_reader.Grid, "of", side_effect=AssertionError("polars should take this file")):
        table = read_table(HeldFile("a.csv", raw))
    assert len(raw) > 2e6 and np.array_equal(table.columns["435"].numbers, values[:, -1])
    assert [row.line for row in table.left_out] == [30_003, 30_004, 40_005, 40_006]
    assert table.lines[-1] == 40_004 and "is the total of other rows" in " ".join(table.notes)


def test_pieces_of_a_file_make_up_the_whole(joined, tmp_path, monkeypatch):
    values, raw = joined
    (path := tmp_path / "a.csv").write_bytes(raw.replace("Итого".encode(), b"Total"))
    monkeypatch.setattr(chunks, "_PIECE", 1_100_000)
    pieces, shares = zip(*chunks.read_chunks(path, Options()), strict=True)
    assert len(pieces) == 3 and shares[-1] == 1
    assert np.array_equal(np.concatenate([piece.columns["400"].numbers for piece in pieces]), values[:, 0])
    assert np.array_equal(np.concatenate([piece.lines for piece in pieces]), read_table(path).lines)


def test_text_in_a_polars_frame_is_stripped_as_in_a_list():
    columns = {"a": ["\x1fx", "\u3000y\n", "z"]}
    for source in (columns, pl.DataFrame(columns)):
        assert read_table(source).columns["a"].values.tolist() == ["x", "y", "z"]


def test_a_table_of_25000_columns_opens():
    values = np.random.default_rng(0).integers(0, 99_999, (4, 25_000))
    header = ",".join(f"gene{j}" for j in range(25_000))
    text = f"{header},kind\n" + "".join(",".join(map(str, row)) + ",a\n" for row in values.tolist())
    table = read_table(text)
    assert table.columns["gene24999"].numbers.tolist() == values[:, -1].tolist()
    assert table.columns["kind"].kind == "text"


def test_a_long_table_is_written_with_the_values_of_a_short_one(monkeypatch):
    table = Table(
        {
            "x": np.array([0.1, 3e-11, np.nan, -np.inf, 1e-5, 1 / 3]),
            "single": np.full(6, 0.1, np.float32),
            "n": np.arange(6),
            "flag": np.arange(6) > 2,
            "text": ["=1+1", 'a "b", c', "", "two\nlines", None, "é"],
            "day": np.array(["2024-01-05", "NaT"] * 3, "M8[D]"),
            "time": np.array(["0987-01-05T10:30:07", "NaT"] * 3, "M8[s]"),
            "words": ["=1+1", 'a "b", c', "", "\x1c@x", "-3", "é;"],
            "file": ["a\udcff", "b"] * 3,
            "mixed": ["none", 1j, 2] * 2,
        }
    )

    def written(part):
        tables.write_table(part, "csv", Look(), file := io.BytesIO())
        return pd.read_csv(io.BytesIO(file.getvalue()))

    short = [written(part) for part in (table, Table({"x": table["x"]}))]
    monkeypatch.setattr(tables, "_LONG", 0)
    monkeypatch.setattr(tables, "_LONG_COLUMN", 0)
    for part, expected in zip((table, Table({"x": table["x"]})), short, strict=True):
        pd.testing.assert_frame_equal(written(part), expected, check_exact=True)
    assert short[0]["text"][0] == "'=1+1" and len(short[1]) == 6


def test_a_full_disk_is_known_as_such_while_a_long_table_is_written(monkeypatch):
    class SmallDisk(io.BytesIO):
        def write(self, content):
            if self.tell() + len(content) > 100:
                raise OSError(errno.ENOSPC, "No space left on device")
            return super().write(content)

    monkeypatch.setattr(tables, "_LONG", 0)
    monkeypatch.setattr(tables, "_LONG_COLUMN", 0)
    with pytest.raises(OSError, match="No space") as failure:
        tables.write_table(Table({"x": np.arange(1000)}), "csv", Look(), SmallDisk())
    assert failure.value.errno == errno.ENOSPC
