"""An experiment's flags, made from its declared parameters."""

import argparse
from typing import Any

from rkhs_studio.errors import InputError, did_you_mean
from rkhs_studio.plugin.running import describe


def parameters_from(experiment: str, words: list[str]) -> dict[str, Any]:
    """The parameters that the flags set. Values stay text: the experiment validates them."""
    if not words:
        return {}
    description = describe(experiment)
    parser = argparse.ArgumentParser(
        f"rkhs-studio run {experiment}",
        usage="%(prog)s [--PARAMETER=…] [--json] [--out DIR]",
        description=description.summary,
        epilog="For --json, --out and the other output flags: rkhs-studio run --help",
        argument_default=argparse.SUPPRESS,
        allow_abbrev=False,
    )
    for parameter in description.parameters:
        default = "" if parameter.default is None else f" Default: {parameter.default!r}."
        text = (parameter.help + default).replace("%", "%%")
        if parameter.kind == "flag":
            parser.add_argument(parameter.flag, action=argparse.BooleanOptionalAction, help=text)
        else:
            kind = () if parameter.kind == "choice" else (parameter.kind.upper(),)
            parser.add_argument(parameter.flag, metavar="|".join((*kind, *parameter.choices)), help=text)
    valued = {parameter.flag for parameter in description.parameters if parameter.kind != "flag"}
    joined: list[str] = []
    for word in words:  # argparse would take the formula in `--function -x^2` for a flag.
        if joined and joined[-1] in valued and not word.startswith("--"):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    parsed, unknown = parser.parse_known_args(joined)
    if unknown:
        flag = unknown[0].partition("=")[0]
        if flag.startswith(("'--", "$(if")):
            raise InputError("This command is quoted for PowerShell. Run it there, and not in cmd.exe.")
        raise InputError(f"{experiment} has no flag '{flag}'.{did_you_mean(flag, valued)} See --help.")
    return vars(parsed)
