"""The serial hand against the emulator, in lockstep."""

import pytest
from emulated import Bench, cap_came_off_and_went_back

from cartesian_hand_ros.config import AUX_JAW, BASE_JAW, BASE_LEFT, BASE_RIGHT, N_DOF, Z
from cartesian_hand_ros.errors import HandError
from cartesian_hand_ros.hardware import registers as reg
from cartesian_hand_ros.hardware.floors import measure_floors
from cartesian_hand_ros.hardware.packets import Instruction

WRITES = (Instruction.WRITE, Instruction.SYNC_WRITE)


def gripping(effort=0.3, **config):
    bench = Bench("bottle", **config).start()
    bench.aim({BASE_JAW: 0.0}, speed=30, effort=effort)
    bench.tick(1)
    assert bench.grip() > 10
    return bench


def test_a_tick_is_one_sync_read_and_one_sync_write():
    bench = Bench().start()
    bench.sent.clear()
    bench.tick(0.2)
    assert [packet.code for packet in bench.sent] == [0x82, 0x83] * 10


@pytest.mark.parametrize(("pause_s", "codes"), [(0, [0x83, 0x82]), (0.02, [0x82, 0x83, 0x82])])
def test_a_fast_loop_asks_ahead_and_asks_again_after_a_pause(pause_s, codes):
    bench = Bench(control_hz=200).start()
    bench.aim({BASE_LEFT: 10.0})
    assert not bench.tick(1)
    bench.wait(pause_s)
    bench.sent.clear()
    bench.tick()
    assert [packet.code for packet in bench.sent] == codes
    assert bench.position[BASE_LEFT] == pytest.approx(10, abs=0.05)
    bench.guard.set_torque(False)
    bench.guard.set_torque(True)
    assert not bench.tick(0.1)


def test_cap_finishes_with_replies_lost_corrupt_and_late():
    bench = Bench("bottle")
    bench.inject("lose 0.02", "corrupt 0.02", "delay 0.02")
    result = bench.start().run("cap")
    assert (result.success, result.reason) == (True, "")
    assert cap_came_off_and_went_back(bench.emulator.status())
    missed = sum(servo.missed for servo in bench.hand.servos)
    assert missed / (result.seconds * 50 * N_DOF) == pytest.approx(0.06, abs=0.015)


def test_a_late_reply_is_not_taken_for_a_new_one():
    bench = Bench().start()
    bench.aim({BASE_LEFT: 50.0})
    bench.tick(0.2)
    before, heard_at = bench.position, [servo.heard_at for servo in bench.hand.servos]
    bench.inject("delay 1")
    assert bench.tick(0.2) == ["no servo answers; check the 12 V supply and its cable"]
    assert (bench.position, [servo.heard_at for servo in bench.hand.servos]) == (before, heard_at)


@pytest.mark.parametrize("hz", [10, 50, 200])
def test_a_servo_that_dies_is_named_and_is_not_taken_for_contact(hz):
    bench = Bench("bottle", control_hz=hz).start()
    rows = set()

    def die_on_the_way(run):
        rows.add(run.progress().row)
        if bench.truth[BASE_JAW] < 35:
            bench.inject("kill 100")

    result = bench.run("base_grasp", die_on_the_way)
    assert "servo 100 (base_jaw) does not answer" in result.reason
    assert result.reason.count("servo") == 1
    assert len(rows - {""}) == 1


def test_a_fault_halts_the_other_joints_and_clears_when_its_cause_does():
    bench = Bench().start()
    bench.aim({BASE_LEFT: 0.0}, speed=10)
    bench.inject("kill 105")
    bench.tick(2)
    assert bench.fault == "servo 105 (aux_left_finger) does not answer; check its cable"
    bench.inject("revive 105")
    bench.tick(2)
    assert (bench.fault, bench.reading.zeroed) == ("", True)
    assert bench.truth[BASE_LEFT] > 25


@pytest.mark.parametrize(
    ("fault", "why"),
    [
        ("kill 103", r"no answer from servo 103 \(z_stage\); check the cables"),
        ("duplicate 103 102", "ID 102 are garbled, as when two servos share an ID"),
        ("volts 5", "only 5 V; switch on the 12 V supply"),
        ({reg.MODE: 1}, "servo 104 .* mode 1, .*servo set-up 104"),
        ({reg.MAX_ANGLE: 4095}, "servo 104 .* one turn, .*servo set-up 104"),
        ({reg.PHASE: 0}, "servo 104 .* one turn"),
    ],
)
def test_nothing_is_written_to_a_hand_that_is_not_fit(fault, why):
    bench = Bench()
    if isinstance(fault, str):
        bench.inject(fault)
    else:
        bench.emulator.servos[4].memory.set(*fault.popitem())
    with pytest.raises(HandError, match=why):
        bench.start()
    assert not [packet for packet in bench.sent if packet.code in WRITES]


@pytest.mark.parametrize("seed", range(4))
def test_on_a_bad_bus_the_first_goals_are_where_the_joints_are_and_come_before_torque(seed):
    bench = Bench(seed=seed)
    here = {servo.id: servo.memory.get(reg.POSITION) for servo in bench.emulator.servos}
    bench.inject("lose 0.2")
    bench.start()
    aimed = set()
    for packet in (packet for packet in bench.sent if packet.code in WRITES):
        address, size, *parts = packet.data
        for at in range(0, len(parts), size + 1):
            servo_id, written = parts[at], reg.Memory()
            written.put(address, bytes(parts[at + 1 : at + 1 + size]))
            if address <= reg.GOAL.address < address + size:
                assert written.get(reg.GOAL) == pytest.approx(here[servo_id], abs=2)
                aimed.add(servo_id)
            assert servo_id in aimed or not written.get(reg.TORQUE_ON)
    assert aimed == set(here)


def test_a_servo_that_keeps_an_old_goal_is_not_switched_on(monkeypatch):
    bench = Bench()
    deaf = bench.emulator.servos[Z]
    deaf.memory.set(reg.GOAL, old := deaf.memory.get(reg.POSITION) - 3000)
    receive = bench.emulator.receive

    def forgetting(data):
        replies = list(receive(data))
        deaf.memory.set(reg.GOAL, old)
        return replies

    monkeypatch.setattr(bench.emulator, "receive", forgetting)
    with pytest.raises(HandError, match="did not take its goal"):
        bench.start()
    assert not any(bench.emulator.status()["torque"])


@pytest.mark.parametrize("wakes", [False, True])
def test_torque_off_moved_by_hand_and_on_again_moves_nothing(wakes):
    bench = Bench()
    for servo in bench.emulator.servos:
        servo.wakes = wakes
    before = bench.truth
    bench.start().tick(0.5)
    assert bench.truth == pytest.approx(before, abs=0.05)
    bench.guard.set_torque(False)
    bench.tick(0.2)
    assert not any(bench.emulator.status()["torque"])
    bench.inject("push 100 48", "push 101 5", "push 104 20")
    bench.wait(1.5)
    moved = bench.truth
    assert (*moved[:2], moved[AUX_JAW]) == pytest.approx((48, 5, 20), abs=0.1)
    bench.guard.set_torque(True)
    assert not bench.tick(1)
    assert all(bench.emulator.status()["torque"])
    assert bench.truth == pytest.approx(moved, abs=0.05)
    assert bench.position == pytest.approx(moved, abs=0.05)


def test_torque_off_is_no_success_until_every_servo_has_let_go():
    bench = Bench().start()
    bench.inject("unplug 0.2")
    for _ in range(2):
        with pytest.raises(HandError, match="USB cable"):
            bench.guard.set_torque(False)
    assert all(bench.emulator.status()["torque"])
    bench.tick(1)
    assert not bench.fault
    assert not any(bench.emulator.status()["torque"])


def test_millimetres_are_continuous_through_the_encoders_wrap():
    bench, counts = Bench().start(), []
    for goal in (0.0, 55.0):
        bench.aim(dict.fromkeys(range(N_DOF), goal))
        for _ in range(75):
            assert not bench.tick()
            assert bench.position == pytest.approx(bench.truth, abs=0.02)
            counts += [servo.counts for servo in bench.hand.servos]
    assert min(counts) < -1000
    assert max(counts) > 5000


@pytest.mark.parametrize(("speed", "unit"), [(0.2, 50), (0.75, 50), (20, 50), (20, 25)])
def test_speeds_are_kept_however_coarse_the_servos_unit(speed, unit):
    bench = Bench(speed_unit_counts_s=unit).start()
    bench.aim({BASE_JAW: 0.0}, speed=speed)
    bench.tick(0.3)
    before = bench.truth[BASE_JAW]
    bench.tick(0.6)
    assert (before - bench.truth[BASE_JAW]) / 0.6 == pytest.approx(speed * 50 / unit, rel=0.12)


def test_swapped_fingers_move_the_other_servo():
    bench = Bench(swap_fingers=True).start()
    bench.aim({BASE_LEFT: 20.0})
    bench.tick(1)
    assert bench.truth[BASE_LEFT : BASE_RIGHT + 1] == pytest.approx([27.5, 20], abs=0.1)


def test_a_ten_minute_squeeze_at_full_effort_neither_trips_nor_drops(caplog):
    bench = gripping(effort=1.0, control_hz=10)
    for _ in range(60):
        assert not bench.tick(10)
        assert bench.grip() > 20
    status = bench.emulator.status()
    assert status["trips"] == 0
    assert 55 < status["degrees"][BASE_JAW] < 66
    assert caplog.text.count("servo 100 (base_jaw) is straining") == 1
    bench.aim({BASE_JAW: 40.0}, effort=0.7)
    bench.tick()
    assert bench.emulator.status()["torque"][BASE_JAW] == 700


def test_effort_is_lowered_in_time_on_a_computer_that_misses_most_ticks():
    bench = gripping(effort=0.9)
    for _ in range(20):
        bench.wait(0.14)
        assert not bench.tick()
    status = bench.emulator.status()
    assert (status["trips"], status["torque"][BASE_JAW]) == (0, 400)


def test_a_long_move_keeps_its_full_effort():
    bench = Bench().start()
    bench.aim({Z: 50.0}, speed=10, effort=0.8)
    bench.tick(2)
    assert bench.emulator.status()["torque"][Z] == 800


def test_a_trip_is_a_named_fault_and_the_grip_is_taken_up_again():
    bench = gripping()
    bench.inject("trip 100")
    assert bench.tick(1) == ["servo 100 (base_jaw) reports overload"]
    assert not bench.fault
    assert bench.grip() > 10


def test_a_hot_servo_pauses_the_work_but_keeps_its_grip():
    bench = gripping()
    bench.inject("heat 100 69")
    bench.tick(1)
    assert bench.fault == "servo 100 (base_jaw) is at 69 C; let it cool"
    assert bench.start().fault
    bench.inject("heat 100 66")
    bench.tick(1)
    assert bench.fault
    bench.inject("heat 100 50")
    bench.tick(1)
    assert not bench.fault
    assert bench.emulator.status()["objects"]["bottle"]["base_grip"]["now"] > 10


@pytest.mark.parametrize("event", ["restart", "unplug 1", "brownout 0.5"])
def test_a_grip_outlasts(event):
    bench = gripping()
    if event == "restart":
        bench.sent.clear()
        bench.start()
        assert not [
            p for p in bench.sent if p.code in WRITES and p.data[0] == reg.TORQUE_ON.address
        ]
    else:
        bench.inject(event)
    assert bool(bench.tick(2)) == (event != "restart")
    assert (bench.fault, bench.reading.zeroed) == ("", True)
    assert bench.grip() > 10
    assert bench.position[BASE_JAW] - bench.guard.state.orders.goal_mm[
        0, BASE_JAW
    ] == pytest.approx(2, abs=0.2)


@pytest.mark.parametrize("seed", range(5))
def test_the_last_halt_gets_through_a_bad_bus(seed):
    bench = Bench(seed=seed).start()
    bench.aim(dict.fromkeys(range(N_DOF), 0.0), speed=10)
    bench.tick(0.3)
    before = bench.truth
    bench.inject("lose 0.3")
    bench.guard.release()
    bench.tick()
    bench.hand.close()
    bench.wait(1)
    assert bench.truth == pytest.approx(before, abs=2.2)


def test_without_a_zero_dither_does_not_walk_a_joint_off_its_rail():
    bench = Bench(zeroed=False).start()
    servo, before = bench.emulator.servos[BASE_LEFT], bench.truth[BASE_LEFT]
    sense = servo._position
    servo.read = lambda *span, read=servo.read: (
        servo.memory.set(reg.POSITION, sense() - 1) or read(*span)
    )
    for _ in range(200):
        bench.aim({BASE_LEFT: 100.0})
        bench.tick()
    assert bench.truth[BASE_LEFT] == pytest.approx(before, abs=0.05)


def test_floors_are_measured_without_a_zero_and_without_going_further_out():
    bench = Bench(zeroed=False).start()
    before, furthest, step = bench.truth, bench.truth, bench.emulator.step

    def watch():
        step()
        furthest[:] = map(max, furthest, bench.truth)

    bench.emulator.step = watch
    assert measure_floors(bench.guard) == [30, 30, 30, 30, 30, 30, 30]
    assert furthest == pytest.approx(before, abs=0.2)
    assert bench.truth == pytest.approx(before, abs=0.6)


def test_floors_names_a_joint_that_cannot_move():
    bench = Bench(control_hz=20).start()
    bench.aim({BASE_LEFT: 0.0})
    bench.tick(1.5)
    bench.guard.release()
    with pytest.raises(HandError, match=r"^base_left_finger did not move 5 mm"):
        measure_floors(bench.guard)
