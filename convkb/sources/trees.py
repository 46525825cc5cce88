"""The part shared by readers whose record is a whole conversation, with every branch of it."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from convkb.origins import Origin
from convkb.sources import fields
from convkb.sources.reader import Reader, is_unique, valid
from convkb.sources.records import Json, TitleRank
from convkb.text.keys import MESSAGE, make_key

_LONGEST_ID = 200


class Outline(NamedTuple):
    """What a conversation says of itself, as the app wrote it."""

    id: Any
    title: Any
    began_at: Any
    last_shown: Any = None
    """The id of a node on the branch that was last on screen. Without it, the latest branch counts."""


class Node(NamedTuple):
    id: str
    parent: str
    role: str = ""
    """Empty for what only holds the tree together: its root, reasoning, a tool's output."""
    text: str = ""
    sent_at: Any = None


class _Placed(NamedTuple):
    node: Node
    moment: str | None
    follows: str
    """The id of the nearest message above it."""


class TreeReader(Reader):
    """A subclass implements `outline` and `nodes`. One reader takes one conversation."""

    @staticmethod
    def outline(conversation: Json) -> Outline:
        raise NotImplementedError

    def nodes(self, conversation: Json) -> Iterator[Node]:
        raise NotImplementedError

    @classmethod
    def session_of(cls, conversation: Json) -> str:
        outline = cls.outline(conversation)
        name = valid(fields.id_of(outline.id)[:_LONGEST_ID]) or make_key("", outline.began_at, outline.title)
        return name if is_unique(name) else f"{cls.family}-{name}"

    def read(self, record: Json) -> None:
        outline, nodes = self.outline(record), _joined(self.nodes(record))
        self.state["session"] = self.session_of(record)
        self.set_title(outline.title, TitleRank.GENERATED)
        placed = _in_order(nodes)
        shown = _branch_through(fields.id_of(outline.last_shown), placed)
        versions: defaultdict[str, dict[str, str]] = defaultdict(dict)
        """The keys of the turns that follow a message, by their words. There are several after an edit."""
        for self.line, (node, moment, follows) in enumerate(placed, 1):
            self.timestamp = moment or outline.began_at
            if node.role and node.sent_at and not fields.moment_of(node.sent_at):
                self.cannot_read("message/time")
            scope = () if is_unique(node.id) else (self.state["session"],)  # DeepSeek numbers each conversation from 1
            key = make_key(MESSAGE, self.family, *scope, node.role, node.id)
            if node.role == "user":
                self._turn(key, node.text, node.id in shown, versions[follows])
            elif node.role:
                self.say(key, node.role, node.text)

    def cannot_read(self, kind: str) -> None:
        """Report the conversation for a part that is passed over although it may hold words or their time."""
        self.not_understood(kind)
        self.passed_over.append(self.line)

    def _turn(self, key: str, text: str, is_shown: bool, earlier: dict[str, str]) -> None:
        words = fields.without_wrappers(text, self.wrapper_tags)
        if first := earlier.get(words):  # sent again unchanged, which counts once
            if is_shown:
                self.messages[first] = self.messages[first]._replace(origin=Origin.TYPED)
            return
        self.say(key, "user", words, Origin.TYPED if is_shown else Origin.REWOUND)
        if key in self.messages:
            self.messages[key] = self.messages[key]._replace(resends=tuple(reversed(earlier.values())))
            earlier[words] = key


class MappingReader(TreeReader):
    """For exports that keep a conversation's nodes in a `mapping`, by id. A subclass implements `with_words`."""

    def with_words(self, node: Node, message: Json) -> Node:
        raise NotImplementedError

    def nodes(self, conversation: Json) -> Iterator[Node]:
        for name, entry in fields.object_of(conversation.get("mapping")).items():
            entry = fields.object_of(entry)
            node, message = Node(name, fields.id_of(entry.get("parent"))), entry.get("message")
            yield node if message is None else self.with_words(node, fields.object_of(message))


def _joined(listed: Iterator[Node]) -> dict[str, Node]:
    """Return the nodes by id. One with a missing parent follows the one before it, or all above would seem rewound."""
    nodes = {node.id: node for node in listed}
    top = next((node.parent for node in nodes.values() if node.parent not in nodes), "")
    for previous, node in pairwise(list(nodes.values())):
        if node.parent not in nodes and node.parent not in (top, ""):
            nodes[node.id] = node._replace(parent=previous.id)
    return nodes


def _in_order(nodes: dict[str, Node]) -> list[_Placed]:
    """Return the nodes by time, each after its parent: a reply may be stamped before its question, or not at all."""
    placed: dict[str, _Placed] = {}
    for node in nodes.values():
        unplaced: dict[str, Node] = {}
        above: Node | None = node
        while above and above.id not in placed and above.id not in unplaced:
            unplaced[above.id] = above
            above = nodes.get(above.parent)
        for below in reversed(unplaced.values()):
            moment, follows = fields.moment_of(below.sent_at) if below.role else None, ""
            if parent := placed.get(below.parent):
                moment = max(moment or "", parent.moment or "") or None
                follows = parent.node.id if parent.node.role else parent.follows
            placed[below.id] = _Placed(below, moment, follows)
    return sorted(placed.values(), key=lambda entry: entry.moment or "")


def _branch_through(last_shown: str, placed: list[_Placed]) -> set[str]:
    """Return the ids on the way from the root, through `last_shown`, to the latest node below it."""
    parents = {entry.node.id: entry.node.parent for entry in placed}
    below, end = {last_shown}, last_shown
    for node, _, _ in placed:
        if node.parent in below or last_shown not in parents:
            below.add(end := node.id)
    branch = set()
    while end in parents and end not in branch:
        branch.add(end)
        end = parents[end]
    return branch
