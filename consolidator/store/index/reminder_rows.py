"""What makes an entry's reminder appear, as rows that a hook can look up by single tokens."""

import json

from consolidator.language.keywords import key_of, stems_of, words_of
from consolidator.language.lexicon import any_of, technologies
from consolidator.language.names import named_in
from consolidator.language.nouns import content_words, is_vague
from consolidator.model import Note
from consolidator.moments.timing import timing_of
from consolidator.moments.tokens import PATH_TOKEN, moment_token, program_token, shared_words
from consolidator.notes.entry import times_given
from consolidator.text.patterns import HAN, KATAKANA, lazy

_UNSPACED_VERB = lazy(f"([{KATAKANA}{HAN}]{{2,}}){any_of('verb_endings')}")
_OBJECTS = stems_of("follows_a_verb")


def reminder_rows(note: Note) -> list[tuple[str, str]]:
    """Each token that the entry is indexed under, with the JSON that `recall.reminders.Criteria` describes."""
    if note.kind != "feedback" or note.state == "proposed" or not note.reminder:
        return []
    # Entries that other tools wrote have no keywords, so their reminder's own words stand in, and count for less.
    stated = [keyword for keyword in note.keywords if not is_vague(keyword)]
    keywords = stated or named_in(note.reminder)
    context = [] if stated else content_words(f"{note.name.replace('_', ' ').replace('-', ' ')} {note.reminder}")
    phrases = [phrase for phrase in map(words_of, keywords) if phrase]
    hints = sorted({word for text in context or content_words(note.reminder) for word in words_of(text)})
    actions, timing = _actions(phrases), timing_of(note)
    data = json.dumps(
        {
            "reminder": note.reminder,
            "phrases": phrases,
            "actions": actions,
            "stated": bool(stated),
            "hints": hints,
            "triggers": timing.triggers,
            "moments": timing.whole,
            "early": timing.early,
            "given": times_given(note.body),
        }
    )
    single_words = hints + actions if context else actions
    tokens = {key_of(phrase) for phrase in phrases} | {key_of([word]) for word in single_words}
    tokens |= {*shared_words(phrases), *map(moment_token, timing.whole + timing.early)}
    for trigger in timing.triggers:
        tokens.add(program_token(trigger.split()[0]))
        if " " not in trigger and trigger not in technologies().programs:
            tokens.add(PATH_TOKEN)
    return [(token, data) for token in sorted(tokens)]


def _actions(phrases: list[list[str]]) -> list[str]:
    """The verbs that open several of an entry's keywords. What follows a word shows that it is used as a verb."""
    verbs = {first for first, *rest in phrases if rest and rest[0] in _OBJECTS}
    verbs.update(found[1] for first, *_ in phrases if (found := _UNSPACED_VERB.match(first)))
    return sorted(verb for verb in verbs if sum(phrase[0].startswith(verb) for phrase in phrases) > 1)
