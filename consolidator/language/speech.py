"""Picks the prose out of a prompt, and tells its kinds of sentence apart. `provenance` says whose words they are."""

import re
from functools import lru_cache

from consolidator.language.lexicon import pattern
from consolidator.language.pasted import outside_fences
from consolidator.language.wordlists import words
from consolidator.text.patterns import lazy
from consolidator.text.prose import has_cjk, sentences

_OUTPUT = lazy(
    r"""(?x) ^(?: \s{4}|\t | [$>#│|⎿●⏺❯{}\[\]<] | // | [+-]{3}\ | @@ | \d{4}[-/]\d\d[-/]\d\d[T ]\d | \d\d:\d\d:\d\d
               | \S{1,200}:\d+[:\s] | \S{1,80}@\S{1,80}[ :].{0,200}[%$]\ | at\ \S+\ \( | File\ " | Traceback\ \(
               | (?:remote|fatal|error|warning|hint|panic|\w{0,60}(?:Error|Exception|Warning)):\  | E\ {3}
               | (?:INFO|WARN|WARNING|ERROR|DEBUG|FATAL|FAILED|npm\ (?:ERR|WARN|warn|error))\b )
      | [;{]$"""
)
_LIST_MARKER = lazy(r"(?:[-*•]|\d{1,2}[.)]) +")
_MAX_SENTENCES = 60


def looks_like_output(line: str) -> bool:
    """Whether a line looks like a log, code or a quotation."""
    return _OUTPUT.search(line) is not None


def own_lines(prompt: str) -> list[str]:
    """The lines that are neither fenced nor look like logs, code or quotations."""
    lines = [line for line in outside_fences(prompt) if line.strip() and not looks_like_output(line)]
    # Text that was copied from a web page has no-break spaces.
    return [line.replace("\xa0", " ").rstrip("\\ ") for line in lines]


def own_sentences(prompt: str) -> list[str]:
    return sentences("\n".join(own_lines(prompt)))[:_MAX_SENTENCES]


@lru_cache(maxsize=256)
def without_openers(sentence: str) -> str:
    """`ok, can you please fix it` gives `fix it`."""
    if marker := _LIST_MARKER.match(sentence):
        sentence = sentence[marker.end() :]
    while (opener := pattern("openers").match(sentence)) and opener.end() < len(sentence):
        sentence = sentence[opener.end() :]
    return sentence


def is_acknowledgement(prompt: str) -> bool:
    if len(prompt) > 60:
        return False
    said = re.findall(r"[\w']+", prompt.lower())
    return all(
        word in words("acknowledgements") or word.isdigit() or (len(word) < 3 and not has_cjk(word)) for word in said
    )


def is_question(sentence: str) -> bool:
    return sentence.rstrip("!！。. 」\"')").endswith(("?", "？"))
