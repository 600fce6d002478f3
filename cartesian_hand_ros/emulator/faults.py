"""Faults on request, one line of text each."""

import math

from ..errors import HandError
from ..hardware import registers as reg
from ..hardware.packets import Alarm
from .chain import Emulator

FAULTS = {
    "lose SHARE": "that share of the replies never comes",
    "corrupt SHARE": "that share has a wrong byte",
    "delay SHARE": "that share comes one request late",
    "kill ID": "the servo goes limp and silent",
    "revive ID": "it powers up again",
    "trip ID": "its overload protection latches",
    "heat ID DEGREES": "it is that warm",
    "duplicate ID OTHER": "it takes the other's ID",
    "push ID MM": "somebody moves its joint there, while it is limp",
    "jam ID": "its joint sticks where it is",
    "bind ID": "it slides outwards, but not inwards",
    "block ID MM": "something keeps it from closing past there",
    "free ID": "it slides again",
    "volts VOLTS": "the supply sags or rises",
    "brownout SECONDS": "all servos lose power for that long",
    "unplug SECONDS": "the serial device is gone for that long",
}


def inject(emulator: Emulator, line: str) -> None:
    """Carry out one of FAULTS, such as `brownout 0.5`."""
    refusal = HandError(f"cannot inject {line.strip()!r}; choose from {', '.join(FAULTS)}")
    try:
        name, *words = line.split()
        numbers = [float(word) for word in words]
    except ValueError:
        raise refusal from None
    if not all(0 <= number < math.inf for number in numbers):
        raise refusal
    places: dict[float, int] = {servo.id: dof for dof, servo in enumerate(emulator.servos)}
    servos = {servo_id: emulator.servos[dof] for servo_id, dof in places.items()}
    mechanism = emulator.mechanism
    match name, *numbers:
        case "lose" | "corrupt" | "delay", float(share) if share <= 1:
            setattr(emulator, name, share)
        case "kill" | "revive", float(which) if which in servos:
            servos[which].dead = name == "kill"
            servos[which].cut_power(0)
        case "trip", float(which) if which in servos:
            servos[which].trip(Alarm.OVERLOAD)
        case "heat", float(which), float(degrees) if which in servos and degrees < 200:
            servos[which].degrees = degrees
        case "duplicate", float(which), float(other) if which in servos and other in servos:
            for memory in (servos[which].memory, servos[which].eeprom):
                memory.set(reg.ID, int(other))
        case "push", float(which), float(mm) if which in servos:
            mechanism.pushed[places[which]] = mm
        case "jam", float(which) if which in servos:
            mechanism.jammed[places[which]] = mechanism.position_mm[places[which]]
        case "bind", float(which) if which in servos:
            mechanism.binding.add(places[which])
        case "block", float(which), float(mm) if which in servos:
            mechanism.blocked[places[which]] = min(mm, mechanism.position_mm[places[which]])
        case "free", float(which) if which in servos:
            mechanism.jammed.pop(places[which], None)
            mechanism.blocked.pop(places[which], None)
            mechanism.binding.discard(places[which])
        case "volts", float(volts) if volts < 25:
            for servo in emulator.servos:
                servo.volts = volts
                servo.memory.set(reg.VOLTAGE, round(volts * 10))
        case "brownout", float(seconds):
            for servo in emulator.servos:
                servo.cut_power(seconds)
        case "unplug", float(seconds):
            emulator.unplugged_s = seconds
        case _:
            raise refusal
