# A cartesian_hand task, version 1.
"""Touch the bottle, and let go of its cap."""

from dataclasses import dataclass, field

from ..config import AUX_JAW, BASE_JAW, BASE_LEFT, JAWS
from ..motions import Program, When


@dataclass
class Config:
    label: str = "Touch"
    scene: str = "bottle"
    goal_1: float = 0.0
    torque_1: float = field(default=150.0, metadata={"tune": (75.0, 300.0)})
    goal_2: float = field(default=1.5, metadata={"tune": (0.75, 3.0)})
    torque_2: float = field(default=200.0, metadata={"tune": (100.0, 400.0)})
    goal_3: float = field(default=4.0, metadata={"tune": (2.0, 8.0)})
    torque_3: float = field(default=200.0, metadata={"tune": (100.0, 400.0)})


def build(hand, start_mm, cfg=None, **kwargs):
    cfg = cfg or Config()
    program = Program(len(start_mm), position_tolerance_mm=0.8)

    step = program.step("touch")
    step.set(
        JAWS,
        cfg.goal_1,
        cfg.torque_1,
        stop="stuck",
        timeout_s=4.0,
        speed_mm_s=40.0,
    )
    step.set(BASE_LEFT, cfg.goal_2, cfg.torque_2, speed_mm_s=20.0, rest=True)

    step = program.step("let go")
    step.set(
        AUX_JAW,
        cfg.goal_3,
        cfg.torque_3,
        frame="here",
        speed_mm_s=20.0,
        when=When("stopped_at_ge", BASE_JAW, 5.0),
    )

    return program.build()
