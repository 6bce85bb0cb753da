"""Merges two versions of one feedback entry: its quotes add up, and so do its lists."""

from consolidator.notes import frontmatter
from consolidator.notes.entry import field_in, split_list, stated_wording
from consolidator.notes.merging.three_way import Merger, merged_list
from consolidator.notes.retirement import RETIRED_FOOTER
from consolidator.text.patterns import lazy

_LIST_FIELDS = ("keywords", "triggers", "when")
_STATUS = lazy(
    r"\*\*(Scope|Needs words|Active because|Reviewed|Drafted by|Placement|Partially covered by):\*\* "
    r"|\*\*(How to apply):\*\* Check it before `.*`\.$"
)
_SAID = lazy(r"(?m)^\*\*(?:Why|Again):\*\* (?=On \S+ (?:the user saved this rule|[a-z ]{1,30} said:$))")
_WHY, _AGAIN = "**Why:** ", "**Again:** "


def merge_entry_texts(base: str | None, ours: str, theirs: str, is_our_wording_mined: bool) -> str:
    """Words that mining chose give way to the other machine's, with nothing for the user to decide."""
    if ours in (base, theirs) or theirs == base:
        return ours if theirs == base else theirs
    # Which quote is the first may differ between the versions.
    old, our_text, their_text = (_SAID.sub(_AGAIN, text) for text in (base or "", ours, theirs))
    text = _EntryMerger(ours, is_our_wording_mined).merge(None if base is None else old, our_text, their_text)
    if "\nreminder: " in text:
        text = "\n\n".join(block for block in text.split("\n\n") if not block.startswith("**Needs words:** "))
    return with_one_why(text)


def with_one_why(text: str) -> str:
    """Only the first time at which the rule was given is its reason, and the others are repeats."""
    text = _SAID.sub(_AGAIN, text)
    return text if _WHY in text else _SAID.sub(_WHY, text, 1)


class _EntryMerger(Merger):
    def __init__(self, ours: str, is_our_wording_mined: bool) -> None:
        self._our_reminder = stated_wording(frontmatter.parse(ours)).reminder
        self._is_our_wording_mined = is_our_wording_mined

    def name_of(self, text: str) -> str:
        if field := field_in(text):
            return field[1].lower()
        if RETIRED_FOOTER.match(text):
            return "retired"
        if status := _STATUS.match(text):
            return status[1] or status[2]
        return text if _SAID.match(text) or text.startswith("enforce: ") else ""

    def settle(self, base: str, ours: str, theirs: str) -> str | None:
        name = self.name_of(ours)
        if name in _LIST_FIELDS:
            items = merged_list(*(_items_in(line) for line in (base, ours, theirs)))
            # A comma keeps a single phrase from being read as several keywords.
            end = "," if name == "keywords" and len(items) == 1 and " " in items[0] else ""
            return f"{name}: {', '.join(items)}{end}" if items else theirs
        if name == "reminder":
            return theirs if self._is_our_wording_mined else None
        return ours if ours.endswith("the user accepted it.") else theirs

    def settle_field(self, key: str, base: str, ours: str, theirs: str) -> str | None:
        repeats_reminder = key == "description" and frontmatter.quote(self._our_reminder) in ours
        if key == "name" or repeats_reminder or self._is_our_wording_mined:
            return theirs
        return super().settle_field(key, base, ours, theirs)


def _items_in(line: str) -> list[str]:
    field = field_in(line)
    return split_list(field[2]) if field else []
