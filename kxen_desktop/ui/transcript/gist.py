"""This module turns what a model wrote into one line for a list."""

from kxen_desktop.ui.display import one_line


def gist(markdown: str, most: int = 200) -> str:
    """Return the first words without Markdown's marks. Call this on a worker."""
    from markdown_it import MarkdownIt  # Late, for a quick start.

    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    words = []
    for block in parser.parse(markdown[: most * 4]):
        words += [" " if it.tag == "br" else it.content for it in block.children or [block]]
        words.append(" ")
    return one_line("".join(words).strip() or markdown, most)
