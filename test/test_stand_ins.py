"""A stand-in talks to the real interface only if their type hashes are equal."""

import json
from pathlib import Path

import pytest
from ament_index_python import get_package_share_path
from rclpy.serialization import deserialize_message, serialize_message

STAND_INS = Path(__file__).parents[1] / "portable/stand_ins"

# What rosidl computes for the upstream definitions in Jazzy.
HASHES = {
    "tf2_msgs/msg/TFMessage": "e369d0f05a23ae52508854b66f6aa0437f3449d652e8cbf22d5abe85d020f087",
    "control_msgs/action/ParallelGripperCommand": (
        "adfd3c1ebe8abc38ebcc0e454b6423d291d4010dd5697d14eca5b9be4726ae18"
    ),
    "control_msgs/action/FollowJointTrajectory": (
        "738ebcb7a2d7cfa42f9f1001cc99ce3a4383d1cfe508015d9be8485e4b1c66f6"
    ),
    "nav2_msgs/action/NavigateToPose": (
        "a56dba8a3234a1215e610180dc703ae25bbf406dded8b54887891c9732857eab"
    ),
}


def description(name: str) -> dict:
    package, _, rest = name.partition("/")
    return json.loads((get_package_share_path(package) / f"{rest}.json").read_text())


@pytest.mark.parametrize("name", HASHES)
def test_type_hash_is_the_published_one(name):
    hashes = {each["type_name"]: each["hash_string"] for each in description(name)["type_hashes"]}
    assert hashes[name] == f"RIHS01_{HASHES[name]}"


def test_every_stand_in_is_covered_by_a_hash():
    # A hash also covers the types that its fields use.
    covered = {each["type_name"] for name in HASHES for each in description(name)["type_hashes"]}
    files = STAND_INS.glob("*/*/*")
    assert {str(path.relative_to(STAND_INS).with_suffix("")) for path in files} <= covered


def test_tf_message_survives_serialization():
    from geometry_msgs.msg import TransformStamped
    from tf2_msgs.msg import TFMessage

    message = TFMessage(transforms=[TransformStamped(child_frame_id="cap")])
    assert deserialize_message(serialize_message(message), TFMessage) == message
