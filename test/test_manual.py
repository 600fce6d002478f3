"""The manual's examples run as they are written, and its links lead somewhere."""

import json
import re
import shlex
from functools import partial, wraps
from pathlib import Path

import pytest
import tyro

from cartesian_hand_ros import backends, cli, compose, studio
from cartesian_hand_ros.config import get_hand
from cartesian_hand_ros.flow.station import Station

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
PAGES = [README, ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


def example(page, start):
    blocks = re.findall(
        r"^```\w+\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.DOTALL | re.MULTILINE
    )
    return next(block for block in blocks if block.startswith(start))


def shell(page, start):
    """The words after `start`, of each indented command that begins with it."""
    text = (ROOT / "docs" / page).read_text().replace("\\\n", "")
    lines = re.findall(rf"(?m)^ {{4,}}{re.escape(start)}( .*|$)", text)
    return [shlex.split(line, comments=True) for line in lines]


def commands(page, start=""):
    """The `cartesian-hand` commands whose first words are `start`."""
    first = start.split()
    return [words for words in shell(page, "cartesian-hand") if words[: len(first)] == first]


def test_the_example_task_succeeds_by_the_pages_commands(write):
    write("tasks/pull_lid.py", example("tasks.md", "# tasks/pull_lid.py"))
    assert [cli.main(words) for words in commands("tasks.md")] == [0, 0]


def test_the_commands_of_the_page_on_tools_succeed():
    assert [cli.main(words) for words in commands("tools.md")] == [0, 0]


def test_the_example_variant_is_judged_by_its_bases_goals(write):
    write("tasks/cap_firm.py", example("tasks.md", "# tasks/cap_firm.py"))
    [result] = backends.run("cap_firm")
    assert (result.reason, result.verified) == ("", True)


def test_the_example_flow_succeeds_by_the_pages_commands(write, monkeypatch, capsys):
    monkeypatch.chdir(write("tidy_up.yaml", example("flows.md", "scene:")).parent)
    check, run = commands("flows.md")
    assert cli.main(check) == cli.main([*run, "--json"]) == 0
    assert json.loads(capsys.readouterr().out.splitlines()[-1])["verified"]


def test_every_command_in_the_manual_has_the_options_that_it_is_given(monkeypatch):
    """As they are written: the tests that run them add options, to shorten the long ones."""
    parse = tyro.cli

    def only_parse(command, **options):
        return parse(wraps(command)(lambda *_, **__: "parsed"), **options)

    monkeypatch.setattr(tyro, "cli", only_parse)
    for words in (words for page in PAGES for words in commands(page)):
        if words[0] != "up":  # which takes launch arguments
            assert cli.main(words) == "parsed", words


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


def test_the_example_hand_loads(write):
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
