"""What the panels share. They all run on this one thread, so none needs a lock."""

import traceback
from collections.abc import Callable, Mapping
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Lock
from time import monotonic
from typing import Any

import torch
import viser

from ... import tasks
from ...errors import HandError
from ...flow.task_action import TaskAction
from ...flow.task_fields import unconfirmed
from ...plugins import explain
from ...scene import Scene, scene_names
from ..messages import Order, Setup, Sight, Start
from . import markup

FRAME_S, UNWATCHED_FRAME_S = 0.05, 0.25
FOLDER_EVERY_S = 2.0


class Panel:
    def set_up(self, setup: Setup) -> None:
        """The hand was found, or the scene changed."""

    def show(self, sight: Sight) -> None: ...

    def list_files(self) -> None:
        """The user's folder may have changed."""


class Shell:
    """State lives here and not in the browser, so every tab shows the same, also after a reload."""

    setup: Setup
    sight: Sight

    def __init__(self, server: viser.ViserServer, pipe: Connection, watch: bool, ros: bool) -> None:
        self.server, self.gui, self.watch, self.ros = server, server.gui, watch, ros
        self.panels: list[Panel] = []
        self.scene: Scene | None = None
        self.afresh = True  # a simulation is reset for each run
        self.notice = ""  # already markup
        self._pipe, self._sending = pipe, Lock()
        self._work: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._listed_at = 0.0

    @property
    def simulated(self) -> bool:
        return self.scene is not None and self.setup.backend != "serial"

    @property
    def here_mm(self) -> torch.Tensor:
        return torch.tensor([self.sight.position_mm])

    def send(self, order: Order) -> None:
        """From any thread. Once the studio is ending, there is nobody to tell."""
        with self._sending, suppress(OSError):
            self._pipe.send(order)

    def say(self, words: str, color: str = markup.GOOD) -> None:
        self.notice = markup.text(words, color)

    def on(self, handle: Any, respond: Callable[[Any], None]) -> None:
        """`respond` gets the value that a user, as opposed to this code, gave the element."""

        async def queue(event: viser.GuiEvent) -> None:
            if event.client:
                value = handle.value
                self._work.put(lambda: respond(value))

        (getattr(handle, "on_click", None) or handle.on_update)(queue)

    def button(self, label: str, respond: Callable[[], None], **options: Any) -> Any:
        handle = self.gui.add_button(label, **options)
        self.on(handle, lambda _: respond())
        return handle

    def confirm(self, question: str, yes: str, proceed: Callable[[], None]) -> None:
        answered: list[bool] = []

        def answer(agreed: bool) -> None:
            if not answered:
                answered.append(agreed)
                modal.close()
                if agreed:
                    proceed()

        with self.gui.add_modal("Are you sure?") as modal:
            self.gui.add_html(markup.block(markup.text(question)))
            self.button(yes, lambda: answer(True), color="orange")
            self.button("Cancel", lambda: answer(False), color="gray")

    def save(self, path: Path, write: Callable[[bool], Path]) -> None:
        """`write` is told whether it may overwrite."""

        def proceed(overwrite: bool) -> None:
            self.say(f"{'Replaced' if overwrite else 'Saved'} {write(overwrite)}")
            self._listed_at = 0.0

        if path.exists():
            self.confirm(f"{path} already exists.", "Overwrite", lambda: proceed(True))
        else:
            proceed(False)

    def start(
        self, task: str, overrides: Mapping[str, Any] | None = None, until_row: int | None = None
    ) -> None:
        """Ask the task's own questions first, such as whether the hand is empty."""
        settings = dict(overrides or {})
        with Start(task, settings).job() as job:
            action = None if job.document else TaskAction(job.flow.task.name, settings)
            # Without goals a task suits any scene, and so carries on from where the hand is.
            needs_scene = job.flow.scene or (action and action.has_goals)
            scene = job.scene if needs_scene else ""
        if Path(task).suffix and self.scene and self.scene.name in scene_names():
            scene = self.scene.name
        scene = scene if self.simulated and self.afresh else ""
        empty = self.simulated and self.scene and not self.scene.objects and not scene
        questions = unconfirmed(action.cfg) if action and not empty else {}

        def proceed() -> None:
            self.say("")
            self.send(Start(task, settings | dict.fromkeys(questions, True), scene, until_row))

        if questions:
            self.confirm(" ".join(questions.values()), "Yes, run it", proceed)
        else:
            proceed()

    def serve(self) -> None:
        found = False
        while True:
            due = monotonic() + (FRAME_S if self.server.get_clients() else UNWATCHED_FRAME_S)
            self.send("look")
            if sight := self._pipe.recv():
                found = True
                self._show(sight)
            with suppress(Empty):
                while True:
                    work = self._work.get(timeout=max(0.0, due - monotonic()))
                    self.attempt(work if found else lambda: None)
                    if monotonic() > due:
                        break

    def _show(self, sight: Sight) -> None:
        self.sight = sight
        if sight.refusal:
            self.say(sight.refusal, markup.BAD)
        if setup := sight.setup:
            self.setup = setup
            self.scene = Scene.model_validate_json(setup.scene) if setup.scene else None
            self._tell(lambda panel: panel.set_up(setup))
        if setup or monotonic() - self._listed_at > FOLDER_EVERY_S:
            self._listed_at = monotonic()
            self._tell(lambda panel: panel.list_files())
        self._tell(lambda panel: panel.show(sight))

    def _tell(self, news: Callable[[Panel], None]) -> None:
        for panel in self.panels:
            self.attempt(lambda: news(panel))  # noqa: B023

    def attempt(self, work: Callable[[], None]) -> None:
        """The page, and so its stop button, outlives any error."""
        try:
            work()
        except HandError as error:
            self.say(str(error), markup.BAD)
        except Exception as error:
            traceback.print_exc()
            self.say(explain(error), markup.BAD)


def task_options(handle: viser.GuiDropdownHandle) -> None:
    if handle.options != (names := tuple(tasks.names())):
        handle.options = names
