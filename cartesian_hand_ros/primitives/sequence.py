"""The one state machine: each env walks a task's instructions on its own."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import torch
from torch import Tensor

from ..arrays import Array, arrays_on
from ..config import FULL_TORQUE, JOINTS, N_DOF, HandConfig
from ..errors import TaskError
from ..policy import Action, Observation, Report
from .assembly import Assembly, Event, Instruction
from .rows import Row, write_rows
from .table import ORDERS, Fetched, Table
from .values import Term
from .watch import Sighting, Watch, WatchState

SHORT_OF_GOAL_MM = 3.0  # a loaded finger stops up to 2.7 mm short with nothing in its way
ORDER_COLUMNS = [slice(start, start + N_DOF) for start in range(0, len(ORDERS), N_DOF)]


class _LastTick(NamedTuple):
    fetched: Fetched
    flags: Array  # [4 N, J] all that it saw
    action: Action


class SequenceState(NamedTuple):
    done: Tensor  # [N]
    failed: Tensor  # [N]
    stuck: Array  # [N, 1] whether the env has failed, and so stays at its instruction
    counter: Array  # [N, 1] index of the present instruction
    entering: Array  # [N, 1] whether its first tick is still to come
    elapsed_ticks: Array  # [N, 1]
    registers: Array  # [N, R] standing orders, measurements and loop counters
    watch: WatchState
    met: Array  # [N, J] joints that have done what the instruction asks
    faults: Array  # [N, J] the events that failed the env
    position_mm: Array  # [N, J] where it was at the time
    last: _LastTick | None = None


class Sequence:
    """A policy that runs `rows` from top to bottom.

    Torques go from 0 to 1000, and are raised to each joint's floor. `approach_speed` is in encoder
    counts per second. Free moves run at top speed, whatever `travel_speed` says. Without
    `stall_fallback`, only the outside signal counts as contact.
    """

    def __init__(
        self,
        rows: Iterable[Row],
        *,
        hand: HandConfig,
        start_mm: Tensor,
        travel_torque: float | Tensor,
        approach_torque: float | Tensor,
        approach_speed: float | Tensor,
        timeout_margin: float | Tensor = 1.5,
        travel_speed: float | Tensor | None = None,
        stall_fallback: bool = True,
    ) -> None:
        if start_mm.ndim != 2 or start_mm.shape[1] != N_DOF:
            raise TaskError(f"start_mm must have shape [N, {N_DOF}], got {list(start_mm.shape)}")
        start_mm, device = start_mm.float(), start_mm.device
        self.rows = list(rows)
        self.hand, self.start_mm = hand, start_mm
        assembly = Assembly(
            hand, start_mm, travel_torque, approach_torque, approach_speed, stall_fallback
        )
        assembly.positive("timeout_margin", timeout_margin)
        write_rows(self.rows, assembly)
        # Envs that have finished wait here for the others.
        end = Instruction(watched=(0,), seconds=Term(None, math.inf))
        self._instructions = [*assembly.instructions, end]
        self._arrays = arrays_on(device)
        self.table = Table(self._instructions, assembly.taken, start_mm, self._arrays)
        self._row_names = _row_names(self._instructions)
        self.measures = assembly.taken
        self._carried = assembly.carried
        self._measured_from = dict.fromkeys(assembly.carried, 0)
        for index, step in enumerate(self._instructions, start=1):
            for kind, name in step.on_exit:
                if kind == "measured":
                    self._measured_from.setdefault(str(name), index)
        self._watch = Watch(hand, timeout_margin, device, self._arrays)
        floor = hand.effort_floor(device)
        travel = torch.as_tensor(travel_torque, device=device).reshape(-1, 1) / FULL_TORQUE
        self._travel_effort = torch.maximum(travel, floor)
        self._floor = self._arrays.from_tensor(floor)
        self._bits = self._arrays.from_tensor(
            torch.tensor(list(Event), device=device)[:, None, None]
        )
        self._end = len(assembly.instructions)

    @property
    def instructions(self) -> list[Instruction]:
        """What the rows became. A state's `counter` is an index into these."""
        return self._instructions[:-1]

    def initial_state(self, observation: Observation) -> SequenceState:
        position, take = observation.position_mm.float(), self._arrays.from_tensor
        orders = observation.orders or Action(
            position,
            torch.full_like(position, self.hand.top_speed_mm_s),
            self._travel_effort.expand_as(position),
        )
        registers = position.new_zeros(len(position), len(self.table.registers))
        registers[:, : len(ORDERS)] = torch.cat(
            [orders.goal_mm, orders.max_speed_mm_s, orders.effort_limit], dim=1
        )
        for name, column in self.table.measured.items():
            registers[:, column] = self._carried.get(name, 0.0)
        no = torch.zeros_like(position, dtype=torch.bool)
        return SequenceState(
            done=no[:, 0],
            failed=no[:, 0],
            stuck=take(no[:, :1]),
            counter=take(no[:, :1].long()),
            entering=take(~no[:, :1]),
            elapsed_ticks=take(observation.elapsed_ticks[:, None]),
            registers=take(registers),
            watch=self._watch.initial_state(take(position)),
            met=take(no),
            faults=take(no.long()),
            position_mm=take(position),
        )

    def step(self, observation: Observation, state: SequenceState) -> tuple[Action, SequenceState]:
        """On a CPU, a tick that enters no instruction and sees nothing new skips most of this."""
        xp, from_tensor, to_tensor, known_equal, may_have = self._arrays
        position = from_tensor(observation.position_mm.float())
        entering, elapsed = state.entering, from_tensor(observation.elapsed_ticks)[:, None]
        registers, met, counter = state.registers, state.met, state.counter
        if last := None if may_have(entering) else state.last:
            now = last.fetched
        else:
            now = self.table.fetch(counter[:, 0], position, registers)
            registers = xp.where(entering & now.written_on_entry, now.on_entry, registers)
            met = xp.where(entering, now.unwatched, met)
        goal, speed, effort = [registers[:, part] for part in ORDER_COLUMNS]

        # A real hand does not wait, so more than one tick may have passed.
        ticks = elapsed - state.elapsed_ticks
        watch, seen = self._watch.update(
            state.watch,
            entering,
            ticks + (ticks == 0),
            position,
            goal,
            speed,
            now.tolerance_mm,
            now.seconds,
            now.from_rest,
        )
        contact = from_tensor(observation.contact)
        flags = xp.concatenate([seen.arrived, seen.stalled, seen.late, contact])
        if last and known_equal(flags, last.flags):
            return last.action, state._replace(elapsed_ticks=elapsed, watch=watch)

        events = self._events(seen, (effort >= self._floor) & (now.may_block != 0), contact, watch)
        met = met | (events & now.accept != 0)
        faults = xp.where(state.stuck, state.faults, (events & now.reject) * ~met)
        failed = faults.any(1)
        stuck = failed[:, None]
        advances = met.all(1)[:, None] & ~stuck
        if may_have(advances):
            if last:  # what it measures is where the joints are now
                now = self.table.fetch(counter[:, 0], position, registers)
            short = ((seen.distance_mm > SHORT_OF_GOAL_MM) & ~now.unwatched).any(1)[:, None]
            on_exit = xp.where(short & now.zeroed_if_short, 0, now.on_exit)
            registers = xp.where(advances & now.written_on_exit, on_exit, registers)
            target = xp.where(now.jump_if > 0, now.jump, now.following)
            counter = xp.where(advances, target, counter)

        action = Action(*[to_tensor(registers[:, part]) for part in ORDER_COLUMNS])
        return action, SequenceState(
            to_tensor(failed | (counter[:, 0] == self._end)),
            to_tensor(failed),
            stuck,
            counter,
            advances,
            elapsed,
            registers,
            watch,
            met,
            faults,
            xp.where(state.stuck, state.position_mm, position),
            _LastTick(now, flags, action),
        )

    def _events(self, seen: Sighting, can_block: Array, contact: Array, watch: WatchState) -> Array:
        """[N, J], with a bit for each Event."""
        xp = self._arrays.xp
        blocked, any_contact = seen.stalled & can_block, contact | contact.any(1)[:, None]
        invalid = xp.isnan(watch.deadline)
        late = seen.late & ~invalid
        flags = [seen.arrived, seen.stalled, blocked, late, contact, any_contact, invalid]
        return (xp.concatenate(flags).reshape(len(flags), -1, N_DOF) * self._bits).sum(0)

    def report(self, state: SequenceState, env: int = 0) -> Report:
        index = int(state.counter[env, 0])
        step = self._instructions[index]
        values = state.registers[env, len(ORDERS) :].tolist()
        measured = {
            name: value
            for name, value in zip(self.measures, values, strict=False)
            if index >= self._measured_from[name]
        }
        return Report(
            row=self._row_names[index],
            progress=index / max(1, len(self._instructions) - 1),
            reason=self._reason(state, env, step) if state.stuck[env, 0] else "",
            measured=measured,
        )

    def _reason(self, state: SequenceState, env: int, step: Instruction) -> str:
        causes = []
        for dof, events in enumerate(state.faults[env].tolist()):
            if not events:
                continue
            goal, _, effort = state.registers[env, dof : len(ORDERS) : N_DOF].tolist()
            at = float(state.position_mm[env, dof])
            where = f"at {at:.1f} mm, {abs(goal - at):.1f} mm from its goal of {goal:.1f} mm"
            if events & Event.NOT_A_NUMBER:
                return f"{step.title}: one of its values is not a number"
            if events & Event.ARRIVED:
                cause = (
                    f"reached {at:.1f} mm, on its way to {goal:.1f} mm, without touching anything"
                )
            elif not events & Event.STALLED:
                seconds = float(state.watch.deadline[env, dof]) / self.hand.control_hz
                cause = f"ran out of time after {seconds:.2f} s {where}"
            else:
                floor = float(self._floor[dof])
                weak = f", under the {floor:.3g} that moves it" if effort < floor else ""
                cause = f"stalled {where}, with effort {effort:.3g}{weak}"
            causes.append(f"{JOINTS[dof]} {cause}")
        phase = f", {step.phase}" if step.phase else ""
        return f"{step.title}{phase}: {'; '.join(causes)}"


def _row_names(instructions: list[Instruction]) -> list[str]:
    """An instruction that only counts a loop goes by the name of the one before it."""
    names = [""]
    for step in instructions[:-1]:
        own = f"{step.row}: {step.phase}" if step.phase else step.row
        names.append(own if step.watched else names[-1])
    return [*names[1:], ""]
