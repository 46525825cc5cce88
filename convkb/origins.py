"""Who or what a message came from, and the events that are stored among the tool calls."""

from enum import StrEnum

from convkb.language import tr


class Origin(StrEnum):
    """Who a message came from. Apps file all of these under the role `user`."""

    TYPED = "typed"
    """The person's own words. The assistant's prose has this origin too."""
    REWOUND = "rewound"
    """The person's, on a branch that they went back from."""
    GROUP = "group"
    """From a group chat, and nothing says who sent it."""
    GUEST = "guest"
    """From another person."""
    SCHEDULED = "scheduled"
    """The prompt of a task that the person set up."""
    MACHINE = "machine"
    """A heartbeat or another agent's message. What follows it answers nobody."""
    NOTICE = "notice"
    """The app's own text in the middle of an exchange, kept only because it was once read as a turn."""


PERSONS_OWN = (Origin.TYPED, Origin.REWOUND, Origin.GROUP)


class Event(StrEnum):
    """Names of tool calls that no tool made. As calls they follow a message, and are masked and forgotten with it."""

    PICKED = "(picked)"
    """An answer to a pop-up question. Its target is `question → option`, or `question → …` for one that was typed."""
    NO_REPLY = "(model)"
    """A quota or server error. The call has failed, and its error is the app's notice."""
    RUN = "(automation)"
    """The start of a scheduled run. Its target has a line each for the automation's id, name and schedule."""


def speaker_label(role: str, origin: str) -> str:
    if role == "assistant":
        return tr("助手", "Assistant")
    labels: dict[str, str] = {
        Origin.REWOUND: tr("我（已撤回）", "Me (rewound)"),
        Origin.GROUP: tr("群聊", "Group chat"),
        Origin.GUEST: tr("别人", "Someone else"),
        Origin.SCHEDULED: tr("定时任务", "Scheduled"),
        Origin.MACHINE: tr("程序", "Program"),
        Origin.NOTICE: tr("程序", "Program"),
    }
    return labels.get(origin) or tr("我", "Me")
