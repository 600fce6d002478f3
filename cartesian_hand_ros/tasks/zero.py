"""Find every joint's closed stop, and make it 0 mm. The hand must be empty.

A false stop would later send a carriage off the open end of its rail, so any doubt fails the run.
"""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import torch
from torch import Tensor

from ..config import AUX_FINGERS, BASE_FINGERS, FULL_TORQUE, JAWS, JOINTS, HandConfig, Z
from ..errors import TaskError
from ..guard import SUSTAINABLE_EFFORT
from ..motions import Checks, Move, Task, program
from . import ready
from ._fields import mm, setting, torque

PHASES = {"fingers": [*BASE_FINGERS, *AUX_FINGERS], "jaws": JAWS, "z": [Z]}
BACK_OFF_MM = 3.0
MOVED_MM = 1.0
PRESS_S = 0.3
STILL_MM = 0.15


@dataclass
class Config:
    label: str = "Zero hand"
    scene: str = "empty"
    sets_datum: bool = True
    hand_is_empty: bool = field(
        default=False,
        metadata={
            "confirm": "Is the hand empty, with nothing in its jaws, in its rails or under z?",
            "help": "must be true on a real hand, where an object would pass for a stop",
        },
    )
    overtravel_mm: float = mm(80.0, "how far to look for a stop; longer than any rail")
    seek_speed_mm_s: float = setting(15.0, "mm/s", "for approaching a stop", (5, 20))
    extra_torque: float = torque(100.0, "added to the floor for the second approach", (20, 150))
    agreement_mm: float = mm(0.4, "the most that the two approaches may differ")
    park_torque: float = torque(200.0, "for parking; raised to each joint's floor", (100, 400))


def build(hand: HandConfig, start_mm: Tensor, cfg: Config | None = None, **_: Any) -> Task:
    cfg = cfg or Config()
    if not (torch.as_tensor(cfg.extra_torque) > 0).all():
        raise TaskError(f"extra_torque must be above 0 to confirm a stop, got {cfg.extra_torque}")
    if not (torch.as_tensor(cfg.overtravel_mm) > 0).all():
        raise TaskError(f"overtravel_mm must be above 0, got {cfg.overtravel_mm}")
    gentle = hand.gain_vector("torque_min_to_move", start_mm.device)
    firm = (gentle[:, None] + cfg.extra_torque).clamp(max=FULL_TORQUE)
    checks, stops = Checks(start_mm), start_mm.clone()

    def move(goal: Any, torque: Tensor, stop: str, **options: Any) -> Move:
        """Ends at rest, so that no joint leans on its stop while it waits for the others."""
        usual = Move(goal, torque, stop, when=checks.ok, speed_mm_s=cfg.seek_speed_mm_s, rest=True)
        return replace(usual, **options)

    close = partial(move, -cfg.overtravel_mm, frame="here")
    for name, dofs in PHASES.items():
        seek = program({d: close(gentle[d], "stuck") for d in dofs}, label=f"seek {name}")
        yield from checks.run(seek)
        first = seek.stop_position_mm[..., 0]
        stops[:, dofs] = first[:, dofs]

        # Without a datum, the guard holds back a joint that started on its stop.
        back_off = program(
            {d: move(BACK_OFF_MM, firm[d], "goal", frame="here") for d in dofs},
            label=f"back off {name}",
        )
        yield back_off
        jammed = (back_off.failed() & ~back_off.held_back())[..., 0]

        # A joint that has yet to move may only need more torque than its floor says.
        unmoved = (start_mm - first < MOVED_MM) & ~back_off.succeeded()[..., 0]
        push = torch.where(unmoved.T, firm.clamp(min=SUSTAINABLE_EFFORT * FULL_TORQUE), firm)
        # One that crawls also looks stalled, but it gives way when asked for top speed.
        press = partial(close, stop="wait", timeout_s=PRESS_S, speed_mm_s=hand.top_speed_mm_s)
        confirm = program(
            {d: close(push[d], "stuck") for d in dofs},
            {d: press(push[d]) for d in dofs},
            {d: move(0, gentle[d], "hold", frame="here") for d in dofs},
            label=f"confirm {name}",
        )
        yield from checks.run(confirm)
        for dof in dofs:
            second, pressed, _relaxed = confirm.stop_position_mm[:, dof].unbind(1)
            crept, apart = (pressed - second).abs(), (second - first[:, dof]).abs()
            checks.require(crept <= STILL_MM, partial(_was_creeping, dof, crept))
            checks.require(apart <= cfg.agreement_mm, partial(_disagrees, dof, apart))
            checks.require(~jammed[:, dof], partial(_is_jammed, dof, first[:, dof]))
    return checks.result(stops)


def after_datum(hand: HandConfig, start_mm: Tensor, cfg: Config | None = None) -> Task:
    return ready.build(hand, start_mm, ready.Config(travel_torque=(cfg or Config()).park_torque))


def _was_creeping(dof: int, crept_mm: Tensor, env: int) -> str:
    return (
        f"{JOINTS[dof]} seemed to have stopped, yet moved another {crept_mm[env]:.2f} mm; if "
        "nothing soft is in its way and it only crawls, set speed_unit_counts_s to 1 for this "
        "hand in hands.yaml"
    )


def _disagrees(dof: int, apart_mm: Tensor, env: int) -> str:
    return (
        f"{JOINTS[dof]} stopped at two places {apart_mm[env]:.2f} mm apart, so its stop is in "
        "doubt; clear and free its rail, or raise its torque_min_to_move in hands.yaml"
    )


def _is_jammed(dof: int, stop_mm: Tensor, env: int) -> str:
    return (
        f"{JOINTS[dof]} stopped at {stop_mm[env]:.1f} mm and would not back off, so it may be "
        "jammed and not on its stop; free its rail"
    )
