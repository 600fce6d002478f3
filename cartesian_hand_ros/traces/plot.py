"""A timeline as a figure: a strip for each joint, under the names of the rows."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ..config import JOINTS
from .timeline import EFFORT, GOAL, POSITION, Sample

STYLES: dict[str, dict] = {
    "position": {"color": "#1f4e9c", "linewidth": 1.4},
    "goal": {"color": "#222222", "linewidth": 0.8, "linestyle": (0, (4, 2))},
    "effort limit": {"color": "#e08a1e", "linewidth": 1.0},
    "row": {"color": "#dddddd", "linewidth": 0.5},
    "action": {"color": "#999999", "linewidth": 0.7},
    "retry": {"color": "#d62728", "linewidth": 1.4},
}
MOST_LABELS = 90  # that fit side by side
LONGEST_LABEL = 24
LONGEST_TITLE = 160

Start = tuple[float, str]


def figure_of(samples: Sequence[Sample], title: str) -> Figure:
    """It belongs to no window, so it needs no display."""
    figure = Figure(figsize=(14, 11), dpi=120, layout="constrained")
    figure.suptitle(_short(title, LONGEST_TITLE), parse_math=False)
    strips = figure.subplots(len(JOINTS), sharex=True)
    # Each sample gives both of its extremes, which are one value until the timeline has filled.
    seconds = np.repeat([sample.seconds for sample in samples], 2)
    values = np.array([(s.low, s.high) for s in samples]).reshape(-1, 3, len(JOINTS))
    actions, rows = _starts(samples, by_row=False), _starts(samples, by_row=True)
    marks = {
        "row": [at for at, _ in rows],
        "action": [at for at, _ in actions[1:]],
        "retry": [sample.seconds for sample in samples if sample.retried],
    }
    for dof, strip in enumerate(strips):
        efforts = strip.twinx()
        efforts.plot(seconds, values[:, EFFORT, dof], **STYLES["effort limit"])
        efforts.set(ylim=(-0.03, 1.03), ylabel="effort")
        for kind, times in marks.items():
            efforts.vlines(times, -1, 2, zorder=1, **STYLES[kind])
        strip.set(zorder=1, facecolor="none", ylabel=f"{JOINTS[dof]}\nmm", xmargin=0)
        strip.plot(seconds, values[:, POSITION, dof], **STYLES["position"])
        strip.plot(seconds, values[:, GOAL, dof], **STYLES["goal"])
        low, high = strip.get_ylim()
        strip.set_ylim(min(low, -2), max(high + 2, 10))  # or a joint at rest shows only its noise
    strips[-1].set_xlabel("seconds")
    named = actions if len(rows) > MOST_LABELS and len(actions) > 1 else rows
    _label(strips[0], named, seconds[-1] if samples else 0)
    shown = [kind for kind in STYLES if marks.get(kind, True)]
    keys = [Line2D([], [], label=kind, **STYLES[kind]) for kind in shown]
    figure.legend(handles=keys, loc="outside lower center", ncols=len(keys), frameon=False)
    return figure


def _starts(samples: Sequence[Sample], by_row: bool) -> list[Start]:
    runs = groupby(samples, lambda sample: (sample.action, sample.row if by_row else ""))
    return [(next(run).seconds, row if by_row else action) for (action, row), run in runs]


def _label(strip: Axes, starts: list[Start], end: float) -> None:
    """Where names would overlap, the later stays, as the earlier was the briefer."""
    kept: list[Start] = []
    for at, name in reversed(starts):
        if name and (not kept or kept[-1][0] - at >= end / MOST_LABELS):
            kept.append((at, _short(name, LONGEST_LABEL)))
    top = strip.secondary_xaxis("top")
    times, names = [at for at, _ in kept], [name for _, name in kept]
    top.set_xticks(times, names, rotation=90, fontsize=8, parse_math=False)


def _short(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"
