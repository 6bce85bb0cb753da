"""The items for teammates' rules: each version of each file waits for this user's yes."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from consolidator.checkout.team_folder import team_files
from consolidator.entries.changes import ActionResult, raise_if_refused, replace_entries, scope_here
from consolidator.entries.moves import Entries
from consolidator.errors import UserError
from consolidator.gate.batch import Batch
from consolidator.gate.team import read_team_folder
from consolidator.language.safeguards import loosens_a_safeguard
from consolidator.language.stance import relation
from consolidator.model import Write
from consolidator.notes.entry import Wording
from consolidator.notes.team import TeamRule
from consolidator.recall.team import Rulings
from consolidator.review.items import Amendment, Item, suppress
from consolidator.scopes import is_shared
from consolidator.store.projects import project_at
from consolidator.store.store import Store
from consolidator.store.team import checkouts_for
from consolidator.text.prose import count_of, shorten

_RANK_HERE = 4.0
_RANK_ELSEWHERE = 1.0


@dataclass(kw_only=True)
class Teammates(Item):
    """A rule in a checkout's team folder, in a version that the user has not ruled on."""

    type = "team"
    answers_to_name = True

    rule: TeamRule
    checkout: str

    @classmethod
    def find(cls, store: Store, entries: Entries) -> Iterator[Item]:
        here, seen = project_at(store.cwd).root if store.cwd else "", set()
        for checkout in filter(team_files, _checkouts(store, here)):
            scopes, place = store.projects().scopes_at(checkout), project_at(checkout)
            # Until its first yes, a project may not be in the register.
            scope, rulings = scopes[0] if scopes else place.url or place.folder, Rulings(store, scopes, checkout)
            if checkout == here:
                _tell_of_refused(store, checkout)
            for rule in rulings.waiting():
                if (scope, rule.version) not in seen:
                    seen.add((scope, rule.version))
                    yield cls._of(store, rule, rulings, checkout, scope, checkout == here)

    @classmethod
    def _of(cls, store: Store, rule: TeamRule, rulings: Rulings, checkout: str, scope: str, is_here: bool) -> Item:
        reminder, why, opposes = rule.wording.reminder, [f"comes from the repository, in {rule.path}"], []
        if earlier := [copy for copy in rulings.copies if rule.file_mark in copy.body]:
            why.append(f"has changed: you accepted “{earlier[-1].reminder}”")
        if loosens_a_safeguard(reminder):
            why.append("loosens a safeguard")
        for entry in (entry for entry in rulings.own if relation(reminder, entry.reminder) == "opposite"):
            if is_shared(entry.scope):
                why.append(f"would take the place of your “{entry.reminder}” in this project")
            else:
                why.append("opposes an entry of yours for this project, which outranks it")
                opposes.append(entry)
        return cls(
            entry=rule.as_proposal(scope),
            date=store.today,
            why=why,
            rank=_RANK_HERE if is_here else _RANK_ELSEWHERE,
            key=rule.version,
            opposes=opposes,
            rule=rule,
            checkout=checkout,
        )

    def accept(self, store: Store, amendment: Amendment) -> ActionResult:
        if amendment.scope or amendment.wording != Wording():
            raise UserError("A team rule is accepted as it is. Change its file, or `remember` a rule of your own.")
        with store.landing(f"Accept the team rule {self.rule.path.name}") as plan:
            path = store.folders.own(scope_here(store, plan.batch, self.checkout)) / "team" / self.rule.copy_name
            replace_entries(Entries(store, plan.batch, "user"), amendment.replaced, self.entry.reminder)
            raise_if_refused(plan.batch.propose(Write(path, self.rule.copy_text(), "user")))
        if self.rule.checks:
            store.notices.append(f"Its checks are off. `consolidator enforce {path.stem}` shows and switches them on.")
        return ActionResult("accepted", path)

    def reject(self, store: Store, batch: Batch) -> None:
        suppress(store, batch, self.rule.id)

    def json_fields(self) -> dict[str, Any]:
        return {"offered_checks": self.rule.checks}

    def details(self) -> list[tuple[str, str]]:
        checks = [("check", f"{line} (off, also after a yes)") for line in self.rule.checks]
        return [("reason", shorten(self.rule.why, 300)), *checks]


def _checkouts(store: Store, here: str) -> list[str]:
    projects = store.projects()
    wholes = [projects.whole(project.slug) for project in projects.current()]
    known = [checkouts_for(store, whole.slug) for whole in wholes if any(map(team_files, whole.folders))]
    return list(dict.fromkeys([here, *(checkout for checkouts in known for checkout in checkouts)]))


def _tell_of_refused(store: Store, checkout: str) -> None:
    if refused := {refusal.path for refusal in read_team_folder(checkout)[1]}:
        files = count_of(len(refused), "file")
        store.notices.append(f"{files} in the team's folder cannot be offered. `consolidator check --team` says why.")
