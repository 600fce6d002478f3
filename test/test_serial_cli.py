"""The command line on a pseudo-terminal: bench tools, bad set-ups, and whole tasks."""

import errno
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import serial
from emulated import Bench, calibrate, cap_came_off_and_went_back, emulating, on_terminal

from cartesian_hand_ros import backends
from cartesian_hand_ros.cli import main
from cartesian_hand_ros.config import EMULATED_HAND, get_hand, load_offsets
from cartesian_hand_ros.emulator import Loopback, inject
from cartesian_hand_ros.emulator.mechanism import STOPS
from cartesian_hand_ros.errors import HandError
from cartesian_hand_ros.hardware import open_hand, ports
from cartesian_hand_ros.hardware import registers as reg
from cartesian_hand_ros.hardware.serial_hand import SerialHand

MANUAL = Path(__file__).parents[1] / "docs" / "hardware.md"


@pytest.fixture
def link(tmp_path):
    return tmp_path / "hand"


@pytest.fixture
def emulator(link, monkeypatch):
    # Only the emulator's IDs and a few others are scanned for, at a pace that suits a busy machine.
    monkeypatch.setattr("cartesian_hand_ros.hardware.bus.SERVO_IDS", [7, *range(100, 108)])
    monkeypatch.setattr("cartesian_hand_ros.hardware.bus.SCAN_S", 0.1)
    monkeypatch.setattr(ports, "REPLY_S", 0.1)
    with on_terminal(link) as emulator:
        yield emulator


@pytest.fixture
def cli(link, capsys):
    def cli(*words):
        code = main([*words, "--port", str(link)])
        out, err = capsys.readouterr()
        return code, out + err

    return cli


def refusal(cli, *words):
    code, text = cli(*words)
    assert code == 2
    assert text.count("\n") == 1
    return text


def commands(heading):
    """The `cartesian-hand` commands in a section of the manual, as their words."""
    section = MANUAL.read_text().split(f"## {heading}\n")[1].split("\n## ")[0]
    return [line.split() for line in re.findall(r"(?m)^ {4,}cartesian-hand (.*)", section)]


def test_the_manuals_emulator_is_zeroed_over_a_terminal(link):
    emulate, zero = (
        [word.replace("/tmp/hand", str(link)) for word in words]
        for words in commands("The emulator")
    )
    assert emulate[:3] == ["emulate", "--link", str(link)]
    with emulating(link, *emulate[3:]):
        assert main(zero) == 0
    assert [offset % 4096 for offset in load_offsets("emulated")] == pytest.approx(STOPS, abs=8)


def test_the_manual_leads_from_a_new_hand_to_a_first_cap(write, monkeypatch, capsys):
    """In lockstep, which spares the minute and a half that it takes in real time."""
    benches = [Bench(zeroed=False)]
    monkeypatch.setattr(ports, "find_port", lambda: "the emulator")
    monkeypatch.setattr(serial, "Serial", lambda *_, **__: Loopback(benches[-1].emulator))
    monkeypatch.setattr(SerialHand, "real_time", False)
    set_id, set_up, status, floors, *empty, cap, release = commands(
        "From a new hand to a first `cap`"
    )

    def run(words):
        code, (out, err) = main(words), capsys.readouterr()
        assert code == 0, err
        return out

    memory = benches[0].emulator.servos[4].memory
    memory.set(reg.ID, 1)
    memory.set(reg.MAX_ANGLE, 4095)
    run(set_id)
    run(set_up)
    memory.set(reg.ID, 104)  # the emulated hand's IDs do not start at 0
    assert "needs set-up" not in run(status)
    write("hands.yaml", run(floors))
    assert get_hand("emulated").torque_min_to_move == (38,) * 7
    keyboard, terminal = os.openpty()
    with os.fdopen(keyboard, "w") as keys, os.fdopen(terminal) as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        print("y", file=keys, flush=True)
        for words in empty:
            run(words)
        benches.append(Bench("bottle", zeroed=False))  # and so the power was off
        result = json.loads(run([*cap, "--json"]))
        assert (result["backend"], result["verified"]) == ("serial", False)
        assert cap_came_off_and_went_back(benches[-1].emulator.status())
        run(release)
    assert benches[-1].grip() == 0


def test_a_variant_of_a_hand_keeps_its_limits_on_the_bus(emulator, link):
    calibrate()
    hand = get_hand("emulated").variant(travel_mm=40, port=str(link))
    assert backends.run("ready", hand=hand, backend="serial")[0].success
    assert emulator.mechanism.position_mm[:2] == pytest.approx([34, 20], abs=1)


@pytest.mark.parametrize(
    ("changes", "why"),
    [
        ({"travel_mm": 60}, "60 mm would run base_jaw off its 52 mm rail"),
        ({"gear_pitch_diameter_mm": 8}, "gear_pitch_diameter_mm of emulated"),
        ({"first_servo_id": 0}, "emulated has other servos' IDs"),
        ({"name": "sim"}, "exists only in simulation"),
    ],
)
def test_a_variant_that_could_harm_a_real_hand_is_refused(link, changes, why):
    with pytest.raises(HandError, match=why):
        open_hand(get_hand("emulated").variant(**changes), str(link))


def test_a_preset_does_not_undo_the_users_limits(link, write):
    write("hands.yaml", "hands: {emulated: {travel_mm: 20}}")
    with pytest.raises(HandError, match=r"undo what hands\.yaml says of emulated's travel_mm"):
        open_hand(EMULATED_HAND.variant(control_hz=100), str(link))


def test_a_missing_port_and_a_file_that_is_no_port(cli, link):
    assert "does not exist; plug in" in refusal(cli, "servo", "status")
    link.write_text("mine")
    assert "is not a working serial port" in refusal(cli, "servo", "scan")
    assert link.read_text() == "mine"


def test_missing_permission(cli, monkeypatch):
    def deny(*_, **__):  # file modes would not stop a test that runs as root
        raise serial.SerialException(errno.EACCES, "could not open port")

    monkeypatch.setattr(serial, "Serial", deny)
    assert "usermod -aG dialout" in refusal(cli, "servo", "scan")


def test_the_port_is_opened_by_one_program_at_a_time(cli, emulator, link):
    with ports.open_bus(str(link)):
        assert "is in use; stop the driver" in refusal(cli, "servo", "release")


def test_the_adapter_is_found_by_its_lasting_name_and_never_guessed(tmp_path, monkeypatch):
    devices = [SimpleNamespace(device=str(tmp_path / "modem"), vid=1)]
    monkeypatch.setattr(ports, "comports", lambda: devices)
    monkeypatch.setattr(ports, "STABLE_NAMES", tmp_path)
    with pytest.raises(HandError, match="no servo adapter found"):
        ports.find_port()
    (tmp_path / "usb-1a86").symlink_to(tmp_path / "ttyACM0")
    devices.append(SimpleNamespace(device=str(tmp_path / "ttyACM0"), vid=0x1A86))
    assert ports.find_port() == str(tmp_path / "usb-1a86")
    devices.append(SimpleNamespace(device=str(tmp_path / "ttyUSB0"), vid=0x1A86))
    with pytest.raises(HandError, match="several adapters"):
        ports.find_port()


def test_no_power_and_a_wrong_id_block(cli, emulator):
    text = refusal(cli, "run", "zero", "--backend", "serial", "--hand", "hand_3")
    assert "hand_3 has IDs 0-6, but the servos answer to 100, 101" in text
    inject(emulator, "brownout 1000")
    assert "switch on the 12 V supply" in refusal(cli, "run", "zero", "--backend", "serial")


def test_scan_set_id_and_set_up(cli, emulator):
    servo = emulator.servos[6]
    servo.eeprom.set(reg.MAX_ANGLE, 4095)
    servo.eeprom.set(reg.PHASE, 0x04)
    servo.cut_power(0)
    assert "ID 100 is taken" in refusal(cli, "servo", "set-id", "106", "100")
    assert "from 0 to 253" in refusal(cli, "servo", "set-id", "106", "254")
    assert cli("servo", "set-id", "106", "7") == (0, "servo 106 is now 7\n")
    code, text = cli("servo", "scan")
    assert (code, text.count("\n")) == (0, 7)
    assert "  7  model 6922  11.4 V, 30 C, torque off, needs set-up\n" in text
    assert cli("servo", "set-up", "7")[0] == 0
    stored = [servo.eeprom.get(register) for register in (reg.ID, reg.MAX_ANGLE, reg.PHASE)]
    assert (stored, servo.memory.get(reg.LOCK)) == ([7, 0, 0x14], 1)
    inject(emulator, "volts 8")
    assert "needs 9 V or more" in refusal(cli, "servo", "set-id", "7", "106")


def test_two_servos_on_one_id_are_reported_and_not_renamed_together(cli, emulator):
    inject(emulator, "duplicate 103 102")
    assert "ID 102 are garbled, as when two servos share an ID" in cli("servo", "scan")[1]
    assert "share an ID" in refusal(cli, "servo", "set-id", "102", "103")


def test_status_and_release(cli, emulator, link, write):
    calibrate()
    code, text = cli("servo", "status")
    assert (code, text.count("just powered up")) == (0, 7)
    assert "base_jaw             42.50 mm" in text
    open_hand(port=str(link)).close()
    assert all(emulator.status()["torque"])
    assert "is holding" in refusal(cli, "servo", "set-id", "106", "7")
    write("zero_offsets.json", "damaged")
    assert cli("servo", "release") == (0, "released 100, 101, 102, 103, 104, 105, 106\n")
    assert not any(emulator.status()["torque"])


def test_floors_moves_no_hand_that_is_not_said_to_be_empty(cli):
    assert "--hand-is-empty" in refusal(cli, "servo", "floors")


def test_the_bench_tools_start_without_torch():
    script = "import sys, cartesian_hand_ros.cli.servo; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)
