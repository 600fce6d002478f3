"""What differs from one env to the next: model fields, and the state at the start."""

import math
from collections.abc import Iterator

import mujoco
import numpy as np
from mujoco.batch import MODEL_FIELDS

from ..config import JOINTS, HandConfig
from ..errors import HandError
from ..scene import Scene
from ..scene.objects import THREAD
from .bodies import body_name, floats, joint_scale, quaternion


class Differences:
    """Finds the fields in which a draw's model differs from the nominal one.

    Compiling each draw lets any number in a scene be a range, with no list of what depends on it.
    """

    def __init__(self, nominal: mujoco.MjModel) -> None:
        fields = ((name, getattr(nominal, name, None)) for name in sorted(MODEL_FIELDS))
        self._nominal = {
            name: value.tobytes()
            for name, value in fields
            if isinstance(value, np.ndarray) and value.size
        }

    def of(self, model: mujoco.MjModel) -> Iterator[tuple[str, np.ndarray]]:
        for name, nominal in self._nominal.items():
            if (value := getattr(model, name)).tobytes() != nominal:
                yield name, value


def start_qpos(model: mujoco.MjModel, hand: HandConfig, scene: Scene) -> np.ndarray:
    qpos = model.qpos0.copy()

    def at(joint: str) -> int:
        return int(model.joint(joint).qposadr[0])

    travels = hand.per_joint("travel_mm")
    for name, start, travel in zip(JOINTS, scene.hand.start_positions(), travels, strict=True):
        if start > travel / 1000:
            raise HandError(
                f"scene {scene.name!r} starts {name} at {start:g} m, "
                f"past hand {hand.name!r}'s travel of {travel / 1000:g} m"
            )
        qpos[at(name)] = start
        if name.endswith("_jaw"):
            qpos[at(f"{name}_mirror")] = start
    if arm := scene.arm:
        qpos[at("wrist_x") :][:7] = [*floats(arm.position), *quaternion(arm.rotation)]
    data = mujoco.MjData(model)
    for name, item in scene.objects.items():
        for part_name, part in item.parts.items():
            qpos[at(body_name(name, part_name))] = float(part.start) * joint_scale(item, part)
        if thread := item.thread:
            nut, turns = body_name(name, THREAD), float(thread.start)
            qpos[at(nut) :][:2] = turns * math.tau, turns * float(thread.pitch)
            data.qpos = qpos
            mujoco.mj_kinematics(model, data)
            free = model.jnt_qposadr[model.body(body_name(name)).jntadr[0]]
            qpos[free:][:7] = [*data.body(nut).xpos, *data.body(nut).xquat]
    return qpos
