"""A page as HTML for the browser: no script, no raw HTML, and nothing loaded from anywhere."""

from pathlib import Path

from markdown_it import MarkdownIt

from convkb.config.environment import Environment
from convkb.pages.markdown import VAULT_LINK
from convkb.pages.writing import render


def as_html(env: Environment, page: Path, text: str) -> str:
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["image", "autolink"])
    body = markdown.render(VAULT_LINK.sub(lambda link: link[2] or link[1], text))
    return render(env, "preview.html.j2", title=page.stem, base=f"{page.absolute().parent.as_uri()}/", body=body)
