"""Emulated hands for tests: one in this process and in lockstep, and one on a pseudo-terminal."""

import json
import subprocess
import threading
from contextlib import contextmanager
from pathlib import Path

import torch

from cartesian_hand_ros.config import EMULATED_HAND, save_offsets
from cartesian_hand_ros.emulator import Emulator, Loopback, Terminal, inject
from cartesian_hand_ros.emulator.mechanism import STOPS
from cartesian_hand_ros.flow.job import Job
from cartesian_hand_ros.flow.plan import plan
from cartesian_hand_ros.flow.run import Run
from cartesian_hand_ros.flow.station import Station
from cartesian_hand_ros.hardware.bus import Bus
from cartesian_hand_ros.hardware.packets import split
from cartesian_hand_ros.hardware.serial_hand import SerialHand
from cartesian_hand_ros.policy import Action
from cartesian_hand_ros.scene import load_scene


def calibrate(home=None):
    save_offsets("emulated", STOPS, home and Path(home, "zero_offsets.json"))


class Tap(Loopback):
    def __init__(self, emulator, sent):
        super().__init__(emulator)
        self.sent = sent

    def write(self, data):
        self.sent += split(data)[0]
        return super().write(data)


class Bench:
    """Nothing waits for the clock. `sent` is every packet that was put on the bus."""

    def __init__(self, scene="empty", zeroed=True, seed=0, **config):
        self.config = EMULATED_HAND.variant(**config)
        self.emulator = Emulator(load_scene(scene), self.config.control_hz, seed)
        self.sent = []
        if zeroed:
            calibrate()

    def bus(self):
        return Bus(Tap(self.emulator, self.sent))

    def start(self):
        """As a new driver process would."""
        self.hand = SerialHand(self.bus(), self.config, self.bus, lambda: self.emulator.seconds)
        self.hand.real_time = False
        self.station = Station(self.hand)
        self.guard = self.station.guard
        return self

    def inject(self, *lines):
        for line in lines:
            inject(self.emulator, line)

    @property
    def truth(self):
        return list(self.emulator.mechanism.position_mm)

    @property
    def reading(self):
        return self.guard.state.reading

    @property
    def position(self):
        return self.reading.position_mm[0].tolist()

    @property
    def fault(self):
        return self.reading.faults.get(0, "")

    def grip(self):
        return self.emulator.status()["objects"]["bottle"]["base_grip"]["now"]

    def aim(self, goals, speed=80.0, effort=0.3):
        orders = self.guard.state.orders
        parts = [orders.goal_mm.clone(), orders.max_speed_mm_s.clone(), orders.effort_limit.clone()]
        for dof, goal in goals.items():
            for part, value in zip(parts, (goal, speed, effort), strict=True):
                part[0, dof] = value
        self.guard.command(self.guard.lease or self.guard.claim("a test"), Action(*parts))

    def tick(self, seconds=None):
        """Ticks for that long, or once. Returns the faults that came up, in order."""
        faults = {}
        with torch.inference_mode():
            for _ in range(round(seconds * self.config.control_hz) if seconds else 1):
                if not self.hand.connected:
                    self.emulator.step()
                faults |= dict.fromkeys(self.guard.tick().reading.faults.values())
        return list(faults)

    def wait(self, seconds):
        """Time passes with nobody on the bus."""
        for _ in range(round(seconds * self.config.control_hz)):
            self.emulator.step()

    def run(self, task, on_tick=None, **overrides):
        self.guard.release()
        running = Run(plan(Job.named(task, overrides), self.station.rig()))
        return self.station.execute(running, on_tick)[0]


@contextmanager
def on_terminal(link, scene="empty"):
    """An emulator that a thread of this process serves at `link`."""
    emulator, done = Emulator(load_scene(scene)), threading.Event()

    def serve():
        while not done.is_set():
            terminal.serve()

    with Terminal(emulator, link) as terminal:
        thread = threading.Thread(target=serve)
        thread.start()
        try:
            yield emulator
        finally:
            done.set()
            thread.join()


@contextmanager
def emulating(link, *words):
    """`cartesian-hand emulate`. Yields a function that sends it a line and returns the truth."""
    command = ["cartesian-hand", "emulate", "--link", str(link), *words]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes) as process:

        def ask(line="status"):
            print(line, file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        try:
            assert str(link) in process.stdout.readline()
            yield ask
        finally:
            process.terminate()


def start_driver(ros, scene="empty", extra=(), only=("driver",), zeroed=True, **arguments):
    """Gives the domain `emulator`, the function of `emulating`."""
    link = ros.home / "hand"
    ros.home.mkdir(exist_ok=True)
    if zeroed:
        calibrate(ros.home)
    ros.emulator = ros._stack.enter_context(emulating(link, "--scene", scene))
    # This names the port under any node name, so that no real adapter is ever searched for.
    extra = ["-p", f"port:={link}", "-p", "silence_timeout:=2.0", *extra]
    ros.start(*only, backend="serial", port=link, extra=extra, **arguments)
    return ros.processes["driver"]


def cap_came_off_and_went_back(status):
    cap = status["objects"]["cap"]
    off = cap["threaded"]["low"] == 0 and cap["clearance"]["high"] > 0.02
    on = cap["threaded"]["now"] == 1 and abs(cap["thread"]["now"]) < 1.57
    return off and on and status["objects"]["bottle"]["base_grip"]["now"] > 0
