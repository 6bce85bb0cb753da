"""The Messages API and its batches. Importing the SDK takes seconds, so this module is loaded only for a call."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

import anthropic
import httpx2
import tenacity

from consolidator.llm.provider import Answer, Failure, Fault, Reply, Request
from consolidator.model import Usage
from consolidator.redact import redact
from consolidator.text.patterns import lazy
from consolidator.text.prose import shorten
from consolidator.text.unicode import printable

T = TypeVar("T")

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
# A server that is not the API may send anything, and the SDK does not check what it decodes.
_ERRORS = (anthropic.AnthropicError, httpx2.HTTPError, ValueError, TypeError, AttributeError)


@dataclass(frozen=True)
class RemoteBatch:
    id: str
    time: float
    size: int
    has_ended: bool


class AnthropicProvider:
    def __init__(self, key: str, server: str, timeout: int) -> None:
        # A project's `.env` can reach a hook's environment, so it gets no say in where sessions go, or with what.
        os.environ.pop("ANTHROPIC_CUSTOM_HEADERS", None)
        self._sdk = anthropic.Anthropic(
            api_key=key, base_url=server, max_retries=0, timeout=max(1, timeout), open_telemetry=False
        )
        self._key, self._server = key, server

    def ask(self, request: Request) -> Reply:
        return self._guarded(lambda: _outcome(_retrying(self._sdk.messages.create, **request.parameters())))

    def submit(self, requests: dict[str, Request]) -> str | Failure:
        """Never retried: there is no idempotency key, so a second try could make a second batch."""
        listed: Any = [{"custom_id": name, "params": request.parameters()} for name, request in requests.items()]
        return self._guarded(lambda: _remote(self._sdk.messages.batches.create(requests=listed)).id)

    def batch(self, remote: str) -> RemoteBatch | Failure:
        return self._guarded(lambda: _remote(_retrying(self._sdk.messages.batches.retrieve, remote)))

    def batches_since(self, time: float) -> list[RemoteBatch] | Failure:
        def newest() -> Iterator[RemoteBatch]:
            listed = _retrying(self._sdk.messages.batches.list, limit=100)
            for number, batch in enumerate(map(_remote, listed)):
                if batch.time < time or number == _BATCHES_SEARCHED:
                    return
                yield batch

        return self._guarded(lambda: list(newest()))

    def results(self, remote: str) -> dict[str, Reply] | Failure:
        def read() -> dict[str, Reply]:
            items = _retrying(self._sdk.messages.batches.results, remote)
            return {item.custom_id: self._result(item.result) for item in items}

        return self._guarded(read)

    def _result(self, result: Any) -> Reply:
        if result.type == "succeeded":
            return self._guarded(lambda: _outcome(result.message))
        said = self._safe(getattr(getattr(getattr(result, "error", None), "error", None), "message", ""))
        return Failure("server", f"the batch item {result.type}" + f": {said}" * bool(said))

    def _guarded(self, call: Callable[[], T]) -> T | Failure:
        try:
            return call()
        except anthropic.APIStatusError as error:
            return self._refused(error)
        except _ERRORS as error:
            if isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
                return Failure("unreachable", f"{redact(self._server)} cannot be reached")
            if isinstance(error, anthropic.APITimeoutError | httpx2.TimeoutException):
                return Failure("server", "no reply within `timeout_seconds`", None)
            is_cut = isinstance(error, anthropic.APIConnectionError | httpx2.HTTPError)
            return Failure("server", "the connection broke" if is_cut else "the server's answer is no message", None)

    def _refused(self, error: anthropic.APIStatusError) -> Failure:
        status, body = error.status_code, error.body
        detail = body.get("error", body) if isinstance(body, dict) else body
        said = self._safe(detail.get("message", "") if isinstance(detail, dict) else detail or "")
        fault: Fault = "server"
        cause = f"HTTP {status}" + f": {said}" * bool(said)
        if status in (401, 402, 403, 404) or (status == 400 and _ACCOUNT.search(said)):
            mend = "`model` and `base_url` under [llm]" if status == 404 else "ANTHROPIC_API_KEY and its account"
            fault, cause = "set-up", f"{redact(self._server)} answered {cause.rstrip('.')}. Check {mend}"
        elif status == 413 or (status not in (408, 429) and status <= 500 and _TOO_LARGE.search(said)):
            fault = "too-large"
        return Failure(fault, cause, status=status)

    def _safe(self, said: object) -> str:
        text = str(said).replace(self._key, "[REDACTED]") if len(self._key) > 7 else str(said)
        return shorten(redact(printable(text[:2000])), 160)


def _outcome(message: Any) -> Reply:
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


def _remote(batch: Any) -> RemoteBatch:
    counts = batch.request_counts
    size = counts.processing + counts.succeeded + counts.errored + counts.canceled + counts.expired
    return RemoteBatch(batch.id, batch.created_at.timestamp(), size, batch.processing_status == "ended")


def _is_passing(error: BaseException) -> bool:
    """A time-out is not tried again at once, as the first request may be billed all the same."""
    return isinstance(error, anthropic.APIStatusError) and (error.status_code in (408, 429) or error.status_code >= 500)


def _wait(state: tenacity.RetryCallState) -> float:
    error: Any = state.outcome.exception() if state.outcome else None
    try:
        return min(max(0.0, float(error.response.headers["retry-after"])), _LONGEST_WAIT)
    except (KeyError, ValueError):
        return tenacity.wait_random_exponential(multiplier=1, max=_LONGEST_WAIT)(state)


_retrying = tenacity.Retrying(
    retry=tenacity.retry_if_exception(_is_passing), stop=tenacity.stop_after_attempt(_TRIES), wait=_wait, reraise=True
)
