"""Tells what a person typed from what clients and host apps put in the user's turn."""

from consolidator.lightweight import re

# Blocks that are wrapped around or put beside a real prompt, or sent in place of one.
_WRAPPERS = (
    "system-reminder|system_instruction|system-instruction|memory-surface|hook_context|session_context"
    "|user-prompt-submit-hook|ide_[a-z_]+|environment_context|user_instructions|recommended_plugins|turn_aborted"
    "|task-notification|subagent_notification|teammate-message|agent-message|cross-session-message|user_action"
    "|local-command-[a-z]+|bash-(?:input|stdout|stderr|notification)|user_shell_command|skill|goal_context"
)
_NOTICES = (
    "This session is being continued from a previous conversation",
    "Another language model started to solve this problem",
    "Caveat: The messages below were generated",
    "Stop hook feedback:",
    "Base directory for this skill:",
    "# AGENTS.md instructions for",
    "Generate a file named AGENTS.md that serves as",
    "Review the current code changes (staged, unstaged",
    "The user wants to clarify these questions",
    '{"task_id":',
)
# A person may begin a prompt with these words too, so only the client's whole message is dropped.
_SHORT_NOTICES = (
    "Continue from where",
    "Unknown s",
    "Operation stopped by hook",
    "Plan being refined",
    "Review the code",
)
_WHOLE_SHORT_NOTICE = (
    r"Continue from where you left off\.|Unknown (?:skill|slash command): \S+(?: Did you mean \S+)?"
    r"|(?:Operation stopped by hook:|Plan being refined)[^?]*"
    r"|Review the code changes against the base branch '[^']*'\. (?:The merge base|Start by finding)[\s\S]*"
)
_ATTACHMENT_HEADINGS = ("# Files mentioned by the user:", "# Context from my IDE setup:", "# In app browser:")
_REQUEST_HEADING = r"(?m)^#{1,3} My request\b[^\n:]{0,40}:?"
_SAYS_NOTHING = r"(?:\[(?i:image|document)[^\]\n]*\]\s*)+|/[\w:-]+"
_PLAN_OPENINGS = ("Implement the following plan:", "PLEASE IMPLEMENT THIS PLAN:", "A previous agent produced the plan")
_AFTER_NOTIFICATION = r"(?m)^(?:Read the output file to retrieve the result|Full transcript available at):.*$"
# Slash commands whose arguments are settings, not requests.
_SETTINGS_COMMANDS = (
    "add-dir agents clear color config context cost effort exit export fast help hooks ide login logout mcp memory "
    "model output-style permissions plugin plugins rename resume rewind status theme usage"
)


def typed_text(text: str) -> str:
    """The part of a user turn that a person typed; empty if there is none."""
    text = text.strip()
    if "<" in text:
        if "<command-name>" in text[:300] and text.startswith("<"):
            name, arguments = slash_command(text)
            return f"{name} {arguments}" if name and arguments else ""
        text = _without_wrappers(text)
    if text.startswith("[Request interrupted"):
        text = text.partition("]")[2].strip()
    if text.startswith(_PLAN_OPENINGS):
        return _feedback_on_plan(text)
    if text.startswith(_ATTACHMENT_HEADINGS):
        # Under a heading that we do not know, all of it is kept, and counts as pasted.
        return re.split(_REQUEST_HEADING, text, maxsplit=1)[-1].strip()
    if text.startswith(_NOTICES) or (text.startswith(_SHORT_NOTICES) and re.fullmatch(_WHOLE_SHORT_NOTICE, text)):
        return ""
    return "" if text[:1] in "[/" and re.fullmatch(_SAYS_NOTHING, text) else text


def _feedback_on_plan(text: str) -> str:
    """The client replays a plan that the agent wrote, under a heading. A plan with none is one that a person typed."""
    for lead in ("The user provided this feedback on the plan:", "User feedback on this plan:"):
        if lead in text:
            return text.partition(lead)[2].strip()
    return "" if plan_title(text) or "exiting plan mode" in text else text


def _without_wrappers(text: str) -> str:
    kept, position, opening = [], 0, re.compile(rf"<({_WRAPPERS})(?:\s[^<>]{{0,400}})?>")
    unclosed = set()
    while match := opening.search(text, position):
        closing = f"</{match[1]}>"
        end = -1 if closing in unclosed else text.find(closing, match.end())
        if end >= 0:
            kept.append(text[position : match.start()])
            position = end + len(closing)
        elif match.start() == 0 and not text.startswith(" ", match.end()):  # a wrapper whose end was cut off
            return ""
        else:  # someone writing about the tag
            unclosed.add(closing)
            kept.append(text[position : match.end()])
            position = match.end()
    rest = "".join(kept) + text[position:]
    return (re.sub(_AFTER_NOTIFICATION, "", rest) if "-notification>" in text else rest).strip()


def slash_command(text: str) -> tuple[str, str]:
    """The name and arguments in a client's record of a slash command that asks for work."""
    name = text.partition("<command-name>")[2].partition("</command-name>")[0].strip().lstrip("/")
    if not name or not text.lstrip().startswith("<command-") or name in _SETTINGS_COMMANDS.split():
        return "", ""
    arguments = text.partition("<command-args>")[2].partition("</command-args>")[0].strip()
    return f"/{name}", "" if all(word.startswith("-") for word in arguments.split()) else arguments


def plan_title(text: str) -> str:
    """The heading of a plan that the client replays as a prompt."""
    if not text.lstrip().startswith(_PLAN_OPENINGS):
        return ""
    heading = re.search(r"(?m)^#+ +(.+)$", text[:2000])
    return heading[1] if heading else ""


def rejection_feedback(result: str) -> str:
    """What the user typed on rejecting a tool call, from the result that the client gave the model."""
    parts = re.split(r"the user said:|reason for the rejection:", result, maxsplit=1)
    return typed_text(parts[1].partition("\n\nNote: The user's next message")[0]) if len(parts) == 2 else ""
