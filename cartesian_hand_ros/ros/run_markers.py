"""A run as markers: its row, its goals, and what each action's `visualization_config` asks for."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from math import cos, sin, tau

import torch
from pydantic import BaseModel
from rclpy.node import Node
from visualization_msgs.msg import Marker

from ..errors import HandError
from ..flow.plan import Plan, Step
from ..flow.run import Run
from ..goals import Goal
from ..goals.inside import Inside
from ..goals.on_top import OnTop
from ..goals.pose import PoseGoal
from ..world import WorldState
from .markers import Canvas, Numbers, marker, points
from .remote import RemoteHand
from .serving import prefix_setting
from .state_messages import numbers

MET, UNMET, PLAIN, TARGET = (0.1, 0.8, 0.2), (0.9, 0.1, 0.1), (1, 1, 1, 1), (0.2, 0.7, 1, 1)
SHEER = 0.35
TEXT_M, LINE_M, AXIS_M, THINNEST_M = 0.012, 0.001, 0.03, 0.001
CAPTION_ABOVE_M, CAPTION_AHEAD_M = 0.08, 0.1  # of the mount, clear of the raised aux gripper
PATH_POINTS, SPOKES = 16, 12


class RunMarkers:
    """Draws between ticks, and only while someone looks."""

    def __init__(self, node: Node, hand: RemoteHand) -> None:
        self._node, self._hand, self._canvas = node, hand, Canvas(node)
        self._mount = f"{prefix_setting(node)}mount"
        self._drawing = False

    def update(self, run: Run, plan: Plan, last: bool = False) -> None:
        if self._canvas.watched() if last else not self._drawing and self._canvas.due():
            self._drawing = True
            self._node.executor.create_task(self._draw, run, plan)

    async def _draw(self, run: Run, plan: Plan) -> None:
        world = None
        with suppress(HandError):
            world = await self._hand.observe()
        self._drawing = False
        frame = plan.rig.cell.world_frame if plan.rig.cell else "world"
        self._canvas.show(run_markers(run, plan, world, self._mount), frame)


def run_markers(run: Run, plan: Plan, world: WorldState | None, mount: str) -> Iterator[Marker]:
    """Without a `world` there is only the row. The last action's goals stay after the end."""
    now = run.progress()
    step = next((each for each in plan.steps if each.config.name == now.action), None)
    endings = [result.reason or "succeeded" for result in run.results()]
    lines: list[tuple[str, str, Numbers]] = [
        ("row", endings[0] if endings else f"{now.action}: {now.row}", PLAIN)
    ]
    goals = [goal for each in ([step] if step else plan.steps[-1:]) for goal in each.goals]
    for goal in [*goals, *plan.task.goals] if world else []:
        # A goal that cannot be judged from here is not drawn. Its verdict is in the result.
        with suppress(Exception):
            assert world
            color = MET if goal.check(world).satisfied[0] else UNMET
            lines.append(("goals", goal.name, (*color, 1)))
            yield from _tolerance(goal, world, (*color, SHEER))
    for index, (group, text, rgba) in enumerate(lines):
        up = (len(lines) - index) * 1.3 * TEXT_M
        place = [-CAPTION_ABOVE_M - up, 0, CAPTION_AHEAD_M]
        line = marker(group, Marker.TEXT_VIEW_FACING, [0, 0, TEXT_M], rgba, place, text=text)
        line.header.frame_id, line.frame_locked = mount, True
        yield line
    if world and step and not endings:
        yield from _asked_for(run, plan, step, world)


def _tolerance(goal: Goal, world: WorldState, rgba: Numbers) -> Iterator[Marker]:
    """The region in which the goal holds."""
    if isinstance(goal, PoseGoal):
        target = numbers(goal.target(world))
        if goal.position_tolerance is not None:
            diameter = max(2 * goal.position_tolerance, THINNEST_M)
            yield marker("goals", Marker.SPHERE, [diameter] * 3, rgba, target)
        if goal.rotation_tolerance is not None:
            # A cone about the target's x, inside which the subject's x has to lie.
            along, across = (AXIS_M * f(goal.rotation_tolerance) for f in (cos, sin))
            turns = (tau * spoke / SPOKES for spoke in range(SPOKES))
            ends = ([along, across * cos(turn), across * sin(turn)] for turn in turns)
            spokes = points(point for end in ends for point in ([0, 0, 0], end))
            yield marker("goals", Marker.LINE_LIST, [LINE_M, 0, 0], rgba, target, points=spokes)
    elif isinstance(goal, Inside | OnTop):
        box = world.thing(goal.object_B_name).box
        assert box is not None
        (low, high), kind = box[0], Marker.CUBE
        centre, size = ((low + high) / 2).tolist(), (high - low).tolist()
        if isinstance(goal, Inside):
            size = [side + 2 * goal.max_offset for side in size]
        else:
            centre[2], size[2] = (
                float(high[2]) + goal.max_vertical_offset / 2,
                goal.max_vertical_offset,
            )
            if goal.horizontal_check_mode == "center_distance":
                kind, size[:2] = Marker.CYLINDER, [2 * goal.max_horizontal_offset] * 2
        yield marker("goals", kind, [max(side, THINNEST_M) for side in size], rgba, centre)


def _asked_for(run: Run, plan: Plan, step: Step, world: WorldState) -> Iterator[Marker]:
    wanted = step.config.visualization_config
    if wanted.enable_target_bounding_box_visualization:
        named = _objects(world, step.performer, *step.goals) or _objects(world, *plan.task.goals)
        for name in named:
            if (box := world.things[name].box) is not None:
                edges = points(_edges(*box[0].tolist()))
                yield marker("target", Marker.LINE_LIST, [LINE_M, 0, 0], TARGET, points=edges)
    if wanted.enable_planner_path_visualization and (path := getattr(run.policy, "path", None)):
        shares = torch.linspace(0, 1, PATH_POINTS, dtype=torch.float64).view(-1, 1, 1)
        line = points(numbers(path(share)[0]) for share in shares)
        yield marker("path", Marker.LINE_STRIP, [2 * LINE_M, 0, 0], TARGET, points=line)
    if wanted.enable_ee_pose_visualization and world.ee is not None:
        for axis in torch.eye(3):
            arrow, rgba = points([[0, 0, 0], (AXIS_M * axis).tolist()]), [*axis.tolist(), 1]
            size = [2 * LINE_M, 4 * LINE_M, 0]
            yield marker("end_effector", Marker.ARROW, size, rgba, numbers(world.ee), points=arrow)


def _objects(world: WorldState, *models: object) -> list[str]:
    """Those that the fields of these actions and goals name."""
    found: list[str] = []
    for field, value in (
        pair for model in models if isinstance(model, BaseModel) for pair in model
    ):
        is_object = isinstance(value, str) and value in world.things and value != world.robot
        found += [value] if is_object and field.endswith("_name") else _objects(world, value)
    return list(dict.fromkeys(found))


def _edges(low: Numbers, high: Numbers) -> Iterator[Numbers]:
    """Both ends of each of a box's twelve."""
    for corner, axis in product(product(*zip(low, high, strict=True)), range(3)):
        if corner[axis] == low[axis]:
            yield corner
            yield [*corner[:axis], high[axis], *corner[axis + 1 :]]
