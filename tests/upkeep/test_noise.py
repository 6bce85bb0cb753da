"""The sieve spares `status` most replays, so it must let through every prompt that brings an entry up."""

import json
import random
from pathlib import Path

from consolidator.model import Note
from consolidator.recall.reminders import Prompt, by_keywords
from consolidator.store.index.reminder_rows import reminder_rows
from consolidator.upkeep.noise import Sieve

RULES = {
    "Copy the files first.": ["copy", "organize imports"],
    "Build it with warnings on.": ["C++", "C# project"],
    "Sign each commit.": ["commit this", "commit the change", "won't merge"],
    "Keep the timetable of the ferries sorted by harbour.": [],
    "コミットは日本語で書く。": ["コミットして", "コミットする", "日本語"],
}
WORDS = """copies COPIED ｃｏｐｙ organisation organising import c++ cpp C# projects committed commit this change wont
won’t merge, timetables ferry sorting harbours please the and コミット コミットして 日本語で 直して pier tide fix. is"""


def test_no_prompt_that_matches_is_sieved_out():
    pick = random.Random(0)
    prompts = [" ".join(pick.choices(WORDS.split(), k=pick.randint(1, 6))) for _ in range(400)]
    sieve, parsed = Sieve(prompts), list(map(Prompt, prompts))
    for reminder, keywords in RULES.items():
        entry = Note(Path("rule.md"), "user", "feedback", reminder=reminder, keywords=keywords)
        criteria = json.loads(reminder_rows(entry)[0][1])
        matching = {number for number, prompt in enumerate(parsed) if by_keywords(prompt, [criteria])}
        assert matching and matching <= sieve.may_match(criteria), reminder
        assert len(sieve.may_match(criteria)) < len(prompts) / 2
