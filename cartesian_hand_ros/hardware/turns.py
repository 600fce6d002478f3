"""Which turn a servo is on. It knows its angle at power-up, but counts turns from there.

So that a restart of this program is not mistaken for a power cycle, each servo carries a note in
its RAM, which a power cycle wipes: how far its torque limit lies below the power-up value. That
takes at most about 2 % off the limit.
"""

from ..config import LONGEST_RAIL_MM, HandConfig
from .registers import MAX_TORQUE, TORQUE_LIMIT, Memory

MARGIN_MM = 1.0  # at each end of the rail
FLEX_MM = 3.0  # how far past its stop a joint may seem to be when it is pressed hard

UNKNOWN_TURN = 1
# The other notes give the stop's reading in half turns, which suits any zero of the same hand.
HALF_TURNS = range(-6, 12)
FIRST_NOTE = 2
UNPROVED = FIRST_NOTE + len(HALF_TURNS)  # a zero began to replace the saved one, and did not finish


def note_in(memory: Memory) -> int:
    """0 after a power cycle."""
    return memory.get(MAX_TORQUE) - memory.get(TORQUE_LIMIT)


def note_for(offset: int, config: HandConfig) -> int:
    half_turns = round(2 * offset / config.counts_per_rev)
    return FIRST_NOTE + HALF_TURNS.index(half_turns) if half_turns in HALF_TURNS else UNKNOWN_TURN


def recover(stop: int, counts: int, note: int, config: HandConfig, dof: int) -> int | None:
    """What the servo would read at its stop now, where it once read `stop`. None if in doubt."""
    if note == UNPROVED:
        return None
    turn = config.counts_per_rev
    rail_mm = max(LONGEST_RAIL_MM[dof], config.per_joint("travel_mm")[dof]) + MARGIN_MM

    def on_the_rail(offset: int, slack_mm: float) -> bool:
        return -slack_mm <= (offset - counts) * config.mm_per_count <= rail_mm

    if 0 <= note - FIRST_NOTE < len(HALF_TURNS):
        roughly = HALF_TURNS[note - FIRST_NOTE] * turn / 2
        offset = stop + round((roughly - stop) / turn) * turn
        return offset if on_the_rail(offset, FLEX_MM) else None
    nearest = counts + (stop - counts) % turn
    candidates = [nearest + n * turn for n in (-1, 0, 1, 2)]
    possible = [offset for offset in candidates if on_the_rail(offset, MARGIN_MM)]
    return possible[0] if len(possible) == 1 else None
