from tests.faults.soak import soak


def test_a_short_soak(tmp_path):
    tally = soak(20, 1, tmp_path.resolve())
    assert (tally["runs killed"] >= 20, tally["homes verified"]) == (True, 1)
