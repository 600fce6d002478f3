"""Which hand is on the bus, and whether its servos are fit to be driven."""

from ..config import EMULATED_HAND, JOINTS, HandConfig, NoHandError, identify, real_hand
from ..errors import HandError
from . import registers as reg
from .bench import nobody, shared
from .bus import Bus
from .ports import open_bus


def find_hand(hand: HandConfig | str | None, port: str | None) -> tuple[Bus, HandConfig]:
    """The open bus, and the hand on it with its port filled in. Nothing is written."""
    config = real_hand(hand) if hand else None
    bus = open_bus(port or (config.port if config else None))
    try:
        config = config or identify(bus, bus.port.name)
        if not bus.answering(config.servo_ids):
            raise NoHandError
    except NoHandError:
        with bus:
            raise _strangers(bus, config) from None
    except BaseException:
        bus.close()
        raise
    return bus, config.variant(port=bus.port.name)


def survey(bus: Bus, config: HandConfig) -> list[reg.Memory]:
    """All the registers of every servo, in DOF order. Refuses a hand that is not fit."""
    memories = bus.memories(config.servo_ids)
    names = {
        each: f"servo {each} ({joint})"
        for each, joint in zip(config.servo_ids, JOINTS, strict=True)
    }
    if missing := [each for each in config.servo_ids if each not in memories]:
        if garbled := [each for each in missing if bus.garbled(each)]:
            raise shared(garbled[0])
        raise HandError(
            f"no answer from {', '.join(names[each] for each in missing)}; check the cables, and "
            "that no two servos share an ID (`cartesian-hand servo scan`)"
        )
    for each, name in names.items():
        memory = memories[each]
        if memory.emulated and config.name != EMULATED_HAND.name:
            raise HandError(f"{name} is emulated, and may not pass for one of {config.name}'s")
        if memory.volts < reg.LOWEST_VOLTS:
            raise HandError(f"{name} has only {memory.volts:g} V; switch on the 12 V supply")
        if mode := memory.get(reg.MODE):
            raise HandError(
                f"{name} is in mode {mode}, not position mode; run "
                f"`cartesian-hand servo set-up {each}`"
            )
        if config.check_multi_turn and not memory.multi_turn:
            raise HandError(
                f"{name} is limited to one turn, and could jump off its rail; run "
                f"`cartesian-hand servo set-up {each}`"
            )
    return [memories[each] for each in config.servo_ids]


def _strangers(bus: Bus, config: HandConfig | None) -> HandError:
    """Why the hand was not found, going by who else is on the bus."""
    found, garbled = bus.scan()
    if not found:
        return shared(garbled[0]) if garbled else nobody(bus)
    ids = ", ".join(map(str, found))
    if config:
        first = config.first_servo_id
        return HandError(
            f"{config.name} has IDs {first}-{first + config.n_dof - 1}, but the servos answer to "
            f"{ids}; name another hand, or correct first_servo_id in hands.yaml"
        )
    return HandError(
        f"no known hand has IDs {ids}; add one with first_servo_id: {found[0]} to hands.yaml"
    )
