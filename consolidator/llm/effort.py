"""How much a model is asked to think. Its thinking is paid for, and counts toward `reply_tokens`."""

from consolidator.home.config import Config
from consolidator.text.patterns import lazy

_REFUSES_EFFORT = lazy(r"claude-3|haiku-4|sonnet-4(?!-[6-9])|opus-4(?!-[5-9])")


def effort_of(config: Config) -> str:
    """Empty to leave it to the model."""
    if config.llm_effort != "auto":
        return config.llm_effort
    if config.llm_provider == "claude-cli":  # which leaves it out for a model that has none
        return "low"
    is_claude = config.llm_provider == "anthropic" and "claude" in config.llm_model
    return "low" if is_claude and not _REFUSES_EFFORT.search(config.llm_model) else ""
