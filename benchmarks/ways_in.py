"""Small and large jobs through each way in, against the same job as a warm call from Python."""

import json
import sys
from collections.abc import Iterator
from functools import partial

from browser import User, chromium, studio
from cartesian_hand import srv
from flow_kit import box, on_top
from ros_domain import Domain

from cartesian_hand_ros import backends, tasks
from cartesian_hand_ros.flow.job import Job
from cartesian_hand_ros.home import home, save

from . import QUIET, Figure, at_most, best, command, noted

ROUNDS = 2
STACKED = on_top("cube_0", "cube_1")


def write(folder: str, name: str, content: object) -> str:
    save(home() / folder / f"{name}.yaml", json.dumps(content).encode(), overwrite=True)
    return name


def flow(name: str, scene: str, actions: list[dict]) -> str:
    named = [action | {"name": f"step_{index}"} for index, action in enumerate(actions)]
    return write("flows", name, {"scene": scene, "task": {"name": name, "actions": named}})


def waits(count: int) -> str:
    wait = {"stereotype": "wait", "extra_parameters": {"seconds": 0.1}}
    return flow(f"{count}_actions", "empty", [wait] * count)


def stacking(count: int) -> str:
    """One cube goes on another, and the rest lie in rows behind them."""
    places = [(0.4, -0.2), (0.4, 0.0)]
    places += [(0.6 + n // 10 * 0.05, n % 10 * 0.05) for n in range(count - 2)]
    cubes = {f"cube_{n}": box([0.03] * 3, *place) for n, place in enumerate(places)}
    scene = {"version": 1, "robot": "arm", "arm": {"position": [0.3, 0, 0.15]}, "floor": 0}
    name = write("scenes", f"{count}_objects", scene | {"objects": cubes})
    pick = {"stereotype": "pick", "extra_parameters": {"object_name": "cube_0"}}
    return flow(name, name, [pick, {"stereotype": "place", "goal_config": STACKED}])


def from_python(job: str) -> float:
    [result] = backends.run(job)
    assert result.success, result.reason
    return result.seconds


def over_ros(warm: dict[str, float]) -> Iterator[Figure]:
    def run(job: str, scene: str) -> None:
        result = ros.run(job, scene=scene)
        assert result.success, result.reason

    def check() -> None:
        assert ros.call(srv.CheckGoal, "check_goal", goal=json.dumps(STACKED)).satisfied

    with Domain(home()) as ros:
        ros.start(speed=0, extra=QUIET, cold=True)
        ros.run("base_grasp")
        for job, baseline in warm.items():
            [taken] = best(partial(run, job, Job.named(job).scene), rounds=ROUNDS)
            yield at_most(f"{job}: ROS action at speed:=0 / Python", taken / baseline, 5)
            if job.endswith("objects"):
                yield noted(f"{job}: check_goal, ms", best(check, rounds=30)[0] * 1000)


def in_the_studio(warm: dict[str, float]) -> Iterator[Figure]:
    """From the click to the verdict. Jobs take turns, so that no verdict passes for the next."""

    def run(job: str) -> None:
        user.click(buttons.get(job, job))
        user.sees(f"{job} succeeded")

    buttons = dict(tasks.buttons())
    with chromium() as browser, studio() as url:
        user = User(browser, url)
        user.choose("Speed", "Flat out")
        times = best(*(partial(run, job) for job in warm), rounds=ROUNDS)
    for (job, baseline), taken in zip(warm.items(), times, strict=True):
        yield noted(f"{job}: studio, flat out, seconds", taken)
        yield at_most(f"{job}: the same / Python and a second", taken / (baseline + 1), 2)


def batches() -> Iterator[Figure]:
    words = ["cartesian-hand", "evaluate", "base_grasp", "--min-success=0.99", "--episodes"]
    one, some, many = best(*(command(*words, count) for count in (1, 256, 4096)), rounds=1)
    yield noted("evaluate base_grasp, from the command line: seconds for 1 episode", one)
    yield noted("the same: seconds for 4,096", many)
    growth = (many - one) / (some - one) * 255 / 4095
    yield at_most("the same: cost of an episode among 4,096 / among 256", growth, 1.25)


def measure() -> Iterator[Figure]:
    bare, warm = command(sys.executable, "-c", "import mujoco, torch"), {}
    for job in ["pipette", waits(10), waits(1000), stacking(3), stacking(100)]:
        task_s = from_python(job)
        calls = partial(from_python, job), command("cartesian-hand", "run", job), bare
        warm[job], cold, imports = best(*calls, rounds=ROUNDS)
        yield noted(f"{job}: Python, seconds", warm[job])
        yield noted(f"{job}: Python, times real time", task_s / warm[job])
        added = (cold - warm[job]) / imports
        yield at_most(f"{job}: what the command adds / import torch, mujoco", added, 1.5)
    yield from over_ros(warm)
    yield from in_the_studio(warm)
    yield from batches()
