"""The manual names what the product offers, and its links lead somewhere."""

import inspect
import re

import click
import pytest

from consolidator.api import Memory
from consolidator.cli.commands import cli
from consolidator.gate.batch import RULES
from consolidator.home.config import SETTINGS
from consolidator.review.queue import ITEM_TYPES
from tests.product import ROOT

PAGES = sorted([*ROOT.glob("README*.md"), *(ROOT / "docs").glob("*.md")])


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text("utf-8")


def prose_of(path):
    return re.sub(r"(?ms)^```.*?^```", "", path.read_text("utf-8"))


def anchors_of(path):
    headings = re.findall(r"(?m)^#+ (.+)", prose_of(path))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def options_of(command):
    options = {name for option in command.params for name in (*option.opts, *option.secondary_opts) if name[0] == "-"}
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            options |= options_of(command.get_command(context, name))
    return options


def test_every_link_leads_to_a_file_and_a_heading():
    broken = []
    for path in PAGES:
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(path)):
            target = path.parent / name if name else path
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{path.name}: {name}#{anchor}")
    assert broken == []


def test_the_pages_on_commands_name_every_option_and_no_other():
    named = set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", page("commands") + page("review")))
    assert named == options_of(cli) | {"--help"}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("configuration", [f"{setting.rpartition('.')[2]}`" for setting in SETTINGS]),
        ("gate", [f"| `{rule}` |" for rule in RULES]),
        ("review", [f"| `{item.type}` |" for item in ITEM_TYPES]),
        ("api", [f"`{name}(" for name, _ in inspect.getmembers(Memory) if not name.startswith("_")]),
    ],
)
def test_a_reference_page_is_complete(name, expected):
    assert [text for text in expected if text not in page(name)] == []
