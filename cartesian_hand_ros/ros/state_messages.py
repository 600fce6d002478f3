"""One env's orders, state and world, to messages and back."""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
import torch
from cartesian_hand import msg
from torch import Tensor

from ..config import N_DOF
from ..hand import HandState, Reading
from ..on_demand import OnDemand
from ..policy import Action
from ..world import History, Quantity, Thing, WorldState
from .units import to_metres, to_millimetres, w_first, w_last


def numbers(tensor: Tensor | None) -> list[float]:
    return [] if tensor is None else tensor.tolist()[0]


def joint_tensor(values: Sequence[float]) -> Tensor:
    # Through numpy, this takes a third of the time that torch.tensor does.
    return torch.from_numpy(np.array([values], dtype=np.float32))


def si_tensor(values: Sequence[float]) -> Tensor | None:
    return torch.from_numpy(np.array([values], dtype=np.float64)) if len(values) else None


def orders_to_message(orders: Action) -> msg.Orders:
    return msg.Orders(
        goal=to_metres(numbers(orders.goal_mm)),
        max_speed=to_metres(numbers(orders.max_speed_mm_s)),
        effort_limit=numbers(orders.effort_limit),
        wrist=w_last(numbers(orders.wrist)),
        base=numbers(orders.base),
    )


def orders_from_message(message: msg.Orders) -> Action:
    return Action(
        joint_tensor(to_millimetres(message.goal)),
        joint_tensor(to_millimetres(message.max_speed)),
        joint_tensor(message.effort_limit),
        si_tensor(w_first(message.wrist)),
        si_tensor(message.base),
    )


def state_to_message(state: HandState, orders: msg.Orders | None = None) -> msg.HandState:
    """`orders` are the state's own, for a caller that has converted them already."""
    reading = state.reading
    return msg.HandState(
        tick=state.tick,
        position=to_metres(numbers(reading.position_mm)),
        velocity=to_metres(numbers(state.velocity_mm_s)),
        wrist=w_last(numbers(reading.wrist)),
        base=numbers(reading.base),
        orders=orders or orders_to_message(state.orders),
        zeroed=reading.zeroed,
        fault=reading.faults.get(0, ""),
    )


def state_from_message(
    message: msg.HandState, orders: Action | None = None, signalled: bool = False
) -> HandState:
    """`orders` are the message's own, for a caller that has converted them already."""
    reading = Reading(
        joint_tensor(to_millimetres(message.position)),
        zeroed=message.zeroed,
        faults={0: message.fault} if message.fault else {},
        wrist=si_tensor(w_first(message.wrist)),
        base=si_tensor(message.base),
    )
    velocity = joint_tensor(to_millimetres(message.velocity))
    orders = orders or orders_from_message(message.orders)
    return HandState(message.tick, reading, velocity, _contact(signalled), orders)


def world_to_message(world: WorldState, hand: msg.HandState) -> msg.WorldState:
    things = [
        msg.Thing(
            name=name,
            pose=w_last(numbers(thing.pose)),
            box=numbers(None if thing.box is None else thing.box.flatten(1)),
            joints=_quantities_to_messages(thing.joints),
            signals=_quantities_to_messages(thing.signals),
        )
        for name, thing in world.things.items()
    ]
    return msg.WorldState(
        hand=hand,
        things=things,
        robot=world.robot,
        arm=world.arm or "",
        ee=w_last(numbers(world.ee)),
    )


class LeftOutError(BaseException):
    """A thing was looked at that was not asked for. No user's goal is to catch this."""


def world_from_message(message: msg.WorldState, left_out: Sequence[str] = ()) -> WorldState:
    named = {thing.name: thing for thing in message.things} | dict.fromkeys(left_out)
    things = OnDemand(named, lambda name: _thing_from_message(named[name]))
    hand, ee = state_from_message(message.hand), si_tensor(w_first(message.ee))
    return WorldState(hand, things, message.robot, message.arm or None, ee)


def _thing_from_message(thing: msg.Thing | None) -> Thing:
    if thing is None:
        raise LeftOutError
    box = si_tensor(thing.box)
    return Thing(
        si_tensor(w_first(thing.pose)),
        None if box is None else box.view(1, 2, 3),
        _quantities_from_messages(thing.joints),
        _quantities_from_messages(thing.signals),
    )


@cache
def _contact(signal: bool) -> Tensor:
    return torch.full((1, N_DOF), signal)


def _quantities_to_messages(quantities: Mapping[str, Quantity]) -> list[msg.Quantity]:
    return [
        msg.Quantity(
            name=name,
            now=float(quantity.now),
            histories=[
                msg.History(
                    since=span,
                    first=float(past.first),
                    low=float(past.low),
                    high=float(past.high),
                    losses=int(past.losses),
                )
                for span, past in quantity.since.items()
            ],
        )
        for name, quantity in quantities.items()
    ]


def _quantities_from_messages(messages: Sequence[msg.Quantity]) -> dict[str, Quantity]:
    def one(value: float) -> Tensor:
        return torch.from_numpy(np.array([value]))

    return {
        quantity.name: Quantity(
            one(quantity.now),
            {
                past.since: History(
                    one(past.first), one(past.low), one(past.high), one(past.losses)
                )
                for past in quantity.histories
            },
        )
        for quantity in messages
    }
