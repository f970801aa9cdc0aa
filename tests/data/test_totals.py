import numpy as np
import pytest

from rkhs_studio.data.options import Options
from rkhs_studio.data.reading import read_table

RANDOM = np.random.default_rng(0)
GROUPS = [RANDOM.gamma(2, 50, (size, 3)).round(1) for size in (3, 5, 2)]
ALL = np.vstack(GROUPS)
SUM, MEAN, SD = ALL.sum(axis=0), ALL.mean(axis=0).round(2), ALL.std(axis=0, ddof=1).round(2)


def rows(values):
    return [[f"r{row[0]}", *row] for row in values]


def sections(name, statistic, is_above=False):
    parts = [
        (rows(group), [[name.format(k), *statistic(group, axis=0).round(1)]])
        for k, group in enumerate(GROUPS)
    ]
    return [row for data, summary in parts for row in (summary + data if is_above else data + summary)]


def text(lines):
    cells = [[cell if isinstance(cell, str) else f"{cell:.10g}" for cell in line] for line in lines]
    header = (
        ["name", "a", "b", "c"][-len(lines[0]) :]
        if not isinstance(lines[0][0], str)
        else "nabc"[: len(lines[0])]
    )
    return "".join(",".join(line) + "\n" for line in [header, *cells])


DATA = rows(ALL)
LAYOUTS = {
    "last": [*DATA, ["Zusammen", *SUM]],
    "first": [["World", *SUM], *DATA],
    "sorted in": [*DATA[:4], ["World", *SUM], *DATA[4:]],
    "a mean": [*DATA, ["Schnitt", *MEAN]],
    "a mean first": [["Schnitt", *MEAN], *DATA],
    "both": [*DATA, ["Итого", *SUM], ["Среднее", *MEAN]],
    "no label": [*DATA, ["", *SUM]],
    "one column summed": [*DATA, ["Zus.", "", "", SUM[2]]],
    "rounded apart": [*DATA, ["EU", *np.add(SUM, [0.1, 0, -0.1])]],
    "statistics": [*DATA, ["Min", *ALL.min(axis=0)], ["Mean", *MEAN], ["SD", *SD]],
    "statistics apart": [*DATA, [], ["mín", *ALL.min(axis=0)], ["media", *MEAN], ["desv", *SD]],
    "subtotals": sections("Region {}", np.sum),
    "subtotals and their total": [*sections("Region {}", np.sum), ["Land", *SUM]],
    "subtotals above": [["Land", *SUM], *sections("Region {}", np.sum, is_above=True)],
    "a total above subtotals": [["Land", *SUM], *sections("{} Total", np.sum)],
    "means of groups": sections("Mean {}", np.mean),
    "groups at the end": [*DATA, *([f"Total {k}", *group.sum(axis=0)] for k, group in enumerate(GROUPS))],
    "bare sums": [*ALL, SUM],
    "bare means": [*ALL, MEAN],
    "a word among numbers": [*ALL, ["Total", *SUM[1:]]],
    "a filtered table's total": [*DATA, ["Total", *(3 * SUM)]],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_totals_and_means_are_left_out_with_a_word(layout):
    table = read_table(text(LAYOUTS[layout]))
    assert table.columns["c"].numbers.tolist() == ALL[:, 2].tolist()
    assert "Set totals to keep" in " ".join(table.notes)
    assert len(read_table(text(LAYOUTS[layout]), Options(totals="keep")).lines) > len(ALL)


CIRCLE = 5 + np.array([[np.cos(t), np.sin(t)] for t in np.arange(12) * np.pi / 6]).round(3)
ORDINARY = {
    "a line": [[k, 2.5 * k, 0.123 * k] for k in range(40)],
    "a symmetric grid": [[x, x**3] for x in np.linspace(-1, 1, 101).round(6)],
    "powers of two": [[2**k, 2**k] for k in (0, *range(12))],
    "a circle and its center": [*CIRCLE, [5, 5]],
    "a singular matrix": [[11, 20, 31], [20, 47, 67], [31, 67, 98]],
    "replicates": [[f"r{k}", *row] for k, row in enumerate(np.repeat(ALL, 3, axis=0))],
    "a person called Max": [*DATA, ["Max", 400, 3, 9]],
    "a rating called Average": [
        [rating, *row] for rating, row in zip(["Good", "Average"] * 5, ALL, strict=True)
    ],
}


@pytest.mark.parametrize("kind", ORDINARY)
def test_rows_that_only_happen_to_add_up_stay(kind):
    table = read_table(text(ORDINARY[kind]))
    assert (len(table.lines), table.notes) == (len(ORDINARY[kind]), [])


def test_small_tables_of_small_numbers_lose_no_row():
    for _ in range(150):
        values = RANDOM.integers(0, 6, (RANDOM.integers(3, 12), RANDOM.integers(1, 4)))
        assert not read_table(text([[f"r{k}", *row] for k, row in enumerate(values)])).left_out


@pytest.mark.parametrize(
    "points",
    [
        "1.71 -0.16 1.54 0.02 0.85 0.87",
        "2.7 0.70000000001 0.700001 -0.7 0.7",
        "0.5 0.500001 1 1.5 -0.5",
        "0.90000000001 -0.9 1.2 0.900001 1.2",
        "0 0.001 0.5 1 1.5",
        "3.5 3.50001 -1.5 0.5 1",
        "2 2.0001 0 2.5 1.5 2 -1 2.5",
    ],
)
def test_a_short_list_keeps_points_that_add_up_by_chance(points):
    table = read_table("\n".join(["x", *points.split()]))
    assert len(table.lines) == len(points.split())


@pytest.mark.parametrize("factors", [(1, 1, 1), (1, 10), (1, 2.54, -3)])
@pytest.mark.parametrize("places", [(0, 1, 2, 3, 4, 10), (1, 2, 3, 4, 5, 10, 25)])
def test_points_on_a_line_add_up_no_more_surely_than_one_coordinate(places, factors):
    assert not read_table(text(np.outer(places, factors).tolist())).left_out


@pytest.mark.parametrize(
    ("values", "lines"),
    [
        ("96.02 173.42 175.03 444.47 82.09 181.63 29.53 293.25", [5, 9]),
        ("12 7.25 30 18 22 9.5 14 35 7 21 175.75", [12]),
    ],
)
def test_a_list_loses_totals_that_agree_to_the_cent(values, lines):
    assert [row.line for row in read_table("\n".join(["x", *values.split()])).left_out] == lines


def test_a_list_loses_its_bare_total_even_if_that_is_round():
    values = [k / 10 for k in range(11, 35)]
    assert len(read_table("\n".join(["x", *map(str, values), "54"])).lines) == len(values)


def test_a_row_that_is_called_a_total_and_is_none_is_kept_with_a_word():
    table = read_table(text([*DATA[:4], ["Total", 7, 8, 9], *DATA[4:]]))
    assert len(table.lines) == 11 and "line 6 is called a total" in table.notes[0]


def test_named_leaves_out_only_what_is_called_a_total():
    layouts = LAYOUTS["last"], LAYOUTS["a filtered table's total"]
    assert [len(read_table(text(lines), Options(totals="named")).lines) for lines in layouts] == [11, 10]


def test_subtotals_of_long_groups_are_found():
    groups = RANDOM.integers(0, 100, (2, 3000, 2))
    table = read_table(text([row for group in groups for row in [*group, group.sum(axis=0)]]))
    assert [row.line for row in table.left_out] == [3002, 6003]
