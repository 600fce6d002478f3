import mujoco
import numpy as np
import pytest

from cartesian_hand_ros import model
from cartesian_hand_ros.config import HAND_2, HAND_3, JOINTS, SIM_HAND
from cartesian_hand_ros.model import drive


def compiled(hand=SIM_HAND):
    return mujoco.MjModel.from_xml_string(model.mjcf(hand))


def test_the_actuators_put_the_pads_where_the_drawings_say():
    physics = compiled()
    data = mujoco.MjData(physics)
    assert [physics.actuator(n).name for n in range(physics.nu)] == list(JOINTS)
    data.ctrl = [0.010, 0.020, 0.030, 0.040, 0.015, 0.005, 0.045]
    mujoco.mj_step(physics, data, 200)
    corners_mm = {  # the tip of the gripping face, at its lower edge
        "base_left_pad": (148.93, 10, -16),
        "base_right_pad": (158.93, -10, -16),
        "aux_left_pad": (133.93, 15, 56),
        "aux_right_pad": (173.93, -15, 56),
    }
    for name, expected in corners_mm.items():
        pad = physics.body(name).geomadr[0]
        corner = data.geom_xpos[pad] + physics.geom_size[pad] * [1, -np.sign(expected[1]), -1]
        assert corner * 1000 == pytest.approx(expected, abs=0.3), name


def test_it_weighs_what_the_real_hand_does():
    assert compiled().body_mass.sum() == pytest.approx(0.85, abs=0.001)


def test_what_is_only_seen_cannot_be_touched():
    physics = compiled()
    seen = physics.geom_matid >= 0
    assert seen.sum() > 100
    assert not (physics.geom_contype | physics.geom_conaffinity)[seen].any()


def test_travel_follows_the_config():
    assert compiled(SIM_HAND.variant(travel_mm=30)).actuator("z_stage").ctrlrange[1] == 0.03


@pytest.mark.parametrize("hand", [SIM_HAND, HAND_2, HAND_3], ids=lambda hand: hand.name)
def test_a_floor_beats_the_friction_of_the_stiffest_draw(hand):
    loads = 1.2 * np.array(drive.friction(hand))
    loads[JOINTS.index("z_stage")] += 0.4 * drive.GRAVITY
    forces = np.array([drive.rack_force(effort) for effort in hand.effort_floor().tolist()])
    assert (forces > loads).all()
    assert (forces < 1.5 * loads).all()
