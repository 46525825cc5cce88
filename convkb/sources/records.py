"""What a reader hands on: the same few records, whichever app wrote the file."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple

Json = dict[str, Any]


class Sender(NamedTuple):
    """Who sent a message through a chat channel. Both are empty where only the owner can type."""

    id: str = ""
    name: str = ""


class Said(NamedTuple):
    key: str
    role: str
    origin: str
    sent_at: str
    position: int
    text: str
    resends: tuple[str, ...] = ()
    """Keys of the turns that this one was sent in place of, latest first. With the same words it is no new turn."""
    time_is_guessed: bool = False
    sender: Sender = Sender()
    unwrapped: bool = True
    """False for a message from a store of format 1, whose readers knew fewer wrappers."""


class Call(NamedTuple):
    key: str
    after: str | None
    """Key of the last message before it."""
    called_at: str
    name: str
    target: str


class Outcome(NamedTuple):
    key: str
    error: str | None


class TitleRank(IntEnum):
    LISTED = 1
    GENERATED = 2
    CUSTOM = 3
    RENAMED = 4


class Title(NamedTuple):
    text: str
    rank: int


class CatalogEntry(NamedTuple):
    """What an app keeps about a session outside its transcript."""

    session: str
    title: Title | None
    deleted: bool = False


class Batch(NamedTuple):
    """The records read from a part of one session."""

    source: str
    session: str
    cwd: str | None = None
    parent: str | None = None
    title: Title | None = None
    rewritten_ids: bool = False
    """Whether it is a copy whose records got new ids. They are then matched to their originals by time and words."""
    messages: Sequence[Said] = ()
    retracted: Sequence[str] = ()
    """Keys of records that turned out to be copies, or a sub-agent's."""
    calls: Sequence[Call] = ()
    outcomes: Sequence[Outcome] = ()
    opens_file: bool = False
    """Whether it was read from the start of its file, which may have been read before in another form."""
    agent: str | None = None
    rewound: tuple[tuple[str, int], ...] = ()
    """Keys of turns that the person went back from, each with the line at which they did."""
    notices: tuple[str, ...] = ()
    """Keys of records that are the app's own text. One that was stored as a turn is kept, as a notice."""
