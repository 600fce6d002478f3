"""The stroke that turns a gripped object: one finger slides out as the other slides in."""

from collections.abc import Mapping
from dataclasses import dataclass

from torch import Tensor

from ..errors import TaskError
from .assembly import ONE, ZERO, Assembly, Event, Instruction, Joint, Writes, joint
from .rows import Driving, touch
from .values import Register, Term, Value

ARRIVES = (Event.ARRIVED,)
ARRIVES_OR_BLOCKED = (Event.ARRIVED, Event.BLOCKED)
FAILS = (Event.STALLED, Event.LATE)


@dataclass(frozen=True)
class TwistPress:
    """Press along `dof` during each turn, in the `active` envs, and come back after it."""

    dof: Joint
    active: bool | Tensor
    goal_mm: Value
    return_mm: Value
    effort: Value
    return_effort: Value


@dataclass(frozen=True, kw_only=True)
class Twist(Driving):
    """`count` strokes of release, reset, re-grip and turn, each of `span / radius` radians.

    The object turns anticlockwise from above, or clockwise in the envs that `reverse`. The turn
    has the effort `turn`, else `effort`, else `grip`, and the row's speed. `measure` stores where
    each re-grip found the object. With `stop_on_stall`, a turn that stalls short is the last.
    """

    jaw: Joint = 0
    left: Joint = 0
    right: Joint = 0
    radius: Value = 0.0
    span: Value = 0.0
    clearance: Value = 0.0
    grip: Value = 0.0
    turn: Value | None = None
    reverse: bool | Tensor | None = None
    press: TwistPress | None = None
    measure: Mapping[str, Joint] | None = None
    count: Value | None = None
    stop_on_stall: bool = False

    def write(self, assembly: Assembly) -> None:
        terms, fast, travel = assembly.terms, assembly.top_speed, assembly.travel_effort
        jaw, left, right = joint(self.jaw), joint(self.left), joint(self.right)
        if len({jaw, left, right}) < 3:
            raise TaskError("jaw, left and right must be three different joints")
        grip = assembly.effort("grip", self.grip)
        radius = assembly.value("radius", self.radius)
        opening = terms.add(radius, assembly.value("clearance", self.clearance))
        release = assembly.order(jaw, opening, fast, assembly.at_least(grip, travel[jaw]))
        close = assembly.order(jaw, ZERO, assembly.creep_speed, assembly.approach_effort[jaw])

        rail_mm = min(assembly.hand.per_joint("travel_mm")[dof] for dof in (left, right))
        span = assembly.within("span", self.span, 0, rail_mm)
        reverse = ZERO if self.reverse is None else assembly.value("reverse", self.reverse)
        out, back = terms.choose(reverse, ZERO, span), terms.choose(reverse, span, ZERO)
        reset: Writes = {}
        turn: Writes = {}
        for dof, before, after in ((left, out, back), (right, back, out)):
            reset |= assembly.order(dof, before, fast, travel[dof])
            turn |= assembly.order(
                dof, after, self._speed(assembly), self._turn(assembly, dof, grip)
            )

        count = ONE if self.count is None else assembly.value("count", self.count)
        seconds = self._deadline(assembly)
        with assembly.repeat(count) as strokes_left:
            self._drive(assembly, "release", release, ARRIVES)
            self._drive(assembly, "reset", reset, ARRIVES)
            assembly.emit(
                Instruction(
                    "settle",
                    watched=(left, right),
                    accept=(Event.STALLED,),
                    reject=(Event.LATE,),
                    seconds=seconds,
                    from_rest=False,
                )
            )
            regrip = touch(assembly, close, (jaw,), grip, seconds)
            regrip.phase = "re-grip"
            if self.press:
                self._press(assembly, self.press, regrip)
            turning = self._drive(assembly, "turn", turn, ARRIVES_OR_BLOCKED)
            if self.stop_on_stall:
                turning.on_exit[strokes_left] = Term(strokes_left)
                turning.zeroed_if_short = strokes_left
            if self.press:
                self._unpress(assembly, self.press, turning, release)

        # A new radius waits for the stroke's end, so that a turn is as long as its reset.
        for measured, position in assembly.measure(self.measure).items():
            pending = Register("pending", measured.key)
            regrip.on_exit[pending] = position
            assembly.instructions[-1].on_exit[measured] = Term(pending)

    def _turn(self, assembly: Assembly, dof: int, grip: Term) -> Term:
        if self.turn is not None:
            return assembly.effort("turn", self.turn)
        return self._effort(assembly, dof, assembly.at_least(grip, assembly.travel_effort[dof]))

    def _drive(
        self, assembly: Assembly, phase: str, orders: Writes, accept: tuple[Event, ...]
    ) -> Instruction:
        watched = tuple(int(key) for kind, key in orders if kind == "goal")
        seconds = self._deadline(assembly)
        return assembly.emit(
            Instruction(
                phase, orders, watched=watched, accept=accept, reject=FAILS, seconds=seconds
            )
        )

    def _press(self, assembly: Assembly, press: TwistPress, regrip: Instruction) -> None:
        goal = assembly.value("press.goal_mm", press.goal_mm)
        effort = assembly.effort("press.effort", press.effort)
        orders = assembly.order(joint(press.dof), goal, assembly.top_speed, effort)
        self._drive(assembly, "press", orders, (Event.ARRIVED, *FAILS))
        _skip_to_here(assembly, regrip, press)

    def _unpress(
        self, assembly: Assembly, press: TwistPress, turning: Instruction, release: Writes
    ) -> None:
        axis = joint(press.dof)
        letting_go = self._drive(assembly, "unpress", release, ARRIVES)
        # A press left on would drive the open jaw down the object.
        letting_go.on_entry = release | {Register("goal", axis): Term(Register("position", axis))}
        goal = assembly.value("press.return_mm", press.return_mm)
        effort = assembly.effort("press.return_effort", press.return_effort)
        orders = assembly.order(axis, goal, assembly.top_speed, effort)
        self._drive(assembly, "return", orders, ARRIVES_OR_BLOCKED)
        _skip_to_here(assembly, turning, press)


def _skip_to_here(assembly: Assembly, origin: Instruction, press: TwistPress) -> None:
    """Make the envs that do not press jump from `origin` to the next instruction emitted."""
    origin.jump = len(assembly.instructions)
    origin.jump_if = assembly.terms.choose(assembly.value("press.active", press.active), ZERO, ONE)
