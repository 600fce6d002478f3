"""The one state machine: each env walks a task's instructions on its own."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import torch
from torch import Tensor

from ..config import JOINTS, N_DOF, HandConfig
from ..errors import TaskError
from ..policy import Action, Observation, Report
from .assembly import Assembly, Event, Instruction
from .rows import Row, write_rows
from .table import ORDERS, Table
from .values import Term
from .watch import Watch, WatchState

SHORT_OF_GOAL_MM = 3.0  # a loaded finger stops up to 2.7 mm short with nothing in its way


class SequenceState(NamedTuple):
    done: Tensor  # [N]
    failed: Tensor  # [N]
    counter: Tensor  # [N, 1] index of the present instruction
    entering: Tensor  # [N, 1] whether its first tick is still to come
    elapsed_ticks: Tensor  # [N]
    registers: Tensor  # [N, R] standing orders, measurements and loop counters
    watch: WatchState
    met: Tensor  # [N, J] joints that have done what the instruction asks
    faults: Tensor  # [N, events, J] what failed the env
    position_mm: Tensor  # [N, J] where it was at the time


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
        self.hand = hand
        assembly = Assembly(
            hand, start_mm, travel_torque, approach_torque, approach_speed, stall_fallback
        )
        assembly.positive("timeout_margin", timeout_margin)
        write_rows(self.rows, assembly)
        # Envs that have finished wait here for the others.
        end = Instruction(watched=(0,), seconds=Term(None, math.inf))
        self._instructions = [*assembly.instructions, end]
        self.table = Table(self._instructions, assembly.taken, start_mm)
        self.measures = assembly.taken
        self._carried = assembly.carried
        self._measured_from = dict.fromkeys(assembly.carried, 0)
        for index, step in enumerate(self._instructions, start=1):
            for kind, name in step.on_exit:
                if kind == "measured":
                    self._measured_from.setdefault(str(name), index)
        self._travel_effort = torch.as_tensor(travel_torque, device=device).reshape(-1, 1) / 1000
        self._watch = Watch(hand, timeout_margin, device)
        self._floor = hand.effort_floor(device)
        self._end = torch.tensor(len(assembly.instructions), device=device)
        self._zero, self._one, self._short_mm = torch.tensor(
            [0, 1, SHORT_OF_GOAL_MM], device=device
        )
        self._order_widths = [N_DOF, N_DOF, N_DOF, len(self.table.registers) - len(ORDERS)]

    def initial_state(self, observation: Observation) -> SequenceState:
        position = observation.position_mm
        orders = observation.orders or Action(
            position,
            torch.full_like(position, self.hand.top_speed_mm_s),
            torch.maximum(self._travel_effort, self._floor).expand_as(position),
        )
        registers = position.new_zeros(len(position), len(self.table.registers))
        registers[:, : len(ORDERS)] = torch.cat(
            [orders.goal_mm, orders.max_speed_mm_s, orders.effort_limit], dim=1
        )
        for name, column in self.table.measurements(registers).items():
            column[:] = self._carried.get(name, 0.0)
        unmet = torch.zeros_like(position, dtype=torch.bool)
        return SequenceState(
            done=unmet[:, 0],
            failed=unmet[:, 0],
            counter=unmet[:, :1].long(),
            entering=~unmet[:, :1],
            elapsed_ticks=observation.elapsed_ticks,
            registers=registers,
            watch=self._watch.initial_state(position),
            met=unmet,
            faults=torch.stack([unmet] * len(Event), dim=1),
            position_mm=position,
        )

    def step(self, observation: Observation, state: SequenceState) -> tuple[Action, SequenceState]:
        position, contact, entering = observation.position_mm, observation.contact, state.entering
        now = self.table.fetch(state.counter.squeeze(1), position, state.registers)
        registers = torch.where(entering & now.written_on_entry, now.on_entry, state.registers)
        goal, speed, effort, _ = registers.split_with_sizes(self._order_widths, 1)

        # A real hand does not wait, so more than one tick may have passed.
        ticks = torch.maximum(observation.elapsed_ticks - state.elapsed_ticks, self._one)
        watch, seen = self._watch.update(
            state.watch,
            entering,
            ticks.unsqueeze(1),
            position,
            goal,
            speed,
            now.tolerance_mm,
            now.seconds,
            now.from_rest,
        )
        blocked = seen.stalled & (effort >= self._floor)
        any_contact = contact.any(1, keepdim=True).expand_as(contact)
        events = torch.stack(
            [seen.arrived, seen.stalled, blocked, seen.late, contact, any_contact], 1
        )

        met = torch.where(entering, now.unwatched, state.met)
        met = met | (events & now.accept.unsqueeze(2)).any(1)
        faults = (events & now.reject.unsqueeze(2)) > met.unsqueeze(1)
        failed_before = state.failed.unsqueeze(1)
        faults = torch.where(failed_before.unsqueeze(2), state.faults, faults)
        failed = faults.any((1, 2))
        advances = met.all(1, keepdim=True) > failed_before

        short = ((seen.distance_mm > self._short_mm) > now.unwatched).any(1, keepdim=True)
        on_exit = torch.where(short & now.zeroed_if_short, self._zero, now.on_exit)
        registers = torch.where(advances & now.written_on_exit, on_exit, registers)
        target = torch.where(now.jump_if > self._zero, now.jump, now.following)
        counter = torch.where(advances, target, state.counter)

        goal, speed, effort, _ = registers.split_with_sizes(self._order_widths, 1)
        return Action(goal, speed, effort), SequenceState(
            failed | (counter == self._end).squeeze(1),
            failed,
            counter,
            advances,
            observation.elapsed_ticks,
            registers,
            watch,
            met,
            faults,
            torch.where(failed_before, state.position_mm, position),
        )

    def report(self, state: SequenceState, env: int = 0) -> Report:
        index = int(state.counter[env])
        step = self._instructions[index]
        values = state.registers[env, len(ORDERS) :].tolist()
        measured = {
            name: value
            for name, value in zip(self.measures, values, strict=False)
            if index >= self._measured_from[name]
        }
        return Report(
            row=f"{step.row}: {step.phase}" if step.phase else step.row,
            progress=index / max(1, len(self._instructions) - 1),
            reason=self._reason(state, env, step) if state.failed[env] else "",
            measured=measured,
        )

    def _reason(self, state: SequenceState, env: int, step: Instruction) -> str:
        causes = {}
        for event, dof in state.faults[env].nonzero().tolist():
            goal, _, effort = state.registers[env, dof : len(ORDERS) : N_DOF].tolist()
            at = float(state.position_mm[env, dof])
            where = f"at {at:.1f} mm, {abs(goal - at):.1f} mm from its goal of {goal:.1f} mm"
            if event == Event.ARRIVED:
                cause = (
                    f"reached {at:.1f} mm, on its way to {goal:.1f} mm, without touching anything"
                )
            elif event == Event.LATE:
                seconds = float(state.watch.deadline[env, dof]) / self.hand.control_hz
                cause = f"ran out of time after {seconds:.2f} s {where}"
            else:
                floor = float(self._floor[dof])
                weak = f", under the {floor:.3g} that moves it" if effort < floor else ""
                cause = f"stalled {where}, with effort {effort:.3g}{weak}"
            causes.setdefault(dof, f"{JOINTS[dof]} {cause}")
        phase = f", {step.phase}" if step.phase else ""
        return f"{step.title}{phase}: {'; '.join(causes.values())}"
