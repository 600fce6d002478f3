"""The sim node: a simulated hand and its scene, in place of the driver."""

import math
from collections.abc import Callable

from cartesian_hand import msg
from cartesian_hand.srv import ResetSim, RestoreSnapshot, StepSim, TakeSnapshot
from geometry_msgs.msg import Quaternion, Transform, TransformStamped, Vector3
from rclpy.node import Node
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Header
from std_srvs.srv import SetBool
from tf2_msgs.msg import TFMessage

from ..backends import open_station
from ..errors import HandError
from ..flow.snapshot import Snapshot
from ..flow.station import Station
from ..guard import RefusedError
from ..scene import load_scene
from .hand_node import HandServer
from .serving import serve, setting
from .state_messages import numbers
from .units import NANOSECONDS, to_stamp

FASTEST_PACE_S = 0.001


class SimServer(HandServer):
    """While it is claimed, each tick waits for the commander's answer to the last.

    A run from a reset therefore depends on neither speed, load nor a lost message. At `speed` 0
    only the commander sets the pace; an unclaimed simulation then idles in real time.
    """

    def __init__(
        self, node: Node, station: Station, prefix: str, silence_s: float, speed: float
    ) -> None:
        super().__init__(node, station, prefix, silence_s)
        self._unpaced = speed == 0
        self._due = False
        self._steps_left = math.inf  # finite while paused
        self._tick_at_upkeep = self._tick_of_world = -1
        self._clock_out = node.create_publisher(Clock, "/clock", 10)
        self._frames_out = node.create_publisher(TFMessage, "/tf", 10)
        period_s = 1 / station.hand.config.control_hz / (speed or 1)
        self.pace.timer_period_ns = round(max(period_s, FASTEST_PACE_S) * NANOSECONDS)
        self.offer(ResetSim, "sim/reset", self._reset)
        self.offer(SetBool, "sim/pause", self._pause)
        self.offer(StepSim, "sim/step", self._step)
        self.offer(TakeSnapshot, "sim/snapshot", self._snapshot)
        self.offer(RestoreSnapshot, "sim/restore", self._restore)

    def now(self) -> int:
        return round(self.guard.state.tick * NANOSECONDS / self.station.hand.config.control_hz)

    def on_pace(self) -> None:
        self._due = True
        self._tick_if_ready()

    def on_answer(self) -> None:
        self._due |= self._unpaced
        self._tick_if_ready()

    def on_repeat(self) -> None:
        # It may be waiting for a verdict on this very tick.
        if self._tick_of_world != self.guard.state.tick:
            self._tick_of_world = self.guard.state.tick
            self.publish_world()

    def tick(self) -> msg.HandState:
        state = super().tick()
        self._clock_out.publish(Clock(clock=state.stamp))
        return state

    def upkeep(self) -> None:
        super().upkeep()
        if self._tick_at_upkeep == self.guard.state.tick:
            self.publish_state()
        self._tick_at_upkeep = self.guard.state.tick
        if self._frames_out.get_subscription_count():
            self._frames_out.publish(TFMessage(transforms=self._frames()))

    def station_for(self, scene: str) -> Station:
        return self._fresh(scene, None) if scene else self.station

    def _fresh(self, scene: str, seed: int | None) -> Station:
        hand = self.station.hand
        chosen = load_scene(scene) if scene else self.station.scene
        return open_station(hand.backend, scene=chosen, hand=hand.config, seed=seed)

    def _tick_if_ready(self) -> None:
        answered = self.guard.lease is None or self.answered == self.guard.state.tick
        if self._due and answered and self._steps_left:
            self._due = False
            self._steps_left -= 1
            self.tick()

    def _frames(self) -> list[TransformStamped]:
        header = Header(stamp=to_stamp(self.now()), frame_id="world")
        frames = []
        world = self.station.observe()
        for name, thing in world.things.items():
            if thing.pose is not None and name != world.robot:
                x, y, z, w, i, j, k = numbers(thing.pose)
                transform = Transform(
                    translation=Vector3(x=x, y=y, z=z), rotation=Quaternion(x=i, y=j, z=k, w=w)
                )
                child = self.prefix + name
                frames.append(
                    TransformStamped(header=header, child_frame_id=child, transform=transform)
                )
        return frames

    def _reset(self, request: ResetSim.Request, _: ResetSim.Response) -> None:
        fresh = self._fresh(request.scene, None if request.seed < 0 else request.seed)
        self.guard.release("the simulation was reset")
        self.station.restart_as(fresh)
        self.jumped()

    def _pause(self, request: SetBool.Request, _: SetBool.Response) -> None:
        self._steps_left = 0 if request.data else math.inf

    def _step(self, request: StepSim.Request, _: StepSim.Response) -> None:
        if self._steps_left == math.inf:
            raise RefusedError("the simulation is running; call sim/pause first")
        self._steps_left += request.ticks

    def _snapshot(self, _: TakeSnapshot.Request, response: TakeSnapshot.Response) -> None:
        response.snapshot.frombytes(self.station.snapshot().encode())

    def _restore(
        self, request: RestoreSnapshot.Request, response: RestoreSnapshot.Response
    ) -> None:
        if self.guard.lease and self.guard.lease.number != request.lease:
            raise RefusedError(f"the hand is busy with {self.guard.lease.commander}")
        self.station.restore(Snapshot.decode(bytes(request.snapshot), "the snapshot"))
        response.state = self.jumped()


class Sim(Node):
    def __init__(self) -> None:
        super().__init__("sim")
        backend = setting(self, "backend", "mujoco", "What steps the physics")
        if backend == "serial":
            raise HandError("the serial backend is the driver node's")
        station = open_station(
            backend,
            scene=setting(self, "scene", "bottle", "A scene's name, or its file"),
            hand=setting(self, "hand", "sim", "The hand to simulate"),
            control_hz=setting(self, "control_hz", 0.0, "Ticks a second; 0 for the hand's own")
            or None,
        )
        speed = setting(self, "speed", 1.0, "1 is real time; 0 is as fast as the commander answers")
        if not 0 <= speed < math.inf:
            raise HandError(f"speed must be 0 or more, got {speed}")
        prefix = setting(self, "prefix", "", "Put before every joint and frame name")
        silence_s = setting(
            self, "silence_timeout", 5.0, "Seconds until a silent commander's lease ends"
        )
        self._server = SimServer(self, station, prefix, silence_s, speed)
        self.get_logger().info(f"simulating {station.hand.config.name} on {station.hand.backend}")

    def wind_down(self, _: Callable[[], None]) -> None:
        self._server.close()


def main() -> int:
    return serve(Sim)
