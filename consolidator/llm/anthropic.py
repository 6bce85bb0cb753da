"""Anthropic's Messages API and its batches. Importing the SDK takes seconds, so only a call imports it."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import tenacity

from consolidator.errors import UserError
from consolidator.home.config import Config
from consolidator.llm.provider import Answer, Failure, Fault, RemoteBatch, Reply, Request
from consolidator.model import Usage
from consolidator.redact import redact
from consolidator.text.patterns import lazy
from consolidator.text.prose import shorten
from consolidator.text.unicode import printable

if TYPE_CHECKING:
    import anthropic

T = TypeVar("T")

KEY_VARIABLE = "ANTHROPIC_API_KEY"
_API = "https://api.anthropic.com"
_TRIES = 3
_LONGEST_WAIT = 30
_BATCHES_SEARCHED = 1000
_TOO_LARGE = lazy(r"(?i)too (?:long|large|big|many tokens)|context|exceed|\b\d+ ?[km]b\b")
_ACCOUNT = lazy(r"(?i)credit balance|billing|usage limit|spend(?:ing)? limit")
_STOPS = {
    "refusal": "the model declined",
    "max_tokens": "the reply was cut off at `reply_tokens`",
    "model_context_window_exceeded": "the reply was cut off at the model's window",
}


class AnthropicProvider:
    """Anthropic's API, or any server that speaks the Messages API."""

    def __init__(self, config: Config, environment: Mapping[str, str]) -> None:
        self.server = config.llm_base_url.strip().rstrip("/").removesuffix("/v1") or _API
        self._key = environment.get(KEY_VARIABLE, "").strip()
        self._timeout = max(1, config.llm_timeout_seconds)

    @cached_property
    def _sdk(self) -> "anthropic.Anthropic":
        import anthropic

        # A project's `.env` can reach a hook's environment, so it gets no say in where sessions go, or with what.
        os.environ.pop("ANTHROPIC_CUSTOM_HEADERS", None)
        return anthropic.Anthropic(
            api_key=self._key, base_url=self.server, max_retries=0, timeout=self._timeout, open_telemetry=False
        )

    def check_set_up(self) -> None:
        if not self._key:
            raise UserError(f"{KEY_VARIABLE} is not set, so the model was not asked. A local server takes any value.")
        if not (self._key.isascii() and self._key.isprintable()):
            raise UserError(f"{KEY_VARIABLE} holds a character that no key has.")
        if not self.server.startswith(("http://", "https://")):
            raise UserError("`base_url` under [llm] must begin with http:// or https://.")

    def request_body(self, request: Request) -> dict[str, Any]:
        return {
            "model": request.model,
            "max_tokens": request.most.output,
            "system": [{"type": "text", "text": request.system, "cache_control": {"type": "ephemeral"}}],
            "messages": [{"role": "user", "content": request.user}],
            "output_config": {"format": {"type": "json_schema", "schema": request.schema}},
        }

    def ask(self, request: Request) -> Reply:
        create = self._sdk.messages.create
        return self._guarded(lambda: _as_reply(_retrying(create, **self.request_body(request))))

    def submit(self, requests: dict[str, Request]) -> str | Failure:
        """Never retried: there is no idempotency key, so a second try could make a second batch."""
        batches = self._sdk.messages.batches
        listed: Any = [{"custom_id": name, "params": self.request_body(request)} for name, request in requests.items()]
        return self._guarded(lambda: _as_batch(batches.create(requests=listed)).id)

    def batch(self, remote: str) -> RemoteBatch | Failure:
        batches = self._sdk.messages.batches
        return self._guarded(lambda: _as_batch(_retrying(batches.retrieve, remote)))

    def batches_since(self, time: float) -> list[RemoteBatch] | Failure:
        batches = self._sdk.messages.batches

        def newest() -> Iterator[RemoteBatch]:
            for number, batch in enumerate(map(_as_batch, _retrying(batches.list, limit=100))):
                if batch.time < time or number == _BATCHES_SEARCHED:
                    return
                yield batch

        return self._guarded(lambda: list(newest()))

    def results(self, remote: str) -> dict[str, Reply] | Failure:
        batches = self._sdk.messages.batches

        def read() -> dict[str, Reply]:
            return {item.custom_id: self._result(item.result) for item in _retrying(batches.results, remote)}

        return self._guarded(read)

    def _result(self, result: Any) -> Reply:
        if result.type == "succeeded":
            return self._guarded(lambda: _as_reply(result.message))
        message = ""
        with suppress(AttributeError):  # only an item that errored has one
            message = self._safe(result.error.error.message)
        return Failure("server", _with_message(f"the batch item {result.type}", message))

    def _guarded(self, call: Callable[[], T]) -> T | Failure:
        """Turns the errors of a call into a `Failure`."""
        import anthropic
        import httpx2

        try:
            return call()
        except anthropic.APIStatusError as error:
            return self._refused(error)
        # A server that is not the API may send anything, and the SDK does not check what it decodes.
        except (anthropic.AnthropicError, httpx2.HTTPError, ValueError, TypeError, AttributeError) as error:
            if isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
                return Failure("unreachable", f"{redact(self.server)} cannot be reached")
            if isinstance(error, anthropic.APITimeoutError | httpx2.TimeoutException):
                return Failure("server", "no reply within `timeout_seconds`", None)
            is_cut = isinstance(error, anthropic.APIConnectionError | httpx2.HTTPError)
            return Failure("server", "the connection broke" if is_cut else "the server's answer is no message", None)

    def _refused(self, error: "anthropic.APIStatusError") -> Failure:
        status, body = error.status_code, error.body
        detail = body.get("error", body) if isinstance(body, dict) else body
        message = self._safe(detail.get("message", "") if isinstance(detail, dict) else detail or "")
        fault: Fault = "server"
        cause = _with_message(f"HTTP {status}", message)
        if status in (401, 402, 403, 404) or (status == 400 and _ACCOUNT.search(message)):
            to_check = "`model` and `base_url` under [llm]" if status == 404 else f"{KEY_VARIABLE} and its account"
            fault, cause = "set-up", f"{redact(self.server)} answered {cause.rstrip('.')}. Check {to_check}"
        elif status == 413 or (status not in (408, 429) and status <= 500 and _TOO_LARGE.search(message)):
            fault = "too-large"
        return Failure(fault, cause, status=status)

    def _safe(self, message: object) -> str:
        """The server's words, fit to be shown. A very short key is a placeholder, and would match ordinary text."""
        text = str(message).replace(self._key, "[REDACTED]") if len(self._key) > 7 else str(message)
        return shorten(redact(printable(text[:2000])), 160)


def _with_message(cause: str, message: str) -> str:
    return f"{cause}: {message}" if message else cause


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


def _is_transient(error: BaseException) -> bool:
    """A time-out is not tried again at once, as the first request may be billed all the same."""
    import anthropic

    return isinstance(error, anthropic.APIStatusError) and (error.status_code in (408, 429) or error.status_code >= 500)


def _wait(state: tenacity.RetryCallState) -> float:
    error: Any = state.outcome.exception() if state.outcome else None
    try:
        return min(max(0.0, float(error.response.headers["retry-after"])), _LONGEST_WAIT)
    except (KeyError, ValueError):
        return tenacity.wait_random_exponential(multiplier=1, max=_LONGEST_WAIT)(state)


_retrying = tenacity.Retrying(
    retry=tenacity.retry_if_exception(_is_transient), stop=tenacity.stop_after_attempt(_TRIES), wait=_wait, reraise=True
)
