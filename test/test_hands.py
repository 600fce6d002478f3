"""hands.yaml, and telling hands apart."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path

import pytest
import torch

from cartesian_hand_ros import tasks
from cartesian_hand_ros.config import HAND_2, HandConfig, NoHandError, get_hand, identify
from cartesian_hand_ros.errors import HandError

SAMPLE = Path(__file__).parent / "samples" / "hands-v1.yaml"


class Answering:
    def __init__(self, *ids):
        self.ids = ids

    def answering(self, ids):
        return set(self.ids) & set(ids)


def test_version_1_is_read(home):
    home.mkdir()
    shutil.copy(SAMPLE, home / "hands.yaml")
    bench = get_hand("bench")
    assert bench.servo_ids == [21, 23, 22, 24, 25, 27, 26]
    assert (bench.travel_mm[0], bench.torque_min_to_move[3], bench.speed_unit_counts_s) == (
        48.5,
        500,
        1,
    )
    assert HandConfig(**json.loads(json.dumps(asdict(bench)))).servo_ids == bench.servo_ids
    assert get_hand("hand_2") == HAND_2.variant(control_hz=100)


@pytest.mark.parametrize("name", ["hands.yml", "hands.YAML", "Hands.yaml"])
def test_either_suffix_is_read_in_any_case_but_not_two_files(write, name):
    write(name, "hands: {bench: {acc: 50}}")
    assert get_hand("bench").per_joint("acc") == [50] * 7
    write("hands.yaml", "")
    with pytest.raises(HandError, match="keep one"):
        get_hand()


def test_an_unknown_hand_is_refused_with_the_near_ones(write):
    write("hands.yaml", "hands: {bench: }")
    with pytest.raises(HandError, match="did you mean bench"):
        get_hand("bnech")


@pytest.mark.parametrize(
    ("line", "why"),
    [
        ("travel_mm: 55", "55 mm would run base_jaw off its 52 mm rail"),
        ("travel_mm: 0.05", "greater than or equal to 5"),
        ("travel_mm: [50, 55]", "one number or 7, got 2"),
        ("travel_mm: 50, 55, 55, 50, 50, 55, 55", "within .brackets"),
        ("travel_mm: {base_jaw: 40}", "7 in joint order"),
        ("gear_pitch_diameter_mm: 8", "greater than or equal to 12"),
        ("torque_min_to_move: 0.25", "integer"),
        ("torque_min_to_move: 1200", "1000"),
        ("acc: 300", "254"),
        ("first_servo_id: 250", "247"),
        ("first_servo_id: 100", "`emulated` alone"),
        ("swap_finger: true", "did you mean swap_fingers"),
    ],
)
def test_a_bad_setting_is_refused_by_line(write, line, why):
    write("hands.yaml", f"hands:\n  mine:\n    {line}\n")
    with pytest.raises(HandError, match=f"hands.yaml:3: .*{why}") as refusal:
        get_hand("mine")
    assert "\n" not in str(refusal.value)


def test_a_later_version_is_refused(write):
    write("hands.yaml", "version: 2")
    with pytest.raises(HandError, match="needs a newer release"):
        get_hand()


@pytest.mark.parametrize(
    ("ids", "name"),
    [(range(7), "hand_3"), (range(7, 14), "hand_2"), ([14, 15, 1], "hand_1"), ([100], "emulated")],
)
def test_a_hand_is_known_by_its_ids(ids, name):
    assert identify(Answering(*ids)).name == name


def test_the_users_hands_come_first_and_the_port_tells_them_apart(write):
    write("hands.yaml", "hands: {mine: }")
    assert identify(Answering(*range(7))).name == "mine"
    write("hands.yaml", "hands: {left: {port: a}, right: {port: b}}")
    assert identify(Answering(*range(7)), "b").name == "right"
    with pytest.raises(HandError, match="could be left or right; name the hand"):
        identify(Answering(*range(7)), "c")


@pytest.mark.parametrize("name", ["hand_1", "hand_2", "hand_3"])
def test_every_shipped_task_passes_the_check_of_floors_on_every_preset(name):
    for task in tasks.names():
        tasks.make(task, get_hand(name), torch.full((1, 7), 25.0))


def test_no_hand_and_two_hands_are_not_guessed_at():
    with pytest.raises(NoHandError):
        identify(Answering(50))
    with pytest.raises(HandError, match="hand_2 or hand_3"):
        identify(Answering(*range(14)))
