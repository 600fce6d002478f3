"""The table of joints, and the plot of their last seconds."""

from collections import deque
from time import monotonic

import numpy as np
from viser import uplot

from ...config import LABELS, N_DOF
from ..messages import Sight
from . import markup
from .shell import Panel, Shell

EVERY_S, SPAN_S = 0.1, 20
COLORS = ("#1864ab", "#0c8599", "#2b8a3e", "#343a40", "#c2255c", "#d9480f", "#7048e8")
HEADINGS = ("Joint", "Position", "Error", "Effort", "Temp.")
PLOTS = ("Position, mm", "Error, mm", "Effort, %")


class JointsPanel(Panel):
    """The table's colours are the plot's legend."""

    def __init__(self, shell: Shell) -> None:
        gui = shell.gui
        self._table = gui.add_html("")
        self._plot = gui.add_uplot(
            tuple(np.zeros((N_DOF + 1, 1))),
            (
                uplot.Series(label="s"),
                *(
                    uplot.Series(label=label, stroke=color, width=1.5, points={"show": False})
                    for label, color in zip(LABELS, COLORS, strict=True)
                ),
            ),
            scales={"x": uplot.Scale(time=False, range=(-SPAN_S, 0))},
            axes=(uplot.Axis(show=False), uplot.Axis(size=36, space=20)),
            legend=uplot.Legend(show=False),
            height=95,
            padding=(8, 8, 8, 0),
        )
        self._plotted = gui.add_dropdown(f"Last {SPAN_S} s of", PLOTS)
        self._times: deque[float] = deque(maxlen=round(SPAN_S / EVERY_S))
        self._history: deque[np.ndarray] = deque(maxlen=self._times.maxlen)

    def show(self, sight: Sight) -> None:
        now = monotonic()
        if self._times and now - self._times[-1] < EVERY_S:
            return
        position = np.array(sight.position_mm)
        effort = 100 * np.array(sight.effort) * sight.torque_on
        error = (sight.goal_mm - position) * sight.torque_on
        self._times.append(now)
        self._history.append(np.array([position, error, effort]))
        rows = [markup.row(HEADINGS, markup.FAINT)]
        for dof, (label, degrees) in enumerate(zip(LABELS, sight.degrees, strict=True)):
            cells = [label, f"{position[dof]:z.1f} mm", f"{error[dof]:+z.1f} mm"]
            cells += [f"{effort[dof]:.0f} %", "n/a" if degrees is None else f"{degrees:.0f} °C"]
            rows.append(markup.row(cells, COLORS[dof]))
        self._table.content = markup.block(markup.table(rows))
        curves = np.array(self._history)[:, PLOTS.index(self._plotted.value)].T
        self._plot.data = (np.array(self._times) - now, *curves)
