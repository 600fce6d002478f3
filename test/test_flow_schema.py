"""The flow format."""

import pytest

from cartesian_hand_ros.files import FileError, parse
from cartesian_hand_ros.flow.schema import FlowFile, TaskConfig, json_schema
from cartesian_hand_ros.goals import stereotypes

FLOW = """
version: 1
scene: bottle
task:
  name: open_jar
  retry_config:
    rules: [{retry_times: 1, retry_from: steady}]
  actions:
    - stereotype: grasp
      name: steady
      extra_parameters: {gripper: base, effort: 3e-1}
      goal_config: &held {stereotype: contacts_alive, object_name: bottle, gripper: base}
    - stereotype: cap
      name: unscrew
      goal_config: {<<: *held, since: flow}
  goals: [*held]
benchmark:
  goals: [{stereotype: off_thread, object_name: cap}]
"""


def test_a_flow_survives_json_with_its_goals_fields():
    flow = parse(FlowFile, FLOW, "flow")
    assert flow.task.actions[0].extra_parameters == {"gripper": "base", "effort": 0.3}
    assert flow.benchmark.goals[0].object_name == "cap"
    assert FlowFile.model_validate_json(flow.model_dump_json()) == flow
    assert parse(FlowFile, flow.model_dump_json(), "flow") == flow


def test_a_goal_looks_back_over_what_it_is_attached_to():
    task = parse(FlowFile, FLOW, "flow").task
    assert [action.goal_config.span for action in task.actions] == ["action", "flow"]
    assert task.goals[0].span == "flow"


def test_errors_between_actions_come_with_all_the_others():
    text = """task:
  name: muddle
  retry_config: {rules: [{retry_from: lift}]}
  actions:
    - {stereotype: grasp, name: grip, retry_config: {rules: [{retry_from: lift}]}}
    - {stereotype: wait, name: pause, goal_config: {stereotype: holding, max_widht: 1}}
    - {stereotype: move, name: lift, retry_config: {rules: [{retry_from: gripp}]}}
    - {stereotype: move, name: lift}
    - release
version: 0
"""
    with pytest.raises(FileError) as caught:
        parse(FlowFile, text, "f")
    assert str(caught.value).splitlines() == [
        (
            "f:3: task.retry_config.rules[0].retry_from: 'pause' cannot retry from 'lift', "
            "which is later; give 'pause' a retry_config of its own"
        ),
        (
            "f:5: task.actions[0].retry_config.rules[0].retry_from: 'grip' cannot retry from "
            "'lift', which is later"
        ),
        (
            "f:6: task.actions[1].goal_config.max_widht: unknown key; "
            "did you mean max_width or min_width?"
        ),
        (
            "f:7: task.actions[2].retry_config.rules[0].retry_from: unknown action 'gripp'; "
            "did you mean grip?"
        ),
        "f:8: task.actions[3].name: 'lift' already names actions[2]",
        "f:9: task.actions[4]: expected keys with values, got 'release'",
        "f:10: version: should be greater than or equal to 1, got 0",
    ]


def test_a_newer_version_is_all_that_is_said_of_a_file():
    with pytest.raises(FileError) as caught:
        parse(FlowFile, "novelty: 1\nversion: 2\n", "f")
    assert str(caught.value) == (
        "f:2: version: 2 needs a newer release of cartesian-hand; this one reads version 1"
    )


def test_an_empty_file_says_what_it_lacks():
    with pytest.raises(FileError, match="f:1: task: required"):
        parse(FlowFile, "# nothing yet\n", "f")


def test_the_limits_on_actions_goals_and_rules():
    actions = [{"stereotype": "wait", "name": f"a{index}"} for index in range(10_001)]
    assert len(TaskConfig(name="long", actions=actions[1:]).actions) == 10_000
    with pytest.raises(ValueError, match="10,001 actions, but the limit is 10,000"):
        TaskConfig(name="long", actions=actions)
    with pytest.raises(ValueError, match="10,001 goals, but the limit is 10,000"):
        TaskConfig(name="long", goals=[{}] * 10_001)
    with pytest.raises(ValueError, match="101 rules, but the limit is 100"):
        TaskConfig(name="long", retry_config={"rules": [{}] * 101})


def test_a_list_is_read_no_further_than_its_problems_can_be_shown():
    with pytest.raises(ValueError, match="required") as caught:
        TaskConfig(name="long", actions=[{}] * 10_000)
    assert 200 < caught.value.error_count() < 210


def test_the_json_schema_describes_every_field_of_every_stereotype(tmp_path, monkeypatch):
    monkeypatch.setenv("CARTESIAN_HAND_HOME", str(tmp_path))
    (tmp_path / "goals").mkdir()
    (tmp_path / "goals/broken.py").write_text("1 / 0")
    schema = json_schema()
    models = schema["$defs"]
    choices = models["TaskConfig"]["properties"]["goals"]["items"]["anyOf"]
    goals = {each["properties"]["stereotype"]["const"]: each["allOf"][0] for each in choices}
    assert set(goals) == set(stereotypes()) - {"broken"}
    assert goals["grasped"]["properties"]["max_distance"]["exclusiveMinimum"] == 0
    for model in [schema, *models.values(), *goals.values()]:
        if "$ref" not in model:
            assert all(field.get("description") for field in model["properties"].values()), model
