"""Turns a note's Markdown into HTML. Raw HTML stays text, images are not loaded, and only safe links are kept."""

import re
from collections.abc import Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup, escape

from consolidator.model import Note
from consolidator.notes.evidence import cited_session
from consolidator.report.addresses import Addresses
from consolidator.report.full_lists import CUT, FullList
from consolidator.report.redaction import public_text

_LONGEST_BODY = 50_000
_SAFE_SCHEMES = ("https://", "http://", "mailto:")
_COMMENT = re.compile(r"<!--[^<>\n]{0,500}-->")
_WIKI_LINK = re.compile(r"\[\[(?P<name>[^\[\]|\n]{1,200})(?:\|(?P<label>[^\[\]\n]{1,200}))?\]\]")
# The page's own headings take the levels above these.
_HEADINGS = {"h1": "h4", "h2": "h4", "h3": "h5"}


def line_html(text: str) -> Markup:
    """For a title or a message, which is plain text apart from its `code`."""
    text = public_text(text)
    return Markup(_LINE.renderInline(text)) if "`" in text else escape(text)


def body_html(note: Note, lists: list[FullList], addresses: Addresses) -> Markup:
    body = public_text(note.body)
    if len(body) > _LONGEST_BODY:
        body = body[:_LONGEST_BODY] + "\n\n… The file has the rest."
    environment: dict[str, Any] = {"note": note, "addresses": addresses, "linked": set()}
    tokens = _BODY.parse(body, environment)
    if tokens and tokens[0].tag == "h1" and (note.is_page or tokens[1].content == note.headline):
        del tokens[:3]  # the row shows the title already
    for token in tokens:
        if token.type.startswith("heading_"):
            token.tag = _HEADINGS.get(token.tag, "h6")
        token.attrs.pop("style", None)  # a column's alignment, which the page's policy would block
        token.info = ""
        if token.children:
            _keep_stray_marks(token.children)
            _resolve_links(token.children, environment)
            _mark_cuts(token.children, token.content, lists)
    return Markup(_BODY.renderer.render(tokens, _BODY.options, environment))


def _keep_stray_marks(tokens: list[Token]) -> None:
    """`__init__.py`, `src/**/*.ts` and `2*3*4` are not meant as emphasis, and must lose no character."""
    is_stray: list[bool] = []
    for index, token in enumerate(tokens):
        if token.tag not in ("em", "strong"):
            continue
        if token.nesting == 1:
            before = tokens[index - 1].content[-1:] if index else ""
            is_in_a_word = before.isascii() and before not in " (['\""
            is_stray.append(token.markup == "__" or is_in_a_word or tokens[index + 1].content.startswith((".", "/")))
        if is_stray[-1] if token.nesting == 1 else is_stray.pop():
            tokens[index] = Token("text", "", 0, content=token.markup)


def _resolve_links(tokens: list[Token], environment: dict[str, Any]) -> None:
    """A link to a note goes to its row. One that leads nowhere, or anywhere but the web, keeps only its label."""
    opened: list[Token] = []
    for token in tokens:
        if token.type == "link_close":
            token.tag = opened.pop().tag
        if token.type != "link_open":
            continue
        opened.append(token)
        target = str(token.attrs["href"])
        if target.lower().startswith(_SAFE_SCHEMES) and public_text(target) == target:
            token.attrs = {"href": target, "title": target, "class": "web", "target": "_blank", "rel": "noreferrer"}
        elif anchor := environment["addresses"].of_link(target, environment["note"]):
            token.attrs = {"href": f"#{anchor}"}
            environment["linked"].add(anchor)
        else:
            token.tag, token.attrs = "span", {}


def _mark_cuts(tokens: list[Token], line: str, lists: list[FullList]) -> None:
    """Where the text ends in "3 more prompts", the script makes those words open the whole list."""
    last = tokens[-1]
    cut = CUT.search(last.content) if lists and last.type == "text" else None
    if cut is None or last.content[cut.end() :].strip("."):
        return
    fitting = [listed for listed in lists if listed.continues(cut, line)]
    if fitting:
        tokens[-1:] = [
            Token("text", "", 0, content=last.content[: cut.start()]),
            Token("cut_open", "span", 1, attrs={"data-opens": fitting[0].noun}),
            Token("text", "", 0, content=cut[0]),
            Token("cut_close", "span", -1),
            Token("text", "", 0, content=last.content[cut.end() :]),
        ]


def _comment_line(state: StateBlock, line: int, _end: int, only_checking: bool) -> bool:
    """Like any block, it ends the quote above it."""
    comment = _COMMENT.fullmatch(state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]].rstrip())
    if comment and not only_checking:
        state.push("comment", "", 0).content = comment[0]
        state.line = line + 1
    return bool(comment)


def _comment_in_line(state: StateInline, _only_checking: bool) -> bool:
    comment = _COMMENT.match(state.src, state.pos, state.posMax)
    if comment:
        state.pos = comment.end()
    return bool(comment)


def _wiki_link(state: StateInline, only_checking: bool) -> bool:
    """`[[name]]`, which Obsidian and Claude Code write."""
    link = _WIKI_LINK.match(state.src, state.pos, state.posMax)
    target = link and state.env["addresses"].named(link["name"], state.env["note"])
    if not (link and target):
        return False
    if not only_checking:
        state.push("link_open", "a", 1).attrs = {"href": target}
        state.push("text", "", 0).content = link["label"] or link["name"]
        state.push("link_close", "a", -1)
    state.pos = link.end()
    return True


def _citation(_renderer: object, tokens: Sequence[Token], index: int, _options: object, environment: Any) -> str:
    """The comment under a quote names its session, which gets a link unless the note has one."""
    addresses: Addresses = environment["addresses"]
    session = addresses.session(cited_session(tokens[index].content))
    if session is None or addresses.of(session) in environment["linked"]:
        return ""
    template = Markup('<p class="source">In <a href="#{}">{}</a></p>')
    return str(template.format(addresses.of(session), public_text(session.title)))


def _text(_renderer: object, tokens: Sequence[Token], index: int, *_: object) -> str:
    """Redacts again, since a backslash in the source can hide a secret's shape."""
    return str(escape(public_text(tokens[index].content)))


def _image(_renderer: object, tokens: Sequence[Token], index: int, *_: object) -> str:
    image = tokens[index]
    return str(escape(public_text(f"![{image.content}]({image.attrs['src']})")))


def _body_parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "breaks": True, "xhtmlOut": False})
    parser.enable("table").disable("entity")  # a user who typed `&lt;` meant those four characters
    parser.block.ruler.before("fence", "comment", _comment_line, {"alt": ["paragraph", "reference", "blockquote"]})
    parser.inline.ruler.before("autolink", "comment", _comment_in_line)
    parser.inline.ruler.before("link", "wiki_link", _wiki_link)
    parser.add_render_rule("comment", _citation)
    parser.add_render_rule("text", _text)
    parser.add_render_rule("image", _image)
    return parser


_BODY = _body_parser()
_LINE = MarkdownIt("zero").enable("backticks")
