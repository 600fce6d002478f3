"""YAML to plain data, with the line of every value, in time linear in the text."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import yaml
from yaml import events
from yaml.reader import ReaderError

MOST_VALUES = 1_000_000  # with aliases expanded; a megabyte without them holds fewer
MOST_CHARACTERS = 20_000_000
DEEPEST = 50

# YAML 1.2, in which `1e-3` is a number and `no` is text.
WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
INTEGER = re.compile(r"[-+]?[0-9][0-9_]{0,30}")
BASED = re.compile(r"0x[0-9a-fA-F]{1,16}|0o[0-7]{1,22}")
REAL = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)(e[-+]?[0-9]+)?", re.IGNORECASE)
NOT_FINITE = re.compile(r"[-+]?\.(inf|nan)", re.IGNORECASE)
# What a word processor or a web page puts in, and YAML would keep as part of the text.
ODD_SPACE = re.compile(r"(^|:)[\u00a0\u200b\u202f]|[\u00a0\u200b\u202f]$")
CURLY_QUOTES = re.compile(r"[\u2018-\u201e][^\u2018-\u201e]*[\u2018-\u201e]")
# JSON escapes an emoji as two halves, which YAML lacks. Escaped backslashes must be stepped over.
JSON_ESCAPE = re.compile(rb"\\\\|\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}")
CAUSES = {
    r"^ *\t": "a tab: use spaces, not tabs",
    r"\u00a0": "a no-break space",
    r"^```": "a Markdown fence: remove it",
    r"^ *[\u2013\u2014\u2022]": "a dash or a bullet in place of -",
    r'"[^"]*\\': "a backslash in double quotes: use single ones",
    r"^[^{]*: [^{'\"]*: ": "a colon in its text: put the text in quotes",
}
TAGS = {f"tag:yaml.org,2002:{t}" for t in ("str", "int", "float", "bool", "null", "map", "seq")}

Keys = tuple[str | int, ...]
Located = tuple[int, Keys, str]  # line, keys, message


class UnreadableError(Exception):
    """Nothing more can be learnt from this text. The arguments are a line and a message."""


@dataclass(slots=True)
class Node:
    """A value, with the line of its key. Sizes and depth count what aliases stand for."""

    value: Any
    line: int
    children: dict[str | int, "Node"] = field(default_factory=dict)
    values: int = 1
    characters: int = 0
    depth: int = 0

    def at(self, line: int) -> "Node":
        return Node(self.value, line, self.children, self.values, self.characters, self.depth)

    def locate(self, keys: Sequence[str | int], message: str) -> Located:
        """Where `keys` lead. Pydantic puts the names of a union's members among them."""
        node, found = self, []
        for index, key in enumerate(keys, 1):
            if key in node.children:
                node = node.children[key]
            elif index < len(keys) or not isinstance(node.value, dict):
                continue
            found.append(key)
        return node.line, tuple(found), message


def build(text: bytes) -> tuple[Node, list[Located]]:
    """The document, and the problems that did not stop it from being read."""
    if text.startswith(b"{"):
        text = JSON_ESCAPE.sub(_respelt, text)
    try:
        builder = _Builder(yaml.parse(text, yaml.CSafeLoader))
        return builder.document(), builder.problems
    except ReaderError as error:
        line = len(text[: error.position + 1].splitlines())
        raise UnreadableError(line, f"{error.reason}; save the file as UTF-8 text") from None
    except UnicodeDecodeError:
        raise UnreadableError(1, "not valid YAML: a tag's % escapes are not UTF-8") from None
    except yaml.MarkedYAMLError as error:
        last = len(text.splitlines())  # the parser puts the end of the text on the line after it
        line = min(last, error.problem_mark.line + 1) if error.problem_mark else last
        message = f"not valid YAML: {error.problem}"
        if error.context_mark and error.context_mark.line + 1 < line:
            message += f", {error.context} from line {error.context_mark.line + 1}"
        raise UnreadableError(line, message + _likely_cause(text, line)) from None


def _respelt(escape: re.Match[bytes]) -> bytes:
    return json.dumps(json.loads(b'"%s"' % escape[0]), ensure_ascii=False)[1:-1].encode()


def _likely_cause(text: bytes, line: int) -> str:
    """The parser may notice a slip only on the next line that is not blank or a comment."""
    lines = enumerate(text.decode(errors="replace").splitlines()[:line], 1)
    telling = [(n, each) for n, each in lines if n == line or each.strip()[:1] not in ("", "#")]
    for number, content in reversed(telling[-2:]):
        for pattern, cause in CAUSES.items():
            if re.search(pattern, content[:200]):
                return f"; line {number} has {cause}"
    return ""


class _Builder:
    """Works from the parser's events, so that limits apply before the damage is done."""

    def __init__(self, stream: Iterator[Any]) -> None:
        self.problems: list[Located] = []
        self._stream = stream
        self._anchors: dict[str, Node] = {}

    def document(self) -> Node:
        found = Node(None, 1)
        for event in self._stream:
            if isinstance(event, events.NodeEvent):
                node = self._node(event, ())
                if found.value is None:
                    found = node
                elif node.value is not None:
                    raise UnreadableError(node.line, "a second document; keep one to a file")
        return Node({}, 1) if found.value is None else found

    def _node(self, event: Any, keys: Keys) -> Node:
        line = event.start_mark.line + 1
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self._anchors:
                raise UnreadableError(line, f"no anchor &{event.anchor} ends before this alias")
            node = self._anchors[event.anchor].at(line)
        else:
            node = Node(None, line)
        if len(keys) + node.depth > DEEPEST:
            raise UnreadableError(line, f"nested more than {DEEPEST} deep")
        if isinstance(event, events.AliasEvent):
            return node
        if event.tag and event.tag not in TAGS:
            self.problems.append((line, keys, f"the tag {event.tag} is not supported"))
        if isinstance(event, events.ScalarEvent):
            node.value, node.characters = _scalar(event), len(event.value)
            if slip := _slip(event, node.value, is_prose=keys[-1:] == ("description",)):
                self.problems.append((line, keys, slip))
        elif isinstance(event, events.SequenceStartEvent):
            for index, item in enumerate(self._items()):
                node.children[index] = self._child(node, item, (*keys, index))
            node.value = [child.value for child in node.children.values()]
        else:
            self._mapping(node, keys)
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _mapping(self, node: Node, keys: Keys) -> None:
        own, follows_integer = node.children, False
        for event in self._items():
            nested = isinstance(event, events.CollectionStartEvent)  # DEEPEST would not bound it
            if nested or isinstance((key := self._child(node, event, keys)).value, list | dict):
                raise UnreadableError(event.start_mark.line + 1, "a key must be text")
            name = event.value if isinstance(event, events.ScalarEvent) else str(key.value)
            child = self._child(node, next(self._stream), (*keys, name)).at(key.line)
            if child.value is None and isinstance(key.value, int) and follows_integer:
                message = "a decimal comma? Write numbers with a point, like 0.05"
                self.problems.append((key.line, (*keys, name), message))
            follows_integer = isinstance(child.value, int)
            if own.setdefault(name, child) is not child:
                message = f"repeated key, first on line {own[name].line}"
                self.problems.append((key.line, (*keys, name), message))
        if merge := own.pop("<<", None):
            for other in merge.children.values() if isinstance(merge.value, list) else [merge]:
                if not isinstance(other.value, dict):
                    raise UnreadableError(merge.line, "<< merges only keys with values")
                for key_name, child in other.children.items():
                    own.setdefault(key_name, child)
        node.value = {name: child.value for name, child in own.items()}

    def _items(self) -> Iterator[Any]:
        while not isinstance(event := next(self._stream), events.CollectionEndEvent):
            yield event

    def _child(self, parent: Node, event: Any, keys: Keys) -> Node:
        child = self._node(event, keys)
        parent.values += child.values
        parent.characters += child.characters
        parent.depth = max(parent.depth, child.depth + 1)
        if parent.values > MOST_VALUES or parent.characters > MOST_CHARACTERS:
            raise UnreadableError(child.line, "aliases expand to more than a file may hold")
        return child


def _slip(event: Any, value: Any, is_prose: bool) -> str:
    if isinstance(value, float) and not math.isfinite(value):
        return f"expected a finite number, got {value}"
    if is_prose or event.style or event.value.isascii():
        return ""
    if ODD_SPACE.search(event.value):
        return "a no-break or zero-width space; type an ordinary one"
    return "curly quotes; type straight ones" if CURLY_QUOTES.fullmatch(event.value) else ""


def _scalar(event: Any) -> Any:
    text = event.value
    if event.tag.endswith(":str") if event.tag else event.style:
        return text
    if len(text) <= len("false") and text.lower() in WORDS:
        return WORDS[text.lower()]
    if INTEGER.fullmatch(text):
        return int(text.replace("_", ""))
    if BASED.fullmatch(text):
        return int(text, 0)
    if REAL.fullmatch(text):
        return float(text)
    return float(text.replace(".", "")) if NOT_FINITE.fullmatch(text) else text
