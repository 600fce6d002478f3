"""Python source, laid out as ruff would. Whatever text goes in stays text."""

import textwrap
from collections.abc import Iterable

INDENT = "    "
WIDTH = 88  # ruff's default, so that a file is well formatted under that and under ours
LONGEST_LINE = 100
HEADER = "# A cartesian_hand task, version 1."


def _spelled(character: str) -> str:
    """Letters beyond Latin-1 are escaped, since some look like others or reorder a line."""
    if character.isalpha() and "\xc0" <= character <= "\xff":
        return character
    return character.encode("unicode_escape").decode()


def _pieces(spelled: Iterable[str], width: int) -> list[list[str]]:
    pieces: list[list[str]] = [[]]
    for character in spelled:
        if len("".join(pieces[-1]) + character) + pieces[-1].count('"') > width:
            pieces.append([])
        pieces[-1].append(character)
    return pieces


def string(text: str) -> str:
    """A literal or, if no line would hold that, a line for each of its parts."""
    whole = _quoted([_spelled(character) for character in text])
    if len(whole) <= LONGEST_LINE - 2 * len(INDENT) - 1:
        return whole
    return "\n".join(map(_quoted, _pieces(map(_spelled, text), WIDTH - 20)))


def text_field(name: str, text: str) -> str:
    line = f"{name}: str = {string(text)}"
    if len(INDENT + line) <= LONGEST_LINE:
        return line
    return f"{name}: str = (\n{indented(string(text))}\n)"


def _quoted(spelled: list[str]) -> str:
    quote = "'" if spelled.count('"') > spelled.count("'") else '"'
    return quote + "".join(f"\\{each}" if each == quote else each for each in spelled) + quote


def literal(value: object) -> str:
    return string(value) if isinstance(value, str) else repr(value)


def docstring(text: str) -> str:
    """Long lines are wrapped, and blank space at their ends is dropped."""
    width = WIDTH - 6
    lines = [
        "".join(piece).strip()
        for paragraph in text.strip().splitlines()
        for line in textwrap.wrap(paragraph, width) or [""]
        for piece in _pieces(map(_spelled, line), width)
    ]
    body = "\n".join(lines).replace('"""', '""\\"')
    body = f" {body}" if body.startswith('"') else body
    if len(lines) > 1:
        return f'"""{body}\n"""'
    ends_in_bare_quote = body.endswith('"') and not body.endswith('""\\"')
    return f'"""{body} """' if ends_in_bare_quote else f'"""{body}"""'


def module(about: str, lines: Iterable[str]) -> str:
    return "\n".join([HEADER, docstring(about), "", *lines, ""])


def indented(source: str) -> str:
    return textwrap.indent(source, INDENT)


def bracketed(opening: str, items: Iterable[str], closing: str = ")", depth: int = 0) -> str:
    """On one line if that fits at this depth of indentation, else with an item on each."""
    items = list(items)
    line = f"{opening}{', '.join(items)}{closing}"
    if "\n" not in line and len(INDENT) * depth + len(line) < WIDTH:
        return line
    return "\n".join([opening, *(indented(f"{item},") for item in items), closing])
