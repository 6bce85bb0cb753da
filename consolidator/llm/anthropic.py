"""Anthropic's Messages API and its batches. Importing the SDK takes seconds, so only a call imports it."""

import json
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from consolidator.errors import UserError
from consolidator.home.config import Config, Home
from consolidator.llm.effort import effort_of
from consolidator.llm.faults import CUT_OFF, DECLINED, TIMED_OUT, cut_prompt, fit_to_show, refusal
from consolidator.llm.keys import Key
from consolidator.llm.provider import Answer, Failure, RemoteBatch, Reply, Request, check_address
from consolidator.llm.retries import retrying
from consolidator.model import Usage
from consolidator.redact import redact

if TYPE_CHECKING:
    import anthropic

T = TypeVar("T")

_API = "https://api.anthropic.com"
_BATCHES_SEARCHED = 1000
_STOPS = {
    "refusal": DECLINED,
    "max_tokens": CUT_OFF,
    "model_context_window_exceeded": "the reply was cut off at the model's window",
}
# A batch item has no HTTP status, only the type of error that goes with one.
_STATUSES = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "rate_limit_error": 429,
    "overloaded_error": 529,
}


class AnthropicProvider:
    """Anthropic's API, or any server that speaks the Messages API."""

    caution = ""

    def __init__(self, home: Home, config: Config, environment: Mapping[str, str]) -> None:
        self.server = config.llm_base_url.strip().rstrip("/").removesuffix("/v1") or _API
        variables = ["ANTHROPIC_API_KEY"]
        # Beside an address in the environment, this token is a gateway's, and is not for Anthropic.
        if self.server != _API or not environment.get("ANTHROPIC_BASE_URL"):
            variables.append("ANTHROPIC_AUTH_TOKEN")
        self.key = Key(home, config, environment, variables)
        self._config = config

    @cached_property
    def _sdk(self) -> "anthropic.Anthropic":
        import anthropic

        # A project's `.env` can reach a hook's environment, so it gets no say in where sessions go, or with what.
        os.environ.pop("ANTHROPIC_CUSTOM_HEADERS", None)
        workspace = self._config.llm_workspace_id.strip()
        return anthropic.Anthropic(
            api_key=self.key.read(),  # sent as a bearer token, so an auth token works as well
            base_url=self.server,
            default_headers={"anthropic-workspace-id": workspace} if workspace else None,
            max_retries=0,
            timeout=max(1, self._config.llm_timeout_seconds),
            open_telemetry=False,
        )

    @property
    def _batches(self) -> "anthropic.resources.messages.Batches":
        return self._sdk.messages.batches

    def check_set_up(self) -> None:
        self.key.check(is_needed=True)
        check_address(self.server)
        workspace = self._config.llm_workspace_id
        if not (workspace.isascii() and workspace.isprintable()):
            raise UserError("`workspace_id` under [llm] holds a character that no id has.")

    def request_body(self, request: Request) -> dict[str, Any]:
        output: dict[str, Any] = {"format": {"type": "json_schema", "schema": request.schema}}
        if effort := effort_of(self._config):
            output["effort"] = effort
        return {
            "model": request.model,
            "max_tokens": request.most.output,
            "system": [{"type": "text", "text": request.system, "cache_control": {"type": "ephemeral"}}],
            "messages": [{"role": "user", "content": request.user}],
            "output_config": output,
        }

    def ask(self, request: Request) -> Reply:
        reply = self._guarded(lambda: _as_reply(retrying(self._sdk.messages.create, **self.request_body(request))))
        if self.server == _API:
            return reply
        return cut_prompt(request, reply.usage) or _unless_schema_ignored(reply)

    def submit(self, requests: dict[str, Request]) -> str | Failure:
        """Never retried: there is no idempotency key, so a second try could make a second batch."""
        listed: Any = [{"custom_id": name, "params": self.request_body(request)} for name, request in requests.items()]
        return self._guarded(lambda: _as_batch(self._batches.create(requests=listed)).id)

    def batch(self, remote: str) -> RemoteBatch | Failure:
        return self._guarded(lambda: _as_batch(retrying(self._batches.retrieve, remote)))

    def batches_since(self, time: float) -> list[RemoteBatch] | Failure:
        def newest() -> Iterator[RemoteBatch]:
            for number, batch in enumerate(map(_as_batch, retrying(self._batches.list, limit=100))):
                if batch.time < time or number == _BATCHES_SEARCHED:
                    return
                yield batch

        return self._guarded(lambda: list(newest()))

    def results(self, remote: str) -> dict[str, Reply] | Failure:
        def read() -> dict[str, Reply]:
            return {item.custom_id: self._result(item.result) for item in retrying(self._batches.results, remote)}

        return self._guarded(read)

    def _result(self, result: Any) -> Reply:
        if result.type == "succeeded":
            return self._guarded(lambda: _as_reply(result.message))
        if result.type != "errored":  # it expired, or was canceled
            return Failure("busy", f"the batch item {fit_to_show(result.type)}")
        status, message = 500, ""
        with suppress(AttributeError):
            status, message = _STATUSES.get(result.error.error.type, 500), self.key.hide_in(result.error.error.message)
        failure = refusal(status, message, self.server, self.key.source)
        return (
            failure if failure.ends_run else replace(failure, cause=f"the batch item errored: {fit_to_show(message)}")
        )

    def _guarded(self, call: Callable[[], T]) -> T | Failure:
        """Turns the errors of a call into a `Failure`."""
        import anthropic
        import httpx2

        try:
            return call()
        except UserError as error:
            return Failure("set-up", str(error).rstrip("."))
        except anthropic.APIStatusError as error:
            body = json.loads(self.key.hide_in(json.dumps(error.body)))
            return refusal(error.status_code, body, self.server, self.key.source)
        # A server that is not the API may send anything, and the SDK does not check what it decodes.
        except (anthropic.AnthropicError, httpx2.HTTPError, ValueError, TypeError, AttributeError) as error:
            if isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
                return Failure("unreachable", f"{redact(self.server)} cannot be reached")
            if isinstance(error, anthropic.APITimeoutError | httpx2.TimeoutException):
                return TIMED_OUT
            is_cut = isinstance(error, anthropic.APIConnectionError | httpx2.HTTPError)
            return Failure("server", "the connection broke" if is_cut else "the server's answer is no message", None)


def _unless_schema_ignored(reply: Reply) -> Reply:
    """The Messages endpoints of local servers drop the schema, which their Chat Completions endpoints enforce."""
    if isinstance(reply, Answer) and reply.text.strip() and not reply.text.lstrip().startswith(("{", "```")):
        advice = 'Ollama and llama.cpp follow it only with `provider = "openai"`'
        cause = f"the reply is not one whole JSON object, so the server ignores the schema. {advice}"
        return Failure("reply", cause, reply.usage)
    return reply


def _as_reply(message: Any) -> Reply:
    usage = None
    with suppress(TypeError, AttributeError):
        counts = message.usage
        cached = int(counts.cache_read_input_tokens or 0)
        fresh = int(counts.input_tokens) + int(counts.cache_creation_input_tokens or 0)
        # A server that counts nothing must not slip under the caps.
        usage = Usage(fresh + cached, max(0, int(counts.output_tokens)), cached) if fresh + cached > 0 else None
    text = "".join(block.text for block in message.content if block.type == "text")
    if message.stop_reason != "end_turn":
        return Failure("reply", _STOPS.get(message.stop_reason, "the reply did not end normally"), usage)
    return Answer(text, usage)


def _as_batch(batch: Any) -> RemoteBatch:
    counts = batch.request_counts
    size = counts.processing + counts.succeeded + counts.errored + counts.canceled + counts.expired
    return RemoteBatch(batch.id, batch.created_at.timestamp(), size, batch.processing_status == "ended")
