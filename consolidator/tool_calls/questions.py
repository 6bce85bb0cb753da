"""Reads the tools with which an agent puts a multiple-choice question to the user."""

import json
from typing import Any, NamedTuple

QUESTION_TOOLS = ("AskUserQuestion", "question", "request_user_input", "ask_user")
"""Of Claude Code, OpenCode, Codex and Gemini CLI."""
_LONGEST_RESULT = 100_000


class Question(NamedTuple):
    """A question, the description of each option by its label, and the labels that the user picked."""

    text: str
    header: str
    options: dict[str, str]
    picked: list[str]


def questions_in(name: str, arguments: dict[str, Any], output: str) -> list[Question]:
    if name not in QUESTION_TOOLS:
        return []
    questions = []
    for index, asked in enumerate(_objects(arguments.get("questions"))):
        text, header = _text(asked, "question"), _text(asked, "header")
        options = {_text(option, "label"): _text(option, "description") for option in _objects(asked.get("options"))}
        options.pop("", None)
        picked = asked.get("picked")
        if not isinstance(picked, list):
            picked = _answer_to(text, _text(asked, "id") or str(index), list(options), output)
        questions.append(Question(text, header, options, [label for label in options if label in picked]))
    return questions


def with_picks(name: str, arguments: dict[str, Any], output: str) -> dict[str, Any]:
    """Notes in each question what was picked, since only the start of a tool's output is stored."""
    if name not in QUESTION_TOOLS or not _objects(arguments.get("questions")):
        return arguments
    # Only the result says what was picked, whatever the agent wrote into its call.
    given = [{**asked, "picked": None} for asked in _objects(arguments["questions"])]
    questions = questions_in(name, {"questions": given}, output[:_LONGEST_RESULT])
    noted = [{**asked, "picked": question.picked} for asked, question in zip(given, questions, strict=True)]
    return {**arguments, "questions": noted}


def _answer_to(question: str, key: str, labels: list[str], output: str) -> list[str]:
    """Nothing if the user wrote an answer of their own, which may hold a label without picking it."""
    if output.startswith("{"):
        answer = _json_answers(output).get(key)
        answer = answer.get("answers") if isinstance(answer, dict) else answer
        if isinstance(answer, list):
            return [label for label in labels if label in answer]
        rest = f'{answer}"' if isinstance(answer, str) else ""
    else:
        rest = output.partition(f'"{question}"="')[2]
    picked: list[str] = []
    longest_first = sorted(labels, key=len, reverse=True)
    while label := next((label for label in longest_first if rest.startswith((f'{label}"', f"{label}, "))), ""):
        picked.append(label)
        if rest.startswith('"', len(label)):
            return picked
        rest = rest[len(label) + 2 :]
    return []


def _json_answers(output: str) -> dict[str, Any]:
    try:
        answers = json.loads(output).get("answers")
    except (ValueError, RecursionError):
        return {}
    return answers if isinstance(answers, dict) else {}


def _objects(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _text(given: dict[str, Any], name: str) -> str:
    value = given.get(name)
    return value if isinstance(value, str) else ""
