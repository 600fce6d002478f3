"""Sends one goal to `run_task`. It imports no torch, so that it starts quickly."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any
from uuid import uuid4

import rclpy
from action_msgs.msg import GoalStatus
from action_msgs.srv import CancelGoal
from cartesian_hand.action import RunTask
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from ..errors import HandError
from ..results import Progress, RunResult
from .result_messages import progress_from_message, result_from_message

ACCEPT_S = 10.0
GONE_S = 2.0
GREET_S = 0.5
SPIN_S = 0.02
GONE = RunResult(False, False, "", "the executor went away; the hand halts by itself")


def send(
    *,
    task: str = "",
    flow: str = "",
    scene: str = "",
    overrides: tuple[str, ...] = (),
    namespace: str = "",
    wait_s: float = 30.0,
    on_progress: Callable[[Progress], None] = lambda _: None,
    cancelled: Callable[[], bool] = lambda: False,
) -> RunResult:
    """Run a goal to its end, or cancel it once `cancelled()` or anything raises.

    A refusal raises a HandError.
    """
    with own_node("cartesian_hand_send", namespace) as (node, client):
        goal = RunTask.Goal(task=task, flow=flow, scene=scene, overrides=list(overrides))
        return follow_goal(node, client, goal, wait_s, on_progress, cancelled)


@contextmanager
def own_node(name: str, namespace: str) -> Iterator[tuple[Node, ActionClient]]:
    """With its own context and executor, and a client of `run_task`. Signals are left alone."""
    context = rclpy.Context()
    rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
    try:
        node = rclpy.create_node(
            name, context=context, namespace=namespace, start_parameter_services=False
        )
    except rclpy.exceptions.NameValidationException:
        context.shutdown()
        raise HandError(f"{namespace!r} is not a valid ROS namespace") from None
    executor = SingleThreadedExecutor(context=context)
    executor.add_node(node)
    client = ActionClient(node, RunTask, "run_task")
    try:
        yield node, client
    finally:
        client.destroy()
        node.destroy_node()
        context.shutdown()


@contextmanager
def greeting(node: Node, action: str) -> Iterator[Callable[[], bool]]:
    """Yields a test of whether the action's server can answer the node's earlier clients.

    A client can find a server before the server has found it. The goal would then run with its
    acceptance lost. Clients are discovered in order, so an answer to a later one rules that out.
    """
    client = node.create_client(CancelGoal, f"{action}/_action/cancel_goal")
    no_goal = CancelGoal.Request()
    no_goal.goal_info.goal_id.uuid = list(uuid4().bytes)
    asked: dict[Any, float] = {}

    def answered() -> bool:
        if client.service_is_ready() and all(monotonic() - at > GREET_S for at in asked.values()):
            asked[client.call_async(no_goal)] = monotonic()
        return any(question.done() for question in asked)

    try:
        yield answered
    finally:
        node.destroy_client(client)


def follow_goal(
    node: Node,
    client: ActionClient,
    goal: RunTask.Goal,
    wait_s: float,
    on_progress: Callable[[Progress], None],
    cancelled: Callable[[], bool],
) -> RunResult:
    """`cancelled` is called after every spin, so that the caller can attend to other things."""
    name = node.resolve_service_name("run_task")
    feedback: list[Any] = []

    def spin_until(ready: Callable[[], object], seconds: float) -> bool:
        deadline = monotonic() + seconds
        while not ready() and monotonic() < deadline:
            node.executor.spin_once(timeout_sec=SPIN_S)
            while feedback:
                on_progress(progress_from_message(feedback.pop(0).feedback))
            cancelled()
        return bool(ready())

    if not spin_until(lambda: client.server_is_ready() or cancelled(), wait_s):
        raise HandError(f"no executor served {name} within {wait_s:g} s; start one with `up`")
    with greeting(node, name) as answered:
        if not spin_until(lambda: answered() or cancelled(), ACCEPT_S):
            raise HandError(f"{name} did not answer within {ACCEPT_S:g} s")
    if cancelled():
        return RunResult(False, False, "", "cancelled")
    sent = client.send_goal_async(goal, feedback.append)
    with _cancelling_on_error(node, sent):
        if not spin_until(sent.done, ACCEPT_S):
            raise HandError(f"{name} did not take the goal within {ACCEPT_S:g} s")
        handle, cancelling = sent.result(), None
        endings, asked_s, in_doubt = [handle.get_result_async()], monotonic(), False

        def ending() -> Any:
            return next((each.result() for each in endings if each.done()), None)

        while not spin_until(ending, SPIN_S):
            if cancelled() and cancelling is None:
                cancelling = handle.cancel_goal_async()
            if not spin_until(lambda: client.server_is_ready() or ending(), GONE_S):
                return GONE
            # A killed executor looks alive for a while. Its successor knows that the goal is lost.
            in_doubt |= node.count_publishers(f"{name}/_action/status") != 1
            if in_doubt and monotonic() - asked_s > GONE_S:
                endings.append(handle.get_result_async())
                asked_s = monotonic()
    status, result = ending().status, ending().result
    if status == GoalStatus.STATUS_UNKNOWN:
        return GONE
    if result.refused:
        raise HandError(result.reason)
    return result_from_message(result)


@contextmanager
def _cancelling_on_error(node: Node, sent: Any) -> Iterator[None]:
    """Or the hand would go on moving with nobody watching."""
    try:
        yield
    except BaseException:
        node.executor.spin_until_future_complete(sent, GONE_S)
        if sent.done():
            node.executor.spin_until_future_complete(sent.result().cancel_goal_async(), GONE_S)
        raise
