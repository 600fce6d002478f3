"""The calibration file, and the turns that a power cycle loses."""

import errno
import json
import shutil
from pathlib import Path

import pytest
from emulated import Bench
from hypothesis import given
from hypothesis import strategies as st

from cartesian_hand_ros import backends
from cartesian_hand_ros.config import (
    AUX_LEFT,
    BASE_LEFT,
    HAND_3,
    LONGEST_RAIL_MM,
    calibration_path,
    load_calibration,
    load_offsets,
    save_offsets,
)
from cartesian_hand_ros.errors import HandError
from cartesian_hand_ros.hardware import turns
from cartesian_hand_ros.hardware.bench import set_id

SAMPLES = Path(__file__).parent / "samples"
SEVEN = [1, -2, 3, 4, 5, 6, 7]


def test_version_1_is_read_and_written():
    sample = SAMPLES / "zero_offsets-v1.json"
    offsets = load_offsets("bench", 7, sample)
    assert offsets == [4100, -300, 5200, 5900, 4480, 2000, 6700]
    assert not load_calibration("bench", path=sample).doubt
    refitted = (SEVEN, "servo 4 was changed since", 0.01227184630308513)
    assert load_calibration("refitted", path=sample) == refitted
    save_offsets("bench", offsets)
    ours, theirs = (json.loads(path.read_text())["bench"] for path in (calibration_path(), sample))
    assert ours | {"timestamp": ""} == theirs | {"timestamp": ""}


def test_the_originals_file_is_read_where_the_variable_points(tmp_path, monkeypatch):
    path = shutil.copy(SAMPLES / "zero_offsets-original.json", tmp_path)
    monkeypatch.setenv("CARTESIAN_HAND_CALIB", path)
    save_offsets("other", SEVEN)
    found = [load_offsets(name) for name in ("bare", "mocked", "other", "absent")]
    assert found == [[1, 2, 3, 4, 5, 6, 7], None, SEVEN, None]
    assert load_offsets("emulated") == [4293, -1412, 5608, 5837, 4526, 2012, 6762]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_read_alike(tmp_path, encoding):
    sample, path = SAMPLES / "zero_offsets-v1.json", tmp_path / "saved.json"
    path.write_text(sample.read_text(), encoding, newline="\r\n")
    assert load_offsets("bench", path=path) == load_offsets("bench", path=sample)


def test_a_newer_version_is_refused_and_kept(write):
    text = '{"emulated": {"version": 2, "stops": {}}}'
    path = write("zero_offsets.json", text)
    for attempt in (lambda: load_offsets("emulated"), lambda: save_offsets("emulated", SEVEN)):
        with pytest.raises(HandError, match="version 2 for emulated, which needs a newer release"):
            attempt()
    assert path.read_text() == text


def test_a_save_that_fails_halfway_leaves_the_old_file_whole(monkeypatch):
    def half(path, content):
        with path.open("wb") as file:
            file.write(content[:20])
        raise OSError(errno.ENOSPC, "No space left on device")

    save_offsets("mine", SEVEN)
    monkeypatch.setattr(Path, "write_bytes", half)
    with pytest.raises(HandError, match="No space left"):
        save_offsets("mine", SEVEN[::-1])
    assert load_offsets("mine") == SEVEN


def test_a_simulated_zero_leaves_a_real_hands_calibration_alone():
    save_offsets("hand_3", SEVEN)
    before = calibration_path().read_bytes()
    [result] = backends.run("zero", hand="hand_3", control_hz=20, overrides={"seek_speed_mm_s": 40})
    assert result.success
    assert calibration_path().read_bytes() == before


def test_emulated_servos_never_pass_for_a_real_hands():
    save_offsets("hand_3", SEVEN)
    bench = Bench(zeroed=False, name="hand_3", first_servo_id=0)
    before = calibration_path().read_bytes()
    for place in range(7):
        set_id(bench.bus(), 100 + place, place)
    with pytest.raises(HandError, match="is emulated, and may not pass for one of hand_3's"):
        bench.start()
    assert calibration_path().read_bytes() == before


@pytest.mark.parametrize(
    "text",
    [
        "",
        '{"emulated": {"offsets": [1, 2',
        "[]",
        '{"emulated": [1, 2, 3]}',
        '{"emulated": null}',
        '{"emulated": {"version": "1", "offsets": [1, 2, 3, 4, 5, 6, 7]}}',
        '{"emulated": [1, 2, 3, 4, 5, 6, NaN]}',
        '{"emulated": [1, 2, 3, 4, 5, 6, true]}',
        '{"emulated": [1, 2, 3, 4, 5, 6, 7], "emulated": [1, 2, 3, 4, 5, 6, 8]}',
    ],
)
def test_a_damaged_file_is_named_and_kept(write, text):
    path, bench = write("zero_offsets.json", text), Bench(zeroed=False)
    for attempt in (bench.start, lambda: save_offsets("emulated", SEVEN)):
        with pytest.raises(HandError, match=str(path)):
            attempt()
    assert (path.read_text(), bench.sent) == (text, [])


@given(st.integers(0, 6), st.floats(0, 1), st.integers(-4096, 8192), st.integers(-1, 2))
def test_a_recovered_turn_is_never_wrong(dof, share, stop, lost):
    offset = stop - lost * 4096
    counts = offset - round(share * LONGEST_RAIL_MM[dof] / HAND_3.mm_per_count)
    assert turns.recover(stop, counts, 0, HAND_3, dof) in (offset, None)
    # The note may have been left by a program whose zero of this hand differs a little.
    assert turns.recover(stop, counts, turns.note_for(offset + 40, HAND_3), HAND_3, dof) == offset


def test_a_retracted_finger_keeps_its_zero_across_a_restart_but_not_a_power_cycle(caplog):
    bench = Bench(control_hz=20).start()
    bench.aim({BASE_LEFT: 1.0, AUX_LEFT: 54.0})
    bench.tick(1.5)
    bench.start()
    assert bench.reading.zeroed
    assert bench.position == pytest.approx(bench.truth, abs=0.05)
    bench.inject("brownout 0")
    assert not bench.start().reading.zeroed
    assert "base_left_finger, aux_left_finger could be a whole turn out; run zero" in caplog.text
    assert not bench.start().reading.zeroed
    assert bench.run("zero", hand_is_empty=True, seek_speed_mm_s=40).success
    assert bench.position == pytest.approx(bench.truth, abs=0.1)


@pytest.mark.parametrize("wakes", [False, True])
@pytest.mark.parametrize("seconds", [0, 1])
@pytest.mark.parametrize(("finger_mm", "settled"), [(40.0, True), (54.0, False)])
def test_a_brown_out_in_mid_run_is_a_fault_and_moves_nothing(finger_mm, settled, seconds, wakes):
    bench = Bench(control_hz=20).start()
    for servo in bench.emulator.servos:
        servo.wakes = wakes
    bench.aim({BASE_LEFT: finger_mm, 0: 10.0, 3: 15.0})
    bench.tick(1.5)
    before = bench.truth
    bench.inject(f"brownout {seconds}")
    assert "check the 12 V supply" in bench.tick(2)[0]
    assert (bench.fault, bench.reading.zeroed) == ("", settled)
    assert all(bench.emulator.status()["torque"])
    assert bench.truth == pytest.approx(before, abs=0.1)
    bench.aim({BASE_LEFT: 500.0})
    bench.tick(1)
    assert bench.truth[BASE_LEFT] == pytest.approx(55 if settled else finger_mm, abs=0.1)


def test_servos_that_keep_no_note_still_show_a_brown_out(monkeypatch):
    monkeypatch.setattr("cartesian_hand_ros.emulator.servo.WRITABLE", set(range(5, 48)))
    bench = Bench().start()
    bench.aim({BASE_LEFT: 40.0})
    assert not bench.tick(1)
    bench.inject("brownout 0")
    assert bench.tick(1)
    assert (bench.fault, bench.reading.zeroed) == ("", True)
    assert bench.position == pytest.approx(bench.truth, abs=0.05)
    assert bench.truth[BASE_LEFT] == pytest.approx(40, abs=0.1)
