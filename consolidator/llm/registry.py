"""The providers, by their names in `[llm] provider`."""

from collections.abc import Callable, Mapping

from consolidator.home.config import Config, Home
from consolidator.llm.anthropic import AnthropicProvider
from consolidator.llm.claude_cli import ClaudeCliProvider
from consolidator.llm.openai import OpenAiProvider
from consolidator.llm.provider import Provider

PROVIDERS: dict[str, Callable[[Home, Config, Mapping[str, str]], Provider]] = {
    "anthropic": AnthropicProvider,
    "claude-cli": ClaudeCliProvider,
    "openai": OpenAiProvider,
}


def chosen_provider(home: Home, config: Config, environment: Mapping[str, str]) -> Provider:
    return PROVIDERS[config.llm_provider](home, config, environment)
