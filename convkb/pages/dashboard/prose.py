"""A message as HTML: a reply's Markdown, and a passage marked in it. Nothing in it loads, runs or leads anywhere."""

import html
import re
from difflib import SequenceMatcher
from functools import cache
from itertools import accumulate

from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from convkb.store.messages import Message

Span = tuple[int, int]
_TAG = re.compile(r"(<[^>]*>)")
_NOT_SHOWN = re.compile(r"^[ \t]*(?:\d+[.)] |```\w*)", re.MULTILINE)
# CommonMark sees no bold in **注意：**这里, where a Chinese sign stands inside and no space outside.
_MISSED_BOLD = re.compile(r"(?<![A-Za-z0-9*)])\*\*(?![\s*])([^*]+)\*\*(?!\*)")
_LONGEST_COMPARED = 20_000
_SHORTEST_PART = 6


def message_html(message: Message, passage: str = "") -> Markup:
    """The person's words stay as they were typed."""
    shown = _reply(message.text) if message.role == "assistant" else str(escape(message.text))
    return Markup(_marked(shown, _NOT_SHOWN.sub("", passage)) if passage else shown)


def letters_of(text: str) -> str:
    """Quoting and rendering change spaces and signs, but leave these."""
    return "".join(filter(str.isalnum, text))


def span_of(words: str, text: str) -> Span | None:
    """Where the words stand, or failing that their longest part."""
    if words and (start := text.find(words)) >= 0:
        return start, start + len(words)
    wanted, letters = letters_of(words), letters_of(text)
    start, size = letters.find(wanted), len(wanted)
    if start < 0:
        _, start, size = SequenceMatcher(None, wanted[:300], letters[:_LONGEST_COMPARED], False).find_longest_match()
    if not size or size < min(len(wanted), _SHORTEST_PART):
        return None
    places = [place for place, character in enumerate(text) if character.isalnum()]
    return places[start], places[start + size - 1] + 1


def _marked(shown: str, passage: str) -> str:
    """A passage may run through several elements, so each of its pieces is marked."""
    pieces = _TAG.split(shown)
    texts = [html.unescape(piece) for piece in pieces[::2]]
    first, last = span_of(passage, "".join(texts)) or (0, 0)
    for number, (text, offset) in enumerate(zip(texts, accumulate(map(len, texts), initial=0), strict=False)):
        start, end = max(0, first - offset), max(0, last - offset)
        if text[start:end].strip():
            pieces[2 * number] = Markup("{}<mark>{}</mark>{}").format(text[:start], text[start:end], text[end:])
    return "".join(pieces).replace("<mark>", '<mark id="passage">', 1)


def _reply(markdown: str) -> str:
    tokens = _parser().parse(markdown)
    for token in tokens:
        token.attrs.pop("style", None)  # the content security policy allows none
        if token.type in ("heading_open", "heading_close"):
            token.tag = "h3"
        address = ""
        for child in token.children or ():
            if child.type == "text":
                child.type, child.content = "html_inline", _MISSED_BOLD.sub(r"<b>\1</b>", html.escape(child.content))
            elif child.type == "image":
                child.type, child.content = "html_inline", html.escape(child.content) + _address(child.attrs["src"])
            elif child.type == "link_open":
                child.type, address = "html_inline", "" if child.markup == "autolink" else _address(child.attrs["href"])
            elif child.type == "link_close":
                child.type, child.content = "html_inline", address
    return str(_parser().renderer.render(tokens, _parser().options, {}))


def _address(target: object) -> str:
    return f' <span class="quiet">({html.escape(_parser().normalizeLinkText(str(target)))})</span>'


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable(["table", "strikethrough"])
    return parser.disable(["reference", "lheading"])  # these would swallow a list of sources, or misread a rule
