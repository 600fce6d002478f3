"""Seven servos on one wire. Bytes go in and come out, and time passes only when it is told to."""

import random
from itertools import zip_longest
from typing import Any

from ..config import EMULATED_HAND, JOINTS
from ..hardware import registers as reg
from ..hardware.packets import BROADCAST, Instruction, Packet, split
from ..scene import Scene
from .mechanism import Mechanism
from .servo import EmulatedServo

MOST_DATA = 244


class Emulator:
    """`lose`, `corrupt` and `delay` are the shares of replies to which that happens."""

    def __init__(self, scene: Scene, step_hz: float = 100.0, seed: int = 0) -> None:
        self.step_s = 1 / step_hz
        self.mechanism = Mechanism(scene, step_hz)
        pairs = zip(EMULATED_HAND.servo_ids, self.mechanism.shafts(), strict=True)
        self.servos = [EmulatedServo(servo_id, shaft) for servo_id, shaft in pairs]
        self.lose = self.corrupt = self.delay = 0.0
        self.seconds = 0.0  # that have passed
        self.unplugged_s = 0.0  # until the adapter is back
        self._random = random.Random(seed)
        self._tail = b""
        self._late: list[bytes] = []

    def step(self) -> None:
        self.mechanism.step([servo.drive() for servo in self.servos])
        for servo, shaft in zip(self.servos, self.mechanism.shafts(), strict=True):
            servo.moved(shaft, self.step_s)
        self.seconds += self.step_s
        self.unplugged_s = max(self.unplugged_s - self.step_s, 0.0)

    def receive(self, data: bytes) -> list[bytes]:
        """The replies. A late one turns up at the worst time: among those to the next request."""
        requests, self._tail = split(self._tail + data)
        replies = []
        for request in requests:
            if answers := self._obey(request):
                replies += self._late
                self._late = []
            replies += filter(None, map(self._mistreat, answers))
        return replies

    def idle(self) -> None:
        """The wire fell silent, so the servos give up on a packet that had begun."""
        self._tail = b""

    def status(self) -> dict[str, Any]:
        """The truth, which no servo could tell."""
        mechanism = self.mechanism
        return {
            "position_mm": list(mechanism.position_mm),
            "derailed": [JOINTS[dof] for dof in sorted(mechanism.derailed)],
            "torque": [servo.drive().torque for servo in self.servos],
            "degrees": [round(servo.degrees, 1) for servo in self.servos],
            "trips": sum(servo.trips for servo in self.servos),
            "objects": mechanism.objects(),
        }

    def _obey(self, request: Packet) -> list[bytes]:
        target, instruction, data = request
        if target == BROADCAST and instruction == Instruction.SYNC_READ:
            reads = (Packet(servo_id, Instruction.READ, data[:2]) for servo_id in data[2:])
            return [reply for read in reads for reply in self._obey(read)]
        if target == BROADCAST and instruction == Instruction.SYNC_WRITE and len(data) > 2:
            size = data[1] + 1
            for at in range(2, len(data) - size + 1, size):
                self._obey(Packet(data[at], Instruction.WRITE, data[:1] + data[at + 1 : at + size]))
            return []
        addressed = [s for s in self.servos if target in (s.id, BROADCAST) and s.awake]
        replies = [reply for servo in addressed if (reply := _execute(servo, request))]
        if not replies or (target == BROADCAST and instruction != Instruction.PING):
            return []
        return [replies[0] if len(replies) == 1 else _collide(replies)]

    def _mistreat(self, reply: bytes) -> bytes:
        chance = self._random.random
        if chance() < self.lose:
            return b""
        if chance() < self.corrupt:
            damaged = bytearray(reply)
            damaged[self._random.randrange(len(reply))] ^= self._random.randrange(1, 256)
            reply = bytes(damaged)
        if chance() < self.delay:
            self._late.append(reply)
            return b""
        return reply


def _execute(servo: EmulatedServo, request: Packet) -> bytes:
    _, instruction, data = request
    servo_id, content = servo.id, b""
    match instruction:
        case Instruction.PING:
            pass
        case Instruction.READ if len(data) == 2 and data[1] <= MOST_DATA:
            content = servo.read(*data)
        case Instruction.WRITE if data:
            servo.write(data[0], data[1:])
        case Instruction.DEFER if data:
            servo.deferred = data
        case Instruction.EXECUTE if servo.deferred:
            servo.write(servo.deferred[0], servo.deferred[1:])
            servo.deferred = b""
        case _:
            return b""
    if instruction > Instruction.READ and not servo.memory.get(reg.REPLY_LEVEL):
        return b""
    return Packet(servo_id, servo.memory.get(reg.STATUS), content).encode()


def _collide(replies: list[bytes]) -> bytes:
    """Whichever servo pulls the wire low wins, so equal replies pass for one."""
    wire = bytearray()
    for at_once in zip_longest(*replies, fillvalue=0xFF):
        wire.append(0xFF)
        for byte in at_once:
            wire[-1] &= byte
    return bytes(wire)
