"""`cartesian-hand studio`."""

from ._display import interruptions
from ._options import parse


def main(args: list[str]) -> int:
    return parse(studio, "studio", args)


def studio(
    backend: str = "mujoco",
    scene: str | None = None,
    hand: str | None = None,
    port: str | None = None,
    control_hz: float | None = None,
    ros: bool = False,
    namespace: str = "",
    task: str | None = None,
    watch: bool = False,
    host: str = "127.0.0.1",
    http_port: int = 8081,
) -> int:
    """Serve the browser page, to watch, jog, tune and compose. Ctrl-C halts the hand and ends it.

    Args:
        backend: mujoco, or serial for a real hand.
        scene: The simulated scene to start in, by name or file.
        hand: The hand's name. By default sim, or the real hand that answers.
        port: The real hand's serial device. By default, it is searched for.
        control_hz: Control ticks a second. By default, the hand's own.
        ros: Use running nodes, in place of a hand of its own.
        namespace: The namespace of those nodes.
        task: A task or a flow to run at once, by name or file.
        watch: Only watch. The page can stop the hand, but not move it.
        host: The address to listen on. Beyond loopback, the page's address has a secret token.
        http_port: The port to listen on; 0 for any free one.
    """
    import torch

    from ..studio import live

    torch.set_num_threads(1)
    with interruptions(ctrl_z=ros or backend == "serial") as interrupted:
        live(
            hand,
            task=task,
            backend=backend,
            scene=scene,
            port=port,
            control_hz=control_hz,
            ros=ros,
            namespace=namespace,
            watch=watch,
            host=host,
            http_port=http_port,
            until=interrupted,
        )
    return 0
