"""Tries an HTTP request again after a fault that may pass."""

from typing import Any

import tenacity

from consolidator.llm.faults import is_out_of_money

_TRIES = 3
_LONGEST_WAIT = 30


def _may_pass(error: BaseException) -> bool:
    """A time-out has no response. It is not tried again at once, as the first request may be billed all the same."""
    response = getattr(error, "response", None)
    if response is None:
        return False
    status: int = response.status_code
    return status == 408 or status >= 500 or (status == 429 and not is_out_of_money(status, response.text))


def _wait(state: tenacity.RetryCallState) -> float:
    error: Any = state.outcome.exception() if state.outcome else None
    try:
        return min(max(0.0, float(error.response.headers["retry-after"])), _LONGEST_WAIT)
    except (KeyError, ValueError):
        return tenacity.wait_random_exponential(multiplier=1, max=_LONGEST_WAIT)(state)


retrying = tenacity.Retrying(
    retry=tenacity.retry_if_exception(_may_pass), stop=tenacity.stop_after_attempt(_TRIES), wait=_wait, reraise=True
)
