"""Writes flows and scenes, and runs them with real physics."""

import json

from cartesian_hand_ros import backends

TRAY = {
    "fixed": True,
    "position": [0.4, 0.17, 0.005],
    "shapes": [{"type": "tray", "size": [0.16, 0.2, 0.01]}],
}


def between(low, high):
    return {"min": low, "max": high}


def box(size, x=0.4, y=-0.1, **more):
    return {"position": [x, y, size[2] / 2], "shapes": [{"type": "box", "size": size}]} | more


def act(stereotype, name=None, *, goal=None, rules=None, config=None, **parameters):
    action = {"stereotype": stereotype, "name": name, "extra_parameters": parameters}
    retry = None if rules is None else {"rules": rules}
    return action | {"goal_config": goal, "retry_config": retry} | (config or {})


def grasped(name):
    return {"stereotype": "grasped", "robot_name": "arm", "object_name": name}


def on_top(a, b):
    return {"stereotype": "on_top", "object_A_name": a, "object_B_name": b}


def task_of(row):
    """The source of a task with this one row."""
    return f"""
from ..primitives import Hold, Move, Sequence

def build(hand, start_mm, **_):
    settings = dict(travel_torque=90, approach_torque=90, approach_speed=800)
    return Sequence([{row}], hand=hand, start_mm=start_mm, **settings)
"""


class Bench:
    """After a run, `world` is as it ended and `events` are what the observer was told."""

    def __init__(self, write):
        self._write = write

    def scene(self, objects, **more):
        scene = {"version": 1, "robot": "arm", "arm": {}, "floor": 0, "objects": objects}
        return self._write("scenes/bench.yaml", json.dumps(scene | more))

    def flow(self, actions, **more):
        named = [
            action | {"name": action["name"] or f"step_{n}"} for n, action in enumerate(actions)
        ]
        task = {"name": "trial", "actions": named} | more
        return self._write("flows/trial.yaml", json.dumps({"task": task}, indent=1))

    def batch(self, flow, scene="tabletop", goals=(), each_tick=None, **options):
        def on_tick(run, station):
            self.station = station
            if each_tick:
                each_tick(run, station)

        self.events = []
        flow = self.flow(flow, goals=goals) if isinstance(flow, list) else flow
        return backends.run(
            flow, scene=scene, on_tick=on_tick, task_observer=self.events.append, **options
        )

    def run(self, *args, **options):
        [result] = self.batch(*args, **options)
        return result

    def succeeds(self, *args, **options):
        results = self.batch(*args, **options)
        reasons = [result.reason for result in results if not result.success]
        assert not reasons, reasons
        return results[0]

    @property
    def world(self):
        return self.station.observe()

    def centre(self, name):
        return self.world.thing(name).pose[0, :3].tolist()

    def started(self, env=0):
        return [e.action for e in self.events if e.kind == "action_started" and e.env == env]
