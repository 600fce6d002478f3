"""`cartesian-hand servo`."""

import sys
from collections.abc import Callable
from contextlib import closing

from ..config import FULL_TORQUE, JOINTS, Calibration, HandConfig, load_calibration
from ..errors import HandError, UnknownNameError
from ..hardware import bench, open_hand
from ..hardware import registers as reg
from ..hardware.inspection import find_hand
from ..hardware.packets import Alarm
from ..hardware.ports import open_bus
from ..hardware.turns import UNPROVED, note_in, recover
from ._options import parse

FLOOR_MARGIN = 1.25


def main(args: list[str]) -> int:
    name, *rest = args or ["--help"]
    if name in ("-h", "--help"):
        print("usage: cartesian-hand servo TOOL ...\n")
        for tool, command in TOOLS.items():
            print(f"  {tool:10}{str(command.__doc__).splitlines()[0]}")
        return 0
    if name not in TOOLS:
        raise UnknownNameError("servo tool", name, TOOLS)
    return parse(TOOLS[name], f"servo {name}", rest)


def scan(port: str | None = None) -> int:
    """List every servo on the bus.

    Args:
        port: The serial device. By default, it is searched for.
    """
    with open_bus(port) as bus:
        found, garbled = bus.scan()
        for servo_id, memory in sorted(bus.memories(found).items()):
            print(f"{servo_id:3}  model {memory.get(reg.MODEL)}  {_condition(memory)}")
        if garbled or not found:
            raise bench.shared(garbled[0]) if garbled else bench.nobody(bus)
    return 0


def set_id(old: int, new: int, /, port: str | None = None) -> int:
    """Give a servo another ID. A new one has the ID 1, so connect it alone.

    Args:
        old: Its present ID.
        new: The hand's first ID plus the joint's number, 0 to 6.
        port: The serial device. By default, it is searched for.
    """
    with open_bus(port) as bus:
        bench.set_id(bus, old, new)
    print(f"servo {old} is now {new}")
    return 0


def set_up(servo_id: int, /, port: str | None = None) -> int:
    """Put a servo in position mode over many turns, as the hand needs.

    Args:
        servo_id: Its ID.
        port: The serial device. By default, it is searched for.
    """
    with open_bus(port) as bus:
        bench.set_up(bus, servo_id)
    print(f"servo {servo_id} is set up; switch the 12 V supply off and on, then run zero")
    return 0


def status(port: str | None = None, hand: str | None = None) -> int:
    """Show each joint's position, supply, heat and faults. Nothing is written.

    Args:
        port: The serial device. By default, it is searched for.
        hand: The hand's name. By default, the one that answers.
    """
    bus, config = find_hand(hand, port)
    with bus:
        memories, saved = bus.memories(config.servo_ids), load_calibration(config.name)
    print(f"{config.name} on {config.port}")
    for dof, servo_id in enumerate(config.servo_ids):
        line = "no answer"
        if memory := memories.get(servo_id):
            place, counts = _place(memory, saved, config, dof), memory.get(reg.POSITION)
            line = f"{place:>11}  {counts:6} counts  {_condition(memory)}"
            line += "" if note_in(memory) else ", just powered up"
        print(f"{servo_id:3}  {JOINTS[dof]:18}{line}")
    if saved and saved.doubt:
        print(f"the saved zero is not used, because {saved.doubt}; run zero")
    return 0 if len(memories) == config.n_dof else 1


def floors(port: str | None = None, hand: str | None = None, hand_is_empty: bool = False) -> int:
    """Measure the least torque that moves each joint. Every joint goes in 5 mm, and back.

    Args:
        port: The serial device. By default, it is searched for.
        hand: The hand's name. By default, the one that answers.
        hand_is_empty: Confirm that it holds nothing, and that no joint is near its stop.
    """
    from ..guard import Guard
    from ..hardware.floors import measure_floors

    if not hand_is_empty:
        raise HandError("this moves every joint; empty the hand, and add --hand-is-empty")
    with closing(open_hand(hand, port)) as opened:
        measured = measure_floors(Guard(opened))
    for joint, torque in zip(JOINTS, measured, strict=True):
        print(f"{joint:18}{torque:4}", file=sys.stderr)
    print("With a quarter to spare, for hands.yaml:", file=sys.stderr)
    spared = [min(round(torque * FLOOR_MARGIN), FULL_TORQUE) for torque in measured]
    print(f"version: 1\nhands:\n  {opened.config.name}:\n    torque_min_to_move: {spared}")
    return 0


def release(port: str | None = None) -> int:
    """Switch every servo's torque off. What the hand holds may fall, and so may the z stage.

    Args:
        port: The serial device. By default, it is searched for.
    """
    with open_bus(port) as bus:
        print(f"released {', '.join(map(str, bench.release(bus)))}")
    return 0


def _place(memory: reg.Memory, saved: Calibration | None, config: HandConfig, dof: int) -> str:
    counts, note = memory.get(reg.POSITION), note_in(memory)
    if not saved or saved.doubt or note == UNPROVED:
        return "not zeroed"
    offset = recover(saved.stop(config, dof), counts, note, config, dof)
    return "turn unsure" if offset is None else f"{(offset - counts) * config.mm_per_count:.2f} mm"


def _condition(memory: reg.Memory) -> str:
    notes = (
        f"{memory.volts:.1f} V",
        f"{memory.get(reg.TEMPERATURE)} C",
        "torque on" if memory.get(reg.TORQUE_ON) else "torque off",
        Alarm(memory.get(reg.STATUS)).names(),
        "needs set-up" if memory.get(reg.MODE) or not memory.multi_turn else "",
    )
    return ", ".join(filter(None, notes))


TOOLS: dict[str, Callable[..., int]] = {
    "scan": scan,
    "set-id": set_id,
    "set-up": set_up,
    "status": status,
    "floors": floors,
    "release": release,
}
