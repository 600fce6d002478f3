"""Changing a servo's lasting settings, and letting go."""

import logging

from ..config import EMULATED_HAND, doubt_calibration, known_hands
from ..errors import HandError
from . import registers as reg
from .bus import TRIES, Bus
from .packets import BROADCAST, SERVO_IDS

log = logging.getLogger(__name__)

HOTTEST_FOR_EEPROM_C = 65


def release(bus: Bus) -> list[int]:
    """Switch off the torque of every servo, whatever its ID. Returns the IDs that confirmed it."""
    for _ in range(TRIES):
        bus.write(BROADCAST, reg.TORQUE_ON.address, b"\0")
    found, _garbled = bus.scan()
    if not found:
        raise nobody(bus)
    switch_off(bus, found)
    return found


def switch_off(bus: Bus, ids: list[int]) -> None:
    if stuck := bus.store(reg.TORQUE_ON, dict.fromkeys(ids, 0)):
        raise HandError(f"servo {stuck[0]} may not have let go; switch off the 12 V supply")


def set_id(bus: Bus, old: int, new: int) -> None:
    _check_id(new)
    memory = _fit_to_change(bus, old)
    if bus.answering([new]) or bus.garbled(new):
        raise HandError(f"ID {new} is taken; choose another, or disconnect that servo")
    _doubt_calibrations(new, memory)
    _store(bus, old, reg.LOCK, 0)
    for _ in range(TRIES):
        bus.write(old, reg.ID.address, reg.ID.encode(new))  # either ID may answer this
        if bus.answering([new]):
            _store(bus, new, reg.LOCK, 1)
            return
    _store(bus, old, reg.LOCK, 1)
    raise HandError(f"servo {old} did not take the ID {new}")


def set_up(bus: Bus, servo_id: int) -> None:
    """Put a servo in position mode, over many turns."""
    memory = _fit_to_change(bus, servo_id)
    settings = {
        reg.MODE: 0,
        reg.MIN_ANGLE: 0,
        reg.MAX_ANGLE: 0,
        reg.PHASE: memory.get(reg.PHASE) | reg.MULTI_TURN,
    }
    _doubt_calibrations(servo_id, memory)
    _store(bus, servo_id, reg.LOCK, 0)
    try:
        for register, value in settings.items():
            _store(bus, servo_id, register, value)
    finally:
        _store(bus, servo_id, reg.LOCK, 1)


def nobody(bus: Bus) -> HandError:
    return HandError(
        f"no servo answers on {bus.port.name}; switch on the 12 V supply and check its cable"
    )


def shared(servo_id: int) -> HandError:
    return HandError(
        f"the replies from ID {servo_id} are garbled, as when two servos share an ID; connect "
        "them one at a time and run `cartesian-hand servo set-id`"
    )


def _check_id(servo_id: int) -> None:
    if servo_id not in SERVO_IDS:
        raise HandError(f"an ID is from 0 to {SERVO_IDS[-1]}, got {servo_id}")


def _fit_to_change(bus: Bus, servo_id: int) -> reg.Memory:
    _check_id(servo_id)
    memory = bus.memories([servo_id]).get(servo_id)
    if memory is None:
        if bus.garbled(servo_id):
            raise shared(servo_id)
        raise HandError(f"no servo has the ID {servo_id}; see `cartesian-hand servo scan`")
    if memory.get(reg.TORQUE_ON):
        raise HandError(f"servo {servo_id} is holding; run `cartesian-hand servo release` first")
    volts, degrees = memory.volts, memory.get(reg.TEMPERATURE)
    if volts < reg.LOWEST_VOLTS or degrees > HOTTEST_FOR_EEPROM_C:
        raise HandError(
            f"servo {servo_id} is at {volts:g} V and {degrees} C; to store a setting it needs "
            f"{reg.LOWEST_VOLTS:g} V or more, and {HOTTEST_FOR_EEPROM_C} C or less"
        )
    # Whatever was noted about its turn may not hold afterwards.
    _store(bus, servo_id, reg.TORQUE_LIMIT, memory.get(reg.MAX_TORQUE))
    return memory


def _doubt_calibrations(servo_id: int, memory: reg.Memory) -> None:
    """A servo that is given this ID, or set up, is not the one whose stop was saved."""
    for hand in [EMULATED_HAND] if memory.emulated else known_hands().values():
        why = f"servo {servo_id} was changed since"
        if servo_id in hand.servo_ids and doubt_calibration(hand.name, why):
            log.warning(f"{hand.name} has a servo {servo_id}, so it needs a new zero")


def _store(bus: Bus, servo_id: int, register: reg.Register, value: int) -> None:
    if bus.store(register, {servo_id: value}):
        raise HandError(f"servo {servo_id} did not take {value} in register {register.address}")
