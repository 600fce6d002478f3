"""The interfaces that the driver and the simulation share, in front of one guarded hand."""

import json
from collections.abc import Callable
from dataclasses import asdict, replace
from time import monotonic, thread_time
from typing import Any

from cartesian_hand import msg
from cartesian_hand.srv import Claim, Describe, ObserveWorld, SetDatum
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from std_srvs.srv import SetBool, Trigger

from ..config import JOINTS
from ..errors import HandError
from ..flow.station import Station
from ..guard import Guard, Lease, RefusedError
from ..model import urdf
from ..policy import Action
from .orphans import Orphans
from .serving import cell_setting, setting, wall_timer
from .spinning import Patient
from .state_messages import (
    joint_tensor,
    numbers,
    orders_from_message,
    orders_to_message,
    state_to_message,
    world_to_message,
)
from .units import to_millimetres, to_stamp

UPKEEP_S = 0.04
VIEWS_REST = 6  # times as long as they took, so that those of a large scene leave time for ticks
# Each command holds all the orders, so one that is lost must not hold back the next.
UNRETRIED = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def rate_setting(node: Node) -> float:
    about = "Ticks a second, at least 10; or 0 for the hand's own"
    return setting(node, "control_hz", 0.0, about, (0, 1000))


def silence_setting(node: Node, default_s: float) -> float:
    about = "Seconds until a silent commander's lease ends"
    return setting(node, "silence_timeout", default_s, about, (0.01, 3600))


class HandServer:
    """Ticks the hand at its control rate, and never waits for a commander.

    A commander that says nothing for `silence_s` loses its lease.
    """

    def __init__(self, node: Node, station: Station, prefix: str, silence_s: float) -> None:
        description = String(data=urdf(station.hand.config, prefix))
        navigation = (cell := cell_setting(node)) and cell.navigation
        self.standalone = setting(
            node, "standalone", not cell, "Publish robot_description; false if an arm's URDF has it"
        )
        self._orphans = navigation and Orphans(node, navigation.action)
        self.node = node
        self.station = station
        self.prefix = prefix
        self.answered = 0  # the newest tick that the commander has answered
        self._silence_s = silence_s
        self._heard = monotonic()
        self._last_command: msg.Orders | None = None
        self._orders: tuple[Action, msg.Orders] | None = None
        self._signals = 0
        self._views_due_s = 0.0
        self._stamp = self.now()
        self._joints = JointState(name=[prefix + name for name in JOINTS])
        self._services: list[Any] = []
        self._group = Patient(self.racing)

        self._state_out = node.create_publisher(msg.HandState, "hand/state", 10)
        self._joints_out = node.create_publisher(JointState, "joint_states", 10)
        self._world_out = node.create_publisher(msg.WorldState, "world/state", 1)
        self._publishers = [self._state_out, self._joints_out, self._world_out]
        if self.standalone:
            self._publishers.append(node.create_publisher(String, "robot_description", LATCHED))
            self._publishers[-1].publish(description)
        self._commands = node.create_subscription(
            msg.HandCommand, "hand/command", self.hear, UNRETRIED
        )
        self.offer(Claim, "hand/claim", self.claim)
        self.offer(Describe, "hand/describe", self.describe)
        self.offer(ObserveWorld, "world/observe", self._observe)
        self.offer(SetDatum, "hand/set_datum", self._set_datum)
        self.offer(SetBool, "hand/torque", self._set_torque)
        self.offer(Trigger, "hand/stop", lambda *_: self.guard.stop())
        self.offer(Trigger, "hand/resume", self._resume)
        self.offer(Trigger, "hand/signal", lambda *_: self.guard.signal())
        self.pace = wall_timer(node, 1 / station.hand.config.control_hz, self.on_pace)
        self._upkeep = wall_timer(node, UPKEEP_S, self.upkeep)

    @property
    def guard(self) -> Guard:
        return self.station.guard

    @property
    def _lease_number(self) -> int:
        return self.guard.lease.number if self.guard.lease else 0

    def offer(self, kind: type, name: str, handle: Callable[[Any, Any], None]) -> None:
        """Serve a request whose response has `success` and `message`, which a HandError fills."""

        def answer(request: Any, response: Any) -> Any:
            try:
                handle(request, response)
                response.success = True
            except HandError as error:
                response.message = str(error)
            return response

        group = None if name == "hand/stop" else self._group
        self._services.append(self.node.create_service(kind, name, answer, callback_group=group))

    def racing(self) -> bool:
        """Ticks follow each other as fast as they can, so that other requests may wait a little."""
        return False

    def close(self) -> None:
        """Halt the hand, say so, and withdraw every interface."""
        self.guard.release("the hand's node shut down")
        self.tick()
        self.station.hand.close()
        for timer in (self.pace, self._upkeep):
            self.node.destroy_timer(timer)
        for service in self._services:
            self.node.destroy_service(service)
        self.node.destroy_subscription(self._commands)
        if self._orphans:
            self._orphans.close()
        for publisher in self._publishers:
            self.node.destroy_publisher(publisher)

    def now(self) -> int:
        """Nanoseconds, for the stamp of the state just read."""
        return self.node.get_clock().now().nanoseconds

    def on_pace(self) -> None:
        self.tick()

    def on_answer(self) -> None:
        """The commander answered a tick. A real hand takes the orders at its next one."""

    def tick(self) -> msg.HandState:
        faults = self.guard.tick().reading.faults
        self._signals += any(numbers(self.guard.state.contact))
        if faults and not self.guard.stopped:
            self.node.get_logger().error(faults[0])
            self.guard.stop(faults[0])
        state = self.publish_state()
        self._joints.header.stamp = state.stamp
        self._joints.position, self._joints.velocity = state.position, state.velocity
        self._joints_out.publish(self._joints)
        return state

    def upkeep(self) -> None:
        if self.guard.lease and monotonic() - self._heard > self._silence_s:
            why = f"{self.guard.lease.commander} was silent for {self._silence_s:g} s"
            self.node.get_logger().warning(f"halting: {why}")
            self.guard.release(why)
        if self._orphans:
            self._orphans.cancel(self._lease_number)
        if monotonic() >= self._views_due_s:
            began_s = thread_time()
            self.publish_views()
            self._views_due_s = monotonic() + VIEWS_REST * (thread_time() - began_s)

    def publish_state(self) -> msg.HandState:
        self._stamp = self.now()
        state = self.state_message()
        self._state_out.publish(state)
        return state

    def publish_views(self) -> None:
        """What is only for onlookers."""
        if self._world_out.get_subscription_count():
            self._world_out.publish(world_to_message(self.station.observe(), self.state_message()))

    def state_message(self) -> msg.HandState:
        guard = self.guard
        if self._orders is None or self._orders[0] is not guard.state.orders:
            self._orders = guard.state.orders, orders_to_message(guard.state.orders)
        state = state_to_message(guard.state, self._orders[1])
        state.stamp, state.signals = to_stamp(self._stamp), self._signals
        state.torque_on, state.stopped = guard.torque_on, guard.stopped
        state.lease = self._lease_number
        state.ended_lease, state.ended_reason = guard.ended_lease, guard.ended
        return state

    def lease(self, number: int) -> Lease:
        if self.guard.lease is None or self.guard.lease.number != number:
            raise RefusedError(f"lease {number} is not in force")
        return self.guard.lease

    def station_for(self, scene: str) -> Station:
        """The station as it would be for a commander that asks for this scene."""
        if scene:
            raise HandError(f"a real hand cannot load the scene {scene!r}")
        return self.station

    def claim(self, request: Claim.Request, response: Claim.Response) -> None:
        if request.release:
            self.lease(request.release)
            self.guard.release()
            return
        self.guard.check_free()
        self.station.restart_as(self.station_for(request.scene))
        self.station.claim(request.commander or "an unnamed commander")
        self._heard = monotonic()
        response.state = self.jumped()

    def describe(self, request: Describe.Request, response: Describe.Response) -> None:
        rig = self.station_for(request.scene).rig()
        response.backend = rig.backend
        response.config = json.dumps(asdict(rig.hand))
        response.scene = rig.scene.model_dump_json() if rig.scene else ""
        response.state = state_to_message(rig.state)

    def hear(self, command: msg.HandCommand) -> None:
        tick = self.guard.state.tick
        try:
            lease = self.lease(command.lease)
            if command.tick > tick:
                raise RefusedError(f"tick {command.tick} has not come yet")
            repeated = 0 < command.tick <= self.answered
            if not repeated and command.orders != self._last_command:
                self.guard.command(lease, orders_from_message(command.orders))
                self._last_command = command.orders
        except RefusedError as error:
            if command.lease != self.guard.ended_lease or not command.lease:
                self.node.get_logger().warning(f"command refused: {error}", throttle_duration_sec=1)
            return
        self._heard = monotonic()
        if repeated:
            self.on_repeat()
            return
        if command.begins_action:
            self.station.begin_action()
        self.answered = command.tick or tick
        self.on_answer()

    def on_repeat(self) -> None:
        """The commander repeated itself, because it is waiting for something."""

    def jumped(self) -> msg.HandState:
        """The state or its commander changed other than by a tick."""
        self.answered, self._last_command = self.guard.state.tick - 1, None  # voids late commands
        return self.publish_state()

    def _observe(self, request: ObserveWorld.Request, response: ObserveWorld.Response) -> None:
        world = self.station.observe()
        wanted = {world.robot, *(request.only or world.things)}
        response.left_out = [name for name in world.things if name not in wanted]
        things = {name: world.things[name] for name in world.things if name in wanted}
        response.world = world_to_message(replace(world, things=things), self.state_message())

    def _set_datum(self, request: SetDatum.Request, response: SetDatum.Response) -> None:
        lease = self.lease(request.lease)
        if request.stops:
            self.guard.set_datum(lease, joint_tensor(to_millimetres(request.stops)))
        else:
            self.guard.keep_datum(lease)
        response.state = self.jumped()

    def _set_torque(self, request: SetBool.Request, _: SetBool.Response) -> None:
        self.guard.set_torque(request.data)

    def _resume(self, *_: object) -> None:
        if faults := self.guard.state.reading.faults:
            raise RefusedError(faults[0])
        self.guard.resume()
