"""The Gram matrix, and tables in and out."""

import codecs
import io
import tempfile
from pathlib import Path

import numpy as np
from job import Job

import rkhs_studio as rk


def points(number):
    return np.random.default_rng(number).normal(size=(10_000, 64))


def peer_gram(given):
    from sklearn.metrics.pairwise import rbf_kernel

    return rbf_kernel(given, gamma=1 / 128)[::97, ::89].copy()


def close(ours, theirs, _):
    gap = abs(ours - theirs).max()
    assert gap < 1e-13
    return f"entries within {gap:.0e}"


def large_file(number):
    """The file is written once."""
    path = Path(tempfile.gettempdir()) / "rkhs-benchmark-million.csv"
    if not path.exists():
        values = np.random.default_rng(0).normal(size=(1_000_000, 10))
        np.savetxt(path, values, "%.6f", ",", header=",".join("abcdefghij"), comments="")
    return path


def read(path):
    from rkhs_studio.caches import clear_caches
    from rkhs_studio.data.reading import read_table

    clear_caches()  # Or the same bytes would not be parsed again.
    return read_table(path).columns["j"].numbers[::997]


def peer_read(path):
    import polars as pl

    return pl.read_csv(path, try_parse_dates=True)["j"].to_numpy()[::997]


def sales(number):
    """Names, dates and quotes as a database has them, with letters beyond ASCII and gaps in two columns."""
    random, count = np.random.default_rng(number), 1_000_000
    amounts = (100 * random.normal(size=(6, count))).round(2)
    amounts[:2][random.random((2, count)) < 0.05] = np.nan
    return {
        "day": np.datetime64("2015-01-01") + random.integers(0, 3000, count),
        "city": random.choice(np.array(["Paris", "München", "Oslo", "Washington, D.C."], object), count),
        **dict(zip("efghij", amounts, strict=True)),
    }


def export_of_sales(number):
    path = Path(tempfile.gettempdir()) / "rkhs-benchmark-sales-with-gaps.csv"
    if not path.exists():
        path.write_bytes(peer_write(sales(0)))
    return path


def scores(number):
    return {
        f"PC{j + 1}": column
        for j, column in enumerate(np.random.default_rng(number).normal(size=(8, 1_000_000)))
    }


def write(columns):
    from rkhs_studio.export.look import Look
    from rkhs_studio.export.tables import write_table
    from rkhs_studio.plugin.table import Table

    write_table(Table(columns), "csv", Look(), file := io.BytesIO())
    return file.getvalue()


def peer_write(columns):
    import polars as pl

    pl.DataFrame(columns, nan_to_null=True).write_csv(file := io.BytesIO(), line_terminator="\r\n")
    return file.getvalue()


def same(ours, theirs, _):
    assert ours.removeprefix(codecs.BOM_UTF8) == theirs
    return "the same bytes"


JOBS = [
    Job(
        "Write a CSV file, 1,000,000×8",
        scores,
        write,
        same,
        "polars' write_csv",
        peer_write,
        times_faster=0.7,
        rounds=3,
    ),
    Job(
        "Write a CSV file with dates, quoted text and gaps, 1,000,000×8",
        sales,
        write,
        same,
        "polars' write_csv",
        peer_write,
        times_faster=0.7,
        rounds=3,
    ),
    Job(
        "Gram matrix, 10,000×64",
        points,
        lambda given: rk.Kernel("gaussian(sigma=8)")(given)[::97, ::89].copy(),
        close,
        "rbf_kernel",
        peer_gram,
        times_faster=3,
    ),
    Job(
        "Read a CSV file, 1,000,000×10",
        large_file,
        read,
        close,
        "polars' read_csv",
        peer_read,
        times_faster=0.7,
        rounds=3,
    ),
    Job(
        "Read a CSV file with dates, quoted text and gaps, 1,000,000×8",
        export_of_sales,
        read,
        close,
        "polars' read_csv",
        peer_read,
        times_faster=0.7,
        rounds=3,
    ),
]
