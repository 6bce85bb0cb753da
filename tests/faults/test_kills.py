import pytest

from tests.faults.soak import soak


@pytest.mark.slow
def test_a_short_soak(tmp_path):
    tally = soak(20, 1, tmp_path.resolve())
    assert tally["runs killed"] >= 20
    assert tally["homes verified"] == 1
