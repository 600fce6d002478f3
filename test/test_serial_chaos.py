"""Seeded sequences of everything that can happen to a real hand."""

import random
from contextlib import suppress

import pytest
from emulated import Bench

from cartesian_hand_ros.config import N_DOF
from cartesian_hand_ros.errors import HandError


@pytest.mark.parametrize("seed", range(16))
def test_no_order_of_commands_faults_and_power_cycles_derails_a_carriage(seed):
    chance = random.Random(seed)
    bench = Bench(zeroed=seed % 4 > 0, seed=seed, control_hz=20).start()
    for servo in bench.emulator.servos:
        servo.wakes = seed % 2

    def command():
        goals = {
            dof: chance.choice([-500, 500, 500, chance.uniform(0, 55)]) for dof in range(N_DOF)
        }
        bench.aim(goals, speed=chance.choice([3, 40, 500]), effort=chance.uniform(0.1, 1))

    def fault():
        which = chance.randrange(100, 107)
        share, seconds = chance.choice([0, 0, 0, 0.3]), chance.choice([0, 0.05, 0.5])
        kinds = [f"lose {share}", f"corrupt {share}", f"delay {share}", f"brownout {seconds}"]
        kinds += [f"unplug {seconds}", *(f"{what} {which}" for what in ("trip", "revive", "bind"))]
        bench.inject(chance.choice(kinds))

    def move_with_the_power_off():
        bench.inject("brownout 1.6")
        for dof, rail in enumerate((51, 64, 64, 51, 51, 64, 64)):
            bench.inject(
                f"push {100 + dof} {chance.choice([0, rail, *[chance.uniform(20, 45)] * 6])}"
            )
        chance.choice([bench.wait, bench.tick])(1.7)

    def restart():
        try:
            bench.start()
        except HandError:  # and the next attempt is by a new process too
            bench.inject("lose 0", "corrupt 0", "delay 0")
            bench.wait(2)
            bench.start()

    def zero():
        bench.run("zero", hand_is_empty=True, seek_speed_mm_s=60)

    def toggle():
        with suppress(HandError):
            bench.guard.set_torque(False)
        bench.tick(0.1)
        bench.guard.set_torque(True)

    events = [command, fault, move_with_the_power_off, restart, toggle, zero]
    for event in chance.choices(events, [12, 8, 2, 2, 1, 0.5], k=30):
        try:
            event()
        except HandError:
            assert bench.fault or bench.guard.stopped
        bench.tick(chance.choice([0.05, 0.4, 1.0]))
        assert not bench.emulator.mechanism.derailed
        if (
            bench.reading.zeroed
            and all(servo.steady for servo in bench.hand.servos)
            and bench.hand.connected
        ):
            assert bench.position == pytest.approx(bench.truth, abs=10)
