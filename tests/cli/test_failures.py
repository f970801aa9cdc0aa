"""A full disk, a closed pipe, an odd file name or console, and a lack of memory give no traceback."""

import io
import json
import os
import subprocess
import sys

import pytest

import rkhs_studio as rk
from rkhs_studio.cli import main
from rkhs_studio.console import printable
from rkhs_studio.export.look import FORMATS
from rkhs_studio.plugin.result import Result

on_linux = pytest.mark.skipif(
    sys.platform != "linux", reason="It needs Linux's devices, limits or file names."
)
RUN = ["run", "weierstrass.bernstein"]


def studio(*words, **streams):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.run([sys.executable, "-m", "rkhs_studio", *words], text=True, timeout=120, **streams)


def python(script, *words, **environment):
    command = [
        sys.executable,
        "-X",
        "dev",
        "-W",
        "ignore::DeprecationWarning",
        "-c",
        script,
        *map(str, words),
    ]
    return subprocess.run(command, capture_output=True, env=os.environ | environment, timeout=200)


@on_linux
def test_every_format_explains_a_disk_that_fills_and_leaves_nothing(tmp_path):
    script = """if True:
        import resource, sys, matplotlib.font_manager
        from rkhs_studio.cli import main
        from rkhs_studio.export.look import FORMATS
        for kind, room in [(kind, 3000) for kind in FORMATS] + [("xlsx", 300), ("xlsx", 60_000)]:
            resource.setrlimit(resource.RLIMIT_FSIZE, (room, -1))
            print(main(["run", "weierstrass.bernstein", "--out", sys.argv[1], "--formats", kind]))
    """
    run = python(script, tmp_path / "out", TMPDIR=str(tmp_path))
    complaints = run.stderr.decode().splitlines()
    assert all(line.endswith("cannot be written: File too large.") for line in complaints), complaints
    assert run.stdout.split() == [b"2"] * (len(FORMATS) + 2) and not list(tmp_path.iterdir())


@on_linux
@pytest.mark.parametrize("words", [[*RUN, "--json"], RUN, ["list"], ["--help"]], ids=" ".join)
def test_output_to_a_full_disk_gives_status_2_and_a_message(words):
    with open("/dev/full", "w") as full:
        run = studio(*words, stdout=full)
    assert run.stderr == "rkhs-studio: error: The output cannot be written: No space left on device.\n"
    assert run.returncode == 2


@on_linux
def test_a_message_that_cannot_be_written_leaves_the_status():
    with open("/dev/full", "w") as full:
        assert studio("run", "absent.rkhs", stderr=full).returncode == 2


@on_linux
def test_output_that_nobody_reads_is_no_fault(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    to_closed_pipe = studio(*RUN, "--json", stdout=writer)
    os.close(writer)
    to_nowhere = studio(*RUN, f"--out={tmp_path}", "--formats=csv", preexec_fn=lambda: os.closerange(1, 3))
    assert (to_closed_pipe.returncode, to_closed_pipe.stderr, to_nowhere.returncode) == (0, "", 0)
    assert (tmp_path / "curve.csv").is_file()


@on_linux
def test_file_names_that_are_not_unicode_work_in_every_format(tmp_path, capfd):
    data, out = tmp_path / os.fsdecode(b"caf\xe9.csv"), tmp_path / os.fsdecode(b"r\xe9sultats")
    data.write_text("a,b,c\n1,2,x\n3,1,y\n0,7,x\n4,4,y\n")
    words = ["run", "kpca.embed", f"--data={data}", f"--out={out}", "--dpi=30"]
    assert main([*words, f"--formats={','.join(FORMATS)}"]) == 0
    assert json.loads((out / "result.json").read_bytes())["parameters"]["data"] == str(data)
    assert main(["run", str(out / "workspace.rkhs")]) == 0
    rk.run("kpca.embed", data=data)._repr_html_().encode()
    data.write_text("a,b\n1,2\n3\n4,5,6\n")
    assert main(words) == 2 and "caf\\udce9.csv" in capfd.readouterr().err
    assert main(["run", "psd.kernel", f"--kernel={data.stem}"]) == 2


@on_linux
def test_a_figure_too_large_for_the_memory_gets_a_message(tmp_path):
    script = """if True:
        import resource, sys, psutil
        from rkhs_studio.cli import main
        words = ["run", "psd.gram", "--formats=png", "--out", sys.argv[1]]
        main([*words, "--dpi=30"])
        resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 200_000_000, -1))
        sys.exit(main([*words, "--size=50x50"]))
    """
    run = python(script, tmp_path)
    assert run.returncode == 2 and b"Traceback" not in run.stderr
    assert b"not enough memory" in run.stderr and b"50\xc3\x9750 inches" in run.stderr


def test_a_lack_of_memory_after_the_computation_gets_a_message(tmp_path, monkeypatch, capsys):
    def exhausted(_):
        raise MemoryError

    monkeypatch.setattr(Result, "to_json", exhausted)
    monkeypatch.setattr(Result, "plots", property(exhausted))
    assert main([*RUN, "--json"]) == 2 and "not enough memory" in capsys.readouterr().err
    with pytest.raises(rk.InputError, match="not enough memory"):
        rk.run(RUN[1]).export(tmp_path)


def test_a_console_with_a_code_page_gets_signs_spelled_out():
    script = """if True:
        import rkhs_studio as rk
        from rkhs_studio.cli import main
        result = rk.run("psd.kernel", kernel="exp(-(x-y)^2)")
        print(result.verdict, result, result.tables['proof'])
        main(["run", "representer.objective"])
    """
    run = python(script, PYTHONIOENCODING="cp1252")
    printed = run.stdout.decode("cp1252")
    assert run.returncode == 0, run.stderr
    assert "(yes) Positive semidefinite" in printed and "Psi is convex" in printed and "\\u" not in printed


@pytest.mark.parametrize(
    ("encoding", "expected"),
    [
        ("utf-8", "λ₁ ≤ 2×10⁻²⁰ on ℝ², é, Ж"),
        ("cp1252", "lambda_1 <= 2×10^-20 on R², é, \\u0416"),
        ("ascii", "lambda_1 <= 2x10^-20 on R^2, \\xe9, \\u0416"),
    ],
)
def test_only_what_the_console_lacks_is_spelled_out(encoding, expected):
    assert printable("λ₁ ≤ 2×10⁻²⁰ on ℝ², é, Ж", io.TextIOWrapper(io.BytesIO(), encoding)) == expected


def test_a_name_too_long_for_a_file_is_refused_in_words(capsys):
    assert main(["open", "x" * 300]) == 2
    assert "not a file" in capsys.readouterr().err
