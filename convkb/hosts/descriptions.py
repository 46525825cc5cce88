"""One description of each host. docs/assistant.md says which facts were seen in the real program.

Its folders are in sources/registry.py. What is not known for certain is left out, and `setup` then gives manual steps.
"""

from typing import NamedTuple


class File(NamedTuple):
    """A memory file that the host loads into a conversation."""

    name: str
    job: str = "rules"
    """rules, identity, person, tone, or notes, which only some of its conversations load."""
    cut: int | None = None
    """How many characters the host reads, if not all."""
    rather: str = ""
    """A file that is read instead of this one, if it is there."""
    fallback: str = ""
    """A file that is read only while this one is missing."""
    spans_parents: bool = False
    """Whether this one also switches off the fallback files of the folders above, which cannot be imported."""
    most_bytes: int | None = None


class Call(NamedTuple):
    """How a host's program answers one text with no tools, hooks, MCP servers or memory, and keeps no transcript."""

    arguments: tuple[str, ...]
    switches: tuple[str, ...] = ()
    """Variables that are set to 1."""
    login_variables: tuple[str, ...] = ()
    """Patterns of the variables by which the person may have given it a key or an address."""
    prints_events: bool = True
    """Whether it prints lines of JSON, of which `result` has the reply. Otherwise it prints the bare reply."""


class Host(NamedTuple):
    name: str
    user_files: tuple[File, ...]
    """The first one takes new rules."""
    project_file: File | None = None
    imports_files: bool = False
    """Whether a line `@NAME` loads another file."""
    has_agents: bool = False
    """Whether each agent keeps the user files in a workspace of its own."""
    uses_every_root: bool = False
    """Whether each of its roots is an installation. If not, the later ones only hold old transcripts."""
    strays: tuple[str, ...] = ()
    """What another app leaves in its root. A root that holds nothing else is no installation."""
    mcp_files: tuple[str, ...] = ()
    """The host reads the first that exists. One that starts with `~/` lies in the root once a variable moves that."""
    mcp_needs_trust: bool = False
    defers_tools: bool = False
    """Whether MCP tools are called through a tool of the host's own, which an unattended run may not use."""
    permissions_file: str = ""
    """Where `permissions.allow` names the tools that run with no question. Codex keeps that in the MCP entry."""
    hooks_file: str = ""
    hooks_need_trust: bool = False
    hooks_take_args: bool = False
    """Whether a hook can be a program and its arguments, with no shell."""
    hooks_need_git_bash: bool = False
    call: Call | None = None
    """None where convkb cannot call the host: WorkBuddy's login cannot be used from outside, Codex always sends the
    person's AGENTS.md, and OpenClaw takes the text on its command line."""


IN_REVIEW = "CONVKB_IN_REVIEW"
"""A variable that is set for a program while convkb calls it."""
_BARE = ("-p", "--tools", "", "--strict-mcp-config", "--no-session-persistence", "--output-format", "stream-json")
_IDENTITY, _SOUL = File("IDENTITY.md", "identity"), File("SOUL.md", "tone")
_CODEX_RULES = File("AGENTS.md", rather="AGENTS.override.md")
_PI_RULES = File("AGENTS.md", fallback="CLAUDE.md")

HOSTS = (
    Host(
        "workbuddy",
        (File("MEMORY.md", cut=4_000), _IDENTITY, File("USER.md", "person"), _SOUL),
        File(".workbuddy/memory/MEMORY.md", cut=8_000),  # the lowest cut that has been seen
        uses_every_root=True,
        mcp_files=("mcp.json",),
        mcp_needs_trust=True,
        defers_tools=True,
        permissions_file="settings.json",
        hooks_file="settings.json",
    ),
    Host(
        "codebuddy",
        (File("CODEBUDDY.md"),),
        File("CODEBUDDY.md", fallback="AGENTS.md"),
        imports_files=True,
        strays=("diagnostics",),
        mcp_files=(".mcp.json", "mcp.json", "~/.codebuddy.json"),
        defers_tools=True,
        permissions_file="settings.json",
        hooks_file="settings.json",
        hooks_need_git_bash=True,
        call=Call(
            (*_BARE, "--setting-sources", "none"),
            (
                "CODEBUDDY_DISABLE_SYSTEM_REMINDER_MD",
                "CODEBUDDY_DISABLE_AUTO_MEMORY",
                "CODEBUDDY_DISABLE_FILE_LOGS",
                "CODEBUDDY_DISABLE_TRACE_COLLECTOR",
            ),
            ("CODEBUDDY_API_KEY", "CODEBUDDY_AUTH_TOKEN", "CODEBUDDY_BASE_URL", "CODEBUDDY_INTERNET_ENVIRONMENT"),
        ),
    ),
    Host(
        "claude",
        (File("CLAUDE.md"),),
        File("CLAUDE.md", fallback="AGENTS.md", spans_parents=True),
        imports_files=True,
        mcp_files=("~/.claude.json",),
        permissions_file="settings.json",
        hooks_file="settings.json",
        hooks_take_args=True,
        call=Call(
            (*_BARE, "--verbose", "--safe-mode", "--disable-slash-commands"),
            ("CLAUDE_CODE_DISABLE_ATTACHMENTS", "CLAUDE_CODE_MAX_RETRIES"),
            ("ANTHROPIC_*", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_GIT_BASH_PATH", "CLAUDE_CODE_USE_*", "AWS_*"),
        ),
    ),
    Host(
        "codex",
        (_CODEX_RULES,),
        _CODEX_RULES._replace(most_bytes=32 << 10),
        mcp_files=("config.toml",),
        hooks_file="hooks.json",
        hooks_need_trust=True,
    ),
    Host(
        "openclaw",
        (File("AGENTS.md"), File("MEMORY.md", "notes"), _IDENTITY, File("USER.md", "person", 4_000), _SOUL),
        has_agents=True,
        uses_every_root=True,
    ),
    Host(
        "pi",
        (_PI_RULES,),
        _PI_RULES,
        call=Call(
            (
                *("-p", "--offline", "--no-tools", "--no-extensions", "--no-skills", "--no-prompt-templates"),
                *("--no-context-files", "--no-session", "--append-system-prompt", ""),
            ),
            login_variables=("*_API_KEY", "ANTHROPIC_OAUTH_TOKEN", "AWS_*"),
            prints_events=False,
        ),
    ),
)
NAMES = tuple(host.name for host in HOSTS)
CALLS = {host.name: host.call for host in HOSTS if host.call}
