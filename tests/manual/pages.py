"""The manual's pages, as Markdown reads them."""

import re
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]


class Page:
    def __init__(self, path):
        self.path, self.name, self.text = path, str(path.relative_to(ROOT)), path.read_text("utf-8")
        tokens = MarkdownIt().enable("table").parse(self.text)
        inline = [child for token in tokens for child in token.children or ()]
        # A block that names no language holds commands.
        self.blocks = [(token.info or "sh", token.content) for token in tokens if token.type in ("fence", "code_block")]
        self.spans = [child.content for child in inline if child.type == "code_inline"]
        self.links = [link for child in inline if (link := child.attrGet("href") or child.attrGet("src"))]
        headings = [tokens[nth + 1].content for nth, token in enumerate(tokens) if token.type == "heading_open"]
        self.anchors = {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    def __repr__(self):
        return self.name

    def code(self, language):
        return [content for kind, content in self.blocks if kind == language]


PAGES = {page.name: page for page in map(Page, [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))])}


def commands_in(block):
    return [line for line in block.replace("\\\n", " ").splitlines() if line.strip() and not line.startswith("#")]
