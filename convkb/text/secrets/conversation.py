"""Masking with what else was said: a value that answers a request for a secret, or repeats one."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from urllib.parse import quote

from convkb.text.secrets import labels, places, shapes
from convkb.text.secrets.labels import Kind, Label
from convkb.text.secrets.values import MASK, Look, Span, look_of

# Of the same length, so that a place in the one is a place in the other. Punctuation that ends a clause stays.
_NARROW = {ord("\u3000"): " ", ord("İ"): "I"} | {
    code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F) if chr(code) not in "，：；！？（）～"
}
_WIDE = re.compile(f"[{re.escape(''.join(map(chr, _NARROW)))}]")
_REQUEST = re.compile(
    r"(?i)提供|告诉|告知|[发给發給贴][我你给来过一]|粘贴|请输入|回复|[?？]|\b(?:provide|send|paste|share|give|tell)\b"
)
_NEED = re.compile(r"(?i)输入|需要|多少|什么|错误|不对|不正确|\b(?:enter|need|require|what|wrong|incorrect|invalid)")
_REFUSAL = re.compile(r"登[录陆]失败|认证失败|log(?:ging )?in\b[^.\n]{0,30}failed|authentication failed|access denied")
_RECEIPT = re.compile(
    r"(?i)收到|[这那]个|[这那]是|看起来|上面|刚才|你[的发给]|已|\b(?:got|received|saved|thanks|this|that|your)\b"
)
_REPLY = re.compile(
    r"(?i)ok(?:ay)?|yes|yeah|yep|nope|sure|done|skip|later|wait|stop|cancel|continue|next|retry|thanks|hello|help|why"
    r"|sorry|forgot|nevermind|dunno|quit|exit|proceed|status|test"
)
_DEFAULT_PASSWORD = re.compile(r"(?i)admin|root|test|user|guest|postgres|mysql|redis|ubuntu|demo|example|changeme")
_LOGGING_IN = re.compile(
    r"(?i)密[码碼]|验证|登[录陆入]|连[接上]|输入|认证|解[锁压]|记[住下]|收到"
    r"|pass|pwd|log(?:g\w+ | ?)in|auth|denied|code|sudo"
)
_LOCKED_OUT = re.compile(
    r"密[码碼]|口令|mima|登[录陆錄入]?不|[进進]不去|[连連]不上|解不开|(?:登[录陆錄入]|认证|解[锁压])失[败敗]"
    r"|password|denied|(?:n't|not) (?:log|sign) ?in|login failed"
)
_ATTEMPT = re.compile(
    r"(?i)(?:[输輸]入?(?:的|[了过]+)?|(?:填写?|打|敲|按|[试試])的|[填试試][了过]+|\bI (?:typed|entered|tried))"
    r"(?:[就也还都]?是|明明是)?[ :：`\"'“「]{0,4}"
)
_ANOTHER_ATTEMPT = re.compile(r"(?:[ `\"'“”「」、,，和跟]|还有|或者?|and |or ){1,5}")
_LIKE_A_PASSWORD = re.compile(r"(?!1\d{10}$)(?=.{6,24}$).*(?:\d{3}|\d[A-Za-z]+\d|\d.*[!@#$%&*]|[!@#$%&*].*\d)")
"""Matches a value with digits, unless it is a phone number or a name such as python3."""
_LIKE_NOTHING_ELSE = re.compile(
    r"(?=.*[a-z])(?:[A-Za-z]{1,12}\d{5,}[!@#.]?|[A-Z][A-Za-z]*[!@#$&]\d{3,}|[a-z]+@\d{3,})$"
)
"""The forms in which people make passwords up, such as Qw123456 and Tiger#2025."""
_LONGEST_ANSWER, _OPENING, _CLOSING = 400, 100, 600
_TURNS_IN_MIND = 3


class Conversation:
    """Masks the texts of one conversation. Give it each in order, and then each result to `without_repeats`."""

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        self.secrets = dict.fromkeys(secrets)
        """The values found so far, oldest first. They are never stored."""
        self._awaited: set[Kind] = set()
        self._is_answered = False
        self._unexplained: list[str] = []
        self._about_logging_in: deque[bool] = deque(maxlen=_TURNS_IN_MIND)

    def read(self, text: str) -> str:
        """Mask a text that is no turn, such as a title or a command."""
        return self._masked(text, _Text(text).spans())

    def hear(self, role: str, text: str, *copies: str) -> list[str]:
        """Return a turn masked, followed by its `copies`, which are other forms of it with the same words."""
        turn = _Text(text)
        spans = turn.spans()
        if self._unexplained and turn.acknowledges():
            self.secrets.update(dict.fromkeys(self._unexplained))
        self._about_logging_in.append(bool(_LOCKED_OUT.search(turn.lowered[-_CLOSING:])))
        if role == "user":
            spans += turn.attempts(any(self._about_logging_in))
            spans += turn.answers(self._awaited)
            spans += turn.siblings(spans)
            self._unexplained = turn.bare_values()
            announced = set() if spans or len(text) > _OPENING else turn.requests()
            self._awaited |= announced
            self._is_answered = not announced
        else:
            self._awaited = turn.requests() | (set() if self._is_answered else self._awaited)
            self._is_answered, self._unexplained = False, []
        values = [text[start:end] for start, end in spans]
        others = (self._masked(copy, [*_Text(copy).spans(), *_places(copy, values)]) for copy in copies)
        return [self._masked(text, spans), *others]

    def without_repeats(self, masked: str) -> str:
        """Mask the places where a text repeats a secret that was found elsewhere in the conversation."""
        present = [value for value in self.secrets if value[:4] in masked]
        forms = {form for value in present for form in (value, quote(value, safe=""), value.replace(" ", ""))}
        spans = [span for span in _places(masked, forms) if _is_repeat(masked, *span)] if forms else []
        return _replaced(masked, spans)

    def _masked(self, text: str, spans: list[Span]) -> str:
        self.secrets.update((text[start:end], None) for start, end in spans if end - start >= 4)
        return _replaced(text, spans)


def speaks_of_secrets(text: str) -> bool:
    return bool(_Text(text).labels)


class _Text:
    def __init__(self, text: str) -> None:
        self.text = text.translate(_NARROW) if _WIDE.search(text) else text
        self.lowered = self.text.lower()
        self.labels = labels.labels_in(self.text, self.lowered)

    def spans(self) -> list[Span]:
        spans = list(shapes.spans(self.text, self.lowered))
        # A label that leads into a known shape needs no other value.
        taken = {place for start, end in spans for place in range(start - 11, end + 1)} if self.labels else set()
        unexplained = [label for label in self.labels if label.end not in taken]
        return [*spans, *places.spans(self.text, unexplained)]

    def requests(self) -> set[Kind]:
        """Return the kinds of secret that the text asks for or promises. A mere mention counts as a possible key."""
        kinds = set()
        for label in (label for label in self.labels if label.end > len(self.text) - _CLOSING):
            if _REQUEST.search(around := self._around(label)):
                kinds.add(label.kind)
            elif not re.search("[?？]", self.text[label.end :]):  # or the next turn answers that question
                kinds.add(label.kind if _NEED.search(around) else Kind.MAYBE_KEY)
        return kinds | {Kind.MAYBE_PASSWORD} if _REFUSAL.search(self.lowered[-_CLOSING:]) else kinds

    def acknowledges(self) -> bool:
        """Return whether the text opens by saying that it received a secret."""
        return any(label.start < _OPENING and _RECEIPT.search(self._around(label)) for label in self.labels)

    def answers(self, awaited: set[Kind]) -> Iterator[Span]:
        """Yield the values that may answer a request for one of the `awaited` kinds of secret."""
        text = self.text
        if not awaited or len(text) > _LONGEST_ANSWER:
            return
        if Kind.PASSWORD in awaited and re.fullmatch("[a-z]{4}(?: [a-z]{4}){3}", text):
            yield 0, len(text)
        values = [value for value in labels.values_in(text, 0, len(text)) if labels.stands_free(text, value)]
        for value in values:
            rest = re.sub(r"[\W_]", "", text[: value.start] + text[value.end :])
            is_at_an_end = not value.start or re.match(r"[`\"']? ?(?:$|[\n，,。吧试你请])", text[value.end :])
            is_alone = re.fullmatch("(?i)|就?是|就?用|好的?|给你|its|itis|try|use", rest) and MASK not in text
            if is_alone and not _REPLY.fullmatch(value.text) and (not rest or value.look == Look.WORD):
                least = Look.WORD
            elif len(rest) <= 24 and is_at_an_end and re.search(r"\d[A-Za-z]*\d", value.text):
                least = Look.NUMBER if len(value.text) >= 6 or len(rest) <= 4 else Look.RANDOM
                least = Look.RANDOM if value.look == Look.NAME and value.text.islower() else least
            else:
                least = Look.CONTRIVED if re.search(r"\d", value.text) else Look.RANDOM
            looks_secret = value.look >= Look.MIXED and re.search(r"\d\d", value.text) and len(rest) <= 8
            if any(labels.fits(kind, value, least) for kind in awaited if looks_secret or kind != Kind.MAYBE_PASSWORD):
                yield value.start, value.end

    def attempts(self, is_about_logging_in: bool) -> Iterator[Span]:
        """Yield what the person says that they typed, as in 我输的是…, where that can only be a password."""
        form = _LIKE_A_PASSWORD if is_about_logging_in else _LIKE_NOTHING_ELSE
        for opening in _ATTEMPT.finditer(self.text):
            link: re.Match[str] | None = opening
            while link and (value := next(labels.values_in(self.text, link.end(), link.end() + 1), None)):
                is_free = labels.stands_free(self.text, value)
                if is_free and form.match(value.text) and labels.fits(Kind.PASSWORD, value, Look.NUMBER):
                    yield value.start, value.end
                link = _ANOTHER_ATTEMPT.match(self.text, value.end)

    def siblings(self, spans: list[Span]) -> list[Span]:
        """Return the other keys of a list under one label. Lower-case values are left: most are hashes."""
        keys = (self.text[start:end] for start, end in spans if end - start >= 24)
        lengths = {len(key) for key in keys if key.isalnum() and key != key.lower()}
        values = labels.values_in(self.text, 0, len(self.text)) if lengths else ()
        alike = (v for v in values if len(v.text) in lengths and v.look == Look.RANDOM and v.text != v.text.lower())
        return [(value.start, value.end) for value in alike if labels.stands_free(self.text, value)]

    def bare_values(self) -> list[str]:
        """Return the lines that hold only an odd value, which the next turn may show to be a secret."""
        if len(self.text) > _LONGEST_ANSWER or not re.search(r"[!-~]{8}", self.text):
            return []
        lines = (line.strip(" \r`\"'") for line in self.text.split("\n"))
        bare = (line for line in lines if re.fullmatch("[!-~]{8,}", line) and not labels.is_id(line))
        return [line for line in bare if look_of(line) >= Look.CONTRIVED]

    def _around(self, label: Label) -> str:
        """Return the label's sentence, and for an item of a list also the line that opens the list."""
        before = self.text[max(0, label.start - 160) : label.start]
        *earlier, own = re.split(r"[\n。！!？?]", before)
        opener = [line for line in earlier if line.rstrip("* \r").endswith((":", "："))][-1:]
        after = re.match(r"(?:[^\n。！!?？.]|\.(?! ))*[?？]?", self.text[label.start : label.end + 40])
        return " ".join([*opener, own, after[0] if after else ""])


def _places(text: str, values: Iterable[str]) -> Iterator[Span]:
    for value in values:
        start = text.find(value)
        while start >= 0:
            yield start, start + len(value)
            start = text.find(value, start + len(value))


def _is_repeat(text: str, start: int, end: int) -> bool:
    """Return whether this place repeats a secret. A word or a short number also turns up by chance."""
    value, before, after = text[start:end], text[max(0, start - 2) : start], text[end : end + 2]
    look = look_of(value)
    if (look >= Look.CONTRIVED and len(value) >= 6) or len(value) >= 20:
        return True
    if re.search(r"(?<!-)[A-Za-z0-9]$", before) or re.match("[A-Za-z0-9]", after):
        return False
    if look > Look.NUMBER or (look == Look.NUMBER and len(value) >= 6):
        return not (value.isdigit() and re.search(r"\d\.$", before))
    if (
        _DEFAULT_PASSWORD.fullmatch(value)
        or re.search(r"[/\\._-]$", before)
        or re.match(r"[/\\._-]\w|[年月元个]", after)
    ):
        return False
    is_quoted = before[-1:] in tuple("`'\"“「*") and after[:1] in tuple("`'\"”」*")
    return is_quoted or text.strip() == value or bool(_LOGGING_IN.search(text, max(0, start - 30), end + 30))


def _replaced(text: str, spans: list[Span]) -> str:
    pieces: list[str] = []
    done = 0
    for start, end in sorted(spans):
        if start >= done:
            pieces += (text[done:start], MASK)
        done = max(done, end)
    return "".join([*pieces, text[done:]]) if spans else text
