"""Moves of the wrist and the base, as a stream of targets that starts where they are."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import torch
from torch import Tensor

from ..errors import HandError
from ..files import Positive
from ..goals import Verdict
from ..policy import Action, Observation, Policy, Report
from ..pose import Pose, angle, distance
from ..scene import Arm
from ..scene.cell import RealArm
from ._standing import Require, sustained
from ._stereotype import Stage, Stereotype

LEVER_M = 0.15  # about the hand's length, by which a turn counts as a distance
ARRIVED_M = 0.0015
PROGRESS_M = 0.0002
BLOCKED_S = 0.4
# The target waits for a wrist that is this far behind, and so never runs away from it.
LEASH_M, LEASH_S = 0.005, 0.3


class Carrier(NamedTuple):
    """The arm, with its present [N, 7] wrist pose and its base's [N, 3] x, y and yaw."""

    arm: Arm | RealArm
    wrist: Tensor
    base: Tensor


def carrier(stage: Stage) -> Carrier:
    scene, reading = stage.scene, stage.state.reading
    arm = stage.cell.arm if stage.cell else scene.arm if scene else None
    if not arm or reading.wrist is None or reading.base is None:
        where = f"the scene {scene.name} has none" if scene else "this hand is on none"
        raise HandError(
            f"this action needs an arm, but {'the cell has none' if stage.cell else where}"
        )
    return Carrier(arm, reading.wrist, reading.base)


def shifted(pose: Tensor, by: Tensor | Sequence[float]) -> Tensor:
    """[N, 7] poses, moved along the world's axes."""
    shift = torch.as_tensor(by, dtype=pose.dtype, device=pose.device)
    return torch.cat([pose[:, :3] + shift, pose[:, 3:]], dim=1)


def upwards(metres: Tensor) -> Tensor:
    return metres[:, None] * metres.new_tensor([0, 0, 1])


def has_rotation(pose: Pose) -> bool:
    return pose.rotation is not None or pose.matrix is not None


def show(pose: Tensor) -> str:
    return f"[{', '.join(f'{number:z.3f}' for number in pose[:3].tolist())}]"


def _gap(a: Tensor, b: Tensor) -> Tensor:
    return distance(a, b) + LEVER_M * angle(a, b)


class TravelState(NamedTuple):
    """[N] each, but for the present pose of the `wrist`."""

    done: Tensor
    failed: Tensor
    share: Tensor  # of the path that the target has covered
    gap_to_beat: Tensor
    stuck_ticks: Tensor
    wrist: Tensor


@dataclass(frozen=True)
class Travel:
    """Follows a path that takes [N] `seconds` and is about [N] `metres` long.

    `path` gives the wrist's target, and perhaps the base's, at an [N, 1] share of the way.
    """

    label: str
    path: Callable[[Tensor], tuple[Tensor, Tensor | None]]
    seconds: Tensor
    metres: Tensor
    control_hz: float
    arrived_m: float = ARRIVED_M
    blocked_s: float = BLOCKED_S

    def initial_state(self, observation: Observation) -> TravelState:
        assert observation.wrist is not None
        zero = torch.zeros_like(self.seconds)
        return TravelState(
            zero.bool(), zero.bool(), zero, zero + torch.inf, zero, observation.wrist
        )

    def step(self, observation: Observation, state: TravelState) -> tuple[Action, TravelState]:
        wrist = observation.wrist
        assert wrist is not None
        seconds = self.seconds.clamp(min=1 / self.control_hz)
        gap = _gap(wrist, self.path(state.share[:, None])[0])
        leash = max(LEASH_M, 2 * self.arrived_m) + LEASH_S * self.metres / seconds
        advances = (state.share < 1) & (gap < leash)
        share = (state.share + advances / (seconds * self.control_hz)).clamp(max=1)

        nearer = gap < state.gap_to_beat
        to_beat = torch.where(nearer, gap - PROGRESS_M, state.gap_to_beat)
        to_beat = torch.where(advances, torch.inf, to_beat)
        stuck_ticks = torch.where(advances | nearer, 0, state.stuck_ticks + 1)
        arrived = (state.share == 1) & (gap <= self.arrived_m)
        failed = ~arrived & (stuck_ticks > self.blocked_s * self.control_hz)

        target, base = self.path(share[:, None])
        action = replace(sustained(observation, self.control_hz), wrist=target, base=base)
        return action, TravelState(arrived | failed, failed, share, to_beat, stuck_ticks, wrist)

    def report(self, state: TravelState, env: int) -> Report:
        reason = ""
        if state.failed[env]:
            at, end = state.wrist[env], self.path(torch.ones_like(state.share[:, None]))[0][env]
            reason = (
                f"COLLISION: {self.label}: the wrist is blocked at {show(at)}, "
                f"{distance(at, end):.3f} m and {angle(at, end):.2f} rad from {show(end)}"
            )
        return Report(self.label, float(state.share[env]), reason)


def reachable(stage: Stage, **poses: Tensor) -> Require:
    """Fails, before anything moves, where one of these [N, 7] wrist poses is out of reach."""
    arm, _, base = carrier(stage)
    mount = base if (frame := stage.state.reading.mount) is None else frame
    excess, worst = torch.stack([arm.overreach(mount, pose) for pose in poses.values()]).max(dim=0)
    bound = "workspace" if isinstance(arm, RealArm) else f"{float(arm.reach):g} m reach"

    def message(env: int) -> str:
        label, pose = list(poses.items())[worst[env]]
        return (
            f"IK_FAIL: the {label} pose {show(pose[env])} is {excess[env]:.3f} m beyond the "
            f"{bound} of {arm.name}"
        )

    return Require(Verdict(excess <= 0, message))


class ArmMotion(Stereotype):
    """An action that may move the wrist."""

    speed: Positive | None = None
    """Of the wrist, in metres per second. By default, and at most, the arm's own."""

    def wrist_speed(self, arm: Arm | RealArm) -> float:
        return min(self.speed or torch.inf, float(arm.speed))

    def straight(self, stage: Stage, label: str, end: Tensor) -> Travel:
        """To the [N, 7] wrist pose `end`, in a line and by the shortest turn."""
        arm, start, _ = carrier(stage)
        turn = angle(start, end)
        seconds = torch.maximum(
            distance(start, end) / self.wrist_speed(arm), turn / float(arm.turn_speed)
        )
        half = (turn[:, None] / 2).clamp(min=1e-6)
        opposed = (start[:, 3:] * end[:, 3:]).sum(dim=1, keepdim=True) < 0
        last = torch.where(opposed, -end[:, 3:], end[:, 3:])

        def path(share: Tensor) -> tuple[Tensor, None]:
            q = ((1 - share) * half).sin() * start[:, 3:] + (share * half).sin() * last
            position = start[:, :3].lerp(end[:, :3], share)
            return torch.cat([position, q / q.norm(dim=1, keepdim=True)], dim=1), None

        leeway = (arm.tolerance, arm.stall_time) if isinstance(arm, RealArm) else ()
        return Travel(label, path, seconds, _gap(start, end), stage.hand.control_hz, *leeway)

    def over(self, stage: Stage, end: Tensor) -> Iterator[Policy]:
        """First rise to the height of `end`, so as not to sweep across the table."""
        wrist = carrier(stage).wrist
        risen = shifted(wrist, upwards((end[:, 2] - wrist[:, 2]).clamp(min=0)))
        yield reachable(stage, rise=risen)
        yield self.straight(stage, "rise", risen)
        yield self.straight(stage, "transit", end)
