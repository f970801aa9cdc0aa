"""Every experiment through Python, the command line and the window, at a usual size and at ten times that.

The inputs are neither defaults nor examples. `outputs.py` does the same for the files that are written.
"""

import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import outputs
from measuring import duration, in_fresh_process, peak_memory, print_heading, print_row, row_or_failure
from window import Driver, command_time, prepare_environment


def table(rows):
    points = np.random.default_rng(rows).normal(size=(rows, 4)).round(5)
    height = (np.sin(points[:, 0]) + points[:, 1] * points[:, 2]).round(5)
    lines = (
        ",".join(map(str, row)) + f",{value},{'pq'[int(value > 0)]}\n"
        for row, value in zip(points, height, strict=True)
    )
    return "a,b,c,d,height,kind\n" + "".join(lines)


def matrix(rows):
    return "".join(
        ",".join(map(str, row)) + "\n"
        for row in np.corrcoef(np.random.default_rng(rows).normal(size=(rows, 20))).round(2)
    )


def sheet(rows):
    return "kernel;domain\n" + "".join(f"exp(-abs(x-y)^{0.6 + k / 9:.2f})*(1+x*y);R\n" for k in range(rows))


COLUMNS = "a,b,c,d"
#: For each experiment: what grows, its usual value, and the parameters for a value. A remark may follow it.
INPUTS = {
    "psd.gram": ("points", 15, lambda n: {"data": table(n), "columns": "a,b", "kernel": "laplace(2)"}),
    "psd.reproducing": (
        "sections",
        3,
        lambda n: {
            "kernel": "laplace(0.7)",
            "sections": ", ".join(f"{5 * k / n - 2.5:.3f}: {np.cos(k):.2f}" for k in range(n)),
        },
    ),
    "psd.kernel, general": (
        "terms",
        1,
        lambda n: {
            "kernel": "+".join(f"f(x)*f(y)*k1(x,y)^{k + 1}*exp(-r^a/{k + 2})" for k in range(n)) + "; 0<a<=2",
            "domain": "R^d",
        },
    ),
    "psd.kernel": ("dimension", 2, lambda n: {"kernel": "exp(dot(x,y))/(2+r^2)", "domain": f"R^{n}"}),
    "psd.matrix": ("rows", 50, lambda n: {"data": matrix(n)}),
    "psd.closure": ("count", 40, lambda n: {"first": "laplace(1)", "second": "cos(3(x-y))", "count": n}),
    "psd.rank": ("count", 100, lambda n: {"count": n, "spacing": 1.9}),
    "psd.sweep": ("steps", 10, lambda n: {"kernel": "1/(1+r^a); a=1", "steps": n}),
    "psd.sheet": ("problems", 5, lambda n: {"data": sheet(n)}),
    "universality.check": ("points", 10, lambda n: {"kernel": "(2+x*y)^4", "domain": f"{{1..{n}}}"}),
    "universality.approximate": (
        "centers",
        12,
        lambda n: {"kernel": "laplace(1)", "function": "cos(4x)", "centers": n},
    ),
    "universality.gaussian": ("degree", 10, lambda n: {"function": "sqrt(x+1)", "degree": n}),
    "universality.features": ("degree", 8, lambda n: {"domain": "[0,2]^2", "degree": n}),
    "universality.continuity": ("points", 20, lambda n: {"kernel": "laplace(1)", "domain": f"{{1..{n}}}"}),
    "mercer.spectrum": ("count", 15, lambda n: {"kernel": "exp(-3r)", "density": "1+x", "count": n}),
    "mercer.norm": ("count", 15, lambda n: {"kernel": "exp(-3r)", "function": "cos(5x)", "count": n}),
    "mercer.series": (
        "truncation",
        6,
        lambda n: {"eigenvalue": "m^-4", "coefficient": "m^-3", "truncation": n},
    ),
    "representer.projection": (
        "rows",
        10,
        lambda n: {"data": table(n), "columns": "a", "target": "height", "kernel": "laplace(1)"},
    ),
    "representer.objective": (
        "points",
        1,
        lambda n: {
            "loss": "+".join(f"(u{k + 1}-1)^2" for k in range(n)),
            "points": "{" + ",".join(f"(1,{k})" for k in range(n)) + "}",
        },
    ),
    "representer.fit": ("rows", 1000, lambda n: {"data": table(n), "target": "height"}),
    "representer.fit, hinge loss": (
        "rows",
        2300,
        lambda n: {"data": table(n), "columns": COLUMNS, "target": "kind", "loss": "hinge"},
    ),
    "representer.fit, quantile loss": (
        "rows",
        230,
        lambda n: {"data": table(n), "columns": COLUMNS, "target": "height", "loss": "quantile"},
    ),
    "weierstrass.bernstein": ("degree", 200, lambda n: {"function": "sqrt(x)*cos(7x)", "degree": n}),
    "weierstrass.minimax": ("degree", 9, lambda n: {"function": "abs(sin(3x))", "degree": n}),
    "weierstrass.network": ("waves", 2, lambda n: {"function": f"cos({n}*pi*x)", "epsilon": 1e-6}),
    "weierstrass.compare": ("terms", 20, lambda n: {"function": "exp(sin(4x))", "most_terms": n}),
    "kpca.embed": ("rows", 1000, lambda n: {"data": table(n), "columns": COLUMNS}),
    "kpca.classify": ("rows", 500, lambda n: {"data": table(n), "columns": COLUMNS, "label": "kind"}),
    "kpca.denoise": ("rows", 500, lambda n: {"data": table(n), "columns": COLUMNS}),
    "kpca.lift": (
        "rows",
        400,
        lambda n: {"data": table(n), "columns": "b,c", "label": "kind", "height": "x1*x2"},
    ),
}


def in_python(name, inputs):
    """The time and the memory for each input, after the default has paid for the imports."""
    import rkhs_studio as rk

    rk.run(name)
    measures = []
    for parameters in inputs:
        start = time.perf_counter()
        _, memory = peak_memory(partial(rk.run, name, **parameters))
        measures.append((time.perf_counter() - start, memory))
    return measures


def in_window(name, inputs):
    """From each edit to its first picture and to its final verdict, with the experiment open."""
    driver = Driver()
    driver.until(lambda: driver.window.work.open(name))
    times = [driver.step(parameters) for parameters in inputs]
    driver.window.shut_down()
    return times


def with_file(parameters, path):
    if "data" not in parameters:
        return parameters
    path.write_text(parameters["data"])
    return parameters | {"data": str(path)}


def report_experiment(title, folder):
    name, (unit, usual, make) = title.partition(",")[0], INPUTS[title]
    sizes = usual, 10 * usual
    inputs = [with_file(make(size), folder / f"{size}.csv") for size in sizes]
    seconds, memory = zip(*in_fresh_process(in_python, name, inputs), strict=True)
    flags = ([f"--{key.replace('_', '-')}={value}" for key, value in given.items()] for given in inputs)
    commands = [command_time("-m", "rkhs_studio", "run", name, *own, rounds=1) for own in flags]
    first, final = zip(*in_fresh_process(in_window, name, inputs), strict=True)
    print_row(
        title.replace(name, f"`{name}`"),
        f"{unit} {sizes[0]:,} → {sizes[1]:,}",
        " → ".join(f"{size / 1e6:.0f}" for size in memory),
        *(" → ".join(map(duration, times)) for times in (seconds, commands, first, final)),
    )


def report(only):
    """`only` may also be "outputs"."""
    with tempfile.TemporaryDirectory() as folder:
        prepare_environment(folder)
        if titles := [title for title in INPUTS if only in title]:
            print_heading(
                "Experiment",
                "Sizes",
                "Peak MB",
                "Python",
                "Command",
                "Window's first picture",
                "Final verdict",
            )
        for title in titles:
            with row_or_failure(title):
                report_experiment(title, Path(folder))
        if only in "outputs":
            with row_or_failure("Outputs"):
                outputs.report(Path(folder), table)
