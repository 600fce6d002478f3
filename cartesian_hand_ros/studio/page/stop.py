"""A stop button that nothing can cover, scroll away or minimise, and the Escape key.

viser's own buttons live in panels, and it ignores keys while the cursor is in a field.
"""

from collections import deque
from typing import Any

import viser
from viser._messages import RunJavascriptMessage

from ..messages import Sight
from . import markup
from .shell import Panel, Shell

ANSWER_MS = 1500

# It runs again whenever the page reconnects.
BUTTON = f"""
if (window.stopHeard) return;
const button = document.body.appendChild(document.createElement("button"));
let waiting = 0;
window.stopHeard = () => {{
    clearTimeout(waiting);
    waiting = 0;
    button.textContent = "STOP";
}};
const stop = () => {{
    waiting ||= setTimeout(() => button.textContent = "NO ANSWER: cut the power", {ANSWER_MS});
    const escape = new KeyboardEvent("keydown", {{key: "Escape", code: "Escape"}});
    document.documentElement.dispatchEvent(escape);
}};
Object.assign(button, {{textContent: "STOP", title: "Escape", onclick: stop}});
button.style = `position: fixed; z-index: 100000; bottom: 14px; left: 50%; translate: -50%;
    min-width: 220px; height: 48px; border: 0; border-radius: 6px; cursor: pointer;
    background: {markup.BAD}; color: white; font-size: 20px; font-weight: 700`;
addEventListener("keydown", (event) => event.isTrusted && event.key === "Escape" && stop(), true);
"""


class StopButton(Panel):
    """It counts a press as heard only once the hand says that it has stopped."""

    def __init__(self, shell: Shell) -> None:
        self._shell = shell
        self._pressed_in: deque[viser.GuiApi] = deque()
        shell.gui.add_command("Stop the hand", hotkey="escape").on_trigger(self._stop)
        _run_in_browser(shell.gui, BUTTON)

    async def _stop(self, event: Any) -> None:
        """Straight from viser's thread, ahead of whatever the panels are busy with."""
        self._shell.send("stop")
        self._pressed_in.append(event.client.gui)

    def show(self, sight: Sight) -> None:
        while sight.stopped and self._pressed_in:
            _run_in_browser(self._pressed_in.popleft(), "stopHeard()")


def _run_in_browser(gui: viser.GuiApi, script: str) -> None:
    """viser has no public call for this."""
    gui._websock_interface.queue_message(RunJavascriptMessage(script))
