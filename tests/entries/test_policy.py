import pytest

from consolidator.entries.policy import Grounds, Status, decide
from consolidator.scopes import USER_SCOPE as USER

NEW = None
PROPOSED, ACTIVE, RETIRED = (Status(state, "shop") for state in ("proposed", "active", "retired"))
SAID = {"own_words": True, "supported": True}

# The entry as it is, the writer, the grounds, and the state that follows.
STANDING = {**SAID, "standing": True}
STATES = [
    (NEW, "user", {"accepted": True}, "active"),
    (PROPOSED, "user", {"accepted": True, "loosens": True, "review_only": True}, "active"),
    (PROPOSED, "user", STANDING, "proposed"),
    (PROPOSED, "model", {"accepted": True}, "proposed"),
    (NEW, "miner", SAID, "proposed"),
    (NEW, "miner", STANDING, "active"),
    (PROPOSED, "miner", {**SAID, "returned": True}, "active"),
    (NEW, "model", SAID, "proposed"),
    (NEW, "model", STANDING, "active"),
    (NEW, "model", {**SAID, "sure": True}, "active"),
    (NEW, "miner", {**SAID, "sure": True}, "proposed"),
    (NEW, "model", {**STANDING, "opposes_entry": True}, "proposed"),
    (NEW, "agent", SAID, "active"),
    (ACTIVE, "miner", {}, "active"),
    (RETIRED, "miner", STANDING, "retired"),
    (RETIRED, "user", {"accepted": True}, "retired"),
]
HOLDS_BACK = [
    {"own_words": False},
    {"loosens": True},
    {"opposes_instructions": True},
    {"supported": False},
    {"review_only": True},
]

SCOPES = [
    (NEW, "miner", SAID, "blog"),
    (NEW, "miner", {**STANDING, "universal": True}, USER),
    (NEW, "miner", {"universal": True}, "blog"),
    (NEW, "user", {"accepted": True, "asked_scope": USER}, USER),
    (NEW, "agent", {**SAID, "asked_scope": USER}, USER),
    (NEW, "model", {**SAID, "asked_scope": USER}, USER),
    (NEW, "model", {**STANDING, "asked_scope": USER}, "blog"),
    (NEW, "model", {**STANDING, "asked_scope": USER, "universal": True}, USER),
    (PROPOSED, "miner", {**SAID, "other_project": True}, "shop"),
    (PROPOSED, "miner", {**STANDING, "other_project": True}, "blog"),
    (PROPOSED, "user", {"accepted": True, "other_project": True}, "blog"),
    (Status("proposed", USER), "miner", {**SAID, "returned": True, "universal": True}, "blog"),
    (Status("proposed", USER), "user", {"accepted": True}, USER),
    (ACTIVE, "miner", SAID, "shop"),
    (ACTIVE, "miner", {**SAID, "other_project": True}, USER),
    (ACTIVE, "miner", {**SAID, "other_project": True, "loosens": True}, "shop"),
    (ACTIVE, "miner", {"other_project": True}, "shop"),
    (ACTIVE, "model", {**SAID, "asked_scope": USER}, "shop"),
    (ACTIVE, "user", {"accepted": True, "other_project": True}, USER),
    (Status("active", USER), "user", {"asked_scope": "blog"}, "blog"),
    (RETIRED, "miner", {**SAID, "other_project": True}, "shop"),
]


@pytest.mark.parametrize("writer", ["miner", "model", "agent"])
@pytest.mark.parametrize("obstacle", HOLDS_BACK)
def test_each_obstacle_outranks_every_reason_to_activate(writer, obstacle):
    grounds = Grounds("blog", **{**STANDING, "returned": True, "sure": True, **obstacle})
    assert decide(NEW, grounds, writer).state == decide(PROPOSED, grounds, writer).state == "proposed"


@pytest.mark.parametrize(("current", "writer", "grounds", "state"), STATES)
def test_state(current, writer, grounds, state):
    assert decide(current, Grounds("blog", **grounds), writer).state == state


@pytest.mark.parametrize(("current", "writer", "grounds", "scope"), SCOPES)
def test_scope(current, writer, grounds, scope):
    assert decide(current, Grounds("blog", **grounds), writer).scope == scope
