"""The joints and signals that goals look at, and their history."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import get_args

import numpy as np

from ..config import JOINTS
from ..on_demand import OnDemand
from ..scene import Scene
from ..world import History, Quantity, Span
from .assembly import CONTACTS_PER_PAD
from .bodies import body_name
from .gauges import Gauges
from .stepper import Array, Mask, Stepper
from .threads import Threads, threads_of

LOSS_S = 0.1


class Recorder:
    """Each quantity is a column of [N, columns] arrays, and the hand's joints come first.

    Only the action's extremes are kept up to date. The flow's take them in when an action begins.
    """

    def __init__(self, stepper: Stepper, scene: Scene, threads: Threads, period_s: float) -> None:
        self._stepper, self._threads = stepper, threads
        model, array, objects = stepper.model, stepper.array, scene.objects
        joints = [(name, joint) for name, item in objects.items() for joint in item.joints]
        names = [*JOINTS, *(body_name(*joint) for joint in joints)]
        self._qpos = stepper.data("qpos")
        self._joints = array(np.concatenate([model.joint(name).qposadr for name in names]))
        shape = (stepper.n_envs, 2 * len(objects), 2, CONTACTS_PER_PAD, 3)
        contacts = stepper.data("sensordata")[:, : int(np.prod(shape[1:]))]
        self._normal_forces = contacts.reshape(shape)[..., 0]
        grippers = [(name, gripper) for name in objects for gripper in ("base", "aux")]
        self._gauges = Gauges(stepper, scene)
        keys = [
            *((scene.robot, "joints", joint) for joint in JOINTS),
            *((name, "joints", joint) for name, joint in joints),
            *((name, "signals", f"{gripper}_force") for name, gripper in grippers),
            *((name, "signals", f"{gripper}_grip") for name, gripper in grippers),
            *((name, "signals", "threaded") for name in threads_of(scene)),
            *((name, "signals", "clearance") for name in threads_of(scene)),
            *((name, "signals", signal) for name, signal in self._gauges.signals),
        ]
        self._columns: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
        for column, (thing, kind, name) in enumerate(keys):
            self._columns[thing, kind][name] = column

        def table(value: float = 0.0) -> Array:
            return array(np.full((stepper.n_envs, len(keys)), value))

        self._zero, self._one = table()[:1], table(1.0)[:1]
        self._loss_ticks = table(max(1, round(LOSS_S / period_s)))[:1]
        self.now = table()
        self.now[...] = self._measure()
        # Ticks at zero. What has been zero from the start was never lost.
        self._absent = stepper.xp.where(self.now > 0, table(), table(np.inf))
        self._spans = {
            span: {field: table() for field in History.__slots__} for span in get_args(Span)
        }
        self._action = self._spans["action"]
        self.state = {"now": self.now, "absent": self._absent} | {
            f"{span}_{field}": values
            for span, fields in self._spans.items()
            for field, values in fields.items()
        }
        self.begin("flow", None)

    def _measure(self) -> Array:
        xp, threads = self._stepper.xp, self._threads
        pads = self._normal_forces.sum(-1)
        left, right = pads[:, :, 0], pads[:, :, 1]
        joints = self._qpos[:, self._joints]
        columns = [joints, left + right, xp.minimum(left, right), threads.on, threads.clearance]
        if count := len(self._gauges.signals):
            columns += self._gauges.read(self.now[:, -count:])
        return xp.concatenate(columns, 1)

    def record(self, envs: Mask) -> None:
        put, xp, action = self._stepper.put, self._stepper.xp, self._action
        put(self.now, self._measure(), envs)
        xp.minimum(action["low"], self.now, out=action["low"])
        xp.maximum(action["high"], self.now, out=action["high"])
        put(
            self._absent,
            xp.where(self.now > self._zero, self._zero, self._absent + self._one),
            envs,
        )
        if self._stepper.may_have(lost := self._absent == self._loss_ticks):
            put(action["losses"], action["losses"] + lost, envs)

    def _flow(self) -> dict[str, Array]:
        xp, earlier, action = self._stepper.xp, self._spans["flow"], self._action
        return {
            "first": earlier["first"],
            "low": xp.minimum(earlier["low"], action["low"]),
            "high": xp.maximum(earlier["high"], action["high"]),
            "losses": earlier["losses"] + action["losses"],
        }

    def begin(self, span: Span, envs: Mask) -> None:
        fresh = {"first": self.now, "low": self.now, "high": self.now, "losses": self._zero}
        for name, values in (
            ("flow", fresh if span == "flow" else self._flow()),
            ("action", fresh),
        ):
            for field, target in self._spans[name].items():
                self._stepper.put(target, values[field], envs)

    def quantities(self, unknown: Sequence[int]) -> Callable[[str, str], Mapping[str, Quantity]]:
        """Gives a thing's "joints" or "signals" as they are now, and NaN in the `unknown` envs."""
        xp, to_tensor = self._stepper.xp, self._stepper.to_tensor
        flow, action = self._flow(), self._action
        values = [span[field] for span in (flow, action) for field in ("first", "low", "high")]
        reals = xp.stack([self.now, *values])
        losses = xp.asarray(xp.stack([flow["losses"], action["losses"]]), dtype=xp.int64)
        if unknown:
            reals[:, unknown] = np.nan

        def quantity(column: int) -> Quantity:
            now, *past = map(to_tensor, reals[:, :, column])
            lost = list(map(to_tensor, losses[:, :, column]))
            in_flow, in_action = [*past[:3], lost[0]], [*past[3:], lost[1]]
            return Quantity(now, {"flow": History(*in_flow), "action": History(*in_action)})

        def of(thing: str, kind: str) -> Mapping[str, Quantity]:
            columns = self._columns[thing, kind]
            return OnDemand(columns, lambda name: quantity(columns[name]))

        return of
