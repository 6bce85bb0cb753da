"""What becomes of a reply: it is recorded at once, so that it is never paid for again, and then put to the gate."""

from dataclasses import dataclass, field, replace
from typing import Any

import msgspec

from consolidator.errors import RefusedError
from consolidator.llm.jobs.base import ReplyAction
from consolidator.llm.jobs.schemas import MalformedError, parse
from consolidator.llm.packing import Packer, new_task_id
from consolidator.llm.provider import Answer, Failure, Reply, Request
from consolidator.llm.templates import redacted
from consolidator.model import Refusal, Usage
from consolidator.redact import redact
from consolidator.store.ledger.llm_work import Task
from consolidator.store.store import Plan, Store

WITH_AGENT = "agent"
"""Stands in for a batch's id, on the request that was handed to the agent in a session."""
_NOT_MENDABLE = ("forgotten", "path")


@dataclass(frozen=True)
class FailedRequest:
    """A request that failed. Its input stays pending."""

    job: str
    session: str
    cause: str


@dataclass(frozen=True)
class PlannedRequest(Request):
    """A request that a dry run would send, with its body in the provider's own format."""

    body: dict[str, Any]


@dataclass
class LlmReport:
    """What one run of the model's work did and cost."""

    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    submitted: int = 0
    collected: int = 0
    failed: list[FailedRequest] = field(default_factory=list)
    refused: list[Refusal] = field(default_factory=list)
    plans: list[Plan] = field(default_factory=list)
    planned: list[tuple[Task, PlannedRequest]] = field(default_factory=list)
    """What a dry run would send."""
    stopped: str = ""
    """Why work was left for a later run."""
    error: str = ""
    """What the user has to mend first."""
    outage: str = ""
    """Why the server gave no answer, if it stopped the run or no request got one."""

    def count(self, usage: Usage) -> None:
        self.input_tokens += usage.input
        self.output_tokens += usage.output

    def stop(self, failure: Failure) -> None:
        if failure.fault == "set-up":
            self.error = f"{failure.cause}."
        else:
            self.stopped = self.outage = failure.cause


def record(store: Store, packer: Packer, task: Task, outcome: Reply, report: LlmReport) -> Failure | None:
    """Saves a reply and its cost, or else the failure, which it returns. Call it inside a transaction."""
    store.spend.settle(task.request, outcome.usage)
    if isinstance(outcome, Answer):
        try:
            reply = msgspec.to_builtins(parse(outcome.text, packer.job.reply))
        except MalformedError as error:
            outcome = Failure("reply", redact(str(error)))
        else:
            store.llm_tasks.keep(task, reply=msgspec.json.encode(redacted(reply)).decode())
            return None
    release(store, task)
    if outcome.ends_run:
        report.stop(outcome)
        return outcome
    if outcome.fault != "busy":
        store.llm_tasks.mark_failed(task.keys, packer.settings, outcome.cause)
    report.failed.append(FailedRequest(task.job, task.session, outcome.cause))
    return outcome


def release(store: Store, task: Task) -> None:
    """Makes a task's input pending again."""
    if task.refused:
        store.llm_tasks.keep(task)
    else:
        store.llm_tasks.drop(task.id)


def take_back_from_agent(store: Store) -> list[Task]:
    """Makes the input pending again that an agent was handed and has not answered."""
    tasks = store.llm_tasks.waiting(WITH_AGENT)
    for task in tasks:
        release(store, task)
    return tasks


def land_replies(store: Store, packers: dict[str, Packer], report: LlmReport) -> None:
    """Puts each saved reply through the gate. The model gets one more try at the drafts that were refused."""
    for task, text in store.llm_tasks.answered():
        packer = packers[task.job]
        with store.landing(f"Take the model's {task.job} reply") as plan:
            offered, refused = packer.restore(store, task), []
            for action in packer.job.actions(store, plan.batch, offered, parse(text, packer.job.reply)):
                try:
                    action.apply()
                except RefusedError as error:
                    refused.append((action, error.refusals))
            store.llm_tasks.drop(task.id)
            store.llm_tasks.mark_done(task.keys)
            mendable = [(action, why) for action, why in refused if all(r.rule not in _NOT_MENDABLE for r in why)]
            if mendable and not task.refused:
                store.llm_tasks.keep(_redraft(task, mendable))
        where = f"the model's {task.job} reply"
        if task.session:
            where += f" on session {task.session}"
        if task.more_sessions:
            where += f" and {len(task.more_sessions)} more"
        refusals = [Refusal(r.rule, redact(r.message), where) for _, why in refused for r in why]
        session = store.sessions.get(task.session)
        store.keep_refusals(refusals, "model", session.scope if session else None)
        report.refused += refusals
        report.plans.append(plan)


def _redraft(task: Task, refused: list[tuple[ReplyAction, list[Refusal]]]) -> Task:
    about = {name for action, _ in refused for name in action.about}
    pieces = {name: key for name, key in task.pieces.items() if name in about or not about <= task.pieces.keys()}
    drafts: list[dict[str, Any]] = [
        {"draft": msgspec.to_builtins(action.draft), "reasons": [f"[{r.rule}] {r.message}" for r in why]}
        for action, why in refused
    ]
    return replace(task, id=new_task_id(), pieces=pieces or task.pieces, refused=drafts)
