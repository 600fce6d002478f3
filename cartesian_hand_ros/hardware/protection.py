"""Lowers the effort of a straining servo before it shuts itself off and lets go."""

import math

from ..guard import SUSTAINABLE_EFFORT

STRAIN_S = 1.2  # longer than a probe leans on anything; a servo trips after 2 s
FREE_MM = 3.0  # a joint that gets this far in that time is working, not straining
PUSHING_MM = 0.3
COOLEST_EFFORT = 0.1
# Degrees under the servo's own limit at which the effort starts to fall, and where it ends.
WARM_C, HOT_C = 14, 4


def sustainable_effort(headroom_c: float) -> float:
    coolness = min(max((headroom_c - HOT_C) / (WARM_C - HOT_C), 0.0), 1.0)
    return COOLEST_EFFORT + coolness * (SUSTAINABLE_EFFORT - COOLEST_EFFORT)


class Protection:
    """One joint. Its full effort comes back as soon as it moves on, turns round or relaxes."""

    def __init__(self) -> None:
        self._last_s = math.inf
        self._strain_s = 0.0
        self._since_mm = 0.0
        self._outwards = False

    def cap(
        self, position_mm: float, goal_mm: float, drawn: float, headroom_c: float, now_s: float
    ) -> float:
        """The most effort for this tick. `drawn` is the motor's current, on effort's scale."""
        # Not counted in ticks: the servo's own timer runs on while this computer is busy.
        seconds, self._last_s = max(now_s - self._last_s, 0.0), now_s
        outwards = goal_mm > position_mm
        turned = outwards != self._outwards and abs(goal_mm - position_mm) > PUSHING_MM
        if turned or abs(position_mm - self._since_mm) > FREE_MM:
            self._strain_s, self._since_mm, self._outwards = 0.0, position_mm, outwards
        sustainable = sustainable_effort(headroom_c)
        # A servo held at its cap draws a little less than that, and has to stay held.
        change = seconds if drawn > 0.8 * sustainable else -seconds
        self._strain_s = min(max(self._strain_s + change, 0.0), STRAIN_S + 0.2)
        return sustainable if self._strain_s >= STRAIN_S else 1.0
