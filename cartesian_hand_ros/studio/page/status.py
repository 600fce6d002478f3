"""What the hand is doing."""

import viser

from ..messages import Sight
from . import markup
from .shell import Panel, Shell


class StatusPanel(Panel):
    def __init__(self, shell: Shell) -> None:
        self._shell, gui = shell, shell.gui
        waiting = "Waiting for the nodes…" if shell.ros else "Opening the hand…"
        self._lines = gui.add_html(markup.block(markup.text(waiting)))
        self._resume = shell.button(
            "Resume", self._resume_hand, icon=viser.Icon.PLAYER_PLAY, visible=False
        )

    def show(self, sight: Sight) -> None:
        shell = self._shell
        self._resume.visible = sight.stopped and not shell.watch
        kind = "Simulation" if shell.simulated else "Real hand"
        about = [f"{kind}: {shell.scene.name if shell.scene else shell.setup.hand.name}"]
        about += ["over ROS"] * shell.ros + ["watch only"] * shell.watch
        warning = "" if sight.zeroed else "No trusted zero: run the task zero first."
        self._lines.content = markup.block(
            _doing(sight),
            markup.text(" · ".join(about), markup.FAINT),
            markup.text(warning, markup.BAD),
            shell.notice,
        )

    def _resume_hand(self) -> None:
        self._shell.say("")
        self._shell.send("resume")


def _doing(sight: Sight) -> str:
    if sight.fault or sight.stopped:
        words = f"Fault: {sight.fault}" if sight.fault else "Stopped. Grips are kept."
        return markup.text(words, markup.BAD, bold=True)
    activity = sight.activity
    states = {
        "Torque off": not sight.torque_on,
        "Jogging": sight.jogging,
        f"Running {activity and activity.name}": sight.busy and activity and not activity.result,
        "Busy with another commander": sight.busy,
        "Ready": True,
    }
    return markup.text(next(words for words, holds in states.items() if holds), bold=True)
