"""Tells whose fault a server's refusal is. Only a fault that the input may have caused counts against it."""

from consolidator.llm.provider import Failure, Fault, Request
from consolidator.model import Usage
from consolidator.redact import redact
from consolidator.text.patterns import lazy
from consolidator.text.prose import flatten, shorten
from consolidator.text.unicode import printable

_NO_MONEY = lazy(
    r"(?i)credit balance|insufficient[ _](?:quota|credit|balance|funds)|current quota|billing_|"
    r"usage[ _](?:limit|threshold)|spend(?:ing)?[ _](?:limit|cap)|budget has been exceeded"
)
_ACCOUNT = lazy(r"(?i)billing|api[ _-]?key|(?:organization|account) (?:has been|is) (?:disabled|suspended)")
_MODEL = lazy(
    r"(?i)(?:unknown|invalid|no such|unsupported)[ _]model|valid model|model_not_found|no models? (?:is )?loaded|"
    r"model\b.{0,80}(?:not found|not exist|not support|is required)"
)
_SETTINGS = (
    (lazy(r"(?i)workspace.id"), "`workspace_id`"),
    (lazy(r"(?i)effort|support thinking"), "`effort`"),
    (lazy(r"(?i)max_(?:completion_)?tokens\W.{0,20}(?:>|too large|must be|is not)"), "`reply_tokens`"),
    (_MODEL, "`model`"),
)
_TOO_LARGE = lazy(r"(?i)too (?:long|large|big|many tokens)|context|exceed|\b\d+ ?[km]b\b")
_NEVER_FITS_RATE = lazy(r"(?i)request too large")
_WORD = lazy(r"[\u2e80-\ud7ff]{1,3}|[^\W\u2e80-\ud7ff]+")
_SMALLEST_WINDOW = 2000
_USUAL_WINDOWS = [2**power for power in range(11, 16)]

TIMED_OUT = Failure("server", "no reply within `timeout_seconds`", None)
DECLINED = "the model declined"
CUT_OFF = "the reply was cut off at `reply_tokens`"


def fit_to_show(text: object) -> str:
    """Another program's words, on one short line and without secrets."""
    return shorten(flatten(redact(printable(str(text)[:2000]))), 160)


def refusal(status: int, body: object, server: str, key_source: str) -> Failure:
    """The failure that an HTTP error stands for. `body` is its decoded JSON, or its text, with the key taken out."""
    message, whole = fit_to_show(_message_in(body)), str(body)[:2000]
    cause = f"HTTP {status}: {message}" if message else f"HTTP {status}"
    if to_check := _what_to_check(status, whole, key_source):
        return Failure("set-up", f"{redact(server)} answered {cause.rstrip('.')}. Check {to_check}", status=status)
    return Failure(passing_fault(status, whole), cause, status=status)


def _message_in(body: object) -> object:
    if isinstance(body, list) and body:
        return _message_in(body[0])
    if isinstance(body, dict):
        return _message_in(body.get("error") or body.get("message") or body.get("detail"))
    return body or ""


def is_out_of_money(status: int, text: str) -> bool:
    return status == 402 or (status in (400, 403, 429) and bool(_NO_MONEY.search(text)))


def _what_to_check(status: int, text: str, key_source: str) -> str:
    """Empty unless the user has something to mend."""
    if is_out_of_money(status, text):
        return "the account's credit and limits"
    if status in (400, 422):
        for pattern, setting in _SETTINGS:
            if pattern.search(text) and "context" not in text:
                return f"{setting} under [llm]"
    if status in (401, 403) or (status == 400 and _ACCOUNT.search(text)):
        return f"{key_source} and its account"
    if status in (404, 405, 407, 410) or 300 <= status < 400:
        return "`model` and `base_url` under [llm]"
    return ""


def passing_fault(status: int, text: str) -> Fault:
    """For an error that is not about the account or the settings."""
    if status == 429:
        return "too-large" if _NEVER_FITS_RATE.search(text) else "busy"
    if status in (502, 503, 529):
        return "busy"
    if status == 413 or (status != 408 and status <= 500 and _TOO_LARGE.search(text)):
        return "too-large"
    return "server"


def cut_prompt(request: Request, usage: Usage | None) -> Failure | None:
    """Some servers drop part of a prompt that is longer than their window, and answer all the same.

    Only their count shows it: there are fewer tokens than words, or just enough to fill a window of a usual size.
    """
    if usage is None or usage.input < _SMALLEST_WINDOW:
        return None
    words = len(_WORD.findall(f"{request.system}\n{request.user}"))
    fills_window = any(0 <= window - usage.input <= 1 for window in _USUAL_WINDOWS)
    if usage.input < words or (fills_window and usage.input < request.most.input):
        return Failure("too-large", f"the server read only {usage.input:,} tokens of the prompt", usage)
    return None
