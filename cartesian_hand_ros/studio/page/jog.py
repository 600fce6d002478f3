"""A slider for each joint, and the torque switch."""

from time import monotonic
from typing import Any

import viser

from ...config import LABELS, STANDARD_TRAVEL
from ..messages import JogTo, Setup, Sight, Torque
from .shell import Panel, Shell

HANDS_OFF_S = 1.0  # a slider follows its joint again this long after it was last touched
DITHER_MM = 0.15


class JogPanel(Panel):
    def __init__(self, shell: Shell) -> None:
        self._shell, gui = shell, shell.gui
        self._touched_at = 0.0
        self._joggers: set[int] = set()
        self._sliders: list[Any] = [
            gui.add_slider(label, 0.0, travel, 0.1, 0.0, marks=(), disabled=True)
            for label, travel in zip(LABELS, STANDARD_TRAVEL, strict=True)
        ]
        self._speed = gui.add_slider("Speed, mm/s", 1, 40, 1, 15, marks=())
        self._torque = shell.button("Switch torque off", self._switch)
        for slider in self._sliders:
            slider.on_update(self._jog)
        shell.server.on_client_disconnect(self._leave)

    def set_up(self, setup: Setup) -> None:
        for slider, travel in zip(self._sliders, setup.hand.per_joint("travel_mm"), strict=True):
            slider.max = float(travel)

    def show(self, sight: Sight) -> None:
        following = not sight.jogging and monotonic() - self._touched_at > HANDS_OFF_S
        self._torque.label = f"Switch torque {'off, to pose by hand' if sight.torque_on else 'on'}"
        for slider, position in zip(self._sliders, sight.position_mm, strict=True):
            slider.disabled = not sight.free
            shown = round(min(max(position, 0.0), slider.max), 1)
            if following and abs(shown - slider.value) > DITHER_MM:
                slider.value = shown

    # These two run on viser's thread, in the order in which they happened.
    async def _jog(self, event: viser.GuiEvent) -> None:
        if event.client_id is not None:
            self._touched_at = monotonic()
            self._joggers.add(event.client_id)
            dof = self._sliders.index(event.target)
            self._shell.send(JogTo(dof, event.target.value, self._speed.value))

    async def _leave(self, client: viser.ClientHandle) -> None:
        if client.client_id in self._joggers:
            self._joggers.remove(client.client_id)
            self._shell.send("end jog")

    def _switch(self) -> None:
        shell = self._shell
        if shell.sight.torque_on:
            warning = "The hand goes limp: it drops what it holds, and the z stage may fall."
            shell.confirm(warning, "Go limp", lambda: shell.send(Torque(False)))
        else:
            shell.send(Torque(True))
