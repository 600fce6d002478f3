"""A slider for each tune range of a task, to run, to try, and to save as a variant."""

import math
from collections import defaultdict
from dataclasses import Field
from functools import partial
from typing import Any

import viser

from ... import compose, tasks
from ...errors import HandError
from ...flow.task_fields import settable_fields
from ..messages import Sight
from . import markup
from .shell import Panel, Shell, task_options
from .trial import EPISODES, Trial

TRY = f"Try on {EPISODES} random objects"


class TunePanel(Panel):
    def __init__(self, shell: Shell) -> None:
        self._shell, gui = shell, shell.gui
        self._changes: dict[str, dict[str, Any]] = defaultdict(dict)  # by task
        self._trial: Trial | None = None
        self._ranges: object = None
        self._picker = gui.add_dropdown("Task", tasks.names(), initial_value="cap")
        self._task = self._picker.value
        self._about = gui.add_html("")
        self._run = shell.button(
            "Run with these values",
            self._start,
            icon=viser.Icon.PLAYER_PLAY,
            visible=not shell.watch,
        )
        self._try = shell.button(TRY, self._toggle_trial, icon=viser.Icon.DICE_5)
        self._report = gui.add_html("")
        self._folder = gui.add_folder("Values")
        with gui.add_folder("Save as a variant"):
            self._name = gui.add_text("Variant name", "", hint="Such as cap_gentle")
            self._notes = gui.add_text("Notes", "", multiline=True, hint="The file's docstring")
            shell.button("Save variant", self._save, icon=viser.Icon.DEVICE_FLOPPY)
        self._elements: list[Any] = []
        shell.on(self._picker, self._choose)

    def list_files(self) -> None:
        task_options(self._picker)
        try:
            ranges = tasks.tunables(self._task)
        except HandError:
            ranges = {}  # the summary says what is wrong
        if (self._task, ranges) != self._ranges:
            self._ranges = self._task, ranges
            self._lay_out(ranges)

    def show(self, sight: Sight) -> None:
        self._run.disabled = not sight.free
        self._try.label = "Cancel the trial" if self._trial and self._trial.running else TRY
        changes = ", ".join(f"{name} {value:g}" for name, value in self._overrides.items())
        self._report.content = markup.block(
            # Always one line, or the sliders would shift under the pointer.
            markup.text(f"Changed: {markup.shortened(changes) or 'nothing'}"),
            self._trial.report() if self._trial else "",
        )

    def close(self) -> None:
        """A trial's result is of the values that it began with, so any change ends it."""
        if self._trial:
            self._trial.close()
        self._trial = None

    @property
    def _overrides(self) -> dict[str, Any]:
        return self._changes[self._task]

    def _choose(self, task: str) -> None:
        self._task = task
        self.list_files()

    def _lay_out(self, ranges: dict[str, tuple[float, float, float]]) -> None:
        self.close()
        self._about.content = markup.block(markup.text(tasks.summary(self._task), markup.FAINT))
        while self._elements:
            self._elements.pop().remove()
        fields = settable_fields(tasks.config(self._task)) if ranges else {}
        self._changes[self._task] = {k: v for k, v in self._overrides.items() if k in ranges}
        with self._folder:
            for name in (name for name in ranges if name in fields):
                self._elements.append(self._slider(fields[name], *ranges[name]))
            if self._elements:
                last = self._shell.button("Back to the defaults", self._forget, color="gray")
            else:
                last = self._shell.gui.add_html(markup.block(markup.text("It has no tune ranges.")))
            self._elements.append(last)

    def _slider(self, field: Field[Any], default: float, low: float, high: float) -> Any:
        kind = int if field.type in (int, "int") else float
        low, high = kind(min(low, default)), kind(max(high, default))
        step = 1 if kind is int else min(1.0, 10.0 ** math.floor(math.log10(high - low or 1) - 2))
        value = kind(min(max(self._overrides.get(field.name, default), low), high))
        about = [field.name, *filter(None, map(field.metadata.get, ("unit", "help")))]
        slider = self._shell.gui.add_slider(
            field.name.replace("_", " "), low, high, step, value, hint="; ".join(about)
        )
        self._shell.on(slider, partial(self._set, self._task, field.name, default))
        return slider

    def _set(self, task: str, name: str, default: float, value: float) -> None:
        self.close()
        self._changes[task][name] = value
        if value == default:
            del self._changes[task][name]

    def _forget(self) -> None:
        self._overrides.clear()
        self._lay_out(tasks.tunables(self._task))

    def _start(self) -> None:
        self._shell.start(self._task, self._overrides)

    def _toggle_trial(self) -> None:
        running = self._trial and self._trial.running
        self.close()
        self._trial = None if running else Trial(self._task, self._overrides)

    def _save(self) -> None:
        name, task = self._name.value.strip(), self._task
        write = partial(compose.save_variant, name, task, dict(self._overrides), self._notes.value)
        self._shell.save(compose.variant_path(name, task), write)
