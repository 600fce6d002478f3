"""The sim node: a simulated hand and its scene, in place of the driver."""

import math
from collections.abc import Callable

from cartesian_hand import msg
from cartesian_hand.srv import ResetSim, RestoreSnapshot, StepSim, TakeSnapshot
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import TransformStamped
from rclpy.node import Node
from std_srvs.srv import SetBool
from tf2_msgs.msg import TFMessage

from ..backends import open_station
from ..errors import HandError
from ..flow.snapshot import Snapshot
from ..flow.station import Station
from ..guard import RefusedError
from ..scene import load_scene
from ..scene.cell import Cell
from .diagnostics import simulated_health
from .frames import to_transform
from .hand_node import HandServer, rate_setting, silence_setting
from .scene_markers import SceneMarkers, mount_frame
from .served_cell import ServedCell, bolted
from .serving import cell_setting, prefix_setting, serve, setting, wall_timer
from .sim_clock import SimClock
from .state_messages import numbers
from .units import NANOSECONDS

FASTEST_PACE_S = 0.001

CPU = "cpu"  # also for Warp: one env gains nothing from a GPU, and its messages are made here


class SimServer(HandServer):
    """While it is claimed, each tick waits for the commander's answer to the last.

    A run from a reset therefore depends on neither speed, load nor a lost message. At `speed` 0
    only the commander sets the pace; an unclaimed simulation then idles in real time. One that
    follows another's clock keeps to that one's pace instead.
    """

    def __init__(
        self,
        node: Node,
        station: Station,
        prefix: str,
        silence_s: float,
        speed: float,
        cell: Cell | None = None,
    ) -> None:
        station = bolted(station) if cell else station
        self._clock = SimClock(node, station.hand.config.control_hz, self._fall_due)
        self._served = cell and ServedCell(node, station, cell)
        super().__init__(node, station, prefix, silence_s)
        self._unpaced = speed == 0
        self._due = self._answering = False
        self._steps_left = math.inf  # finite while paused
        self._tick_at_upkeep = -1
        self._frames_out = node.create_publisher(TFMessage, "/tf", 10)
        self._markers = SceneMarkers(node, cell.world_frame if cell else "world")
        self._diagnostics_out = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        wall_timer(node, 1.0, self._diagnose)
        period_s = 1 / station.hand.config.control_hz / (speed or 1)
        self.pace.timer_period_ns = round(max(period_s, FASTEST_PACE_S) * NANOSECONDS)
        self.offer(ResetSim, "sim/reset", self._reset)
        self.offer(SetBool, "sim/pause", self._pause)
        self.offer(StepSim, "sim/step", self._step)
        self.offer(TakeSnapshot, "sim/snapshot", self._snapshot)
        self.offer(RestoreSnapshot, "sim/restore", self._restore)

    def close(self) -> None:
        super().close()
        self._clock.close()

    def now(self) -> int:
        return self._clock.at(self.guard.state.tick)

    def on_pace(self) -> None:
        if not self._clock.following:
            self._fall_due()

    def racing(self) -> bool:
        return self._answering and self._unpaced

    def on_answer(self) -> None:
        self._answering = self._steps_left == math.inf
        self._due |= self._unpaced and not self._clock.following
        self._tick_if_ready()

    def on_repeat(self) -> None:
        self._answering = False

    def tick(self) -> msg.HandState:
        self._clock.catch_up(self.guard.state.tick + 1)
        if self._served:
            self._served.before_tick()
        state = super().tick()
        self._clock.publish(state.stamp)
        if self._served:
            self._served.publish_robot(self.now())
        return state

    def upkeep(self) -> None:
        super().upkeep()
        self._answering = False
        if self._tick_at_upkeep == self.guard.state.tick:
            self.publish_state()
        self._tick_at_upkeep = self.guard.state.tick
        self._clock.upkeep()
        if self._served:
            self._served.publish_robot(self.now())  # a paused arm is still there
            self._served.publish_objects(self.now())

    def publish_views(self) -> None:
        super().publish_views()
        if not self._served and self._frames_out.get_subscription_count():
            self._frames_out.publish(TFMessage(transforms=self._frames()))
        self._markers.draw(self.station)

    def station_for(self, scene: str) -> Station:
        return self._fresh(scene, None) if scene else self.station

    def _fresh(self, scene: str, seed: int | None) -> Station:
        hand = self.station.hand
        chosen = load_scene(scene) if scene else self.station.scene
        station = open_station(hand.backend, scene=chosen, hand=hand.config, seed=seed, device=CPU)
        return bolted(station) if self._served else station

    def _fall_due(self) -> None:
        self._due = True
        self._tick_if_ready()

    def _tick_if_ready(self) -> None:
        answered = self.guard.lease is None or self.answered == self.guard.state.tick
        if self._due and answered and self._steps_left:
            self._due = False
            self._steps_left -= 1
            self.tick()

    def _diagnose(self) -> None:
        name = self.node.get_fully_qualified_name().lstrip("/")
        array = DiagnosticArray(status=[simulated_health(name, self.guard)])
        array.header.stamp = self.state_message().stamp
        self._diagnostics_out.publish(array)

    def _frames(self) -> list[TransformStamped]:
        world = self.station.observe()
        frames = [
            to_transform(self.now(), "world", self.prefix + name, numbers(thing.pose))
            for name, thing in world.things.items()
            if name != world.robot
        ]
        if self.standalone:
            frames.append(mount_frame(world, self.prefix, self.now()))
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
        if setting(self, "port", "", "Must be empty, since a port is for the serial backend"):
            raise HandError(f"port is for backend:=serial, but this is the simulation {backend}")
        station = open_station(
            backend,
            scene=setting(self, "scene", "bottle", "A scene's name, or its file"),
            hand=setting(self, "hand", "sim", "The hand to simulate"),
            control_hz=rate_setting(self) or None,
            device=CPU,
        )
        speed = setting(self, "speed", 1.0, "1 is real time; 0 is as fast as the commander answers")
        prefix = prefix_setting(self)
        silence_s = silence_setting(self, 5.0)
        about = "A cell's file, whose arm, Nav2 and perception to stand in for; empty for none"
        cell = cell_setting(self, "serve_cell", about)
        self._server = SimServer(self, station, prefix, silence_s, speed, cell)
        self.get_logger().info(f"simulating {station.hand.config.name} on {station.hand.backend}")

    def wind_down(self, _: Callable[[], None]) -> None:
        self._server.close()


def main() -> int:
    return serve(Sim)
