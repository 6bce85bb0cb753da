import pytest
from markdown_it import MarkdownIt

from consolidator.language.pasted import outside_fences


@pytest.mark.parametrize(
    "text",
    [
        "a\n```\nb\n```\nc",
        "a\n~~~sh\nb\n~~~\nc",
        "a\n```\nb\n~~~\nc\n```\nd",
        "a\n````md\n```\nb\n```\n````\nc",
        "a\n```\nb\n`````  \nc",
        "a\n```\nb\n```sh\nc\n```\nd",
        "a\n```\nb\n    ```\nc\n```\nd",
        "a\n```b``` c\nd",
        "a\n```\nnever closed",
        "a\n   ```\nb\n```\nc",
        "    total(fares)\n    ~~~~~^^^^^^^\nTypeError\nnever round fares",
        "1. a\n   - b\n\n     ```\n     c\n     ```\n2. d",
        "- a\n\t```\n\tb\n\t```\nc\n\n    ~~~\nd",
    ],
)
def test_fences_are_those_of_commonmark(text):
    fenced = {number for token in MarkdownIt().parse(text) if token.type == "fence" for number in range(*token.map)}
    assert outside_fences(text) == [line for number, line in enumerate(text.split("\n")) if number not in fenced]
