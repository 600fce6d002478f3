"""One studio and one browser, used as a person would."""

import json
import os
import re
import subprocess
from http.client import HTTPConnection
from types import SimpleNamespace
from urllib.parse import urlsplit

import psutil
import pytest
from browser import User, chromium, studio
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from cartesian_hand_ros.config import Z
from cartesian_hand_ros.studio.door import Door, listen, serve_page

MARKUP = '<b id="typed">{1+1}</b> """'


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    home = tmp_path_factory.mktemp("studio")
    env = os.environ | {"CARTESIAN_HAND_HOME": str(home)}
    with chromium() as browser, studio(env=env) as url:
        yield SimpleNamespace(browser=browser, url=url, home=home, env=env, user=User(browser, url))


@pytest.fixture
def user(served):
    served.user.tab("Tasks")
    served.user.choose("Speed", "Flat out")
    return served.user


def test_cap_is_stopped_half_way_and_then_runs_to_success(user):
    user.choose("Speed", "Real time")
    user.click("Cycle cap")
    user.sees("Measured: radius")
    expect(user.page.locator("tr[aria-current]").filter(has_text="▶")).to_be_visible()
    user.click("STOP")
    user.sees(re.compile(r"cap failed after .* s: stopped"))
    user.sees("Stopped. Grips are kept.")
    expect(user.button("Cycle cap")).to_be_disabled()
    user.click("Resume")
    user.choose("Speed", "Flat out")
    user.click("Cycle cap")
    user.sees("cap succeeded")
    user.sees("✓")


def test_stop_works_from_a_field_and_over_a_dialog(user):
    user.tab("Jog")
    user.field("To, mm").press("Escape")
    user.click("Resume")
    user.click("Switch torque off, to pose by hand")
    user.sees("Are you sure?")
    user.click("STOP")
    user.sees("Stopped. Grips are kept.")
    user.click("Cancel")
    user.click("Resume")
    user.sees("Ready")


@pytest.mark.parametrize("frozen", ["the page's process", "the hand's process"])
def test_stop_says_when_nobody_heard_it(user, frozen):
    [page] = (
        child
        for child in psutil.Process().children(recursive=True)
        if child.status() != psutil.STATUS_ZOMBIE
        and "cartesian_hand_ros.studio.page" in child.cmdline()
    )
    process = page if frozen == "the page's process" else page.parent()
    process.suspend()
    try:
        user.click("STOP")
        user.sees("NO ANSWER")
    finally:
        process.resume()
    expect(user.button("STOP")).to_be_visible()
    user.click("Resume")
    user.sees("Ready")


def test_a_flow_shows_the_rows_of_the_action_that_it_is_in(user, served):
    waits = [{"stereotype": "wait", "name": f"wait_{n}"} for n in range(20)]
    actions = [wait | {"extra_parameters": {"seconds": 0.02}} for wait in waits]
    actions.insert(10, {"stereotype": "cap", "name": "twist", "extra_parameters": {"cycles": 0}})
    (served.home / "flows").mkdir()
    flow = {"scene": "bottle", "task": {"name": "long", "actions": actions}}
    (served.home / "flows/long.yaml").write_text(json.dumps(flow))
    user.click("long")
    user.sees("Measured: radius")
    user.click("STOP")
    user.sees("long failed")
    marked = user.page.locator("tr[aria-current]").filter(has_text="▶")
    expect(marked).to_contain_text("\N{EM SPACE}")
    user.click("Resume")


def test_a_task_is_tuned_tried_and_saved_as_a_variant(user, served):
    user.tab("Tune")
    user.choose("Task", "base_grasp")
    user.sees("bite mm")  # the last task had an approach torque too
    expect(user.page.get_by_text("lift mm")).to_have_count(0)
    user.type("approach torque", 170)
    user.sees("Changed: approach_torque 170")
    user.click("Run with these values")
    user.sees("base_grasp succeeded")
    user.click("Try on 100 random objects")
    user.type("Variant name", "<i>../firm")
    user.click("Save variant")
    user.sees("'<i>../firm' cannot name a task")
    user.type("Variant name", "firm")
    user.click("Save variant")
    user.sees("Saved")
    saved = served.home / "tasks" / "firm.py"
    assert "approach_torque=170.0" in saved.read_text()
    user.sees(re.compile(r"\d+ of 100 succeeded"))

    user.type("approach torque", 180)
    user.sees("Changed: approach_torque 180")
    user.click("Save variant")
    user.sees("already exists")
    assert "170" in saved.read_text()
    user.click("Overwrite")
    user.sees("Replaced")
    assert "approach_torque=180.0" in saved.read_text()


def test_a_timeline_is_composed_run_to_a_row_saved_and_run_from_the_command_line(user, served):
    user.tab("Timeline")
    expect(user.button("Run to row")).to_be_visible()
    place = user.button("Run to row").bounding_box()
    user.click("Insert")
    user.type("Row label", MARKUP)
    user.type("Goal, mm", 45)
    user.sees("to 45 mm")
    user.click("Insert")
    expect(user.field("Row label")).to_have_value("")
    user.choose("Joints", "z stage")
    user.choose("Counted from", "where the joint is")
    user.type("Goal, mm", 12)
    user.choose("Run", "if a joint's last move succeeded")
    user.choose("That joint", "base jaw")
    user.sees("by +12 mm")
    assert user.button("Run to row").bounding_box() == place, "it could slide under a click"
    user.click("Up")
    user.click("Run to row")
    user.sees("row 1 is gated on base_jaw, which no earlier row moves")
    user.click("Delete")
    user.click("Undo")
    user.click("Undo")

    user.page.reload()
    user.tab("Timeline")
    user.sees(MARKUP)
    expect(user.page.locator("#typed")).to_have_count(0)
    user.choose("Selected row", f"1. {MARKUP}")
    user.click("Run to row")
    user.sees("preview succeeded")
    expect(user.cells("base jaw")).to_contain_text(re.compile(r"jaw4[45]\.\d mm"))
    assert user.position("z stage") < 1

    user.type("Task name", "mine")
    user.type("Button", "My own")
    user.click("Save task")
    user.sees("mine.py")
    user.tab("Tasks")
    expect(user.button("My own")).to_be_visible()
    words = ["cartesian-hand", "evaluate", served.home / "tasks/mine.py", "--episodes=64", "--json"]
    done = subprocess.run(words, env=served.env, stdout=subprocess.PIPE, check=True)
    assert json.loads(done.stdout)["successes"] == 64


def test_a_sequence_says_why_it_cannot_be_edited_and_runs_to_a_row(user):
    user.tab("Timeline")
    user.click("Load task")
    user.sees("cap cannot be edited as a timeline: it is a Sequence")
    user.choose("Selected row", "2. probe")
    user.click("Run to row")
    user.sees("cap reached row 2")
    user.sees("Measured: radius")
    user.click("Back to my timeline")


def test_a_drag_jogs_and_typing_alone_does_not(user):
    user.click("Reset scene")
    user.tab("Jog")
    user.field("To, mm").press_sequentially("25")
    track = user.page.locator(".multi-slider-track-container").nth(Z)
    expect(user.button("Move there")).to_be_enabled()
    track.hover(position={"x": 1, "y": 1})
    user.page.mouse.down()
    track.hover()
    user.page.mouse.up()
    expect(user.cells("z stage")).to_contain_text(re.compile(r"stage2[45]\.\d mm"))
    assert user.position("base jaw") > 35


def test_closing_the_tab_halts_a_jog(user, served):
    user.click("Reset scene")
    expect(user.cells("aux left finger")).to_contain_text("finger0.0 mm")
    other = User(served.browser, served.url)
    other.tab("Jog")
    other.type("Speed, mm/s", 1)
    other.choose("Joint to move", "aux left finger")
    other.type("To, mm", 550)
    other.click("Move there")
    other.sees("The aux left finger goes from 0 to")
    other.type("To, mm", 55)
    other.click("Move there")
    expect(user.cells("aux left finger")).to_contain_text(re.compile(r"finger[1-9]"))
    other.page.close()
    expect(user.page.get_by_text("Jogging")).to_have_count(0)
    assert 0.5 < user.position("aux left finger") < 50


def status(port, path="/", **headers):
    connection = HTTPConnection("127.0.0.1", port)
    connection.request("GET", path, headers=headers)
    with connection.getresponse() as response:
        connection.close()
        return response.status


def handshake(port, path="/", origin=None):
    try:
        connect(f"ws://127.0.0.1:{port}{path}", origin=origin, proxy=None).close()
    except InvalidStatus as refusal:
        return refusal.response.status_code
    return 101


def test_only_its_own_page_on_loopback_gets_in(served):
    address = urlsplit(served.url)
    port = address.port
    assert address.hostname == "127.0.0.1"
    assert handshake(port, origin=f"http://127.0.0.1:{port}") == 101
    for origin in ("http://other.example", f"http://127.0.0.1:{port + 1}", "null"):
        assert handshake(port, origin=origin) == 403
    name = f"other.example:{port}"
    assert status(port, Host=name, Origin=f"http://{name}", Upgrade="websocket") == 403
    assert status(port, Host=f"localhost:{port}") == 200
    assert status(port, "/?websocket=elsewhere") == 303


def test_a_door_with_a_token_needs_it():
    listener, door = listen("127.0.0.1", 0)
    server = serve_page(listener, Door(door.host, door.port, "secret"))
    try:
        for path, page, socket in [("/", 403, 403), ("/secre", 403, 403), ("/secret", 200, 101)]:
            assert (status(door.port, path), handshake(door.port, path)) == (page, socket)
    finally:
        server.stop()
