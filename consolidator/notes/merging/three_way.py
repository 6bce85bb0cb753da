"""A three-way merge that needs no conflict markers: what either side added stays, and what either removed goes."""

from collections import Counter
from dataclasses import replace
from difflib import SequenceMatcher
from typing import NamedTuple

from consolidator.notes import frontmatter
from consolidator.notes.merging.other_version import Clash, with_other_version
from consolidator.notes.merging.pieces import Piece, body_pieces, head_pieces, joined

_COMPARED_CHARACTERS = 500


class _Key(NamedTuple):
    """Equal for one piece in all three versions. A piece with a name is known by that, wherever it stands."""

    name: str
    section: str = ""
    text: str = ""
    occurrence: int = 0


_Pieces = dict[_Key, Piece]


class Merger:
    """Merges any Markdown file. A subclass knows more about the lines of one kind."""

    has_fixed_headings = False
    """If not, a line that turns up under another heading is the same line."""

    def name_of(self, text: str) -> str:
        """For a piece that a file has only one of, such as a field."""
        return ""

    def likeness(self, text: str) -> str:
        """Equal for two pieces of one section that are versions of each other."""
        return text

    def settle(self, base: str, ours: str, theirs: str) -> str | None:
        """For a piece that both sides changed. None leaves the choice to the user."""
        return None

    def settle_field(self, key: str, base: str, ours: str, theirs: str) -> str | None:
        """The same, for a line of the frontmatter."""
        if key == "modified":  # Claude Code stamps each file that it saves
            return max(ours, theirs)
        values = [frontmatter.parse(f"---\n{line.strip()}\n---\n").fields.get(key, []) for line in (base, ours, theirs)]
        lists = [value for value in values if isinstance(value, list)]
        if len(lists) < len(values):
            return None
        items = ", ".join(map(frontmatter.quote, merged_list(*lists)))
        return f"{theirs.partition(':')[0]}: [{items}]"

    def is_clash(self, ours: str) -> bool:
        """Both sides put other words in the place of one line. If that is no clash, both simply stay."""
        return True

    def merge(self, base: str | None, ours: str, theirs: str) -> str:
        """With no `base`, nothing counts as removed."""
        if ours in (base, theirs):
            return theirs
        if theirs == base:
            return ours
        documents = [frontmatter.parse(text) for text in (base or "", ours, theirs)]
        clashes: list[Clash] = []
        head = self._merge_heads([document.head for document in documents], clashes)
        text = head + self._merge_bodies([document.body for document in documents], clashes)
        for clash in clashes:
            text = with_other_version(text, clash)
        return text

    def _merge_heads(self, heads: list[str], clashes: list[Clash]) -> str:
        if heads[0] in heads[1:] or heads[1] == heads[2] or not all(heads[1:]):
            return merged_value(*heads) or (heads[1] if heads[0] not in heads[1:] else "")
        base, ours, theirs = ({_field_key(piece): piece for piece in head_pieces(head)} for head in heads)
        merged = _surviving(base, ours, theirs)
        for key, versions in _changed_twice(base, ours, theirs).items():
            merged[key].text = _settled(self.settle_field(key.name, *versions), versions, clashes)
        return f"---\n{joined(list(merged.values()))}---\n"

    def _merge_bodies(self, bodies: list[str], clashes: list[Clash]) -> str:
        base = self._keyed(bodies[0], {})
        ours, theirs = self._keyed(bodies[1], base), self._keyed(bodies[2], base)
        merged = _surviving(base, ours, theirs, keep_headings=self.has_fixed_headings)
        for key, versions in _changed_twice(base, ours, theirs).items():
            merged[key].text = _settled(self.settle(*versions), versions, clashes)
        for our_key, their_key in _rival_rewrites(base, ours, theirs):
            if self.is_clash(ours[our_key].text):
                clashes.append(Clash(merged[their_key].text, merged.pop(our_key).text))
        return joined(_spaced(merged, ours, theirs))

    def _keyed(self, body: str, base: _Pieces) -> _Pieces:
        found: _Pieces = {}
        counts: Counter[_Key] = Counter()
        section = ""
        for piece in body_pieces(body):
            section = piece.text if piece.is_heading else section
            name = self.name_of(piece.text)
            key = _Key(name) if name else _Key("", section, self.likeness(piece.text))
            found[key._replace(occurrence=counts[key])] = piece
            counts[key] += 1
        return found if self.has_fixed_headings else _following_moves(found, base)


def merged_value(base: str, ours: str, theirs: str) -> str:
    """Theirs, unless only we changed it."""
    return ours if theirs == base else theirs


def merged_list(base: list[str], ours: list[str], theirs: list[str]) -> list[str]:
    removed = set(base) - (set(ours) & set(theirs))
    return [item for item in dict.fromkeys([*theirs, *ours]) if item not in removed]


def _field_key(piece: Piece) -> _Key:
    field = frontmatter.KEY_LINE.match(piece.text.partition("\n")[0].rstrip())
    return _Key(field[2]) if field else _Key("", text=piece.text)


def _settled(text: str | None, versions: tuple[str, str, str], clashes: list[Clash]) -> str:
    if text is not None:
        return text
    _, ours, theirs = versions
    clashes.append(Clash(theirs, ours))
    return theirs


def _following_moves(side: _Pieces, base: _Pieces) -> _Pieces:
    """A line keeps its key when it moves to another section, or its heading is reworded."""
    missing: dict[str, list[_Key]] = {}
    for key in base:
        if key not in side and not key.name:
            missing.setdefault(key.text, []).append(key)
    found: _Pieces = {}
    for key, piece in side.items():
        has_moved = key not in base and missing.get(key.text)
        found[missing[key.text].pop(0) if has_moved else key] = piece
    return found


def _surviving(base: _Pieces, ours: _Pieces, theirs: _Pieces, keep_headings: bool = False) -> _Pieces:
    """In order. A piece that one side removed and the other changed stays."""
    merged: _Pieces = {}
    order = _order(base, ours, theirs)
    for key in order:
        old = base[key].text if key in base else None
        versions = [side[key] for side in (theirs, ours) if key in side]
        changed = [piece for piece in versions if piece.text != old]
        if changed or len(versions) == 2:
            merged[key] = replace((changed or versions)[0])
    if keep_headings:
        sections, pieces = {key.section for key in merged}, ours | theirs
        merged |= {key: pieces[key] for key in order if pieces[key].is_heading and key.section in sections}
    return {key: merged[key] for key in order if key in merged}


def _changed_twice(base: _Pieces, ours: _Pieces, theirs: _Pieces) -> dict[_Key, tuple[str, str, str]]:
    shared = (key for key in theirs if key in ours)
    versions = {key: (base[key].text if key in base else "", ours[key].text, theirs[key].text) for key in shared}
    return {key: texts for key, texts in versions.items() if len(set(texts)) == len(texts)}


def _runs(side: _Pieces, shared: set[_Key]) -> dict[_Key | None, list[_Key]]:
    """The pieces that are not shared, by the shared one that they follow."""
    runs: dict[_Key | None, list[_Key]] = {None: []}
    run = runs[None]
    for key in side:
        if key in shared:
            run = runs[key] = []
        else:
            run.append(key)
    return runs


def _order(base: _Pieces, ours: _Pieces, theirs: _Pieces) -> list[_Key]:
    shared, pieces = ours.keys() & theirs.keys(), ours | theirs
    our_runs, their_runs = _runs(ours, shared), _runs(theirs, shared)
    we_reordered = [key for key in ours if key in base] != [key for key in base if key in ours]
    order: list[_Key] = []
    for anchor in our_runs if we_reordered else their_runs:
        order += [anchor] if anchor else []
        new_sections: list[_Key] = []  # last, or one side's lines would come under the other's heading
        for run in (their_runs[anchor], our_runs[anchor]):
            heading = next((at for at, key in enumerate(run) if pieces[key].is_heading), len(run))
            order += run[:heading]
            new_sections += run[heading:]
        order += new_sections
    return order


def _rival_rewrites(base: _Pieces, ours: _Pieces, theirs: _Pieces) -> list[tuple[_Key, _Key]]:
    """For each piece that both sides took out, the new piece in its place on each side that is most like it."""
    shared = ours.keys() & theirs.keys() & base.keys()
    our_runs, their_runs, rivals = _runs(ours, shared), _runs(theirs, shared), []
    for anchor, run in _runs(base, shared).items():
        our_new = [key for key in our_runs[anchor] if not (key.name or key in base or key in theirs)]
        their_new = [key for key in their_runs[anchor] if not (key.name or key in base or key in ours)]
        for old in run:
            if our_new and their_new and not (old.name or old in ours or old in theirs):
                rivals.append((_take_likest(our_new, old), _take_likest(their_new, old)))
    return rivals


def _take_likest(keys: list[_Key], old: _Key) -> _Key:
    def likeness(key: _Key) -> float:
        return SequenceMatcher(None, old.text[:_COMPARED_CHARACTERS], key.text[:_COMPARED_CHARACTERS]).ratio()

    return keys.pop(keys.index(max(keys, key=likeness)))


def _spaced(merged: _Pieces, ours: _Pieces, theirs: _Pieces) -> list[Piece]:
    """Two pieces that were neighbours keep the blank lines between them."""
    gaps = {
        (before, key): side[key].gap
        for side in (ours, theirs)
        for before, key in zip([None, *side], side, strict=False)
    }
    for before, key in zip([None, *merged], merged, strict=False):
        piece = merged[key]
        if (before, key) in gaps:
            piece.gap = gaps[before, key]
        elif before and merged[before].is_row and piece.is_row:
            piece.gap = 0
        elif before and (merged[before].is_heading or merged[before].is_row or "\n" in merged[before].text):
            piece.gap = max(piece.gap, 1)
    return list(merged.values())
