"""What differs from one env to the next: model fields, and the state at the start."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import mujoco
import numpy as np
from mujoco.batch import MODEL_FIELDS

from ..config import JOINTS, HandConfig
from ..errors import HandError
from ..scene import Scene
from ..scene.objects import THREAD
from . import wrist
from .assembly import assemble
from .bodies import body_name, floats, joint_scale, quaternion, scaled_objects
from .threads import threads_of


class Draws(NamedTuple):
    """Each array has N first. `fields` are those of the model in which some env differs."""

    fields: dict[str, np.ndarray]
    qpos: np.ndarray
    threads: np.ndarray  # [N, threads, 2] turns and play
    arms: np.ndarray


def draw_envs(
    hand: HandConfig, scene: Scene, nominal: mujoco.MjModel, seeds: Sequence[int | None]
) -> Draws:
    """Compiling each draw lets any number in a scene be a range, with no list of what depends on
    it. A seed that several envs share is compiled once."""
    arrays = ((name, getattr(nominal, name, None)) for name in sorted(MODEL_FIELDS))
    usual = {
        name: value.tobytes()
        for name, value in arrays
        if isinstance(value, np.ndarray) and value.size
    }
    rows = {seed: row for row, seed in enumerate(dict.fromkeys(seeds))}
    fields: dict[str, np.ndarray] = {}
    starts, threads, arms, scratch = [], [], [], mujoco.MjData(nominal)
    for seed, row in rows.items():
        drawn = scene.draw(seed)
        model = nominal if seed is None else assemble(hand, drawn, nominal.opt.timestep)
        for name, unchanged in usual.items():
            if (values := getattr(model, name)).tobytes() != unchanged:
                if name not in fields:
                    fields[name] = np.repeat(getattr(nominal, name)[None], len(rows), 0)
                fields[name][row] = values
        starts.append(start_qpos(model, hand, drawn, scratch))
        threads.append([(float(t.turns), float(t.play)) for t in threads_of(drawn).values()])
        arms.append(wrist.settings(drawn.arm) if drawn.arm else [])
    order = [rows[seed] for seed in seeds]
    return Draws(
        {name: fields.pop(name)[order] for name in list(fields)},
        np.array(starts)[order],
        np.reshape(threads, (len(rows), len(threads[0]), 2))[order],
        np.array(arms)[order],
    )


def start_qpos(
    model: mujoco.MjModel, hand: HandConfig, scene: Scene, data: mujoco.MjData | None = None
) -> np.ndarray:
    """`data` is scratch space, which costs more to make than all of this."""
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
    data = data or mujoco.MjData(model)
    for name, item in scaled_objects(scene).items():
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
