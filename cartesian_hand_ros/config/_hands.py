"""The hands that are known by name: the presets, and the user's `hands.yaml`."""

from collections.abc import Collection, Container
from pathlib import Path
from typing import Annotated, Any, Literal, Protocol

from pydantic import BeforeValidator, Field, ValidationError, field_validator

from .. import files
from ..errors import HandError, UnknownNameError
from ..home import home, is_yaml
from ._hand import FULL_TORQUE, JOINTS, MEASURED_RAIL_MM, N_DOF, HandConfig

HAND_1 = HandConfig("hand_1", first_servo_id=14)
HAND_2 = HandConfig(
    "hand_2", first_servo_id=7, torque_min_to_move=(100, 100, 100, 400, 100, 100, 100)
)
HAND_3 = HandConfig("hand_3")
SIM_HAND = HandConfig("sim", torque_min_to_move=(30, 30, 30, 40, 30, 30, 30))
EMULATED_HAND = SIM_HAND.variant(name="emulated", first_servo_id=100)
HANDS = {hand.name: hand for hand in (HAND_1, HAND_2, HAND_3, SIM_HAND, EMULATED_HAND)}
DEFAULT_HAND = HAND_3.name


def _seven(value: Any) -> Any:
    if isinstance(value, dict) or (isinstance(value, str) and value.count(",") > 1):
        raise ValueError(f"expected one number, or {N_DOF} in joint order within [brackets]")
    if not isinstance(value, list | tuple):
        return [value] * N_DOF
    if len(value) != N_DOF:
        raise ValueError(f"expected one number or {N_DOF}, got {len(value)}")
    return value


Lengths = Annotated[tuple[Annotated[files.Number, Field(ge=5)], ...], BeforeValidator(_seven)]
Torque = Annotated[files.Count, Field(ge=1, le=FULL_TORQUE)]
Speed = Annotated[files.Count, Field(ge=1)]
Acceleration = Annotated[files.Count, Field(ge=1, le=254)]


class _Entry(files.Strict):
    """What is left out comes from the preset of the same name, or from HandConfig's defaults."""

    port: str | None = None
    first_servo_id: Annotated[files.Count, Field(le=247)] | None = None
    travel_mm: Lengths | None = None
    torque_min_to_move: Annotated[tuple[Torque, ...], BeforeValidator(_seven)] | None = None
    speed: Annotated[tuple[Speed, ...], BeforeValidator(_seven)] | None = None
    acc: Annotated[tuple[Acceleration, ...], BeforeValidator(_seven)] | None = None
    control_hz: Annotated[files.Number, Field(ge=10, le=1000)] | None = None
    # The pinion's radius, given for its diameter, would double every move.
    gear_pitch_diameter_mm: Annotated[files.Number, Field(ge=12, le=32)] | None = None
    counts_per_rev: Literal[4096] | None = None
    counts_per_mm: Annotated[files.Number, Field(ge=40, le=110)] | None = None
    speed_unit_counts_s: Annotated[files.Number, Field(ge=0.5, le=200)] | None = None
    swap_fingers: bool | None = None
    check_multi_turn: bool | None = None

    @field_validator("travel_mm")
    @classmethod
    def _stays_on_the_rails(cls, travel: Any) -> Any:
        for joint, wanted, rail in zip(JOINTS, travel or (), MEASURED_RAIL_MM, strict=False):
            if wanted > rail:
                raise ValueError(f"{wanted:g} mm would run {joint} off its {rail:g} mm rail")
        return travel


class _File(files.Strict):
    version: files.Version = 1
    hands: dict[str, _Entry | None] = Field(default={})


def users_hands(path: Path | None = None) -> dict[str, HandConfig]:
    """Those in `path`, by default the user's `hands.yaml`, which is read afresh."""
    saved = sorted(f for f in home().glob("*") if f.stem.lower() == "hands" and is_yaml(f))
    if not path and len(saved) > 1:
        raise HandError(f"{home()} has both {saved[0].name} and {saved[1].name}; keep one")
    if not (path := path or next(iter(saved), None)):
        return {}
    document = files.load(_File, path)
    hands = {
        name: HANDS.get(name, HandConfig(name)).variant(
            **(entry or _Entry()).model_dump(exclude_none=True)
        )
        for name, entry in document.model.hands.items()
    }
    # Were the emulator taken for a real hand, its zero would replace that hand's calibration.
    document.refuse(
        (("hands", name, "first_servo_id"), "IDs 100-106 belong to the hand `emulated` alone")
        for name, hand in hands.items()
        if (name == EMULATED_HAND.name) != (hand.first_servo_id == EMULATED_HAND.first_servo_id)
    )
    return hands


def known_hands() -> dict[str, HandConfig]:
    return HANDS | users_hands()


def get_hand(name: str = DEFAULT_HAND) -> HandConfig:
    hands = known_hands()
    if name not in hands:
        raise UnknownNameError("hand", name, hands)
    return hands[name]


def real_hand(hand: HandConfig | str) -> HandConfig:
    """A known hand, or a variant of one that `hands.yaml` could hold as well."""
    known = get_hand(hand if isinstance(hand, str) else hand.name)
    if known.name == SIM_HAND.name:
        raise HandError(f"the hand {known.name!r} exists only in simulation")
    if isinstance(hand, str):
        return known
    if hand.first_servo_id != known.first_servo_id:  # the calibration goes by the name
        raise HandError(f"{known.name} has other servos' IDs; add a hand with these to hands.yaml")
    preset = HANDS.get(known.name, HandConfig(known.name))
    for field in _Entry.model_fields:
        given, in_file, usual = (getattr(each, field) for each in (hand, known, preset))
        if field != "port" and given == usual and given != in_file:
            raise HandError(
                f"this would undo what hands.yaml says of {known.name}'s {field}; "
                f"start from get_hand({known.name!r})"
            )
    try:
        _Entry.model_validate({field: getattr(hand, field) for field in _Entry.model_fields})
    except ValidationError as error:
        first = error.errors()[0]
        raise HandError(f"{first['loc'][0]} of {known.name}: {first['msg']}") from None
    return hand if hand.port else hand.variant(port=known.port)


class _Bus(Protocol):
    def answering(self, ids: Collection[int], /) -> Container[int]: ...


class NoHandError(HandError):
    """No servo of any known hand answers."""


def identify(bus: _Bus, port: str | None = None) -> HandConfig:
    """The hand whose ID block answers. The user's hands come before the presets.

    A block that answers in part still names its hand, so that the missing servos can be named.
    """
    own = users_hands()
    known = [hand for hand in (HANDS | own).values() if hand.name != SIM_HAND.name]
    heard = bus.answering(sorted({each for hand in known for each in hand.servo_ids}))

    def rank(hand: HandConfig) -> tuple[int, bool, bool]:
        answers = sum(each in heard for each in hand.servo_ids)
        return answers, port is not None and hand.port == port, hand.name in own

    best = max(map(rank, known))
    if not best[0]:
        raise NoHandError(f"no known hand answers on {port or 'the bus'}")
    whole = {hand.first_servo_id for hand in known if rank(hand)[0] == N_DOF}
    rivals = [
        hand
        for hand in known
        if rank(hand) == best or (len(whole) > 1 and hand.first_servo_id in whole)
    ]
    if len(rivals) > 1:
        either = " or ".join(sorted(hand.name for hand in rivals))
        raise HandError(f"this could be {either}; name the hand")
    return rivals[0]
