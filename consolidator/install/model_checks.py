"""What `doctor` says about the model. It sends no request, so what counts is how the last runs fared."""

from collections.abc import Iterator, Mapping
from typing import Literal

from consolidator.errors import UserError
from consolidator.home.config import Config, Home
from consolidator.install.nightly import Nightly
from consolidator.llm.last_runs import LastRun, last_runs
from consolidator.llm.provider import Provider
from consolidator.llm.registry import chosen_provider

Verdict = tuple[str, Literal["ok", "note", "problem"], str]

_RUNS = {"nightly": "the nightly job", "hook": "a run that a hook started", "command": "the last run"}


def check_model(home: Home, config: Config, environment: Mapping[str, str], nightly: Nightly) -> Iterator[Verdict]:
    if not config.llm_enabled:
        yield "llm", "note", "off, so no model is asked unless you pass --llm"
        return
    runs = last_runs(home, config)
    yield _set_up(home, config, environment, nightly, runs)
    for starter, run in runs.items():
        if run.fault:
            message = f"{_RUNS.get(starter, starter)} could not reach the model at {run.time}: {run.fault}"
            if any(other.was_answered and not other.fault and other.time > run.time for other in runs.values()):
                message += " Another kind of run has reached it since."
            yield f"llm {starter}", "problem", message


def _set_up(
    home: Home, config: Config, environment: Mapping[str, str], nightly: Nightly, runs: dict[str, LastRun]
) -> Verdict:
    provider = chosen_provider(home, config, environment)
    if fault := _fault_of(provider):
        return "llm", "problem", f"on, but it cannot be asked. {fault}"
    is_proven = "nightly" in runs and runs["nightly"].was_answered and not runs["nightly"].fault
    if not is_proven:
        status: Literal["note", "problem"] = "problem" if nightly.scheduler else "note"
        if provider.key and provider.key.variable:
            lacks = "The nightly job does not get it, and a hook may not. Set `key_command` under [llm]."
            return "llm", status, f"the key is in this shell's {provider.key.variable}. {lacks}"
        if fault := _fault_of(chosen_provider(home, config, nightly.job_environment())):
            mend = "If a program is not found, run `consolidator install --nightly` again."
            return (
                "llm",
                status,
                f"it works only with this shell's variables, which the nightly job lacks. {fault} {mend}",
            )
    answered = max((run.time for run in runs.values() if run.was_answered), default="")
    tried = f"it last answered at {answered}" if answered else "no request was made to check it"
    return "llm", "ok", f"{config.llm_model} through {config.llm_provider}; {tried}. {provider.caution}".rstrip()


def _fault_of(provider: Provider) -> str:
    try:
        provider.check_set_up()
        if provider.key:
            provider.key.read()
    except UserError as error:
        return str(error)
    return ""
