"""`consolidator demo`."""

import shlex
import tempfile
from dataclasses import asdict
from typing import Any

import click

from consolidator import demo
from consolidator.app.opening import App
from consolidator.app.results import note_json
from consolidator.app.run import Options, consolidate
from consolidator.cli.context import json_option
from consolidator.cli.output import note_label, print_json, say, warn
from consolidator.cli.run import print_summary
from consolidator.cli.search import print_results
from consolidator.demo.rule_story import Call, RuleStory, follow_rule
from consolidator.enforcement.lines import options_of
from consolidator.home import paths
from consolidator.home.config import Home
from consolidator.notes.entry import activation_in
from consolidator.notes.markdown import LINK_TARGET
from consolidator.notes.pages.kinds import KINDS
from consolidator.search.ranking import search


@click.command("demo")
@json_option
def demo_command(as_json: bool) -> None:
    """Run the real pipeline on bundled example sessions.

    It works in a new temporary home, which is left for you to look at, and reads nothing of yours.
    """
    home = Home.from_environment({"HOME": tempfile.mkdtemp(prefix="consolidator-demo-")})
    home.root.mkdir(mode=0o700)
    (home.root / paths.CONFIG).write_text("[coverage]\nmanaged = []\n", "utf-8")
    demo_app = App(home, warn)
    report = consolidate(demo_app, Options([demo.SESSIONS]))
    story = follow_rule(demo_app)
    with demo_app.open("read") as store:
        notes, projects = store.index.notes(), store.projects()
        if as_json:
            listed = [note_json(note, projects) for note in notes]
            print_json({"home": home.root, "notes": listed, "rule": _story_json(story)})
            return
        print_summary(report, store)
        _heading("What was learned")
        for note in notes:
            if not (note.is_page and KINDS[note.kind].is_hub):
                say(f"  {note_label(note):<18} {note.headline}")
                say(f"  {'':<18} {store.folders.key(note.path)}", dim=True)
        _heading("One session page")
        oldest = min((note for note in notes if note.kind == "session"), key=lambda note: note.date)
        say("\n".join(f"  {line}" for line in LINK_TARGET.sub("", oldest.body).split("\n") if line))
        for query in demo.QUERIES:
            _heading(f"consolidator search {query}")
            print_results(search(store, query, None, limit=1), projects)
    _print_story(story, home)
    _heading("Next")
    say(f"  Look around:        CONSOLIDATOR_HOME={shlex.quote(str(home.root))} consolidator list")
    say("  Your own sessions:  consolidator setup")


def _story_json(story: RuleStory) -> dict[str, Any]:
    return {
        "path": story.entry.path,
        "checks": list(map(options_of, story.checks)),
        "reminded": list(map(asdict, story.reminded)),
        "enforced": list(map(asdict, story.enforced)),
    }


def _print_story(story: RuleStory, home: Home) -> None:
    entry = story.entry
    _heading("A rule, gathered from repeats")
    for cited in entry.evidence:
        say(f"  {cited.date}  You: “{cited.quote}”")
    say(f"  Rule: {entry.reminder}", bold=True)
    say(f"  Active because: {activation_in(entry.body)}")
    _heading("Delivered at its moment, in a new session")
    say("  The agent's calls are scripted, and the answers are the real hook's.", dim=True)
    _print_calls(story.reminded, home)
    _heading(f"Enforced: consolidator enforce {entry.path.stem}")
    for check in story.checks:
        say(f"  The check {check.describe()}.")
    _print_calls(story.enforced, home)


def _print_calls(calls: list[Call], home: Home) -> None:
    for call in calls:
        verdict = "denies it:" if call.denied else "lets it pass, and says:" if call.answer else "says nothing."
        say(f"  The agent {call.action}. The hook {verdict}")
        for line in call.answer.replace(str(home.memory), "…").splitlines():
            say(f"      {line}", fg="red" if call.denied else "green")


def _heading(text: str) -> None:
    say(f"\n{text}", bold=True, fg="cyan")
