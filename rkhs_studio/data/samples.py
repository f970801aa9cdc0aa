"""The tables that `sample:NAME` stands for."""

from collections.abc import Callable
from importlib.resources import files
from typing import Any

import numpy as np

from rkhs_studio.errors import InputError, did_you_mean

PREFIX = "sample:"
Columns = dict[str, Any]


def _two_classes(
    random: "np.random.Generator", first: Any, second: Any, names: tuple[str, str], noise: float
) -> Columns:
    points = np.r_[first, second] + noise * random.normal(size=(2 * len(first), 2)) @ [1, 1j]
    return {"x1": points.real.round(4), "x2": points.imag.round(4), "class": np.repeat(names, len(first))}


def _moons(random: "np.random.Generator") -> Columns:
    arc = np.exp(1j * np.linspace(0, np.pi, 100))
    return _two_classes(random, arc, 1 + 0.5j - arc, ("upper", "lower"), 0.08)


def _circles(random: "np.random.Generator") -> Columns:
    ring = np.exp(2j * np.pi * np.arange(120) / 120)
    return _two_classes(random, ring, 0.35 * ring, ("outer", "inner"), 0.06)


def _spirals(random: "np.random.Generator") -> Columns:
    turn = 3 * np.pi * np.sqrt(np.linspace(0.02, 1, 150))
    arm = turn * np.exp(1j * turn) / (3 * np.pi)
    return _two_classes(random, arm, -arm, ("first", "second"), 0.025)


def _halo(random: "np.random.Generator") -> Columns:
    ring = np.exp(2j * np.pi * np.arange(60) / 60) * (1 + 0.05 * random.normal(size=60))
    points = np.r_[0.16 * random.normal(size=(140, 2)) @ [1, 1j], ring]
    classes = np.repeat(["core", "halo"], [140, 60])
    return {"x1": points.real.round(4), "x2": points.imag.round(4), "class": classes}


def _shells(random: "np.random.Generator") -> Columns:
    """Two spheres in ten dimensions, where the nearest neighbor of an outer point is often an inner one."""
    directions = random.normal(size=(160, 10))
    radii = np.repeat([0.4, 1], 80) + 0.08 * random.normal(size=160)
    points = directions.T * radii / np.linalg.norm(directions, axis=1)
    columns = {f"x{j + 1}": column.round(4) for j, column in enumerate(points)}
    return columns | {"class": np.repeat(["inner", "outer"], 80)}


def _swiss_roll(random: "np.random.Generator") -> Columns:
    turn, height = random.uniform(1.5 * np.pi, 4.5 * np.pi, 600), random.uniform(0, 15, 600)
    points = np.array([turn * np.cos(turn), height, turn * np.sin(turn)]) + 0.1 * random.normal(size=(3, 600))
    quarter = np.digitize(turn, np.pi * np.array([2.25, 3, 3.75])) + 1
    return dict(zip(("x1", "x2", "x3"), points.round(4), strict=True)) | {
        "class": [f"part {k}" for k in quarter]
    }


def _wave(random: "np.random.Generator") -> Columns:
    x = np.sort(random.uniform(-3, 3, 60))
    return {"x": x.round(4), "y": (np.sin(2 * x) + 0.3 * x + 0.2 * random.normal(size=60)).round(4)}


_GENERATED: dict[str, Callable[["np.random.Generator"], Columns]] = {
    "moons": _moons,
    "circles": _circles,
    "spirals": _spirals,
    "halo": _halo,
    "shells": _shells,
    "swiss_roll": _swiss_roll,
    "wave": _wave,
}
NAMES = (*_GENERATED, "iris", "wine", "digits")


def sample_text(name: str) -> str:
    """The sample as CSV. The real data sets are credited in comments above their headers."""
    key = name.strip().lower().replace("-", "_").replace(" ", "_").replace("swissroll", "swiss_roll")
    if key not in NAMES:
        raise InputError(
            f"There is no sample '{name}'.{did_you_mean(name, NAMES)} There are: {', '.join(NAMES)}."
        )
    if key not in _GENERATED:
        return (files("rkhs_studio_assets") / "samples" / f"{key}.csv").read_text("utf-8")
    columns = _GENERATED[key](np.random.default_rng(0))
    return "".join(
        ",".join(map(str, row)) + "\n" for row in [list(columns), *zip(*columns.values(), strict=True)]
    )
