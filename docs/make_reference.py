"""Writes reference.md from the experiments' declarations: `uv run python docs/make_reference.py`."""

from pathlib import Path

from rkhs_studio.plugin.parameters import Parameter
from rkhs_studio.plugin.registry import Registry
from rkhs_studio.plugin.running import compute, describe
from rkhs_studio.plugin.tabular import ReadsTable

_READING = [parameter for parameter in ReadsTable.declared() if parameter.name != "data"]
_HEADING = "| Parameter | Takes | Default | Meaning |\n|---|---|---|---|"


def _takes(parameter: Parameter) -> str:
    words = [f"`{choice}`" for choice in parameter.choices]
    if parameter.kind == "choice":
        return ", ".join(words)
    kind = {"flag": "true or false", "formula": f"formula in {', '.join(parameter.variables)}"}
    ends = (("from", parameter.minimum), ("to", parameter.maximum))
    limits = "".join(f" {word} {end:,.10g}" for word, end in ends if end is not None)
    return " or ".join([kind.get(parameter.kind, parameter.kind) + limits, *words])


def _row(parameter: Parameter) -> str:
    default = "a small table" if "\n" in str(parameter.default) else f"`{parameter.default}`"
    cells = (
        f"`{parameter.name}`",
        _takes(parameter),
        "" if parameter.default in (None, "") else default,
        parameter.help,
    )
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def reference() -> str:
    lines = [
        "# Parameter reference\n",
        "`make_reference.py` writes this page from the declarations. The parameter `new_data` is the flag",
        "`--new-data`. The values, tables and plots listed are those of the default input.\n",
        "## Reading a table\n\nEvery experiment that reads a file also takes these.\n",
        _HEADING,
        *map(_row, _READING),
    ]
    for name in Registry(built_in_only=True).entries:
        description, result = describe(name), compute(name, {})
        lines += [f"\n## {name}\n\n{description.summary}\n", _HEADING]
        lines += [_row(parameter) for parameter in description.parameters if parameter not in _READING]
        for title, names in (("Values", result.values), ("Tables", result.tables), ("Plots", result.plots)):
            lines += [f"\n{title}: {', '.join(f'`{item}`' for item in names)}."] * bool(names)
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    Path(__file__).with_name("reference.md").write_text(reference(), "utf-8")
