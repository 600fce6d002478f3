"""Check the unit of the servos' speed register, then time each joint of an empty hand."""

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import torch
from torch import Tensor

from ..config import BASE_LEFT, JOINTS, N_DOF, HandConfig
from ..motions import Checks, Move, Task, program
from ._fields import torque

# Shares of travel. The timed runs stay between them, clear of the stop and of the open end.
NEAR, MIDDLE, FAR = 0.1, 0.5, 0.8
PLACING_MM_S = 40.0
SETTLE_S = 0.3
SLOW_MM_S = 5.0
SLOW_S = 1.0
SLOW_REACH_MM = 20.0  # where a finger that is far too fast comes to rest
MOVED_MM = 0.5


@dataclass
class Config:
    label: str = "Speed test"
    scene: str = "empty"
    save_json: str = "speed.json"
    run_torque: float = torque(400.0, "for every move; raised to each joint's floor", (100, 500))


def build(hand: HandConfig, start_mm: Tensor, cfg: Config | None = None, **_: Any) -> Task:
    cfg = cfg or Config()
    travel, top = hand.per_joint("travel_mm"), hand.top_speed_mm_s
    floors = hand.gain_vector("torque_min_to_move")
    checks = Checks(start_mm)

    def move(dof: int, goal: Any, speed: float, **options: Any) -> Move:
        push = floors[dof].clamp(min=cfg.run_torque)
        return replace(Move(goal, push, when=checks.ok, speed_mm_s=speed), **options)

    # The unit comes first, since no other move can be trusted to finish with the wrong one.
    start, middle = start_mm[:, BASE_LEFT], travel[BASE_LEFT] * MIDDLE
    reach = min(SLOW_REACH_MM, travel[BASE_LEFT] * (FAR - NEAR) / 2)
    goal = torch.where(start < middle, start + reach, start - reach)
    timed = partial(move, BASE_LEFT, goal, stop="wait", timeout_s=SLOW_S, rest=True)
    here = yield program({BASE_LEFT: timed(SLOW_MM_S)}, label="speed unit")
    slow = (here[:, BASE_LEFT] - start).abs() / SLOW_S
    checks.require(slow < 2 * SLOW_MM_S, partial(_wrong_unit, slow, 50))
    # At top speed, a joint that crawls can be told from one that does not move at all.
    crawls = slow < SLOW_MM_S / 10
    here = yield program({BASE_LEFT: timed(top, when=crawls)}, label="speed unit")
    moved = (here[:, BASE_LEFT] - start).abs() > MOVED_MM
    checks.require(moved, lambda _: _DID_NOT_MOVE)
    checks.require(~crawls, partial(_wrong_unit, slow, 1))

    centre = {d: move(d, travel[d] * MIDDLE, PLACING_MM_S) for d in range(N_DOF)}
    yield from checks.run(program(centre, label="centre"))
    speeds = torch.full_like(start_mm, math.nan)
    for dof, name in enumerate(JOINTS):
        near = move(dof, travel[dof] * NEAR, PLACING_MM_S)
        settle = replace(near, stop="wait", timeout_s=SETTLE_S)
        before = yield from checks.run(program({dof: near}, {dof: settle}, label=f"place {name}"))
        run = program({dof: move(dof, travel[dof] * FAR, top)}, label=f"time {name}")
        after = yield from checks.run(run)
        speed = (after - before)[:, dof] / run.seconds[:, dof, 0]
        speeds[:, dof] = torch.where(checks.ok, speed, math.nan)
        back = move(dof, travel[dof] * MIDDLE, PLACING_MM_S)
        yield from checks.run(program({dof: back}, label=f"return {name}"))

    measured = {f"{name}_mm_s": speeds[:, dof] for dof, name in enumerate(JOINTS)}
    return checks.result(speeds, measured | {"slow_speed_ratio": slow / SLOW_MM_S})


_DID_NOT_MOVE = (
    f"{JOINTS[BASE_LEFT]} did not move, slowly or at top speed; check that the hand is zeroed "
    "and the finger free, or raise run_torque"
)


def _wrong_unit(speed_mm_s: Tensor, unit: int, env: int) -> str:
    return (
        f"{JOINTS[BASE_LEFT]} was asked for {SLOW_MM_S:g} mm/s and averaged "
        f"{speed_mm_s[env]:.2f} mm/s, so the speed register's unit is wrong; set "
        f"speed_unit_counts_s to {unit} for this hand in hands.yaml"
    )
