"""A stop button that nothing can cover, scroll away or minimise, and the Escape key.

viser's own buttons live in panels, and it ignores keys while the cursor is in a field.
"""

from viser._messages import RunJavascriptMessage

from . import markup
from .shell import Shell

# It runs again whenever the page reconnects.
SCRIPT = f"""
if (document.getElementById("stop")) return;
const stop = () => document.documentElement.dispatchEvent(
    new KeyboardEvent("keydown", {{key: "Escape", code: "Escape"}})
);
const button = document.body.appendChild(document.createElement("button"));
Object.assign(button, {{id: "stop", textContent: "STOP", title: "Escape", onclick: stop}});
button.style = `position: fixed; z-index: 100000; bottom: 14px; left: calc(50% - 110px);
    width: 220px; height: 48px; border: 0; border-radius: 6px; cursor: pointer;
    background: {markup.BAD}; color: white; font-size: 20px; font-weight: 700`;
addEventListener("keydown", (event) => event.isTrusted && event.key === "Escape" && stop(), true);
"""


def add_stop(shell: Shell) -> None:
    async def stop(_: object) -> None:
        """Straight from viser's thread, ahead of whatever the panels are busy with."""
        shell.send("stop")

    shell.gui.add_command("Stop the hand", hotkey="escape").on_trigger(stop)
    shell.gui._websock_interface.queue_message(RunJavascriptMessage(SCRIPT))
