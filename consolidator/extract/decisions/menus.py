"""Decisions that the user made by picking from the menu of a multiple-choice question."""

from collections.abc import Iterator

from consolidator.extract.decisions.offers import option_of, plain_text, without_label
from consolidator.extract.decisions.statements import is_open, names_a_technology
from consolidator.extract.facts import Decision
from consolidator.extract.titles import as_title
from consolidator.language.lexicon import pattern, says
from consolidator.language.names import named_in
from consolidator.language.safeguards import loosens_a_safeguard
from consolidator.language.speech import is_question
from consolidator.observations import ToolCall
from consolidator.text.prose import sentences, shorten, weight
from consolidator.tool_calls.questions import Question, questions_in

_LONGEST_SUBJECT = 70


def menu_of(tool: ToolCall | None) -> list[Question]:
    return questions_in(tool.name, tool.input, tool.output) if tool and tool.status == "done" else []


def written_answer(menu: list[Question], answer: str, time: str) -> Decision | None:
    """The user names a technology that was not on the menu. Other answers of their own are read like any prompt."""
    left_open = [question for question in menu if not question.picked]
    if len(left_open) != 1 or weight(answer) > _LONGEST_SUBJECT or "\n" in answer or is_open(answer):
        return None
    question = left_open[0]
    if not names_a_technology(answer) or _is_about_the_session(question, answer):
        return None
    return Decision(
        as_title(f"{_subject_of(question)} {answer}", time),
        answer,
        time,
        entities=named_in(f"{answer} {question.text}")[:8],
        question=shorten(plain_text(question.text), 240),
        alternatives=[option_of("", without_label(label), "").name for label in question.options],
        form="stated",
    )


def decisions_from_menu(menu: list[Question], time: str) -> Iterator[Decision]:
    for question in menu:
        options = {label: option_of("", without_label(label), said) for label, said in question.options.items()}
        chosen = ", ".join(options[label].name for label in question.picked)
        if not chosen or says("picks_nothing", chosen) or _is_about_the_session(question, chosen):
            continue
        name = f"{_subject_of(question)} {chosen}".strip()
        yield Decision(
            as_title(name, time),
            shorten(", ".join(question.picked), 400),
            time,
            entities=named_in(f"{chosen} {question.text}")[:8],
            question=shorten(plain_text(question.text), 240),
            agent_reason=options[question.picked[0]].detail if len(question.picked) == 1 else "",
            alternatives=[option.name for label, option in options.items() if label not in question.picked],
            form="menu",
        )


def _asking_sentence(question: Question) -> str:
    said = sentences(plain_text(question.text))
    return next(filter(is_question, said), said[0] if said else "")


def _is_about_the_session(question: Question, chosen: str) -> bool:
    """Whether to go on, what to do next or how to get past an obstacle is nothing that anybody looks up later."""
    return says("asks_about_the_session", f"{question.header} {question.text}") or loosens_a_safeguard(chosen)


def _subject_of(question: Question) -> str:
    """What stands before the answer in a title: `Job queue:`, or the question itself."""
    asked = _asking_sentence(question)
    if found := pattern("question_subject").search(asked):
        return f"{found[found.lastindex or 0].strip()}:"
    if weight(asked) <= _LONGEST_SUBJECT or not question.header:
        return shorten(asked, _LONGEST_SUBJECT * 2 // 3) if weight(asked) > _LONGEST_SUBJECT else asked
    return f"{question.header}:"
