"""Checks that no pattern of the package, and no reader of outside text, takes more than linear time on long input.

It prints each one whose time grows over twice as fast as its input, and exits 1 if there is any.
"""

import ast
import gc
import importlib
import re
import signal
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from pumping import Pump, pumps_for

import consolidator
from consolidator import redact
from consolidator.checkout import locate, normalize_url
from consolidator.clients import typed_text
from consolidator.clients.registry import private_patterns
from consolidator.language import fts, keywords, lexicon, pasted
from consolidator.notes import markdown, memory_index
from consolidator.notes.parse import parse_note
from consolidator.privacy import clip, tool_calls
from consolidator.privacy.ignore import DEFAULT_IGNORE_PATHS, IgnoredPaths, compile_rules
from consolidator.redact import assignments, contexts, layouts, shapes
from consolidator.redact import prose as secrets_in_prose
from consolidator.search.query import terms_of
from consolidator.text import prose
from consolidator.tool_calls import shell
from consolidator.tool_calls.launchers import unwrap_command
from consolidator.upkeep.manifests import declared_in

PACKAGE = Path(consolidator.__file__).parent
METHODS = ("search", "match", "fullmatch", "sub", "subn", "split", "findall", "finditer")
SHORT, GROWTH, ALLOWED = 3_000, 4, 8
NOTICEABLE_SECONDS, PATIENCE_SECONDS = 0.002, 3
UNITS = [
    *"a \n\"'`\\[(<*/-.:=あ", "a ", "a\n", "a/", "aA", "a;", "a|", "$(", '"$(cat <<a\n', "cat .env ", "cd a;.env;",
    "<<a ", "token=", "token=a1", "password ", "://a:", "sk-", "eyJ", "<private>", "<skill>", "<ide_a>", "[a](",
    "[a](b.md) ", "- [a](b.md)\n", "> a\n", "a: b\n", "```\n", "sudo ", "diff --git a/", "==> ", "a.key:1:\n",
    "*** Add File: a\n", "password is ", "password for ", "key a1b2c3d4 ", "|password|\n", "a,password\n", "password\n",
    "password: |\n ", "パスワードは", '"ghp_a"+', "[REDACTED]\n", "a1B2c3D4e5F6\n", "echo $TOKEN|", "pw=a1b2c3,",
    "token=](.md",
]  # fmt: skip

Case = tuple[str, Callable[[str], object], list[Pump]]


def readers() -> Iterator[Case]:
    """Loops in Python around a pattern can be quadratic where the pattern is not."""
    ignored, index = (
        IgnoredPaths(compile_rules([*DEFAULT_IGNORE_PATHS, *private_patterns()], "/h"), [], "/h"),
        Path("/m/MEMORY.md"),
    )

    def call(name: str, field: str, value: str, output: str = "") -> object:
        return tool_calls.storable_call(name, {field: value}, output, ignored, "/shop", "/shop")

    functions: dict[str, Callable[[str], object]] = {
        "redaction": redact.redact,
        "a prompt": lambda text: clip.clean(typed_text.typed_text(text), clip.PROMPT_LIMIT),
        "a command": lambda text: call("Bash", "command", f"ls .env; {text}"),
        "a command's output": lambda text: call("Bash", "command", "make", text),
        "a command that prints a secret": lambda text: call("Bash", "command", f"gh auth token; {text}", text),
        "a path": lambda text: call("Read", "file_path", text),
        "a patch": lambda text: call("apply_patch", "command", f"*** Begin Patch\n{text}"),
        "shell words": lambda text: [unwrap_command(command.words) for command in shell.split_commands(text)],
        "a folder": lambda text: locate(f"/nowhere/{text}"),
        "a URL": normalize_url,
        "a note": lambda text: parse_note(index.with_name("feedback_a.md"), "", text),
        "frontmatter": lambda text: parse_note(index.with_name("a.md"), "", f"---\nentities: [{text}]\n---\n"),
        "MEMORY.md": lambda text: memory_index.without_entry(text, index.with_name("b.md"), index),
        "escaping": lambda text: markdown.unescape(markdown.escape(text)),
        "fences": pasted.outside_fences,
        "a query": terms_of,
        "words": lambda text: (keywords.words_of(text), fts.index_text(text), prose.sentences(text)),
        "manifests": lambda text: [declared_in(name, text) for name in ("Makefile", "justfile", "setup.py", "go.mod")],
    }
    return ((f"reading {name}", read, [Pump("", unit, "x") for unit in UNITS]) for name, read in functions.items())


def case(where: str, pattern: re.Pattern[str], methods: set[str]) -> Case:
    def scan(text: str) -> None:
        deque(pattern.finditer(text), 0)

    use = scan if methods - {"match", "fullmatch"} else pattern.fullmatch if "fullmatch" in methods else pattern.match
    return f"{where} {pattern.pattern!r}", use, pumps_for(pattern)


def written_patterns() -> Iterator[Case]:
    """Each one given to `lazy` or `re`. A part that is known only at run time is escaped text, and stands as `x`."""
    trees = {file: ast.parse(file.read_text("utf-8")) for file in sorted(PACKAGE.rglob("*.py"))}
    uses: dict[str, set[str]] = {}
    for node in (node for tree in trees.values() for node in ast.walk(tree)):
        if isinstance(node, ast.Attribute) and node.attr in METHODS:
            uses.setdefault(ast.unparse(node.value).rpartition(".")[2], set()).add(node.attr)
    for file, tree in trees.items():
        names = {id(node.value): ast.unparse(node.targets[0]) for node in ast.walk(tree) if type(node) is ast.Assign}
        chained = {id(node.value): {node.attr} for node in ast.walk(tree) if isinstance(node, ast.Attribute)}
        for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call) and node.args):
            owner, _, function = ast.unparse(call.func).rpartition(".")
            if function in ("lazy", "compiled", "_compiled") or (owner == "re" and function in (*METHODS, "compile")):
                parts = file.relative_to(PACKAGE.parent).with_suffix("").parts
                scope = vars(importlib.import_module(".".join(parts).removesuffix(".__init__")))
                given = [*call.args[1:], *(keyword.value for keyword in call.keywords)]
                flags = [value for node in given if isinstance(value := _value(node, scope), re.RegexFlag)]
                methods = {function} if function in METHODS else uses.get(names.get(id(call), ""), {"search"})
                methods = methods if function in METHODS else chained.get(id(call), methods)
                source = _value(call.args[0], scope)
                if isinstance(source, bytes):
                    source = source.decode()
                if source != "x":
                    yield case(str(file.relative_to(PACKAGE)), re.compile(source, sum(flags)), methods)


def _value(node: ast.expr, scope: dict[str, object]) -> object:
    with suppress(NameError, TypeError, AttributeError):
        return eval(ast.unparse(node), dict(scope))
    if isinstance(node, ast.JoinedStr):
        return "".join(
            str(_value(part.value if type(part) is ast.FormattedValue else part, scope)) for part in node.values
        )
    return "x"


def listed_patterns() -> Iterator[Case]:
    """Those that are put together from tables: the secret rules, and the word lists."""
    rules = [re.escape(prefixes[0]) + rest for prefixes, rest in shapes.SHAPES]
    rules += [rule for _, rule in contexts.CONTEXTS]
    after_a_name = (
        assignments.SIGN, secrets_in_prose.LINK, secrets_in_prose.ACCOUNT, layouts.NEXT_LINE, layouts.BLOCK,
        layouts.NEXT_CELL, layouts.VALUE_AFTER, secrets_in_prose.LAST_WORD,
    )  # fmt: skip
    rules += [rf"name: {name}{rule}\S+" for name in ("password", "key") for rule in after_a_name]
    for rule in rules:  # as redaction uses it, which skips ahead by itself
        yield f"secret rule {rule!r}", redact.find_secrets, pumps_for(re.compile(rule, re.ASCII))
    for name in lexicon._sources():
        for phrase in _listed_sources(name):
            if re.search(r"[*+{]", phrase):  # with no loop, it is linear
                yield case(f"words: {name}", re.compile(phrase, re.IGNORECASE | re.ASCII), {"search"})


def _listed_sources(name: str) -> Iterator[str]:
    """Of a table, the first column. A list of plain words has none."""
    for listed in lexicon._by_language(name).values():
        if isinstance(listed, list):
            yield from (item if isinstance(item, str) else item[0] for item in listed)


def seconds(use: Callable[[str], object], text: str) -> float:
    """Of processor time. A call that has to be interrupted counts as endless."""
    start = time.thread_time()
    signal.setitimer(signal.ITIMER_VIRTUAL, PATIENCE_SECONDS)
    try:
        use(text)
    except TimeoutError:
        return float("inf")
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return time.thread_time() - start


def growth(use: Callable[[str], object], pump: Pump) -> float:
    """How many times longer four times the text takes, or 0 if it takes no time to speak of."""

    def at(length: int) -> float:
        return seconds(use, pump.text(length))

    if at(SHORT) < NOTICEABLE_SECONDS:
        return 0
    ratio = 0.0
    # A second, longer try tells noise, and a loop that is bounded at some thousands, from real growth.
    for length in (SHORT + 50, SHORT * GROWTH + 100):
        short, long = at(length), at(length * GROWTH)
        if long == float("inf") or (ratio := long / max(short, 1e-6)) <= ALLOWED or long > 1:
            return long if long == float("inf") else ratio
    return ratio


def _interrupt(*_: object) -> None:
    raise TimeoutError


def main(only: list[str]) -> int:
    signal.signal(signal.SIGVTALRM, _interrupt)
    gc.disable()  # its passes grow with the heap, not with the text
    cases = {name: rest for name, *rest in (*written_patterns(), *listed_patterns(), *readers())}
    cases = {name: rest for name, rest in cases.items() if not only or any(word in name for word in only)}
    slow = 0
    for name, (use, pumps) in cases.items():
        measured = zip(pumps, map(partial(growth, use), pumps), strict=True)
        for pump, ratio in (found for found in measured if found[1] > ALLOWED):
            print(f"{name[:100]}: {ratio:.0f}× the time for {GROWTH}× the text, on {tuple(pump)}", flush=True)
            slow += 1
            break
    inputs = sum(len(pumps) for _, pumps in cases.values())
    print(f"{len(cases)} patterns and readers, {inputs:,} pumped texts: {slow} slower than linear")
    return 1 if slow else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
