"""A button for each labelled task and each flow, and the simulation's scene."""

from functools import partial
from typing import Any

import viser

from ... import tasks
from ...flow.job import flow_files
from ...scene import scene_names
from ..messages import Pace, Reset, Setup, Sight
from . import markup
from .shell import Panel, Shell

SPEEDS = {"Real time": 1, "Twice as fast": 2, "5 times as fast": 5, "Flat out": 1000}
AFRESH = (
    "A task with goals, or a flow, starts afresh in its own scene, and a timeline in this one. "
    "Untick to carry on from where the hand is."
)


class TasksPanel(Panel):
    def __init__(self, shell: Shell) -> None:
        self._shell, gui = shell, shell.gui
        self._simulation = gui.add_folder("Simulation", visible=False)
        with self._simulation:
            self._scene: Any = gui.add_dropdown("Scene", scene_names())
            self._afresh: Any = gui.add_checkbox("Reset each run", shell.afresh, hint=AFRESH)
            speed = gui.add_dropdown("Speed", list(SPEEDS), visible=not shell.ros)
            shell.button("Reset scene", self._reset, color="gray", icon=viser.Icon.REFRESH)
        shell.on(self._scene, self._choose)
        shell.on(self._afresh, partial(setattr, shell, "afresh"))
        shell.on(speed, lambda name: shell.send(Pace(SPEEDS[name])))
        self._folders = gui.add_folder("Run a task"), gui.add_folder("Run a flow")
        self._listed: tuple[list[tuple[str, str]], ...] = ()
        self._buttons: list[viser.GuiButtonHandle] = []

    def set_up(self, setup: Setup) -> None:
        self._simulation.visible = self._shell.simulated
        if scene := self._shell.scene:
            self._list_scenes()
            self._scene.value = scene.name

    def list_files(self) -> None:
        self._list_scenes()
        listed = tasks.buttons(), [(name, name) for name in sorted(flow_files())]
        if listed == self._listed:
            return
        self._listed = listed
        while self._buttons:
            self._buttons.pop().remove()
        for folder, entries in zip(self._folders, listed, strict=True):
            with folder:
                self._buttons += [
                    self._shell.button(
                        markup.shortened(str(label)), partial(self._shell.start, name)
                    )
                    for name, label in entries
                ]

    def show(self, sight: Sight) -> None:
        for button in self._buttons:
            button.disabled = not sight.free

    def _list_scenes(self) -> None:
        present = [self._shell.scene.name] if self._shell.scene else []
        if self._scene.options != (names := tuple(sorted({*scene_names(), *present}))):
            self._scene.options = names

    def _choose(self, scene: str) -> None:
        """A scene that was picked is not to be replaced by a task's own."""
        self._shell.afresh = self._afresh.value = False
        self._shell.send(Reset(scene))

    def _reset(self) -> None:
        self._shell.send(Reset(self._scene.value))
