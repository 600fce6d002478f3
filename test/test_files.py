"""Users' YAML: what loads, and how the rest is refused."""

import json
from typing import Any, Literal

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from pydantic import Field

from cartesian_hand_ros.files import FileError, Number, Strict, load, loads, parse, read


class Part(Strict):
    name: str
    shape: Literal["box", "cylinder"] = "box"
    mass: Number = 1.0


class Shelf(Strict):
    parts: list[Part] = Field(default=[])
    notes: Any = None
    description: str = ""


CLEAN = "parts:\n  - name: café\n    mass: 0.001\n  - name: lid\n    mass: 0.001\n"
SHELF = Shelf(parts=[Part(name="café", mass=0.001), Part(name="lid", mass=0.001)])


def errors(text):
    with pytest.raises(FileError) as caught:
        parse(Shelf, text, "f.yaml")
    return str(caught.value).splitlines()


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace(": ", ":\t").encode(),
        f"%YAML 1.2\n---\n{CLEAN}...\n".encode(),
        json.dumps(SHELF.model_dump(), indent="\t").encode(),
        CLEAN.replace("0.001", "1e-3").encode(),
        CLEAN.replace("0.001", "'0.001'").encode(),
        f"---\n{CLEAN}---\n".encode(),
        "parts: [&a {name: café, mass: 1E-3}, {name: lid, <<: *a}]".encode(),
        "parts: [&a {name: café, mass: .001}, {<<: [{name: lid}, *a]}]".encode(),
    ],
)
def test_files_load_as_people_save_them(tmp_path, content):
    (tmp_path / "f.yaml").write_bytes(content)
    assert read(Shelf, tmp_path / "f.yaml") == SHELF


@given(st.text())
@example("\N{TEST TUBE} \\\N{TEST TUBE} \\ud83e\\uddea")
def test_any_text_that_json_writes_comes_back(text):
    assert parse(Shelf, json.dumps({"notes": text}), "f.yaml").notes == text


def test_text_may_begin_with_a_byte_order_mark():
    assert parse(Shelf, "\ufeff" + CLEAN, "f.yaml") == SHELF


def test_untyped_values_follow_yaml_1_2():
    text = "notes: [1e-3, 010, 0x10, 1_000, no, True, ~, '1', !!str 2, 2026-01-02, 1:30]"
    expected = [0.001, 10, 16, 1000, "no", True, None, "1", "2", "2026-01-02", "1:30"]
    assert repr(parse(Shelf, text, "f.yaml").notes) == repr(expected)


def test_typographic_characters_within_text_are_kept():
    text = "the \u201clid\u201d is 5\N{NO-BREAK SPACE}mm wide"
    assert parse(Shelf, f"notes: {text}", "f.yaml").notes == text


@pytest.mark.parametrize("text", ["\u201cA lid\u201d", "Note:\u00a0a lid\u00a0"])
def test_a_description_or_a_comment_may_be_typeset_in_any_way(text):
    assert parse(Shelf, f"description: {text} # {text}", "f.yaml").description == text


def test_an_emptied_list_is_its_default_but_a_blank_number_is_not():
    assert parse(Shelf, "parts:\n# - name: lid\n", "f.yaml") == Shelf()
    assert errors("parts:\n- name: a\n  mass:\n") == [
        "f.yaml:3: parts[0].mass: expected a number, got nothing"
    ]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_every_error_comes_at_once_with_its_line(newline):
    lines = [
        "parts:",
        "  - name: a",
        "    name: b",
        "    mas: 1",
        "  - shape: cilinder",
        "    mass: .nan",
        "  - {name: c, mass: true}",
        "notes: [1e999]",
    ]
    assert sorted(errors(newline.join(lines))) == [
        "f.yaml:3: parts[0].name: repeated key, first on line 2",
        "f.yaml:4: parts[0].mas: unknown key; did you mean mass?",
        "f.yaml:5: parts[1].name: required, but missing",
        "f.yaml:5: parts[1].shape: unknown value 'cilinder'; did you mean cylinder?",
        "f.yaml:6: parts[1].mass: expected a finite number, got nan",
        "f.yaml:7: parts[2].mass: expected a number, got true",
        "f.yaml:8: notes[0]: expected a finite number, got inf",
    ]


def test_a_merged_value_is_blamed_where_it_was_written():
    text = "notes: &heavy\n  mass: lots\nparts:\n  - {<<: *heavy, name: a}\n"
    assert errors(text)[0].startswith("f.yaml:2: parts[0].mass: expected a plain number")


def test_later_checks_get_lines_too():
    document = loads(Shelf, CLEAN, "f.yaml")
    document.refuse([])
    with pytest.raises(FileError) as caught:
        document.refuse([(["parts", 1, "name"], "no such lid"), (["parts", 0, "shape"], "needed")])
    assert str(caught.value).splitlines() == [
        "f.yaml:2: parts[0].shape: needed",
        "f.yaml:4: parts[1].name: no such lid",
    ]


def runaway(first, item):
    levels = (f"  - &a{i} {item.format(', '.join([f'*a{i - 1}'] * 9))}" for i in range(1, 12))
    return "\n".join(["notes:", f"  - &a0 {first}", *levels])


REFUSED = {
    "larger than the limit": "#" * (2**20 + 1),
    "aliases expand": runaway("x", "[{}]"),
    "aliases expand to": runaway("{k: v}", "{{<<: [{}]}}"),
    "aliases expand to more": f"notes: [&a {'x' * 5000}{', *a' * 5000}]",
    "nested more": "notes: " + "[" * 200,
    "nested more than": "a0: &a0 []\n"
    + "".join(f"a{i + 1}: &a{i + 1} [*a{i}]\n" for i in range(99)),
    "no anchor &a": "notes: &a [*a]",
    ":3: a second document": "notes: 1\n---\nnotes: 2\n",
    ":2: not valid YAML.*tabs": "parts:\n\t- name: a\n",
    ":1: not valid YAML": "notes: [",
    "not valid YAML.*from line 1": "notes: 'open\nparts: []\n",
    ":2: .*UTF-8": CLEAN.encode("cp1252"),
    "tag .* is not supported": "notes: !!python/name:os.getcwd ''",
    "line 1 has a no-break space": "notes:\N{NO-BREAK SPACE}1\nparts: []\n",
    ":1: notes: a no-break": "notes: SLIP\N{NO-BREAK SPACE}\n",
    ":1: notes: curly quotes": "notes: \u201cSLIP\u201d\n",
    ":1: notes.5: a decimal comma": "notes: {seconds: 0,5}\n",
    ":3: .*like 0.05, got '0,5'": "parts:\n- name: a\n  mass: 0,5\n",
    ":2: .*line 2 has a colon in its text": "parts: []\nnotes: Step 1: go\n",
    "line 1 has a backslash": r'notes: "C:\Users"',
    "line 1 has a Markdown fence": "```yaml\nnotes: 1\n```\n",
    "line 2 has a dash": "parts:\n  \N{EN DASH} name: a\n    mass: 1\n",
    "a key must be text": "notes: {[1]: 2}",
    ":1: a key must be text": "? " * 5000,
    "escapes are not UTF-8": "notes: !<%c0%80> 1",
    "merges only": "<<: 3",
    ":1: expected keys with values": "- a\n- b\n",
}


@pytest.mark.parametrize("why", REFUSED)
def test_refusals_name_their_cause(why):
    with pytest.raises(FileError, match=why):
        parse(Shelf, REFUSED[why], "f.yaml")


def test_a_flood_of_errors_is_cut_short():
    assert errors("".join(f"key{i}: 1\n" for i in range(250)))[-1] == "f.yaml: and more"


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(FileError, match=r"gone\.yaml: No such file"):
        load(Shelf, tmp_path / "gone.yaml")
