"""A message as HTML: a reply's Markdown, and a passage marked in it. Nothing in it loads, runs or leads anywhere."""

import html
import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cache
from itertools import accumulate, groupby, pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

from convkb.store.messages import Message
from convkb.text.fold import fold

Span = tuple[int, int]
_TAG = re.compile(r"(<[^>]*>)")
_NOT_SHOWN = re.compile(r"^[ \t]*(?:\d+[.)] |```\w*)", re.MULTILINE)
# CommonMark sees no bold in **注意：**这里, where a Chinese sign stands inside and no space outside.
_MISSED_BOLD = re.compile(r"(?<![A-Za-z0-9*)/\\])\*\*(?![\s*/\]])([^*]+)(?<!\s)\*\*(?!\*)")
_INSIDE_FORMULA = re.compile(r"[A-Za-z0-9)/\\][!-~]|.?[\]*]")
"""The characters on both sides of ** in a**2, src/**/*.py and the mask [***]."""
_LINK = re.compile(r"!?\[([^\[\]]*)\]\(([^()]*[/\\][^()]*)\)")
_LINE_BREAK = re.compile(r"(?i)&lt;br ?/?&gt;")
_LONGEST_COMPARED = 20_000
_SHORTEST_PART = 6


def message_html(message: Message, passage: str = "", words: Sequence[str] = ()) -> Markup:
    """Return the message with a passage, or each of the words, marked. The person's text stays as it was typed."""
    shown = _reply(message.text) if message.role == "assistant" else str(escape(message.text))
    return marked(shown, _NOT_SHOWN.sub("", passage), words) if passage or words else Markup(shown)


def scrolling(shown: str) -> str:
    """Return the HTML with each table in a box that scrolls sideways."""
    return shown.replace("<table>", '<div class="scrolls"><table>').replace("</table>", "</table></div>")


def letters_of(text: str) -> str:
    """Quoting and rendering change spaces and signs, but leave these."""
    return "".join(filter(str.isalnum, text))


def span_of(words: str, text: str) -> Span | None:
    """Return where the words stand, or failing that their longest part."""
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


def places_of(word: str, text: str) -> list[Span]:
    """Return every place of a word that was searched for, whatever its case and the signs inside it."""
    word, text = fold(word), fold(text)
    exact = [found.span() for found in re.finditer(re.escape(word), text)]
    return exact or list(filter(None, [span_of(word, text)]))


def marked(shown: str, passage: str, words: Sequence[str]) -> Markup:
    """Return the HTML with marks. A passage may run through several elements, so each of its pieces is marked."""
    pieces = _TAG.split(shown)
    texts = [html.unescape(piece) for piece in pieces[::2]]
    whole = "".join(texts)
    spans = [span_of(passage, whole), *(span for word in words for span in places_of(word, whole))]
    places = {place for span in spans if span for place in range(*span)}
    for number, (text, offset) in enumerate(zip(texts, accumulate(map(len, texts), initial=0), strict=False)):
        pieces[2 * number] = ""
        for is_marked, run in groupby(enumerate(text, offset), lambda placed: placed[0] in places):
            part = html.escape("".join(character for _, character in run))
            pieces[2 * number] += f"<mark>{part}</mark>" if is_marked and part.strip() else part
    return Markup("".join(pieces))


def _reply(markdown: str) -> str:
    tokens = _parser().parse(markdown)
    for token in tokens:
        token.attrs.pop("style", None)  # the content security policy allows none
        if token.type in ("heading_open", "heading_close"):
            token.tag = "h3"
    for parent, token in pairwise(tokens):
        _keep_signs(token.children or [])
        for child in (child for child in token.children or () if child.type == "text"):
            shown = _MISSED_BOLD.sub(r"<b>\1</b>", html.escape(child.content))
            shown = _LINE_BREAK.sub("<br>", shown) if parent.tag in ("td", "th") else shown
            child.type, child.content = "html_inline", _LINK.sub(r'\1 <span class="quiet">(\2)</span>', shown)
    return scrolling(_parser().renderer.render(tokens, _parser().options, {}))


def _keep_signs(inline: list[Token]) -> None:
    """Turn emphasis back into its signs, except for plain **bold**: the rest is as likely A1*B1*C1 or __init__."""
    openings = []
    for number, token in enumerate(inline):
        if token.nesting > 0:
            openings.append(number)
        elif token.nesting < 0 and not _is_plain_bold(inline, start := openings.pop(), number) and token.tag != "s":
            for sign in (inline[start], token):
                sign.type, sign.content = "text", sign.markup


def _is_plain_bold(inline: list[Token], start: int, end: int) -> bool:
    before, after = inline[start - 1].content[-1:] if start else "", inline[start + 1].content[:1]
    is_one_line = not any(token.type.endswith("break") for token in inline[start:end])
    ends_in_mask = inline[end - 1].content.endswith("[")
    is_inside = _INSIDE_FORMULA.fullmatch(before + after)
    return inline[end].markup == "**" and is_one_line and not (is_inside or ends_in_mask)


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable(["table", "strikethrough"])
    # These would swallow a list of sources, misread a rule, or take the backslashes out of a Windows path.
    return parser.disable(["reference", "lheading", "escape", "link", "image", "autolink"])
