import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import rkhs_studio as rk
from rkhs_studio.export.contents import Workspace
from rkhs_studio.export.workspace import load_workspace, save_workspace

VERSION_1 = Path(__file__).parent / "version_1.rkhs"
POINTS = np.random.default_rng(0).normal(size=(20_000, 2))


def rerun(path, name="kpca.embed"):
    return rk.run(name, **load_workspace(path).experiments[name])


def test_a_workspace_of_version_1_opens_whole():
    workspace = load_workspace(VERSION_1)
    assert workspace.current == "weierstrass.bernstein" and not workspace.foreign
    results = {name: rk.run(name, **parameters) for name, parameters in workspace.experiments.items()}
    assert set(results) == set(json.loads(VERSION_1.read_text("utf-8"))["experiments"])
    assert results["weierstrass.bernstein"].values["error"] == pytest.approx(2 / (4 * 10))
    centered = np.array([[1.5, 20], [2.25, 31], [4, 18]]) - [7.75 / 3, 23]
    assert_allclose(results["kpca.embed"].tables["spectrum"]["eigenvalue"], np.linalg.svd(centered)[1] ** 2)


@pytest.mark.parametrize(
    "data",
    [
        POINTS[:30],
        POINTS,
        pd.DataFrame({"a": POINTS[:30, 0], "b": POINTS[:30, 1], "k": ["p", "q"] * 15}, range(5, 35)),
    ],
    ids=["small array", "large array", "frame"],
)
def test_data_from_python_reopens_to_the_same_result(data, tmp_path):
    first = rk.run("kpca.embed", data=data, kernel="linear()", label=np.arange(len(data)) % 3)
    save_workspace(Workspace({"kpca.embed": first.parameters}), path := tmp_path / "a.rkhs")
    assert_allclose(rerun(path).tables["scores"]["PC1"], first.tables["scores"]["PC1"], atol=1e-12)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_small_file_is_kept_inside(tmp_path, encoding):
    (data := tmp_path / "a.csv").write_text("Février;b\n1,5;2\n3;5\n4;4\n", encoding)
    save_workspace(Workspace({"kpca.embed": {"data": str(data)}}), path := tmp_path / "a.rkhs")
    data.unlink()
    assert rerun(path).values["columns"] == ["Février", "b"]


def test_a_large_file_moves_with_its_workspace_and_a_change_is_noticed(tmp_path):
    (old := tmp_path / "old").mkdir()
    np.savetxt(old / "big.csv", POINTS, delimiter=",")
    save_workspace(
        Workspace({"kpca.embed": {"data": str(old / "big.csv"), "kernel": "linear()"}}), old / "a.rkhs"
    )
    new = Path(shutil.move(old, tmp_path / "new"))
    assert rerun(new / "a.rkhs").values["rows"] == len(POINTS)
    before = (new / "a.rkhs").read_text("utf-8")
    np.savetxt(new / "big.csv", POINTS[1:], delimiter=",")
    with pytest.raises(rk.InputError, match="big.csv has changed"):
        rerun(new / "a.rkhs")
    (new / "big.csv").unlink()
    with pytest.raises(rk.InputError, match="big.csv has moved"):
        rerun(new / "a.rkhs")
    save_workspace(load_workspace(new / "a.rkhs"), new / "a.rkhs")
    assert (new / "a.rkhs").read_text("utf-8") == before


def test_a_file_that_a_workspace_only_names_is_never_copied_into_it(tmp_path):
    (tmp_path / "private.csv").write_text("a,b\n1,2\n3,1\n4,777777\n")
    content = json.loads(VERSION_1.read_text("utf-8"))
    content["experiments"]["kpca.embed"]["data"] = "private.csv"
    (path := tmp_path / "a.rkhs").write_text(json.dumps(content))
    save_workspace(load_workspace(path), path)
    assert rerun(path).values["rows"] == 3 and "777777" not in path.read_text("utf-8")


def test_what_a_missing_plugin_stored_is_saved_again(tmp_path):
    content = json.loads(VERSION_1.read_text("utf-8"))
    content["experiments"]["absent.thing"] = kept = {"a": [1, {"b": 2}]}
    (path := tmp_path / "a.rkhs").write_text(json.dumps(content))
    save_workspace(load_workspace(path), path)
    assert json.loads(path.read_text("utf-8"))["experiments"]["absent.thing"] == kept


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"format": "rkhs-studio workspace", "version": 99}', "newer version"),
        ('{"format": "rkhs-studio workspace", "version": 1, "experiments": []}', "damaged"),
        ('{"format": "rkhs-studio workspace",\n "vers', "damaged at line 2"),
        ("[1]", "not a workspace"),
        ("[" * 100_000, "cannot be opened"),
    ],
    ids=range(5),
)
def test_a_workspace_that_cannot_be_opened_says_why(text, words, tmp_path):
    (path := tmp_path / "a.rkhs").write_text(text)
    with pytest.raises(rk.InputError, match=words):
        load_workspace(path)


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["name", "text", "path", "sha256", "base64"]), inner)
    ),
    max_leaves=4,
)


@settings(max_examples=150)
@given(
    st.sampled_from(["data", "columns", "label", "kernel", "components", "sheet", "new_data", "skip_rows"]),
    JSON,
)
def test_a_damaged_parameter_gives_a_result_or_a_message(tmp_path_factory, name, junk):
    content = json.loads(VERSION_1.read_text("utf-8"))
    content["experiments"]["kpca.embed"][name] = junk
    (path := tmp_path_factory.getbasetemp() / "damaged.rkhs").write_text(json.dumps(content))
    try:
        assert rerun(path).verdict.text
    except rk.InputError as error:
        assert str(error)
