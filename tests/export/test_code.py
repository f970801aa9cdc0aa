"""A copied command gives the program the same words, in the real shells."""

import json
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import rkhs_studio as rk
from rkhs_studio.cli import main
from rkhs_studio.data.held import HeldFile
from rkhs_studio.data.writing import csv_of
from rkhs_studio.export import code
from rkhs_studio.export.code import as_command, as_python, command_words
from rkhs_studio.plugin.registry import registry
from rkhs_studio.plugin.running import describe

pytestmark = pytest.mark.skipif(os.name == "nt", reason="The program's stand-in is a shell script.")
needs_powershell = pytest.mark.skipif(not shutil.which("pwsh"), reason="PowerShell is not installed.")

AWKWARD = [
    *(
        "",
        " ",
        "a,b",
        "1,2",
        "0.5",
        "-x^2",
        "$x",
        "$(1+1)",
        "`n",
        "@a",
        "*",
        "~",
        "--%",
        "a;b|c&d",
        "#",
        "{1}",
    ),
    *("x'", "it’s ‘so’ ‚low‛", "“quoted” „low“", "“a”\t$b`", "–dash", "ℝ Ж 🙂", "a\tb\r\nc\n", "\x1b"),
    *('"', 'say "a b" now', '"a b"', 'a\\"b', "C:\\my data\\", "C:\\data\\", '"a","b c"\n1,2\n'),
]


def cases():
    """Every example, awkward values, and seeded mixtures of awkward characters."""
    for name in registry().entries:
        for parameters in describe(name).examples.values():
            yield describe(name), parameters
    chance = random.Random(0)
    mixtures = ["".join(chance.choices("a \"'’”`$,\n\t;(", k=chance.randint(1, 8))) for _ in range(100)]
    for text in [*AWKWARD, *mixtures]:
        yield describe("psd.sheet"), {"title": text, "problem": 2}
    yield describe("kpca.embed"), {"columns": ["a b", "c"], "label": "", "center": False}


def received(shell, script, folder):
    """The words of each call of `rkhs-studio` in the script."""
    (program := folder / "rkhs-studio").write_text('#!/bin/sh\nprintf "%s\\0" rkhs-studio "$@" @END@\n')
    program.chmod(0o755)
    environment = os.environ | {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}
    environment |= {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    environment["DOTNET_SYSTEM_GLOBALIZATION_INVARIANT"] = "1"  # So that PowerShell starts without ICU.
    (folder / "script.ps1").write_text(script, "utf-8")
    run = subprocess.run(
        [*shell, "script.ps1"], cwd=folder, env=environment, capture_output=True, timeout=200
    )
    assert not run.stderr
    return [call.split("\0")[:-1] for call in os.fsdecode(run.stdout).split("@END@\0")[:-1]]


@needs_powershell
@pytest.mark.parametrize("passing", ["Windows", "Legacy"], ids=["as in 7.3 and later", "as in 5.1"])
def test_powershell_passes_every_word_on_unchanged(passing, tmp_path, monkeypatch):
    monkeypatch.setattr(code, "os", SimpleNamespace(name="nt"))
    every = list(cases())
    commands = [as_command(*case) for case in every]
    assert not any(sign in command for command in commands for sign in "\n\t")
    script = "\n".join([f"$PSNativeCommandArgumentPassing = '{passing}'", *commands])
    shell = ["pwsh", "-NoProfile", "-NonInteractive", "-File"]
    assert received(shell, script, tmp_path) == [command_words(*case) for case in every]


def test_a_posix_shell_passes_every_word_on_unchanged(tmp_path):
    every = [*cases(), (describe("kpca.embed"), {"data": os.fsdecode(b"my caf\xe9's.csv")})]
    script = "\n".join(as_command(*case) for case in every)
    assert received(["sh"], script, tmp_path) == [command_words(*case) for case in every]


def test_powershells_quotes_give_no_other_answer_in_cmd(capsys):
    """cmd.exe keeps the single quotes and drops the ^, which would make this kernel exp(-3|x-y|)."""
    assert main(["run", "psd.kernel", "'--kernel=exp(-abs(x-y)3)'"]) == 2
    assert "quoted for PowerShell" in capsys.readouterr().err


POINTS = np.random.default_rng(0).normal(size=(2, 5000))


@pytest.mark.parametrize(
    "data",
    [csv_of(["a", "b"], POINTS), HeldFile("../é.csv", "Février;b\n1,5;2\n3;5\n4;4\n".encode("cp1252"))],
    ids=["large pasted table", "held file that is not UTF-8"],
)
def test_a_table_that_no_command_can_hold_goes_to_a_file(data, tmp_path, capsys):
    description, parameters = describe("kpca.embed"), {"data": data, "kernel": "linear()"}
    expected = rk.run("kpca.embed", **parameters).to_json()["tables"]
    words = command_words(description, parameters, tmp_path / "tables")
    assert Path(words[3].removeprefix("--data=")).parent.parent == tmp_path / "tables"
    assert main([*words[1:], "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["tables"] == expected
    script = as_python(description, parameters, tmp_path) + "import json; print(json.dumps(result.to_json()))"
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
    assert json.loads(printed)["tables"] == expected


def test_a_label_for_each_row_is_refused_and_not_taken_for_a_name():
    with pytest.raises(rk.InputError, match="Copy as Python"):
        as_command(describe("kpca.embed"), {"label": [0, 1, 0]})
