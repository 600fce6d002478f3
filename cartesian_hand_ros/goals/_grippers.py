"""What the goals about grips share."""

import math
from collections.abc import Callable
from typing import Literal

import torch

from ..config import AUX_JAW, BASE_JAW
from ..hand import HandState
from ._goal import Verdict

Gripper = Literal["base", "aux", "both", "any"]

JAW = {"base": BASE_JAW, "aux": AUX_JAW}
WIDTH_PER_MM = 0.002  # m; a jaw's position is half of the gap between its pads
EMPTY_WIDTH = 0.001  # m; a jaw that is narrower has closed on itself
STALLED_SPEED = 0.001  # m/s; four times what one count of dither reads as
LEAST_BITE = 0.0004  # m from the width aimed for; a jaw that has arrived is nearer


def for_gripper(gripper: Gripper, judge: Callable[[str], Verdict]) -> Verdict:
    """The verdict on one gripper, on both, or on whichever passes."""
    verdicts = [judge(side) for side in JAW if gripper in (side, "both", "any")]
    flags = torch.stack([verdict.satisfied for verdict in verdicts])
    satisfied = flags.any(0) if gripper == "any" else flags.all(0)

    def message(env: int) -> str:
        return "; ".join(v.message(env) for v in verdicts if v.satisfied[env] == satisfied[env])

    return Verdict(satisfied, message)


def stalled(
    hand: HandState,
    side: str,
    min_width: float = EMPTY_WIDTH,
    max_width: float | None = None,
    max_speed: float = STALLED_SPEED,
) -> Verdict:
    """Whether a jaw is told to close, and is kept from it at a width within the range."""
    dof, reading = JAW[side], hand.reading
    width = reading.position_mm[:, dof].double() * WIDTH_PER_MM
    goal = hand.orders.goal_mm[:, dof].double() * WIDTH_PER_MM
    speed = hand.velocity_mm_s[:, dof].double().abs() * WIDTH_PER_MM
    effort = hand.orders.effort_limit[:, dof]
    trusted = torch.full_like(width, reading.zeroed, dtype=torch.bool)
    trusted[list(reading.faults)] = False
    squeezing = (width - goal >= LEAST_BITE) & (effort > 0)
    still = speed <= max_speed
    within = (width >= min_width) & (width <= (math.inf if max_width is None else max_width))

    def message(env: int) -> str:
        if not trusted[env]:
            why = reading.faults.get(env, "the hand is not zeroed")
            return f"the width of the {side} jaw is unknown: {why}"
        if not squeezing[env]:
            state = f"is not squeezing (aiming for {goal[env]:.4f} m at effort {effort[env]:.2f})"
        elif not still[env]:
            state = f"is still moving ({speed[env]:.4f} m/s, tolerance {max_speed:g} m/s)"
        else:
            state = "is stalled"
        most = "or more" if max_width is None else f"to {max_width:g} m"
        target = f"target: stalled at {min_width:g} m {most}"
        return f"the {side} jaw {state} at a width of {width[env]:.4f} m ({target})"

    return Verdict(trusted & squeezing & still & within, message)
