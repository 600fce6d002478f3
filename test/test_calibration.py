"""The calibration file, and the turns that a power cycle loses."""

import json
import shutil
from pathlib import Path

import pytest
from emulated import Bench
from hypothesis import given
from hypothesis import strategies as st

from cartesian_hand_ros.config import (
    AUX_JAW,
    AUX_LEFT,
    BASE_LEFT,
    HAND_3,
    LONGEST_RAIL_MM,
    calibration_path,
    load_offsets,
    save_offsets,
)
from cartesian_hand_ros.emulator.mechanism import READY_MM, STOPS
from cartesian_hand_ros.errors import HandError
from cartesian_hand_ros.flow.station import CancelledError
from cartesian_hand_ros.hardware import turns

SAMPLES = Path(__file__).parent / "samples"
SEVEN = [1, -2, 3, 4, 5, 6, 7]


def on_trial():
    """A calibrated hand at mid-rail, with a new datum that has yet to be kept."""
    bench = Bench(control_hz=20).start()
    bench.guard.set_datum(bench.guard.claim("a test"), bench.reading.position_mm * 0 + 0.5)
    assert bench.reading.zeroed
    return bench


def test_version_1_is_read_and_written():
    sample = SAMPLES / "zero_offsets-v1.json"
    offsets = load_offsets("bench", 7, sample)
    assert offsets == [4100, -300, 5200, 5900, 4480, 2000, 6700]
    save_offsets("bench", offsets)
    ours, theirs = (json.loads(path.read_text())["bench"] for path in (calibration_path(), sample))
    assert ours | {"timestamp": ""} == theirs | {"timestamp": ""}


def test_the_originals_file_is_used_where_the_variable_points(tmp_path, monkeypatch, caplog):
    path = shutil.copy(SAMPLES / "zero_offsets-original.json", tmp_path)
    monkeypatch.setenv("CARTESIAN_HAND_CALIB", path)
    bench = Bench(zeroed=False).start()
    assert bench.reading.zeroed
    assert bench.position == pytest.approx(READY_MM, abs=0.02)
    assert "imported calibration; run zero" in caplog.text
    save_offsets("other", SEVEN)
    found = [load_offsets(name) for name in ("bare", "mocked", "other", "absent")]
    assert found == [[1, 2, 3, 4, 5, 6, 7], None, SEVEN, None]


@pytest.mark.parametrize(
    "text",
    [
        "",
        '{"emulated": {"offsets": [1, 2',
        "[]",
        '{"emulated": [1, 2, 3]}',
        '{"emulated": null}',
        '{"emulated": [1, 2, 3, 4, 5, 6, NaN]}',
        '{"emulated": [1, 2, 3, 4, 5, 6, true]}',
        '{"emulated": [1, 2, 3, 4, 5, 6, 7], "emulated": [1, 2, 3, 4, 5, 6, 8]}',
        '{"emulated": {"version": 2, "offsets": [1, 2, 3, 4, 5, 6, 7]}}',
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


@pytest.mark.parametrize(("faults", "swap"), [((), False), (("lose 0.03", "delay 0.03"), True)])
def test_zero_finds_the_stops_and_they_outlast_a_power_cycle(faults, swap):
    bench = Bench(zeroed=False, swap_fingers=swap, control_hz=25).start()
    with pytest.raises(HandError, match="zero"):
        bench.run("ready")
    bench.inject(*faults)
    assert bench.run("zero", hand_is_empty=True).success
    assert [offset % 4096 for offset in load_offsets("emulated")] == pytest.approx(STOPS, abs=8)
    again = Bench(zeroed=False).start()
    assert again.reading.zeroed
    assert again.position == pytest.approx(again.truth, abs=0.1)


def test_a_zero_that_fails_leaves_the_file_alone():
    bench = Bench(control_hz=20).start()
    before = calibration_path().read_bytes()

    def brown_out_near_the_end(_):
        if bench.truth[3] < 5:
            bench.inject("brownout 0.05")

    result = bench.run("zero", brown_out_near_the_end, hand_is_empty=True, seek_speed_mm_s=40)
    assert "12 V supply" in result.reason
    assert calibration_path().read_bytes() == before


def test_a_joint_that_is_jammed_at_power_up_leaves_no_zero_behind(write):
    zero = "name: z, stereotype: zero, extra_parameters: {hand_is_empty: true, seek_speed_mm_s: 40}"
    retry = "retry_config: {rules: [{retry_times: 1}]}"
    write("flows/keen.yaml", f"task: {{name: keen, actions: [{{{zero}, {retry}}}]}}")
    bench = Bench(zeroed=False, control_hz=20).start()
    bench.inject("jam 104")
    result = bench.run("keen")
    assert len(result.actions) == 1
    assert "step 'open jaws': aux_jaw stalled at 0.0 mm" in result.reason
    assert not bench.reading.zeroed
    assert not calibration_path().exists()
    bench.inject("free 104")
    bench.aim({AUX_JAW: 50.0})
    bench.tick(1)
    assert bench.truth[AUX_JAW] == pytest.approx(READY_MM[AUX_JAW], abs=0.1)


def test_a_zero_that_is_cancelled_while_it_parks_is_not_saved():
    bench = Bench(zeroed=False, control_hz=20).start()

    def cancel(run):
        if run.progress().row == "centre":
            raise CancelledError("cancelled")

    assert bench.run("zero", cancel, hand_is_empty=True, seek_speed_mm_s=40).reason == "cancelled"
    assert not bench.reading.zeroed
    assert not calibration_path().exists()


@pytest.mark.parametrize("ending", ["release", "stop", "restart", "unplug 0.1", "kill 103"])
def test_a_datum_that_is_not_kept_is_neither_saved_nor_trusted(ending):
    bench = on_trial()
    before, lease = calibration_path().read_bytes(), bench.guard.lease
    if ending == "restart":
        bench.start()
    elif ending in ("release", "stop"):
        getattr(bench.guard, ending)()
    else:
        bench.inject(ending)
        assert bench.tick(0.6)
    with pytest.raises(HandError):
        bench.guard.keep_datum(lease)
    bench.inject("revive 103")
    bench.guard.release()
    bench.tick(0.5)
    assert not bench.reading.zeroed
    assert not bench.start().start().reading.zeroed
    assert calibration_path().read_bytes() == before


def test_a_datum_that_cannot_be_saved_is_not_trusted(write):
    bench = on_trial()
    path = write("zero_offsets.json", "damaged")
    with pytest.raises(HandError, match="is damaged"):
        bench.guard.keep_datum(bench.guard.lease)
    bench.guard.release()
    assert (bench.reading.zeroed, path.read_text()) == (False, "damaged")


def test_a_joint_that_passes_its_stop_shows_the_zero_to_be_wrong(caplog):
    bench = Bench(zeroed=False)
    save_offsets("emulated", [STOPS[0] - 800, *STOPS[1:]])
    assert bench.start().reading.zeroed
    bench.aim({0: -20.0})
    bench.tick(1)
    assert not bench.reading.zeroed
    assert "(base_jaw) went past its stop" in caplog.text
    bench.aim({0: 50.0})
    bench.tick(1.2)
    assert bench.truth[0] == pytest.approx(READY_MM[0], abs=0.1)


def test_a_forgotten_object_does_not_replace_a_good_zero():
    bench = Bench("bottle").start()
    before = calibration_path().read_bytes()
    bench.aim(dict.fromkeys((0, 1, 2, 5, 6), 0.0), speed=30)
    bench.tick(1.5)
    with pytest.raises(HandError, match=r"base_jaw stopped 2\d\.\d mm short of its known stop"):
        bench.guard.set_datum(bench.guard.lease, bench.reading.position_mm)
    assert calibration_path().read_bytes() == before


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
