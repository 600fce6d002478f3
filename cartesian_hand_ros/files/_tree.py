"""YAML to plain data, with the line of every value, in time linear in the text."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError

MOST_VALUES = 1_000_000  # with aliases expanded; a megabyte without them holds fewer
MOST_CHARACTERS = 20_000_000
DEEPEST = 50

# YAML 1.2, in which `1e-3` is a number and `no` is text.
WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
INTEGER = re.compile(r"[-+]?[0-9][0-9_]{0,30}")
BASED = re.compile(r"0x[0-9a-fA-F]{1,16}|0o[0-7]{1,22}")
REAL = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)(e[-+]?[0-9]+)?", re.IGNORECASE)
NOT_FINITE = re.compile(r"[-+]?\.(inf|nan)", re.IGNORECASE)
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
    try:
        # The optional C parser accepts less, so a file would load on some machines only.
        builder = _Builder(YAML(typ="safe", pure=True).parse(text))
        return builder.document(), builder.problems
    except ReaderError as error:
        line = len(text[: error.position + 1].splitlines())
        raise UnreadableError(line, f"{error.reason}; save the file as UTF-8 text") from None
    except MarkedYAMLError as error:
        message = f"not valid YAML: {error.problem}"
        if error.context and error.context_mark:
            message += f", {error.context} from line {error.context_mark.line + 1}"
        if "'\\t'" in message:
            message += "; use spaces, not tabs"
        elif (odd := text.find("\N{NO-BREAK SPACE}".encode())) >= 0:
            message += f"; line {len(text[: odd + 1].splitlines())} has a no-break space"
        raise UnreadableError(
            (error.problem_mark or error.context_mark).line + 1, message
        ) from None
    except (AssertionError, ValueError, OverflowError) as error:  # a bad %YAML line or \U escape
        raise UnreadableError(1, f"not valid YAML: {error}") from None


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
            if isinstance(node.value, float) and not math.isfinite(node.value):
                self.problems.append((line, keys, f"expected a finite number, got {node.value}"))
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
        own = node.children
        for event in self._items():
            key = self._child(node, event, keys)
            if isinstance(key.value, list | dict):
                raise UnreadableError(key.line, "a key must be text")
            name = event.value if isinstance(event, events.ScalarEvent) else str(key.value)
            child = self._child(node, next(self._stream), (*keys, name)).at(key.line)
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
