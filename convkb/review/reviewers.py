"""Who reviews whose conversations: the person's own assistant program, called with no tools, or a model server."""

import json
import os
import re
from collections.abc import Collection
from contextlib import suppress
from fnmatch import fnmatch
from typing import Any, NamedTuple

from convkb.config.environment import Environment
from convkb.errors import ConvkbError
from convkb.hosts.assistants import is_inside_workbuddy
from convkb.hosts.descriptions import CALLS, IN_REVIEW
from convkb.hosts.programs import Finished, find_program, run_program
from convkb.language import tr
from convkb.review.batches import CHARACTERS
from convkb.review.model_server import ModelServer
from convkb.sources.registry import SOURCES
from convkb.text.display import one_line
from convkb.text.secrets import mask

_CALL_SECONDS = 600
# A program gets only what it needs to start and to reach its vendor, since another app's variables can log it out.
_SYSTEM_VARIABLES = (
    *("PATH", "HOME", "USER", "LOGNAME", "SHELL", "TMPDIR", "LANG", "LC_*", "TZ", "XDG_*", "DBUS_*"),
    *("USERPROFILE", "USERNAME", "HOMEDRIVE", "HOMEPATH", "*APPDATA", "PROGRAM*", "SYSTEM*", "WINDIR"),
    *("COMSPEC", "PATHEXT", "TEMP", "TMP", "*_PROXY", "SSL_CERT_*", "NODE_EXTRA_CA_CERTS"),
)


class Program(NamedTuple):
    """An assistant's own program. It uses its own login, which convkb never reads."""

    env: Environment
    name: str
    command: list[str]

    @property
    def label(self) -> str:
        return SOURCES[self.name].label

    @property
    def batch_size(self) -> int:
        return CHARACTERS

    def ask(self, system: str, text: str) -> str:
        """Return the program's reply. The text goes on standard input, where no other process can see it."""
        call, folder = CALLS[self.name], self.env.home / "reviewer"
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        command = [*self.command, *call.arguments, "--system-prompt", system]
        clean = self.env._replace(variables=self._variables())
        done = run_program(clean, command, without_attachments(text).encode(), _CALL_SECONDS, folder)
        return self._reply_in(done).replace("＠", "@")

    def unusable(self, cause: str) -> ConvkbError:
        if re.search(r"(?i)authenticat|credential|log ?in|logged|api key", cause):
            advice = tr(
                "它没有登录，请在终端里打开它并登录。", "It is not logged in; open it in a terminal and log in."
            )
        elif re.search(r"(?i)quota|429|limit|credit|额度", cause):
            advice = tr("它的额度用完了，恢复后会接着整理。", "Its quota is used up; review resumes once that is back.")
        else:
            setting = f"review.{self.name}_command"
            advice = tr(f"请升级它，或在 {setting} 里换一个模型。", f"Update it, or name another model in {setting}.")
        cause = one_line(mask(cause), 200)
        return ConvkbError(
            tr(
                f"{self.label} 没能整理（{cause}）。{advice}这些对话仍算没整理。",
                f"{self.label} could not review ({cause}). {advice} Those exchanges stay unreviewed.",
            )
        )

    def _variables(self) -> dict[str, str]:
        call, source = CALLS[self.name], SOURCES[self.name]
        # What WorkBuddy hands down may be its own login, which is not ours to pass on.
        patterns = _SYSTEM_VARIABLES + (() if is_inside_workbuddy(self.env) else call.login_variables)
        inherited = self.env.variables.items()
        kept = {name: value for name, value in inherited if any(fnmatch(name.upper(), each) for each in patterns)}
        moved = {source.variable: str(root)} if (root := source.moved_root(self.env)) else {}
        return kept | moved | dict.fromkeys((*call.switches, IN_REVIEW), "1")

    def _reply_in(self, done: Finished) -> str:
        output, errors = (data.decode(errors="replace").strip() for data in (done.output, done.errors))
        result: dict[str, Any] = {} if CALLS[self.name].prints_events else {"result": output}
        for line in output.split("\n") if CALLS[self.name].prints_events else ():
            with suppress(ValueError, AttributeError):
                result = event if (event := json.loads(line)).get("type") == "result" else result
        reply = result.get("result")
        # CodeBuddy ends with status 0 even when it is logged out.
        if done.status or result.get("is_error") or not isinstance(reply, str):
            said = result.get("errors") or reply or errors[-300:]
            raise self.unusable(str(said or tr(f"返回 {done.status}，没说原因", f"status {done.status}, no reason")))
        return reply


Reviewer = Program | ModelServer


class Duty(NamedTuple):
    reviewer: Reviewer
    apps: list[str]
    """Those whose conversations it is sent."""


def without_attachments(text: str) -> str:
    """Return the text as a program gets it: with no `@`, for which it would attach the file that is named next."""
    return text.replace("@", "＠")


def programs(env: Environment) -> dict[str, Program]:
    """Return the assistants' programs that are on this machine, by app. None is started to find that out."""
    found = {}
    for name in CALLS:
        if command := env.settings[f"review.{name}_command"]:
            with suppress(ConvkbError):
                path = find_program(env, str(env.path(command[0])) if command[0].startswith("~") else command[0])
                found[name] = Program(env, name, [os.path.abspath(path), *command[1:]])
    return found


def duties(env: Environment, apps: Collection[str] = (), with_programs: bool = True) -> list[Duty]:
    """Return who would review which of `apps`, or of all apps.

    An app's conversations go to its own program. Those of an app with none go to the model server if that is switched
    on, or else to a program that `review.all_apps` names, or nowhere.
    """
    own = programs(env) if with_programs else {}
    for_the_rest: list[Reviewer] = [ModelServer(env)] if env.settings["local_model.enabled"] else []
    for_the_rest += [own[name] for name in env.settings["review.all_apps"] if name in own]
    found: dict[str, Duty] = {}
    for app in apps or SOURCES:
        if reviewer := own.get(app) or next(iter(for_the_rest), None):
            found.setdefault(reviewer.name, Duty(reviewer, [])).apps.append(app)
    return list(found.values())


def agreed_duties(env: Environment) -> list[Duty]:
    """Return the duties that need no further yes."""
    return duties(env, with_programs=env.settings["review.auto"])
