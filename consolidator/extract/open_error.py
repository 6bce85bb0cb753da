"""One error, from when it is met until it is gone."""

from dataclasses import dataclass, field, replace

from consolidator.extract.diagnosis import Diagnosis
from consolidator.extract.errors import signature, without_place
from consolidator.extract.facts import Fix, Remedy
from consolidator.extract.places import place_of
from consolidator.extract.remedies import Remedies, names_in
from consolidator.language.lexicon import says
from consolidator.language.names import named_in

_MAX_ENTITIES = 8
_OPENING = 600
_SHORTEST_MESSAGE = 10


@dataclass(slots=True)
class OpenError:
    """An error, with what was said and changed since it came."""

    fix: Fix
    """As yet without remedies."""
    output: str
    remedies: Remedies = field(default_factory=Remedies)
    diagnosis: Diagnosis = field(default_factory=Diagnosis)
    is_aside: bool = False
    """The user has since asked for something else."""

    @classmethod
    def of(cls, error: str, output: str, command: str, time: str, root: str) -> "OpenError":
        place, source = place_of(error, output, root)
        return cls(Fix(signature(error), error, command, time, [], place=place, source=source), output)

    def see_reply(self, text: str) -> None:
        if self.is_aside and _returns_to(without_place(self.fix.error), text[:_OPENING]):
            self.is_aside = False
        self.diagnosis.see_reply(text, self.is_aside)

    def explanation(self) -> str:
        return self.diagnosis.of(without_place(self.fix.error))

    def likely_remedies(self, only_linked: bool = False) -> list[Remedy]:
        fix = self.fix
        error = " ".join([without_place(fix.error), fix.place.rpartition("/")[2], *fix.source])
        return self.remedies.pick(error, f"{fix.command}\n{self.output}", only_linked)

    def fixed_by(self, remedies: list[Remedy]) -> Fix:
        files = [remedy.path for remedy in remedies if remedy.path]
        entities = list(dict.fromkeys([*named_in(f"{self.fix.error} {self.fix.command}"), *files]))
        return replace(self.fix, remedies=remedies, explanation=self.explanation(), entities=entities[:_MAX_ENTITIES])


def _returns_to(error: str, reply: str) -> bool:
    """Whether the agent is speaking of the error again."""
    message, names = error.rpartition(": ")[2], names_in(error)
    if len(message) >= _SHORTEST_MESSAGE and message in reply:
        return True
    return says("asks_for_a_fix", reply[:100]) or len(names & names_in(reply)) >= max(2, len(names) // 2)
