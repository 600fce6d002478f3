"""The timeline that the studio edits and keeps."""

import json
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
import torch

from cartesian_hand_ros import compose
from cartesian_hand_ros.config import SIM_HAND, Z
from cartesian_hand_ros.errors import HandError
from cartesian_hand_ros.studio.page.draft import FIRST_ROW, Draft

SAMPLE = Path(__file__).with_name("samples") / "draft_v1.json"


@contextmanager
def restored():
    with closing(Draft()) as draft:
        draft.restore()
        yield draft


def test_a_draft_outlives_the_studio():
    with restored() as draft:
        draft.insert()
        draft.edit(label="abc", goal=7)
        with pytest.raises(HandError, match="torque"):
            draft.edit(torque=1001)
    with restored() as again:
        assert again.timeline == draft.timeline
        assert (again.row.label, again.row.goal) == ("abc", 7)


def test_undo_takes_back_a_field_at_a_time():
    draft = Draft()
    draft.insert()
    for typed in ("a", "ab", "abc"):
        draft.edit(label=typed)
    draft.edit(goal=7)
    draft.undo()
    draft.undo()
    assert (draft.row.label, draft.row.goal) == ("", 30)


def test_two_studios_keep_a_draft_each():
    with restored() as first, restored() as second:
        for draft, goal in [(first, 1), (second, 2)]:
            draft.insert()
            draft.edit(goal=goal)
    with restored() as first, restored() as second:
        assert (first.row.goal, second.row.goal) == (1, 2)


def test_a_draft_of_version_1_opens_whole(write):
    write("studio/draft.json", SAMPLE.read_text())
    with restored() as draft:
        assert draft.timeline.model_dump(mode="json") == json.loads(SAMPLE.read_text())


@pytest.mark.parametrize(("text", "cause"), [('{"version": 2}', "newer"), ("{", "damaged")])
def test_an_unreadable_draft_is_left_as_it_is(write, text, cause):
    path = write("studio/draft.json", text)
    with closing(Draft()) as draft:
        with pytest.raises(HandError, match=rf"{cause}.* kept in draft-2\.json"):
            draft.restore()
        draft.insert()
    assert path.read_text() == text
    assert json.loads(path.with_stem("draft-2").read_text())["rows"]


def test_a_draft_that_cannot_be_opened_is_passed_over(home):
    (home / "studio/draft.json").mkdir(parents=True)
    with pytest.raises(HandError, match=r"Is a directory.* kept in draft-2\.json"), restored():
        pass


def test_deleting_a_steps_first_row_does_not_start_the_others_earlier():
    draft = Draft()
    draft.load(compose.load_timeline("ready", SIM_HAND, torch.zeros(1, 7)))
    assert draft.timeline.steps() == [[0], [1, 2, 3]]
    draft.select(1)
    draft.delete()
    assert draft.timeline.steps() == [[0], [1, 2]]
    assert (draft.row.joints, draft.row.label) == ((Z,), "centre")


def test_a_loaded_tolerance_goes_with_the_last_row():
    draft = Draft()
    draft.load(compose.Timeline(rows=(FIRST_ROW,), tolerance_mm=3))
    draft.delete()
    assert draft.timeline == compose.Timeline()
