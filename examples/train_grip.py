"""Learn to hold a bottle gently, and then run the policy through the ROS action run_task.

./run python examples/train_grip.py
"""

import json
import os
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import learned_grip
import torch
from pydantic import TypeAdapter

from cartesian_hand_ros.goals import AnyGoal
from cartesian_hand_ros.results import RunResult
from cartesian_hand_ros.ros.bringup import command, nodes, running
from cartesian_hand_ros.ros.client import send
from cartesian_hand_ros.sim import Environment

ENVS, ELITE, GENERATIONS = 96, 12, 6
GOALS = [
    {"stereotype": "contacts_alive", "object_name": "bottle", "gripper": "base"},
    {"stereotype": "contact_force_below", "object_name": "bottle", "max_force": 60},
]


def train() -> torch.Tensor:
    """The cross-entropy method: each env tries weights of its own, and the best set the next."""
    env = Environment("bottle", ENVS, goals=TypeAdapter(list[AnyGoal]).validate_python(GOALS))
    mean, spread = torch.zeros(learned_grip.SHAPE), torch.ones(learned_grip.SHAPE)
    for generation in range(GENERATIONS):
        weights = mean + spread * torch.randn(ENVS, *learned_grip.SHAPE)
        now = env.reset()
        for _ in range(round(learned_grip.SECONDS * env.hand.control_hz)):
            now = env.step(learned_grip.act(weights, now.observation))
        # The reward may look at the world. The policy may not, since a real hand has none.
        peak = now.world.things["bottle"].signals["base_force"].since["flow"].high
        held = now.satisfied[:, 0]
        elite = weights[torch.where(held, -peak, -torch.inf).topk(ELITE).indices]
        mean, spread = elite.mean(0), elite.std(0)
        print(f"generation {generation}: {now.satisfied.all(1).sum()} of {ENVS} meet both goals")
    return mean


def run_over_ros(weights: torch.Tensor) -> RunResult:
    action = {
        "stereotype": "learned_grip",
        "name": "grip",
        "extra_parameters": {"weights": weights.flatten().tolist()},
    }
    flow = {"task": {"name": "gentle_grip", "actions": [action], "goals": GOALS}}
    # A folder and names of its own keep it away from your tasks, and from any running hand.
    with TemporaryDirectory() as home:
        os.environ["CARTESIAN_HAND_HOME"] = home
        Path(home, "tasks").mkdir()
        shutil.copy(learned_grip.__file__, Path(home, "tasks"))
        namespace = f"example_{os.getpid()}"
        private = ["/clock:=clock", "/tf:=tf", "/tf_static:=tf_static"]
        specs = nodes({"namespace": namespace, "speed": "0"})
        with running([command(node, private) for node in specs]):
            return send(flow=json.dumps(flow), scene="bottle", namespace=namespace, wait_s=120)


if __name__ == "__main__":
    torch.set_num_threads(1)
    torch.manual_seed(0)
    result = run_over_ros(train())
    print(*(goal.message for goal in result.goals), sep="\n")
    print("run_task succeeded" if result.success else f"run_task failed: {result.reason}")
    sys.exit(0 if result.success else 1)
