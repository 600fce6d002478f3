"""The manual's examples run as they are written, and its links lead somewhere."""

import re
from functools import partial
from pathlib import Path

import pytest

from cartesian_hand_ros import backends, cli, compose, studio
from cartesian_hand_ros.config import get_hand
from cartesian_hand_ros.flow.station import Station

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


def example(page, start):
    blocks = re.findall(
        r"^```\w+\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.DOTALL | re.MULTILINE
    )
    return next(block for block in blocks if block.startswith(start))


@pytest.mark.parametrize(("name", "verified"), [("pull_lid", False), ("cap_firm", True)])
def test_the_example_tasks_succeed(write, name, verified):
    write(f"tasks/{name}.py", example("tasks.md", f"# tasks/{name}.py"))
    [result] = backends.run(name)
    assert (result.reason, result.verified) == ("", verified)


def test_the_example_flow_succeeds(write):
    [result] = backends.run(write("tidy_up.yaml", example("flows.md", "scene:")))
    assert (result.reason, result.verified) == ("", True)


def test_the_example_action_and_goals_work_together(write):
    write("actions/nudge.py", example("flows.md", "# actions/nudge.py"))
    write("goals/higher_than.py", example("goals.md", "# goals/higher_than.py"))
    flow = """\
name: mine
actions:
  - {stereotype: base_grasp, name: hold}
  - stereotype: nudge
    name: up
    extra_parameters: {by: 0.005}
    goal_config: {stereotype: higher_than, object_name: cap, height: 0.01}
""" + example("goals.md", "goals:")
    [result] = backends.run(write("mine.yaml", "task:\n" + re.sub("(?m)^", "  ", flow)))
    assert (result.reason, len(result.goals)) == ("", 4)


def test_the_example_scene_and_hand_load(write):
    assert cli.main(["check", str(write("scenes/mine.yaml", example("scenes.md", "version")))]) == 0
    write("hands.yaml", example("hardware.md", "version"))
    assert get_hand("bench").per_joint("torque_min_to_move")[3] == 500


@pytest.mark.parametrize(
    ("page", "printed"), [("tasks.md", ""), ("simulation.md", "cap_came_off tensor([True")]
)
def test_the_python_examples_run(page, printed, capsys):
    exec(example(page, "from cartesian_hand_ros"), {})
    assert printed in capsys.readouterr().out


def test_the_studio_starts_from_python(monkeypatch):
    ended, execute = [], Station.execute

    def noting(*arguments):
        ended.extend(execute(*arguments))
        return ended

    monkeypatch.setattr(Station, "execute", noting)
    monkeypatch.setattr(studio, "live", partial(studio.live, http_port=0, until=lambda: ended))
    exec(example("studio.md", "from cartesian_hand_ros"), {})
    assert ended[0].reason == ""


def test_the_example_variant_is_what_the_studio_writes():
    path = compose.save_variant("mine", "cap", {"squeeze_torque": 60}, "Gentler on thin caps.")
    assert path.read_text() == example("studio.md", "# A cartesian_hand task")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_its_heading(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", file.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-").lower() for h in headings]
