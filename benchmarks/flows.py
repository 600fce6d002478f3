"""What a flow adds to its tasks, and how it grows with its length."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from cartesian_hand_ros import backends, tasks
from cartesian_hand_ros.policy import PolicyRunner

from . import Figure, at_most, best

TASKS = ("base_grasp", "cap", "cap")
RULES = "retry_config: {rules: [{retry_times: 2, rollback_state: true}]}"


def without_a_flow() -> None:
    """The same tasks, in the least loop that can run them."""
    guard = backends.open_station(scene="bottle").guard
    lease, hand = guard.claim("benchmark"), guard.hand.config
    for name in TASKS:
        policy = tasks.make(name, hand, guard.state.reading.position_mm)
        runner = PolicyRunner(policy, hand.control_hz)
        while not runner.finished():
            guard.command(lease, runner.tick(guard.state.reading.position_mm))
            guard.tick()
        assert not runner.failed()


def as_flow(path: Path, actions: list[str]) -> Callable[[], None]:
    lines = [f"  - {{name: step_{index}, {action}}}" for index, action in enumerate(actions)]
    path.write_text("\n".join(["task:", "  name: timed", f"  {RULES}", "  actions:", *lines]))

    def run() -> None:
        [result] = backends.run(path, scene="bottle")
        assert result.success, result.reason

    return run


def measure() -> Iterator[Figure]:
    with TemporaryDirectory() as folder:
        flow = as_flow(Path(folder, "tasks.yaml"), [f"stereotype: {name}" for name in TASKS])
        with_flow, without = best(flow, without_a_flow, rounds=4, clock=time.process_time)
        yield at_most("a flow with goals and snapshots / its tasks alone", with_flow / without, 1.1)

        wait = "stereotype: wait, extra_parameters: {seconds: 0.1}"
        short, long = (as_flow(Path(folder, f"{n}.yaml"), [wait] * n) for n in (100, 1000))
        hundred, thousand = best(short, long, rounds=4, clock=time.process_time)
        yield at_most("a flow of 1,000 actions / one of 100", thousand / hundred, 11)
