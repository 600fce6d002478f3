"""What the driver knows of one servo, and what it tells it."""

import logging
import math
from collections.abc import Callable

from ..config import FULL_TORQUE, JOINTS, HandConfig
from . import registers as reg
from . import turns
from .packets import Alarm, Packet
from .protection import Protection

log = logging.getLogger(__name__)

SILENCE_S = 0.12  # well short of the time in which a joint that stands still counts as stalled
HOTTEST_C = 70
PAUSE_C, RESUME_C = 2, 7  # degrees of headroom at which work stops, and at which it may go on
FINEST_SPEED = 10  # in the servo's units; anything slower is made by stepping the goal
DITHER_COUNTS = 2
JOLT_COUNTS = 200  # beyond what the motor could have turned, between two readings


class Servo:
    """`counts` is its last good position, and `offset` the reading that stands for 0 mm."""

    def __init__(self, config: HandConfig, dof: int, clock: Callable[[], float]) -> None:
        self.config, self.dof, self.id = config, dof, config.servo_ids[dof]
        self.memory = reg.Memory()
        self.alarms = Alarm(0)
        self.counts = self.offset = self.goal = 0
        self.outermost = 0  # its reading when it was furthest from its stop, since `adopt`
        self.trusted = False  # the offset is that of its stop
        self.unproved = False  # its last datum has not been saved
        self.restarted = False  # it has lost its turn count since `adopt`
        self.silent = 0  # ticks since its last good reply
        self.missed = 0  # replies, in all
        self.lowered_to: float | None = None  # the effort, while that is less than was ordered
        self.heard_at = 0.0  # when the last good position was asked for
        self._clock = clock
        self._doubted = False
        self._setpoint = 0.0
        self._protection = Protection()
        self._acceleration = int(config.per_joint("acc")[dof])

    def __str__(self) -> str:
        return f"servo {self.id} ({JOINTS[self.dof]})"

    @property
    def position_mm(self) -> float:
        return self.to_mm(self.counts)

    @property
    def steady(self) -> bool:
        """It has just shown that a goal would mean to it what it means to us."""
        return not self.silent and not self.restarted

    @property
    def torque_on(self) -> bool:
        return self.memory.get(reg.TORQUE_ON) == 1

    @property
    def degrees(self) -> int:
        return self.memory.get(reg.TEMPERATURE)

    @property
    def headroom_c(self) -> int:
        return min(self.memory.get(reg.MAX_TEMPERATURE) or HOTTEST_C, HOTTEST_C) - self.degrees

    def to_mm(self, counts: float) -> float:
        return (self.offset - counts) * self.config.mm_per_count

    def to_counts(self, mm: float) -> float:
        return self.offset - mm / self.config.mm_per_count

    def angle_apart_mm(self, counts: int, other: int) -> float:
        """Between two readings, whole turns aside."""
        apart = math.remainder(counts - other, self.config.counts_per_rev)
        return abs(apart) * self.config.mm_per_count

    def adopt(self, memory: reg.Memory, stop: int | None) -> None:
        """Start afresh from all of its registers. With no trusted stop, 0 mm is where it is."""
        note = 0 if self.restarted else turns.note_in(memory)
        self.memory = memory
        self.counts = self.outermost = memory.get(reg.POSITION)
        self.alarms = Alarm(memory.get(reg.STATUS))
        found = None
        if stop is not None:
            found = turns.recover(stop, self.counts, note, self.config, self.dof)
        self.trusted, self.offset = found is not None, self.counts if found is None else found
        self.unproved = note == turns.UNPROVED
        self._setpoint = memory.get(reg.GOAL)
        self.heard_at = self._clock()
        self.restarted = self._doubted = False

    def noted_limit(self) -> int:
        """The torque limit that notes which turn it is on."""
        note = turns.note_for(self.offset, self.config) if self.trusted else turns.UNKNOWN_TURN
        return max(self.memory.get(reg.MAX_TORQUE) - (turns.UNPROVED if self.unproved else note), 0)

    def hear(self, reply: Packet | None, span: range, asked_at: float) -> None:
        """Take in one tick's reply. `span` holds the position and the torque limit."""
        if reply is not None:
            memory = reg.Memory(self.memory)
            memory.put(span.start, reply.data)
            if not self.restarted and self._follows_on(memory):
                self.memory, self.counts = memory, memory.get(reg.POSITION)
                self.alarms = Alarm(reply.code)
                self.silent, self._doubted, self.heard_at = 0, False, asked_at
                self.outermost = min(self.outermost, self.counts)
                return
            # One odd reply may be noise that got past the checksum.
            if self._doubted:
                self.restarted, self.silent = True, 0
                return
            self._doubted = True
        self.silent += 1
        self.missed += 1

    @property
    def lost(self) -> bool:
        return self.silent >= max(2, round(SILENCE_S * self.config.control_hz))

    def complaint(self, powered: bool, recovering: bool = False) -> str:
        """Why it cannot be commanded, if it cannot."""
        if self.lost:
            return f"{self} does not answer; check its cable"
        if self.restarted:
            return f"{self} lost power; check the 12 V supply"
        if self.alarms:
            return f"{self} reports {self.alarms.names() or 'an unknown fault'}"
        if self.memory.volts < reg.LOWEST_VOLTS:
            return f"{self} has only {self.memory.volts:g} V; check the 12 V supply"
        if self.headroom_c <= (RESUME_C if recovering else PAUSE_C):
            return f"{self} is at {self.degrees} C; let it cool"
        if powered and not self.torque_on:
            return f"{self} switched its torque off"
        return ""

    def order(self, goal_mm: float, speed_mm_s: float, effort: float) -> bytes:
        """This tick's bytes for the registers from ACCELERATION on."""
        config = self.config
        goal, rate = self.to_counts(goal_mm), speed_mm_s / config.mm_per_count
        speed = rate / config.speed_unit_counts_s
        if speed < FINEST_SPEED:
            low, high = sorted((self.counts, goal))
            start = min(max(self._setpoint, low - DITHER_COUNTS), high + DITHER_COUNTS)
            step = rate / config.control_hz
            goal, speed = min(max(goal, start - step), start + step), math.ceil(speed)
        self._setpoint = goal
        self.goal = min(max(round(goal), -reg.MOST_COUNTS), reg.MOST_COUNTS)
        torque = round(self._protect(goal_mm, effort) * FULL_TORQUE)
        # Sources disagree on whether a speed of 0 is the fastest or a stop.
        speed = min(max(round(speed), 1), reg.MOST_COUNTS)
        return reg.order(self._acceleration, self.goal, torque, speed)

    def _protect(self, goal_mm: float, effort: float) -> float:
        drawn = abs(self.memory.get(reg.CURRENT)) / FULL_TORQUE
        cap = self._protection.cap(self.position_mm, goal_mm, drawn, self.headroom_c, self._clock())
        lowered = cap if cap < effort - 1e-6 else None
        if lowered and not self.lowered_to:
            log.warning(
                f"{self} is straining at {self.degrees} C; its effort is lowered from "
                f"{effort:.2f} to {cap:.2f}, so that it does not shut itself off"
            )
        self.lowered_to = lowered
        return lowered or effort

    def _follows_on(self, memory: reg.Memory) -> bool:
        config = self.config
        seconds = max(self._clock() - self.heard_at, (self.silent + 1) / config.control_hz)
        reach = 1.5 * seconds * config.top_speed_mm_s / config.mm_per_count + JOLT_COUNTS
        noted = memory.get(reg.TORQUE_LIMIT) == self.memory.get(reg.TORQUE_LIMIT)
        return noted and abs(memory.get(reg.POSITION) - self.counts) <= reach
