import pytest

from consolidator.entries.policy import Grounds, Status, decide
from consolidator.scopes import USER_SCOPE as USER

NEW = None
PROPOSED, ACTIVE, RETIRED = (Status(state, "shop") for state in ("proposed", "active", "retired"))
SAID = {"own_words": True, "supported": True}

# The entry as it is, the writer, the grounds, and the state that follows.
STATES = [
    (NEW, "user", {"accepted": True}, "active"),
    (PROPOSED, "user", {"accepted": True, "opposed": True}, "active"),
    (PROPOSED, "user", {**SAID, "standing": True}, "proposed"),
    (PROPOSED, "model", {"accepted": True}, "proposed"),
    (NEW, "miner", SAID, "proposed"),
    (NEW, "miner", {**SAID, "standing": True}, "active"),
    (NEW, "miner", {"supported": True, "standing": True}, "proposed"),
    (PROPOSED, "miner", {**SAID, "returned": True}, "active"),
    (PROPOSED, "miner", {"own_words": True, "returned": True}, "proposed"),
    (NEW, "model", SAID, "proposed"),
    (NEW, "model", {**SAID, "standing": True}, "active"),
    (NEW, "model", {**SAID, "standing": True, "opposed": True}, "proposed"),
    (NEW, "agent", SAID, "active"),
    (NEW, "agent", {"supported": True}, "proposed"),
    (NEW, "agent", {"own_words": True}, "proposed"),
    (ACTIVE, "miner", {}, "active"),
    (RETIRED, "miner", {**SAID, "standing": True}, "retired"),
    (RETIRED, "user", {"accepted": True}, "retired"),
]

SCOPES = [
    (NEW, "miner", SAID, "blog"),
    (NEW, "miner", {**SAID, "universal": True}, USER),
    (NEW, "user", {"accepted": True, "asked_scope": USER}, USER),
    (NEW, "agent", {**SAID, "asked_scope": USER}, USER),
    (NEW, "model", {**SAID, "asked_scope": USER}, USER),
    (NEW, "model", {**SAID, "standing": True, "asked_scope": USER}, "blog"),
    (NEW, "model", {**SAID, "standing": True, "asked_scope": USER, "universal": True}, USER),
    (ACTIVE, "miner", SAID, "shop"),
    (ACTIVE, "miner", {**SAID, "other_project": True}, USER),
    (ACTIVE, "miner", {"other_project": True}, "shop"),
    (ACTIVE, "model", {**SAID, "asked_scope": USER}, "shop"),
    (ACTIVE, "user", {"accepted": True, "other_project": True}, USER),
    (Status("active", USER), "user", {"asked_scope": "blog"}, "blog"),
    (RETIRED, "miner", {**SAID, "other_project": True}, "shop"),
]


@pytest.mark.parametrize(("current", "writer", "grounds", "state"), STATES)
def test_state(current, writer, grounds, state):
    assert decide(current, Grounds("blog", **grounds), writer).state == state


@pytest.mark.parametrize(("current", "writer", "grounds", "scope"), SCOPES)
def test_scope(current, writer, grounds, scope):
    assert decide(current, Grounds("blog", **grounds), writer).scope == scope
