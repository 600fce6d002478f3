"""What a real hand takes for a stop, and when it trusts a zero."""

import json

import pytest
import torch
from emulated import Bench

from cartesian_hand_ros.config import (
    AUX_JAW,
    BASE_JAW,
    JOINTS,
    N_DOF,
    calibration_path,
    load_calibration,
    load_offsets,
    save_offsets,
)
from cartesian_hand_ros.emulator.mechanism import READY_MM, STOPS
from cartesian_hand_ros.errors import HandError
from cartesian_hand_ros.flow.station import CancelledError
from cartesian_hand_ros.hardware import registers as reg
from cartesian_hand_ros.hardware.bench import set_id, set_up


def zero(bench, on_tick=None):
    return bench.run("zero", on_tick, hand_is_empty=True, seek_speed_mm_s=60)


def powered_up_at(pose, **options):
    """A hand whose joints were moved to `pose`, by DOF, while the power was off."""
    bench = Bench(control_hz=20, **options)
    bench.inject(*(f"push {100 + dof} {mm}" for dof, mm in pose.items()))
    bench.wait(1.5)
    bench.inject("brownout 0")
    return bench


def stays_on_its_rails(bench):
    """Though every joint is sent as far out as can be."""
    bench.aim(dict.fromkeys(range(N_DOF), 500.0))
    bench.tick(1.5)
    return not bench.emulator.mechanism.derailed


def import_stops(write, stops):
    write("zero_offsets.json", json.dumps({"emulated": {"offsets": list(stops)}}))


def on_trial():
    """A calibrated hand at mid-rail, with a new datum that has yet to be kept."""
    bench = Bench(control_hz=20).start()
    bench.guard.set_datum(bench.guard.claim("a test"), bench.reading.position_mm * 0 + 0.5)
    assert bench.reading.zeroed
    return bench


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

    result = zero(bench, brown_out_near_the_end)
    assert "12 V supply" in result.reason
    assert calibration_path().read_bytes() == before


def test_a_joint_that_jams_on_its_stop_leaves_no_zero_behind_and_is_not_retried(write):
    step = "name: z, stereotype: zero, extra_parameters: {hand_is_empty: true, seek_speed_mm_s: 60}"
    retry = "retry_config: {rules: [{retry_times: 1}]}"
    write("flows/keen.yaml", f"task: {{name: keen, actions: [{{{step}, {retry}}}]}}")
    bench = Bench(zeroed=False, control_hz=20).start()
    result = bench.run("keen", lambda _: bench.reading.zeroed and bench.inject("jam 104"))
    assert len(result.actions) == 1
    assert "step 'open jaws': aux_jaw stalled at 0.0 mm" in result.reason
    assert not bench.reading.zeroed
    assert not calibration_path().exists()


def test_a_zero_that_is_cancelled_while_it_parks_is_not_saved():
    bench = Bench(zeroed=False, control_hz=20).start()

    def cancel(run):
        if run.progress().row == "centre":
            raise CancelledError("cancelled")

    assert zero(bench, cancel).reason == "cancelled"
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


def test_a_joint_that_passes_its_stop_shows_the_zero_to_be_wrong_for_good(caplog):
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
    bench.inject("brownout 0")
    assert not bench.start().reading.zeroed
    assert "because servo 100 (base_jaw) went past its stop; run zero" in caplog.text
    stops = bench.reading.position_mm - torch.tensor(bench.truth)
    stops[0, 0] += 800 * bench.config.mm_per_count  # the same false stop again
    with pytest.raises(HandError, match=r"^base_jaw did not close by"):
        bench.guard.set_datum(bench.guard.claim("a test"), stops)


def test_a_forgotten_object_does_not_replace_a_good_zero():
    bench = Bench("bottle").start()
    before = calibration_path().read_bytes()
    bench.aim(dict.fromkeys((0, 1, 2, 5, 6), 0.0), speed=30)
    bench.tick(1.5)
    with pytest.raises(HandError, match=r"base_jaw stopped 2\d\.\d mm short of its known stop"):
        bench.guard.set_datum(bench.guard.lease, bench.reading.position_mm)
    assert calibration_path().read_bytes() == before


@pytest.mark.parametrize(
    ("faults", "joints"),
    [
        (["bind 104"], "aux_jaw"),
        (["block 100 5", "block 101 20", "block 103 2"], "base_jaw, base_left_finger, z_stage"),
    ],
)
def test_a_first_zero_takes_no_one_way_jam_and_no_object_for_a_stop(faults, joints):
    bench = Bench(zeroed=False, control_hz=20).start()
    bench.inject(*faults)
    why = "did not close by the ready pose's distance, so a jam could pass for a stop"
    assert f"{joints} {why}" in zero(bench).reason
    assert not calibration_path().exists()
    assert stays_on_its_rails(bench)


@pytest.mark.parametrize(("joint", "start_mm", "jam_mm"), [(0, 49, 4), (1, 60, 15), (3, 45, 10)])
def test_a_long_run_up_from_an_unmeasured_place_proves_no_stop(joint, start_mm, jam_mm):
    bench = powered_up_at({joint: start_mm}, zeroed=False).start()
    bench.inject(f"block {100 + joint} {jam_mm}")
    assert zero(bench).reason.startswith(f"{JOINTS[joint]} did not close by")
    assert not calibration_path().exists()
    assert stays_on_its_rails(bench)


def test_a_short_travel_does_not_make_a_short_run_up_proof():
    bench = Bench(zeroed=False, control_hz=20, travel_mm=30).start()
    bench.inject("block 100 10")
    assert "base_jaw, base_left_finger" in (reason := zero(bench).reason)
    assert "gaps to 51 mm, the fingers out 15 mm and z up 15 mm" in reason


def test_a_long_run_up_settles_the_turn_of_a_stop_that_has_shifted_a_little():
    bench = powered_up_at({AUX_JAW: 51.5}).start()
    bench.inject("block 104 0.8")
    assert not bench.reading.zeroed
    assert zero(bench).success


@pytest.mark.parametrize("power_cycled", [False, True])
def test_dirt_that_builds_up_at_a_stop_never_moves_the_zero_out(power_cycled, caplog):
    bench = (powered_up_at({BASE_JAW: 51.5}) if power_cycled else Bench(control_hz=20)).start()
    bench.inject("block 100 1.4")
    assert zero(bench).success
    assert "(base_jaw) stopped 1.4 mm short, so keeps its zero" in caplog.text
    assert bench.position == pytest.approx(bench.truth, abs=0.1)
    bench.inject("block 100 2.8")
    assert "base_jaw stopped 2.8 mm short of its known stop" in zero(bench).reason


def test_a_new_scale_is_not_trusted_until_a_run_up_bears_it_out(caplog):
    bench = Bench(control_hz=20, gear_pitch_diameter_mm=12).start()
    assert "not used, because the hand's scale has changed" in caplog.text
    assert stays_on_its_rails(bench)
    assert "did not close by" in zero(bench).reason
    bench = Bench(control_hz=20, gear_pitch_diameter_mm=16.2).start()
    assert not bench.reading.zeroed
    assert zero(bench).success
    assert bench.start().reading.zeroed


def test_a_false_stop_that_a_first_zero_lets_pass_is_too_near_to_derail():
    bench = Bench(zeroed=False, control_hz=20).start()
    bench.inject(*(f"block {100 + dof} 1.4" for dof in range(N_DOF)))
    assert zero(bench).success
    assert stays_on_its_rails(bench)


def test_a_first_zero_of_a_closed_hand_works_once_it_is_opened_by_hand():
    bench = powered_up_at(dict.fromkeys(range(N_DOF), 0), zeroed=False).start()
    assert f"{', '.join(JOINTS)} did not close by" in zero(bench).reason
    bench.guard.set_torque(False)
    bench.inject(*(f"push {100 + dof} {mm + 1}" for dof, mm in enumerate(READY_MM)))
    bench.tick(1.5)
    bench.guard.set_torque(True)
    assert zero(bench).success
    assert bench.position == pytest.approx(bench.truth, abs=0.1)


@pytest.mark.parametrize(
    ("jaw_mm", "fault", "why"),
    [
        (42.5, "block 104 2", "aux_jaw stopped 2.0 mm short of its known stop"),
        (42.5, "block 104 42.5", "aux_jaw stopped 42.5 mm short of its known stop"),
        (51.9, "block 104 20", "aux_jaw stopped 20.0 mm or more from its known stop"),
        (50.0, "bind 104", "aux_jaw did not close by"),  # a turn from its stop, but for 0.27 mm
    ],
)
def test_a_saved_zero_shows_up_a_jam_after_a_power_cycle(jaw_mm, fault, why):
    bench = powered_up_at({AUX_JAW: jaw_mm}).start()
    before = calibration_path().read_bytes()
    bench.inject(fault)
    assert why in zero(bench).reason
    assert calibration_path().read_bytes() == before
    assert stays_on_its_rails(bench)


@pytest.mark.parametrize("imported", [False, True])
def test_a_saved_zero_vouches_for_joints_that_power_up_on_their_stops(write, imported):
    bench = powered_up_at(dict.fromkeys(range(N_DOF), 0))
    if imported:
        import_stops(write, STOPS)
    assert not bench.start().reading.zeroed
    assert zero(bench).success
    assert bench.position == pytest.approx(bench.truth, abs=0.1)


def test_an_imported_zero_is_not_trusted_until_zero_has_found_the_stops(write, caplog):
    import_stops(write, [STOPS[0] - 800, *STOPS[1:]])  # trusted, it would open the jaw to 60 mm
    bench = Bench(zeroed=False, control_hz=20).start()
    assert "not used, because it is imported" in caplog.text
    with pytest.raises(HandError, match="run the task zero first"):
        bench.run("base_release")
    assert stays_on_its_rails(bench)
    assert zero(bench).success
    assert bench.start().reading.zeroed
    assert stays_on_its_rails(bench)
    assert bench.truth[BASE_JAW] == pytest.approx(50, abs=0.1)


def test_a_changed_servo_ends_the_trust_in_the_hands_that_have_its_id():
    bench = Bench(zeroed=False)
    for name in ("hand_1", "hand_2", "hand_3"):
        save_offsets(name, STOPS)
    bench.emulator.servos[0].memory.set(reg.FIRMWARE, 3)  # as a real one might say
    set_id(bench.bus(), 100, 4)
    assert load_calibration("hand_3").doubt == "servo 4 was changed since"
    assert not load_calibration("hand_2").doubt
    save_offsets("hand_3", STOPS)
    set_up(bench.bus(), 4)
    assert load_calibration("hand_3").doubt
