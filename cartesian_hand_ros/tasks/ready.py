"""Open both jaws, dropping whatever they hold, then centre the fingers and the z stage."""

from dataclasses import dataclass
from typing import Any

from torch import Tensor

from ..config import (
    AUX_FINGERS,
    AUX_JAW,
    BASE_FINGERS,
    BASE_JAW,
    JAWS,
    READY_JAWS,
    READY_OTHERS,
    HandConfig,
    Z,
)
from ..motions import Checks, Motions, Move, Step, Task, When
from ._fields import setting, torque


def _share(default: float, meaning: str, tune: tuple[float, float]) -> Any:
    return setting(default, "of travel", meaning, tune, limits=(0, 1))


@dataclass
class Config:
    label: str = "Reset to ready"
    scene: str = "empty"
    jaw_fraction: float = _share(READY_JAWS, "how far the jaws open", (0.1, 0.95))
    fraction: float = _share(READY_OTHERS, "where the fingers and z go", (0.1, 0.9))
    travel_torque: float = torque(200.0, "for every move; raised to each joint's floor")
    speed_mm_s: float = setting(40.0, "mm/s", "for every move")


def build(hand: HandConfig, start_mm: Tensor, cfg: Config | None = None, **_: Any) -> Task:
    cfg = cfg or Config()
    travel, floors = hand.upper(), hand.gain_vector("torque_min_to_move")

    def to(dofs: list[int], fraction: float, when: When | None = None) -> dict[int, Move]:
        return {
            dof: Move(
                travel[dof] * fraction,
                floors[dof].clamp(min=cfg.travel_torque),
                when=when,
                speed_mm_s=cfg.speed_mm_s,
            )
            for dof in dofs
        }

    # A jaw that did not open may still hold something, which moving its gripper would wrench.
    base = to([*BASE_FINGERS], cfg.fraction, When("stopped_ok", BASE_JAW))
    aux = to([Z, *AUX_FINGERS], cfg.fraction, When("stopped_ok", AUX_JAW))
    steps = [Step("open jaws", to(JAWS, cfg.jaw_fraction)), Step("centre", base | aux)]
    checks = Checks(start_mm)
    here = yield from checks.run(Motions(steps))
    return checks.result(here)
