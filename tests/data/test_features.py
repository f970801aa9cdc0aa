import numpy as np
import pytest
from numpy.testing import assert_allclose

from rkhs_studio import InputError
from rkhs_studio.data.features import select
from rkhs_studio.data.reading import read_table

TABLE = read_table(
    'id,"a, b",c,same,kind,when\n007,1,10,5,p,2024-01-01\n008,2,NA,5,q,2024-01-02\n'
    "009,3,30,5,,2024-01-03\n010,5,20,5,None,2024-01-04\n"
)


def test_what_is_left_out_is_listed_with_its_reason():
    found = select(TABLE, None, False, {"label": "kind"}, {})
    assert found.columns == ["a, b", "c", "same"]
    assert found.values("label").tolist() == ["p", "None"]
    assert found.identifiers()["id"].tolist() == ["007", "010"]
    assert dict(zip(*found.left_out().values(), strict=True)) == {
        "column id": "an identifier",
        "column kind": "the label",
        "column when": "dates, used only if chosen",
        "line 3": "no value for c",
        "line 4": "no value for kind",
    }


def test_standard_scaling_divides_by_n_and_spares_a_constant_column():
    found = select(TABLE, "a, b,same", True, {}, {})
    assert_allclose(found.points.mean(axis=0), 0, atol=1e-15)
    assert_allclose(found.points.std(axis=0), [1, 0])


def test_new_rows_are_matched_by_name_and_scaled_like_the_old():
    found = select(TABLE, ["c", "a, b"], True, {}, {})
    assert_allclose(found.matching(read_table('"A, B",z,c\n3,9,30\n')).points, found.points[1:2])
    assert_allclose(found.matching(read_table(np.array([[30.0, 3]]))).points, found.points[1:2])
    with pytest.raises(InputError, match="no column 'c'"):
        found.matching(read_table("x,y\n1,2\n"))


def test_dates_that_are_asked_for_are_seconds():
    assert np.diff(select(TABLE, "when", False, {}, {}).raw[:, 0]).tolist() == [86400] * 3


def test_a_wrong_column_is_named():
    with pytest.raises(InputError, match="no column 'kinds'. Did you mean 'kind'") as refusal:
        select(TABLE, None, False, {"label": "kinds"}, {})
    assert refusal.value.parameter == "label"
    with pytest.raises(InputError, match="line 2, column 'kind': 'p' is not a number"):
        select(TABLE, "kind", False, {}, {})
