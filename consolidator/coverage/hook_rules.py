"""What a managed hook can say to the agent. Comments and code that never runs state nothing."""

import ast
import re
from collections.abc import Iterator

from consolidator.instructions.statements import Statement
from consolidator.language.lexicon import says
from consolidator.text.patterns import lazy
from consolidator.text.prose import flatten, sentences

_STOPS = lazy(r"(?:sys\.)?exit\(|raise |return\b")
_DEAD_SHELL = lazy(
    r"""(?ms)^[ \t]*+(?:if false\b.*?(?:^[ \t]*+fi\b|\Z)|:? *+<<-?\s*+['"]?(\w++).*?(?:^[ \t]*+\1\b|\Z)"""
    r"""|: ++'[^']*+'|: ++"[^"]*+")|/\*\s(?:(?!/\*\s).)*?\*/"""
)
_SHELL_PIECE = lazy(
    r"""(?ms)(?:^|\s)(?:#|//)[^\n]*|"""
    r"""<<-?\s*+['"]?(?P<end>\w++)[^\n]{0,500}+\n(?P<here>(?:(?!<<-?['"]?\w).)*?)^[ \t]*+(?P=end)\b"""
    r"""|(?:\b(?P<name>\w++)=)?(?:"(?P<double>(?:[^"\\]|\\.)*+)"|'(?P<single>[^']*+)')"""
)
_SHELL_FUNCTION = lazy(r"(?ms)^(?:function )?(\w+) *\(\) *\{(?:[^\n]*\}$|.*?^\})")


def in_hook(text: str, is_python: bool) -> list[Statement]:
    messages = _python_strings(text) if is_python else _shell_strings(text)
    statements = []
    for message in messages:
        if message.strip():
            is_withdrawn = any(says("withdrawn", later) for later in sentences(message)[1:])
            statements.append(Statement(message.strip(), "withdrawn" if is_withdrawn else "binding"))
    return statements


def _python_strings(text: str) -> list[str]:
    try:
        module = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError):
        return []
    used = {node.id for node in ast.walk(module) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}

    def is_dead(node: ast.AST) -> bool:
        if isinstance(node, ast.Assign):
            return all(isinstance(target, ast.Name) and target.id not in used for target in node.targets)
        if isinstance(node, ast.If):
            return re.match(r"(?:False|0|None)\b(?! or)", ast.unparse(node.test)) is not None
        is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        return is_docstring or (isinstance(node, ast.FunctionDef) and node.name not in used)

    def strings(node: ast.AST) -> Iterator[str]:
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value if flatten(node.value) in flatten(text) else ast.get_source_segment(text, node) or ""
        if is_dead(node):
            return
        for _, value in ast.iter_fields(node):
            children = value if isinstance(value, list) else [value]
            for child in children:
                if isinstance(child, ast.AST):
                    yield from strings(child)
                if isinstance(child, ast.Expr | ast.Raise | ast.Return) and _STOPS.match(ast.unparse(child)):
                    break

    return list(strings(module))


def _shell_strings(text: str) -> list[str]:
    live, depth = [], 0
    for line in _DEAD_SHELL.sub("", text).split("\n"):
        code = line.strip().partition(" #")[0]
        depth += len(re.findall(r"(?:^|; *)(?:if|case|for|while)\b|\{$", code))
        depth -= len(re.findall(r"(?:^|; *)(?:fi|esac|done)\b|^\}", code))
        if depth <= 0 and re.fullmatch(r"exit(?: 0)?;?", code):
            break
        live.append(line)
    text = "\n".join(live)

    def if_called(function: re.Match[str]) -> str:
        return function[0] if len(re.findall(rf"\b{function[1]}\b", text)) > 1 else ""

    text = _SHELL_FUNCTION.sub(if_called, text)
    strings = [
        (piece["here"] or piece["double"] or piece["single"] or "").removesuffix("\\n")
        for piece in _SHELL_PIECE.finditer(text)
        if not piece["name"] or re.search(rf"\$\{{?{piece['name']}\b", text)
    ]
    # A hook's answer is often JSON, with the message as one of its values.
    return strings + [inner for string in strings for inner in re.findall(r'\\?"([^"\\]{10,})\\?"', string)]
