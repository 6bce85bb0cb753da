"""Follows an error that the user reported, until something shows that it is gone."""

from dataclasses import dataclass, replace

from consolidator.extract.attempts import Attempt
from consolidator.extract.diagnosis import Diagnosis
from consolidator.extract.errors import formatted_error_line, is_generic, is_test_log, signature
from consolidator.extract.facts import Fix
from consolidator.extract.lessons import is_from_a_check, may_teach
from consolidator.extract.open_error import OpenError
from consolidator.language.lexicon import says
from consolidator.language.speech import is_acknowledgement, is_question, own_sentences
from consolidator.text.patterns import CJK, lazy
from consolidator.text.prose import shorten, weight

_SIGNS_OF_OUTPUT = ("rror", "RROR", "ERR!", "Exception", "fatal", "FATAL", "panic", "FAIL")
_INLINE_ERROR = lazy(rf"(?<![A-Za-z0-9_.])[A-Za-z0-9_.]{{0,80}}(?:Error|Exception): [^\n`」』{CJK}]{{4,200}}")
_WORDS_AFTER_ERROR = lazy(r"[\"”]? (?:when|whenever|after|every time) (?:I|we|you|running|the)\b|[.\"”] [A-Z]| [-—] ")
_LONGEST_PROMPT = 6000
_SHORTEST_SYMPTOM = 20
_LONGEST_PREFIX = 4
_MAX_TURNS = 8


def continues_work(prompt: str) -> bool:
    """Whether a prompt sends the agent on with what it was doing."""
    opening = prompt[:300]
    return is_acknowledgement(prompt) or says("asks_for_a_fix", opening) or says("error_remains", opening)


def error_in(prompt: str) -> str:
    """The error that a program printed, in a prompt that quotes one."""
    if not any(sign in prompt for sign in _SIGNS_OF_OUTPUT):
        return ""
    prompt = prompt[:_LONGEST_PROMPT]
    error = formatted_error_line(prompt)
    if is_test_log(error):
        return ""
    # What the user typed on the same line is no part of the message.
    lead, mark, message = error.partition(" error: ")
    if mark and lead.count(" ") > _LONGEST_PREFIX:
        return f"error: {message}"
    inline = _INLINE_ERROR.search(error or prompt)
    if not inline or (error and error.isascii() and "\n" in prompt.strip()):
        return error
    words_after = _WORDS_AFTER_ERROR.search(inline[0])
    return formatted_error_line(inline[0][: words_after.start() if words_after else None])


def report_in(prompt: str, time: str, root: str) -> "Report | None":
    """An error that the prompt quotes, or else one that it describes."""
    error = error_in(prompt)
    if not error and not says("reports_error", prompt[:500]):
        return None
    said = own_sentences(prompt[:_LONGEST_PROMPT])[:4]
    told = next((sentence for sentence in said if says("reports_error", sentence)), "")
    mention = next((sentence for sentence in said if error and error[:30] in sentence), told)
    if says("supposes_error", mention.replace(error, "")):
        return None
    if error and not is_generic(error):
        report = Report(OpenError.of(error, prompt[:_LONGEST_PROMPT], "", time, root), is_quoted=True)
    elif weight(told) >= _SHORTEST_SYMPTOM and not says("error_remains", told):
        report = Report(OpenError.of(shorten(told, 200), told, "", time, root), is_quoted=False)
    else:
        return None
    # A quote must be in the prompt word for word, and `error` may have lost the folders of its paths.
    line = next((line for line in prompt.split("\n") if error[-20:].rstrip("…") in line), "")
    report.error.fix.report = shorten(told or line, 300)
    return report if report.error.fix.report and may_teach(report.error.fix.error, prompt) else None


@dataclass(slots=True)
class Report:
    """The agent's word that it fixed an error is not enough. The user must say so, or a command must pass."""

    error: OpenError
    is_quoted: bool
    """The user gave a program's own message, and not a description."""
    _turns: int = 0
    _passed: str = ""
    _confirmation: str = ""
    _is_users_command: bool = False
    _is_claimed: bool = False

    @property
    def is_over(self) -> bool:
        return bool(self._confirmation) or self._turns > _MAX_TURNS

    def see_prompt(self, prompt: str) -> None:
        self._turns += 1
        said = own_sentences(prompt[:600])[:3]
        is_repeated = self.is_quoted and signature(error_in(prompt)) == self.error.fix.signature
        if is_repeated or (not self.error.is_aside and any(says("error_remains", sentence) for sentence in said)):
            self.see_failure()
            self.error.diagnosis, self.error.is_aside = Diagnosis(), False
            return
        if not self.error.is_aside and not error_in(prompt):
            self._confirmation = shorten(next(filter(_confirms, said), ""), 200)
        self.error.is_aside = self.error.is_aside or not (self._confirmation or continues_work(prompt))

    def see_reply(self, text: str) -> None:
        self.error.see_reply(text)
        self._is_claimed = self._is_claimed or (not self.error.is_aside and says("claims_a_fix", text[:600]))

    def rests_on(self, attempt: Attempt) -> bool:
        """Whether its only evidence is that this command passed."""
        return any(part.text == self._passed for part in attempt.parts)

    def see_failure(self) -> None:
        self._passed, self._is_users_command, self._is_claimed = "", False, False

    def see_pass(self, attempt: Attempt) -> None:
        if self.error.is_aside or self._is_users_command or self.error.fix.error in attempt.output:
            return
        if not self.error.likely_remedies():
            return
        own = [part for part in attempt.parts if " " in part.text and part.text in self.error.output]
        # That the code compiles says nothing of an error that came when it ran.
        kinds = ("test", "build", "types") if is_from_a_check(self.error.fix.error) else ("test",)
        checks = [
            part for part in attempt.parts if part.kind in kinds or (part.kind and part.kind in self.error.output)
        ]
        if own or checks:
            self._passed, self._is_users_command = shorten((own or checks)[0].text, 200), bool(own)

    def result(self) -> Fix | None:
        remedies = self.error.likely_remedies()
        if not (self._confirmation or self._is_users_command):
            # A check that nobody saw fail may never have met the error, so more must speak for the fix.
            if not (self.is_quoted and self._passed):
                return None
            if not (self._is_claimed and self.error.explanation()):
                remedies = self.error.likely_remedies(only_linked=True)
        if not remedies:
            return None
        return replace(self.error.fixed_by(remedies), command=self._passed, confirmation=self._confirmation)


def _confirms(sentence: str) -> bool:
    return says("error_is_gone", sentence) and not (is_question(sentence) or says("not_yet_seen", sentence))
