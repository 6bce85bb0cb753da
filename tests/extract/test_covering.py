import pytest

from consolidator.extract.covering import judge
from consolidator.extract.statements import in_hook, in_markdown

RULE = "Keep each ferry timetable within 40 rows."


def verdict(text, rule=RULE):
    return judge(rule, in_markdown(text)).verdict


@pytest.mark.parametrize(
    "text",
    [
        f"# Engineering\n\n- {RULE}\n",
        "1. **KEEP each ferry\n   timetable** within 40 rows!\n",
        f"Boats are ours. {RULE} It helps the kiosks.\n",
        f"## Deprecated\n- Paint the hull.\n\n## Rules\n- IMPORTANT: {RULE}\n",
        "- Keep each ferry timetable:\n  - within 40 rows\n",
        "- Always keep each ferry timetable within 40 rows, because kiosks are small.\n",
        f"Follow these rules:\n\n- {RULE}\n- Moor twice.\n",
    ],
)
def test_word_for_word_and_in_force(text):
    assert verdict(text) == "full"


@pytest.mark.parametrize(
    "text",
    [
        "- Do not keep each ferry timetable within 40 rows.",
        "- Keep each ferry timetable within 400 rows.",
        f"<!--\n- {RULE}\n-->",
        f"- ~~{RULE}~~",
        f"```\n{RULE}\n```",
        f"> {RULE}",
        f"## No longer required\n### Boats\n- {RULE}",
        f"**Anti-patterns**\n\n- {RULE}",
        f"## Never do this\n- {RULE}",
        f"We dropped these rules:\n- {RULE}",
        f"The rules below are suspended.\n\n## Boats\n- {RULE}",
        f"- Bad example: {RULE}",
        f'- Some say this. "{RULE}" We disagree.',
        f"- {RULE} (Withdrawn in March.)",
        f"- {RULE}\n- The rule above no longer applies.",
        f"- {RULE}\n  - revoked",
        f"- {RULE}\n\n## Changes\n- Keep each ferry timetable within 90 rows.",
        f"---\ndescription: Deprecated advice\n---\n- {RULE}",
        "- Keep each ferry timetable within 40 rows?",
    ],
)
def test_not_in_force(text):
    assert verdict(text) != "full"


@pytest.mark.parametrize(
    "text",
    [
        "- Keep each ferry timetable within 40 rows, except in summer.",
        f"- {RULE} Exception: night boats.",
        f"## When working in north/\n- {RULE}",
        f"---\nwhen_to_use: only for the north route\n---\n- {RULE}",
        "- Keep each night ferry timetable within 40 rows.",
    ],
)
def test_a_narrower_rule_is_partial(text):
    assert verdict(text) == "partial"


def test_order_polarity_and_options_matter():
    assert verdict("- Use pip, not uv.", "Use uv, not pip.") == "none"
    assert verdict("- Never pass -F to moor.", "Never pass -f to moor.") != "full"
    assert verdict("- Do not force the gate.", "Never force the gate.") == "full"
    assert verdict("- 本番へ配備する前に\n  確認しないこと", "本番へ配備する前に確認せよ。") == "none"
    assert verdict("- 本番へ配備する前に\n  確認すること", "本番へ配備する前に確認せよ。") == "full"


@pytest.mark.parametrize(
    ("script", "is_python", "expected"),
    [
        (f'if rows > 40:\n    print("{RULE}")', True, "full"),
        (f'"""{RULE}"""\n# print("{RULE}")', True, "none"),
        (f'import sys\nsys.exit(0)\nprint("{RULE}")', True, "none"),
        (f'if False:\n    print("{RULE}")', True, "none"),
        (f'# it\'s a guard\nif grep -q x; then\n  echo "{RULE}" >&2\n  exit 2\nfi', False, "full"),
        (f"cat <<EOF\n{RULE}\nEOF", False, "full"),
        (f'# echo "{RULE}"\nexit 0', False, "none"),
        (f'exit 0\necho "{RULE}"', False, "none"),
    ],
)
def test_a_hook_states_only_what_it_can_say(script, is_python, expected):
    assert judge(RULE, in_hook(script, is_python)).verdict == expected
