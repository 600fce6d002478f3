"""A slider for each joint, and the torque switch."""

from time import monotonic
from typing import Any

import viser

from ...config import LABELS, STANDARD_TRAVEL
from ..messages import JogTo, Setup, Sight, Torque
from . import markup
from .shell import Panel, Shell

HANDS_OFF_S = 1.0  # a slider follows its joint again this long after it was last touched
DITHER_MM = 0.15


class JogPanel(Panel):
    def __init__(self, shell: Shell) -> None:
        self._shell, gui = shell, shell.gui
        self._touched_at = 0.0
        self._joggers: set[int] = set()
        # A plain slider has a box that acts on each keystroke, so "25" would first aim for 2.
        self._sliders: list[Any] = [
            gui.add_multi_slider(label, 0.0, travel, 0.1, (0.0,), marks=(), disabled=True)
            for label, travel in zip(LABELS, STANDARD_TRAVEL, strict=True)
        ]
        self._speed = gui.add_slider("Speed, mm/s", 1, 40, 1, 15, marks=())
        with gui.add_folder("Or type a position"):
            self._joint = gui.add_dropdown("Joint to move", LABELS)
            self._goal = gui.add_number("To, mm", 0.0, step=0.1)
            self._go = gui.add_button("Move there", disabled=True)
        self._torque = shell.button("Switch torque off", self._switch, color="gray")
        for slider in self._sliders:
            slider.on_update(self._drag)
        self._go.on_click(self._move)
        shell.server.on_client_disconnect(self._leave)

    def set_up(self, setup: Setup) -> None:
        for slider, travel in zip(self._sliders, setup.hand.per_joint("travel_mm"), strict=True):
            slider.max = float(travel)

    def show(self, sight: Sight) -> None:
        following = not sight.jogging and monotonic() - self._touched_at > HANDS_OFF_S
        self._torque.label = f"Switch torque {'off, to pose by hand' if sight.torque_on else 'on'}"
        self._go.disabled = not sight.free
        for slider, position in zip(self._sliders, sight.position_mm, strict=True):
            slider.disabled = not sight.free
            shown = round(min(max(position, 0.0), slider.max), 1)
            if following and abs(shown - slider.value[0]) > DITHER_MM:
                slider.value = (float(shown),)

    # These four run on viser's thread, in the order in which they happened.
    async def _drag(self, event: viser.GuiEvent) -> None:
        self._jog(event, self._sliders.index(event.target), event.target.value[0])

    async def _move(self, event: viser.GuiEvent) -> None:
        dof = LABELS.index(self._joint.value)
        if 0 <= self._goal.value <= (travel := self._sliders[dof].max):
            self._shell.say("")
            self._jog(event, dof, self._goal.value)
        else:
            self._shell.say(f"The {LABELS[dof]} goes from 0 to {travel:g} mm.", markup.BAD)

    def _jog(self, event: viser.GuiEvent, dof: int, goal_mm: float) -> None:
        if event.client_id is not None:
            self._touched_at = monotonic()
            self._joggers.add(event.client_id)
            self._shell.send(JogTo(dof, goal_mm, self._speed.value))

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
