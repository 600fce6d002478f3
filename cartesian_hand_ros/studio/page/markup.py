"""Text and tables for viser's HTML element. Every text is escaped here, and nowhere else.

viser's Markdown is not used, because it would run what a text holds.
"""

from collections.abc import Iterable, Sequence
from html import escape

GOOD, BAD, FAINT, MARKED = "#1b7f3b", "#c92a2a", "#6c757d", "#d0e4ff"
LONGEST_CELL = 40


def text(words: str, color: str = "inherit", bold: bool = False) -> str:
    style = f"color:{color};font-weight:{600 if bold else 400};overflow-wrap:anywhere"
    return f'<div style="{style};margin-bottom:0.3em">{escape(words)}</div>' if words else ""


def row(cells: Iterable[str], color: str = "inherit", marked: bool = False) -> str:
    look = f"color:{color}" + (f";background:{MARKED};font-weight:600" if marked else "")
    current = ' aria-current="true"' if marked else ""
    inner = "".join(f"<td>{escape(shortened(cell))}</td>" for cell in cells)
    return f'<tr style="{look}"{current}>{inner}</tr>'


def table(rows: Iterable[str]) -> str:
    style = "width:100%;border-collapse:collapse;font-variant-numeric:tabular-nums"
    return f'<table style="{style}">{"".join(rows)}</table>'


def window(rows: Sequence[Sequence[str]], at: int, most: int) -> str:
    """A table of at most that many rows round row `at`, which is marked."""
    first = max(0, min(at - most // 2, len(rows) - most))
    span = f"rows {first + 1} to {first + most} of {len(rows)}" if len(rows) > most else ""
    shown = enumerate(rows[first : first + most], first)
    return table(row(cells, marked=index == at) for index, cells in shown) + text(span, FAINT)


def block(*parts: str) -> str:
    return f'<div style="font-size:0.8em;padding:0 0.9em 0.5em">{"".join(parts)}</div>'


def shortened(words: str) -> str:
    return words if len(words) <= LONGEST_CELL else f"{words[: LONGEST_CELL - 1]}…"
