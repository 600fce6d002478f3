"""Python source, laid out as ruff would. Whatever text goes in stays text."""

import textwrap
from collections.abc import Iterable

INDENT = "    "
WIDTH = 88  # ruff's default, so that a file is well formatted under that and under ours


def _spelled(character: str) -> str:
    """Letters beyond Latin-1 are escaped, since some look like others or reorder a line."""
    if character.isalpha() and "\xc0" <= character <= "\xff":
        return character
    return character.encode("unicode_escape").decode()


def _pieces(spelled: Iterable[str], width: int) -> list[str]:
    pieces = [""]
    for character in spelled:
        if len(pieces[-1]) + len(character) > width:
            pieces.append("")
        pieces[-1] += character
    return pieces


def string(text: str, room: int = 60) -> str:
    """A literal, in several parts if it is longer than `room`."""
    quote = "'" if text.count('"') > text.count("'") else '"'
    spelled = [f"\\{quote}" if character == quote else _spelled(character) for character in text]
    parts = [f"{quote}{piece}{quote}" for piece in _pieces(spelled, room)]
    return parts[0] if len(parts) == 1 else "(\n" + indented("\n".join(parts)) + "\n)"


def literal(value: object) -> str:
    return string(value) if isinstance(value, str) else repr(value)


def docstring(text: str) -> str:
    """Long lines are wrapped, and blank space at their ends is dropped."""
    width = WIDTH - 6
    lines = [
        piece.strip()
        for paragraph in text.strip().splitlines()
        for line in textwrap.wrap(paragraph, width) or [""]
        for piece in _pieces(map(_spelled, line), width)
    ]
    body = "\n".join(lines).replace('"""', '""\\"')
    body = f" {body}" if body.startswith('"') else body
    if len(lines) > 1:
        return f'"""{body}\n"""'
    return f'"""{body} """' if body.endswith('"') else f'"""{body}"""'


def indented(source: str) -> str:
    return textwrap.indent(source, INDENT)


def bracketed(opening: str, items: Iterable[str], closing: str = ")", depth: int = 0) -> str:
    """On one line if that fits at this depth of indentation, else with an item on each."""
    items = list(items)
    line = f"{opening}{', '.join(items)}{closing}"
    if "\n" not in line and len(INDENT) * depth + len(line) < WIDTH:
        return line
    return "\n".join([opening, *(indented(f"{item},") for item in items), closing])
