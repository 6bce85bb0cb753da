"""Chat Completions with a JSON schema, as OpenAI, Ollama, llama.cpp, vLLM and LM Studio serve it.

It is one POST, which httpx2 sends. OpenAI's SDK would add a large dependency and settings from the environment.
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from consolidator.errors import UserError
from consolidator.home.config import Config, Home
from consolidator.llm.effort import effort_of
from consolidator.llm.faults import CUT_OFF, DECLINED, TIMED_OUT, cut_prompt, refusal
from consolidator.llm.keys import Key
from consolidator.llm.provider import Answer, Failure, Reply, Request, check_address
from consolidator.llm.retries import retrying
from consolidator.model import Usage
from consolidator.redact import redact
from consolidator.text.patterns import lazy

_API = "https://api.openai.com/v1"
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_THINKING = lazy(r"(?s)\A\s*<think>.*?</think>")
_REFUSES_FORMAT = lazy(r"response_format|json_schema|json_object")


class OpenAiProvider:
    """OpenAI's API, or any server that speaks Chat Completions."""

    caution = ""

    def __init__(self, home: Home, config: Config, environment: Mapping[str, str]) -> None:
        address = config.llm_base_url.strip().rstrip("/").removesuffix("/chat/completions") or _API
        has_path = "/" in address.partition("://")[2]
        self.server = address if has_path else f"{address}/v1"
        self.key = Key(home, config, environment, ["OPENAI_API_KEY"])
        self._config = config
        # Servers differ in these two. Each is changed for the rest of the run when the server refuses it.
        self._limit_field = "max_completion_tokens" if self.server == _API else "max_tokens"
        self._formats = ["json_schema", "json_object"]

    def check_set_up(self) -> None:
        check_address(self.server)
        if not self._config.llm_model:
            raise UserError("Set `model` under [llm]: the openai provider has no default.")
        self.key.check(is_needed=self.server == _API)

    def request_body(self, request: Request) -> dict[str, Any]:
        # A server that enforces the schema need not show it to the model, and some ignore it.
        system = f"{request.system}\n\nThe JSON schema of your reply:\n{json.dumps(request.schema)}"
        body: dict[str, Any] = {
            "model": request.model,
            self._limit_field: request.most.output,
            "messages": [{"role": "system", "content": system}, {"role": "user", "content": request.user}],
        }
        if self._formats:
            body["response_format"] = {"type": self._formats[0]}
        if "json_schema" in self._formats:
            body["response_format"]["json_schema"] = {"name": "reply", "strict": True, "schema": request.schema}
        if effort := effort_of(self._config):
            body["reasoning_effort"] = effort
        return body

    def ask(self, request: Request) -> Reply:
        import httpx2

        try:
            return _as_reply(request, retrying(self._post, request))
        except UserError as error:
            return Failure("set-up", str(error).rstrip("."))
        except httpx2.HTTPStatusError as error:
            status, text = error.response.status_code, self.key.hide_in(error.response.text)
            if status in (400, 422) and self._adapt_to(text):
                return self.ask(request)
            return refusal(status, _decoded(text), self.server, self.key.source)
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError):
            return Failure("unreachable", f"{redact(self.server)} cannot be reached")
        except httpx2.TimeoutException:
            return TIMED_OUT
        except httpx2.HTTPError:
            return Failure("server", "the connection broke", None)
        except (ValueError, TypeError, AttributeError, LookupError):
            return Failure("server", "the server's answer is no message", None)

    def _post(self, request: Request) -> Any:
        import httpx2

        key = self.key.read()
        response = httpx2.post(
            f"{self.server}/chat/completions",
            json=self.request_body(request),
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=max(1, self._config.llm_timeout_seconds),
            trust_env=urlsplit(self.server).hostname not in _LOOPBACK,  # what is meant for this machine takes no proxy
        )
        return response.raise_for_status().json()

    def _adapt_to(self, complaint: str) -> bool:
        """Whether the server refused something that can be sent another way."""
        if self._limit_field == "max_tokens" and "max_completion_tokens" in complaint and "instead" in complaint:
            self._limit_field = "max_completion_tokens"
            return True
        if self._formats and _REFUSES_FORMAT.search(complaint):
            del self._formats[0]
            return True
        return False


def _decoded(text: str) -> object:
    try:
        return json.loads(text)
    except ValueError:
        return text


def _as_reply(request: Request, completion: Any) -> Reply:
    usage = _usage(completion)
    choice = completion["choices"][0]
    message, ending = choice["message"], choice.get("finish_reason")
    if failure := cut_prompt(request, usage):
        return failure
    if message.get("refusal") or ending == "content_filter":
        return Failure("reply", DECLINED, usage)
    if ending == "length" and usage and usage.output < request.most.output:
        return Failure("too-large", "the reply was cut off at the model's window", usage)
    if ending == "length":
        return Failure("reply", CUT_OFF, usage)
    content = message.get("content") or ""
    if isinstance(content, list):
        content = "".join(part["text"] for part in content if part["type"] == "text")
    return Answer(_THINKING.sub("", content), usage)


def _usage(completion: Any) -> Usage | None:
    """None from a server that counts nothing, which must not slip under the caps."""
    with suppress(TypeError, ValueError, AttributeError, KeyError):
        counts = completion["usage"]
        cached = int((counts.get("prompt_tokens_details") or {}).get("cached_tokens") or 0)
        if int(counts["prompt_tokens"]) > 0:
            return Usage(int(counts["prompt_tokens"]), max(0, int(counts["completion_tokens"])), cached)
    return None
