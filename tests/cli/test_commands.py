import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from rkhs_studio.cli import main
from rkhs_studio.export.code import as_command, as_python
from rkhs_studio.plugin.running import describe

BERNSTEIN = ["run", "weierstrass.bernstein", "--domain=[0,1]", "--degree=10"]


def answer(capsys, *words):
    assert main([*words, "--json"]) == 0
    return json.loads(capsys.readouterr().out, parse_constant=pytest.fail)


def test_list_names_six_topics_without_importing_numpy_or_qt():
    script = "import sys; from rkhs_studio.cli import main; main(['list', '--json']); print(set(sys.modules))"
    listed, modules = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.splitlines()
    assert list(json.loads(listed))[:6] == [
        "psd",
        "universality",
        "mercer",
        "representer",
        "weierstrass",
        "kpca",
    ]
    assert not any(f"'{name}'" in modules for name in ("numpy", "PySide6", "pydantic"))


def test_run_prints_json_or_a_summary(capsys):
    found = answer(capsys, *BERNSTEIN, "--function", "-x^2")
    assert found["values"]["error"] == pytest.approx(0.025)
    assert found["parameters"]["degree"] == 10 and found["verdict"]["basis"] == "numerical"
    assert main([*BERNSTEIN, "--function=x^2"]) == 0
    assert "0.025" in capsys.readouterr().out.splitlines()[0]


def test_out_writes_files_and_a_workspace_that_runs_again(capsys, tmp_path):
    first = answer(capsys, *BERNSTEIN, "--function=x^3", f"--out={tmp_path}", "--formats=csv")
    assert (tmp_path / "curve.csv").is_file()
    assert answer(capsys, "run", str(tmp_path / "workspace.rkhs")) == first
    assert answer(capsys, "run", str(tmp_path / "workspace.rkhs"), "--function=x^2")["values"][
        "error"
    ] == pytest.approx(0.025)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["run", "psd.kernal"], "Did you mean 'psd.kernel'"),
        ([*BERNSTEIN, "--degre=3"], "Did you mean '--degree'"),
        ([*BERNSTEIN, "--degree=1.5"], "--degree"),
        ([*BERNSTEIN, "--epsilon=nan"], "finite"),
        ([*BERNSTEIN, "--function=1/(x-0.5)"], "0.5"),
        ([*BERNSTEIN, "--formats=pgn"], "Did you mean 'png'"),
        (["run", "kpca.embed", "--data=absent.csv"], "absent.csv"),
        (["run", "absent.rkhs"], "absent.rkhs"),
        (["open", "absent.csv"], "not a file"),
    ],
)
def test_bad_input_gives_status_2_and_a_message(capsys, words, message):
    assert main(words) == 2
    printed = capsys.readouterr()
    assert message in printed.err and not printed.out


def test_any_experiment_of_a_workspace_can_be_run(capsys):
    workspace = str(Path(__file__).parents[1] / "export" / "version_1.rkhs")
    assert answer(capsys, "run", workspace, "--experiment=kpca.embed")["values"]["rows"] == 3
    assert main(["run", workspace, "--experiment=psd.rank"]) == 2


def test_an_experiment_lists_its_own_flags(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["run", "representer.fit", "--help"])
    printed = capsys.readouterr().out
    assert "--new-data" in printed and "--no-intercept" in printed


@pytest.mark.skipif(sys.platform == "win32", reason="The command is quoted for the system's own shell.")
def test_the_copied_command_and_python_reproduce_the_result(capsys):
    description = describe("kpca.embed")
    parameters = {"data": 'a\'s,"b, c",d\n1,2,0\n3,1,1\n0,7,5\n', "columns": ["a's", "b, c"], "center": False}
    found = answer(capsys, *shlex.split(as_command(description, parameters))[1:])
    script = as_python(description, parameters) + "import json; print(json.dumps(result.to_json()))"
    again = json.loads(subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout)
    assert found["tables"] == again["tables"] and found["values"]["columns"] == ["a's", "b, c"]


def test_open_saves_a_screenshot_once_the_plots_are_drawn(tmp_path):
    from PIL import Image

    words = ["open", "weierstrass.minimax", "--degree=3", "--screenshot", str(tmp_path / "a.png")]
    subprocess.run([sys.executable, "-m", "rkhs_studio", *words], check=True, timeout=120)
    with Image.open(tmp_path / "a.png") as image:
        assert image.size == (1366, 768)
        assert (0, 114, 178) in {
            color for _, color in image.convert("RGB").crop((350, 180, 1000, 550)).getcolors(10**6)
        }
