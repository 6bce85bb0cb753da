"""Rewrites the git history of `memory/`, so that no object in it holds a certain text.

The new objects are added first, and the old ones are removed last, so the repository is whole at every step. A commit
that needs no change keeps its id. A rewrite that was cut short is finished by doing it again.
"""

import hashlib
import re
import struct
import zlib
from collections.abc import Iterator
from graphlib import TopologicalSorter
from typing import NamedTuple, Protocol

from consolidator.errors import UserError
from consolidator.files.atomic import write_atomically
from consolidator.files.disk import replace
from consolidator.files.text import decode, encode
from consolidator.store.landing.git import GitRepository

_BYTES_AT_ONCE = 8 << 20
_PACK_TYPES = {"commit": 1, "tree": 2, "blob": 3, "tag": 4}
_FOLDER_MODE = b"40000"
_LINK_LINE = re.compile(rb"(?m)^(tree|parent|object) ([0-9a-f]+)$")
_SIGNATURE = re.compile(rb"(?m)^(?:gpgsig|gpgsig-sha256|mergetag) .*(?:\n .*)*\n?")
_LOG_IDS = re.compile(r"(?m)^(\w+) (\w+) ")
# What git leaves behind of earlier commands. Each may name an old commit, or repeat a message.
_LEFTOVERS = ("ORIG_HEAD", "FETCH_HEAD", "AUTO_MERGE", "COMMIT_EDITMSG", "TAG_EDITMSG", "objects/info/commit-graph")


class Eraser(Protocol):
    """Says what to remove."""

    def is_in(self, text: str) -> bool: ...

    def new_text(self, text: str) -> str: ...

    def new_name(self, name: str) -> str: ...


class _Entry(NamedTuple):
    """One line of a tree."""

    mode: bytes
    name: bytes
    id: str


class History:
    """Every object of the repository, also those that no branch leads to."""

    def __init__(self, git: GitRepository) -> None:
        self._git = git

    def exists(self) -> bool:
        return self._git.folder.exists()

    def _lines(self, *arguments: str) -> list[str]:
        return _text(self._git.run(*arguments)).splitlines()

    def remotes(self) -> list[str]:
        return self._lines("remote")

    def _objects(self, *kinds: str) -> Iterator[tuple[str, str, bytes]]:
        listed = map(str.split, self._lines("--no-replace-objects", "cat-file", "--batch-all-objects", "--batch-check"))
        waiting = [(name, kind, int(size)) for name, kind, size in listed if kind in kinds]
        while waiting:
            chunk, total = [], 0
            while waiting and total < _BYTES_AT_ONCE:
                chunk.append(waiting.pop())
                total += chunk[-1][2]
            names = "".join(f"{name}\n" for name, _, _ in chunk)
            data, end = self._git.run("--no-replace-objects", "cat-file", "--batch", stdin=names), -1
            for name, kind, size in chunk:
                start = data.index(b"\n", end + 1) + 1
                end = start + size
                yield name, kind, data[start:end]

    def files_holding(self, eraser: Eraser) -> Iterator[tuple[str, str]]:
        """The name of each file that ever was, with its text if that holds what is to be removed."""
        texts = {name: text for name, _, data in self._objects("blob") if eraser.is_in(text := decode(data))}
        seen: set[tuple[bytes, str]] = set()
        for name, _, data in self._objects("tree"):
            seen.update((entry.name, texts.get(entry.id, "")) for entry in _entries(data, name))
        return ((_text(name), text) for name, text in sorted(seen))

    def holds(self, eraser: Eraser) -> bool:
        if any(text or eraser.new_name(name) != name for name, text in self.files_holding(eraser)):
            return True
        texts = [_text(data) for _, _, data in self._objects("commit", "tag")]
        return any(map(eraser.is_in, [*texts, *self._lines("for-each-ref", "--format=%(refname)")]))

    def require_rewritable(self) -> None:
        folder = self._git.folder
        if folder.name != ".git":
            raise UserError(f"The memory's repository is kept elsewhere, in {folder}, and is not ours to rewrite.")
        if any(folder.glob("worktrees/*")):
            raise UserError(f"{folder.parent} has other worktrees. Remove them with `git worktree remove` first.")
        if (folder / "shallow").exists():
            raise UserError(f"{folder.parent} is a shallow clone. Run `git fetch --unshallow` in it first.")

    def rewrite(self, eraser: Eraser) -> int:
        """Returns the number of commits that changed."""
        git, index = self._git, self._git.folder / "consolidator-index"
        for leftover in (index, index.with_suffix(".lock")):
            leftover.unlink(missing_ok=True)
        (staged,) = self._lines("write-tree")
        objects = _NewObjects(eraser, "sha1" if len(staged) == 40 else "sha256")
        objects.make(self._objects("blob"), self._objects("tree", "commit", "tag"))
        if objects.new_ids:
            name, content = objects.pack()
            pack = git.folder / "objects" / "pack" / f"pack-{name}.pack"
            pack.parent.mkdir(exist_ok=True)
            if not pack.exists():
                write_atomically(pack, [content])
            git.run("index-pack", str(pack))
        self._move_refs(objects.new_ids, eraser)
        self._rewrite_reflogs(objects.new_ids, eraser)
        git.run("read-tree", objects.new_ids.get(staged, staged), index=index)
        git.run("update-index", "-q", "--refresh", index=index)
        replace(index, git.folder / "index")
        for name in _LEFTOVERS:
            (git.folder / name).unlink(missing_ok=True)
        for unfinished in git.unfinished_packs():  # from a packing that was killed, and with all the old text in it
            unfinished.unlink(missing_ok=True)
        git.run("gc", "--quiet", "--force", "--prune=now")
        if self.holds(eraser):  # a reflog that is not kept as text
            git.run("reflog", "expire", "--expire=now", "--all")
            git.run("gc", "--quiet", "--force", "--prune=now")
        return objects.commits

    def _move_refs(self, new_ids: dict[str, str], eraser: Eraser) -> None:
        listed = (
            line.split(" ") for line in self._lines("for-each-ref", "--format=%(refname) %(objectname) %(symref)")
        )
        refs = {ref: old for ref, old, points_to in listed if not points_to}
        updates = "".join(f"update {ref} {new_ids[old]} {old}\n" for ref, old in refs.items() if old in new_ids)
        self._git.run("update-ref", "--stdin", stdin=updates)
        for ref, old in refs.items():
            new_ref = "/".join(map(eraser.new_name, ref.split("/")))
            if new_ref != ref and ref.startswith("refs/heads/"):  # HEAD and the branch's settings follow
                self._git.run("branch", "-m", ref.removeprefix("refs/heads/"), new_ref.removeprefix("refs/heads/"))
            elif new_ref != ref:
                self._git.run(
                    "update-ref", "--stdin", stdin=f"create {new_ref} {new_ids.get(old, old)}\ndelete {ref}\n"
                )

    def _rewrite_reflogs(self, new_ids: dict[str, str], eraser: Eraser) -> None:
        """Expiring them would lose every stash but the latest."""

        def with_new_ids(ids: re.Match[str]) -> str:
            return "".join(f"{new_ids.get(old, old)} " for old in ids.groups())

        for log in [path for path in self._git.folder.glob("logs/**/*") if path.is_file()]:
            lines = _LOG_IDS.sub(with_new_ids, _text(log.read_bytes())).split("\n")
            # Moving the ref has added an entry that now leads from a commit to itself, and would be one more stash.
            lines = [line for line in lines if not re.fullmatch(r"(\w+) \1 [^\t]*\t?", line)]
            write_atomically(log, [_bytes("\n".join(map(eraser.new_text, lines)))])


class _NewObjects:
    """The objects that replace those which hold the text, or lead to one that does."""

    def __init__(self, eraser: Eraser, algorithm: str) -> None:
        self.new_ids: dict[str, str] = {}
        self.commits = 0
        self._eraser = eraser
        self._algorithm = algorithm
        self._packed: dict[str, bytes] = {}

    def make(self, blobs: Iterator[tuple[str, str, bytes]], others: Iterator[tuple[str, str, bytes]]) -> None:
        for name, kind, data in blobs:
            text = decode(data)
            if (new := self._eraser.new_text(text)) != text:
                self._add(name, kind, encode(new, data))
        waiting: dict[str, tuple[str, bytes]] = {}
        order: TopologicalSorter[str] = TopologicalSorter()
        for name, kind, data in others:
            if kind == "tree":
                needed = [entry.id for entry in _entries(data, name) if entry.mode == _FOLDER_MODE]
            else:
                needed = [target.decode() for _, target in _LINK_LINE.findall(data.partition(b"\n\n")[0])]
            if needed:
                waiting[name] = kind, data
                order.add(name, *needed)
            else:  # a folder of files alone, which may be large, need not be kept in memory
                self._replace(name, kind, data)
        for name in order.static_order():
            if name in waiting:
                self._replace(name, *waiting[name])

    def _replace(self, name: str, kind: str, data: bytes) -> None:
        new = self._tree(name, data) if kind == "tree" else self._commit_or_tag(data)
        if new != data:
            self._add(name, kind, new)
            self.commits += kind == "commit"

    def _tree(self, name: str, data: bytes) -> bytes:
        old = _entries(data, name)
        new = [_Entry(e.mode, _bytes(self._eraser.new_name(_text(e.name))), self.new_ids.get(e.id, e.id)) for e in old]
        if new == old:
            return data
        new.sort(key=lambda entry: entry.name + (b"/" if entry.mode == _FOLDER_MODE else b""))
        return b"".join(b"%s %s\0%s" % (entry.mode, entry.name, bytes.fromhex(entry.id)) for entry in new)

    def _commit_or_tag(self, data: bytes) -> bytes:
        def relinked(line: re.Match[bytes]) -> bytes:
            return b"%s %s" % (line[1], self.new_ids.get(line[2].decode(), line[2].decode()).encode())

        head, gap, message = data.partition(b"\n\n")
        new_head = _bytes(self._eraser.new_text(_text(_LINK_LINE.sub(relinked, head))))
        new_message = _bytes(self._eraser.new_text(_text(message)))
        if (new_head, new_message) == (head, message):
            return data
        return _SIGNATURE.sub(b"", new_head).rstrip(b"\n") + gap + new_message  # a signature would no longer hold

    def _add(self, old: str, kind: str, data: bytes) -> None:
        new = self.new_ids[old] = hashlib.new(self._algorithm, f"{kind} {len(data)}\0".encode() + data).hexdigest()
        # In a pack, an object begins with its type and size, seven bits to a byte.
        header, size = [_PACK_TYPES[kind] << 4 | len(data) & 0xF], len(data) >> 4
        while size:
            header[-1] |= 0x80
            header.append(size & 0x7F)
            size >>= 7
        self._packed[new] = bytes(header) + zlib.compress(data)

    def pack(self) -> tuple[str, bytes]:
        """The name and content of a pack file. One process of git for each object would take minutes."""
        content = b"PACK" + struct.pack(">II", 2, len(self._packed)) + b"".join(self._packed.values())
        checksum = hashlib.new(self._algorithm, content)
        return checksum.hexdigest(), content + checksum.digest()


def _entries(tree: bytes, tree_id: str) -> list[_Entry]:
    found = re.findall(rb"(?s)(\d+) ([^\0]*)\0(.{%d})" % (len(tree_id) // 2), tree)
    return [_Entry(mode, name, raw_id.hex()) for mode, name, raw_id in found]


def _text(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")
