"""The emulator has the hazards of the real servos, and Feetech's own SDK can talk to it."""

import pytest
import scservo_sdk
from emulated import Bench, emulating, on_terminal
from hypothesis import given
from hypothesis import strategies as st

from cartesian_hand_ros.cli import main
from cartesian_hand_ros.emulator.mechanism import READY_MM
from cartesian_hand_ros.errors import HandError
from cartesian_hand_ros.hardware import registers as reg
from cartesian_hand_ros.hardware.packets import Alarm, Instruction, Packet, split


def push(bench, servo_id, counts, torque):
    """Drive a servo with no guard."""
    bus = bench.bus()
    here = bus.memories([servo_id])[servo_id].get(reg.POSITION)
    bus.write(servo_id, reg.TORQUE_ON.address, b"\1" + reg.order(200, here + counts, torque, 100))

    def read(register):
        return bus.memories([servo_id])[servo_id].get(register)

    return read


def test_feetechs_sdk_pings_reads_writes_and_sync_reads(tmp_path):
    with on_terminal(tmp_path / "hand") as emulator:
        port = scservo_sdk.PortHandler(str(tmp_path / "hand"))
        assert port.openPort()
        port.setPacketTimeout = lambda _: port.setPacketTimeoutMillis(10_000)
        sdk = scservo_sdk.protocol_packet_handler(port, 0)
        assert sdk.ping(100) == (6922, scservo_sdk.COMM_SUCCESS, 0)
        assert sdk.read1ByteTxRx(103, 62) == (114, scservo_sdk.COMM_SUCCESS, 0)
        assert sdk.write2ByteTxRx(101, 42, sdk.scs_toscs(-1412, 15)) == (
            scservo_sdk.COMM_SUCCESS,
            0,
        )
        assert emulator.servos[1].memory.get(reg.GOAL) == -1412
        assert sdk.regWriteTxRx(102, 44, 2, [7, 1]) == (scservo_sdk.COMM_SUCCESS, 0)
        assert sdk.read2ByteTxRx(102, 44)[0] == 500
        assert sdk.action(102) == scservo_sdk.COMM_SUCCESS
        assert sdk.read2ByteTxRx(102, 44)[0] == 263
        group = scservo_sdk.GroupSyncRead(sdk, 56, 6)
        for servo in emulator.servos:
            group.addParam(servo.id)
        assert group.txRxPacket() == scservo_sdk.COMM_SUCCESS
        angles = [group.getData(servo.id, 56, 2) for servo in emulator.servos]
        assert angles == [servo.shaft % 4096 for servo in emulator.servos]
        port.closePort()


def test_a_goal_past_the_end_of_the_rail_derails():
    bench = Bench()
    push(bench, 100, -1000, 300)
    bench.wait(1)
    assert bench.emulator.status()["derailed"] == ["base_jaw"]
    assert bench.truth[0] == pytest.approx(42.5 + 1000 / 81.487, abs=0.1)


@pytest.mark.parametrize(("register", "counts_s2"), [(25, 2500), (100, 10_000), (0, 25_400)])
def test_the_acceleration_register_is_obeyed(register, counts_s2):
    bench = Bench()
    servo = bench.emulator.servos[1]
    start, order = servo.shaft, reg.order(register, servo.shaft % 4096 + 2000, 500, 136)
    bench.bus().write(101, reg.TORQUE_ON.address, b"\1" + order)
    bench.wait(0.2)
    assert servo.shaft - start == pytest.approx(counts_s2 * 0.2**2 / 2, rel=0.12)


def test_torque_on_jumps_to_the_stale_goal():
    bench = Bench()
    bench.bus().write(101, reg.GOAL_SPEED.address, reg.GOAL_SPEED.encode(100))
    bench.bus().write(101, reg.TORQUE_ON.address, b"\1")
    bench.wait(1)
    assert bench.emulator.servos[1].memory.get(reg.POSITION) == pytest.approx(0, abs=2)
    assert bench.truth[1] > READY_MM[1] + 5


def test_overload_latches_until_the_torque_is_switched_off_and_on():
    bench = Bench("bottle")
    read, bus = push(bench, 100, 4000, 550), bench.bus()
    bench.wait(3)
    bus.write(100, reg.TORQUE_ON.address, b"\1")
    assert (read(reg.TORQUE_ON), bus.ping(100).code) == (0, Alarm.OVERLOAD)
    for value in (b"\0", b"\1"):
        bus.write(100, reg.TORQUE_ON.address, value)
    assert (read(reg.TORQUE_ON), bus.ping(100).code) == (1, 0)


def test_an_unprotected_squeeze_overheats_in_about_two_minutes():
    bench = Bench("bottle", control_hz=10)
    bench.inject("heat 100 40")
    read = push(bench, 100, 4000, 400)
    bench.wait(100)
    assert (read(reg.CURRENT), read(reg.STATUS)) == (388, 0)
    bench.wait(20)
    assert (read(reg.TORQUE_ON), read(reg.STATUS)) == (0, Alarm.OVERHEAT)


def test_a_setting_outlasts_the_power_only_if_it_was_unlocked():
    bench = Bench()
    bus = bench.bus()
    bus.write(101, reg.LOCK.address, b"\0")
    for old, new in ((100, 1), (101, 2)):
        bus.write(old, reg.ID.address, bytes([new]))
    assert bus.answering([1, 2, 100, 101]) == {1, 2}
    bench.inject("brownout 0")
    assert bus.answering([1, 2, 100, 101]) == {100, 2}


packets = st.builds(
    Packet,
    st.sampled_from([100, 101, 254]),
    st.sampled_from(list(Instruction)) | st.integers(0, 255),
    st.lists(st.integers(0, 8) | st.integers(0, 101) | st.integers(0, 255), max_size=20).map(bytes),
).map(Packet.encode)


@given(st.lists(packets | st.binary(max_size=8), max_size=12))
def test_no_stream_crashes_the_emulator(chunks):
    emulator = Bench(zeroed=False).emulator
    for chunk in chunks:
        emulator.receive(chunk)
        emulator.step()
    emulator.idle()
    for servo in emulator.servos:
        servo.memory.set(reg.ID, 100 if servo is emulator.servos[6] else 1)
    (reply,) = emulator.receive(Packet(100, Instruction.PING).encode())
    assert split(reply)[0][0].servo_id == 100


@pytest.mark.parametrize("line", ["", "lose", "lose 2", "lose nan", "kill 7", "unplug -1", "x 1"])
def test_a_bad_fault_is_refused(line):
    with pytest.raises(HandError, match="choose from lose SHARE"):
        Bench().inject(line)


def test_the_command_starts_ready_and_takes_its_link_away(tmp_path):
    link = tmp_path / "hand"
    link.symlink_to(tmp_path / "left by an emulator that was killed")
    with emulating(link, "--fault", "heat 100 50") as ask:
        assert link.is_char_device()
        assert ask()["position_mm"] == pytest.approx(READY_MM, abs=0.02)
        assert ask()["degrees"][0] > 45
        assert "cannot inject" in ask("explode")["error"]
    assert not link.is_symlink()


def test_the_link_replaces_no_file(write, capsys):
    path = write("notes", "mine")
    assert main(["emulate", "--link", str(path)]) == 2
    assert "File exists" in capsys.readouterr().err
    assert path.read_text() == "mine"
