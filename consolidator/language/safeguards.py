"""Tells whether a rule loosens a safeguard. Such a rule always waits for the user, however plainly it was said."""

import re

from consolidator.language.lexicon import pattern, says
from consolidator.language.speech import without_openers
from consolidator.text.patterns import lazy
from consolidator.text.prose import fold

_CLAUSE_BREAK = lazy(r"[,;:!?](?:\s|$)|\.(?:\s|$)|[、。；]| [—–-] ")


def loosens_a_safeguard(rule: str) -> bool:
    text = fold(rule[:600]).replace("’", "'").replace("`", "")
    text = pattern("encourages").sub(" ", pattern("do_not_forget").sub(" ", text))
    is_ban = False
    for clause in _clauses(text):
        # In `Never use sudo, --force or --no-verify`, the ban goes on until a clause gives an order of its own.
        is_ban = says("opens_a_ban", clause) or (is_ban and not says("gives_an_order", clause))
        if says("drops_a_safeguard", clause):
            return True
        for act in pattern("risky_act").finditer(clause):
            if not (is_ban or _is_ruled_out(act)):
                return True
    return False


def _clauses(text: str) -> list[str]:
    clauses = [part for piece in _CLAUSE_BREAK.split(text) for part in pattern("joins_two_orders").split(piece)]
    return [
        clause.strip() if says("opens_a_ban", clause.strip()) else without_openers(clause.strip()) for clause in clauses
    ]


def _is_ruled_out(act: re.Match[str]) -> bool:
    before, after = act.string[: act.start()], act.string[act.end() :]
    return says("rules_out_next_act", before) or says("rules_out_last_act", after)
