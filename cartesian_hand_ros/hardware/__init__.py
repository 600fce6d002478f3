"""The real hand: seven Feetech HLS servos on a serial bus."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..config import HandConfig
    from .serial_hand import SerialHand

__all__ = ["open_hand"]


def open_hand(
    hand: "HandConfig | str | None" = None, port: str | None = None, control_hz: float | None = None
) -> "SerialHand":
    """The hand on `port`, holding still with its grips kept. What is not named is looked for."""
    from .inspection import find_hand
    from .ports import open_bus
    from .serial_hand import SerialHand

    bus, config = find_hand(hand, port)
    try:
        if control_hz is not None:
            config = config.variant(control_hz=control_hz)
        return SerialHand(bus, config, reconnect=lambda: open_bus(config.port))
    except BaseException:
        bus.close()
        raise
