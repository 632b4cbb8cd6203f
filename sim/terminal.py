"""Shows a comment in a terminal much as GitHub first shows it: folds closed, and links as their text."""
import re


def for_terminal(markdown: str) -> str:
    text = re.sub(r"<!--.*?-->|</?sub>", "", markdown).replace("<br>", " · ")
    text = re.sub(r"\[([^\[\]]*)\]\(http[^)]*\)", r"\1", text)
    text = re.sub(r"```mermaid.*?```", "[A chart of the series, which the forge draws]", text, flags=re.S)
    lines: list[str] = []
    depth = 0
    for line in text.splitlines():
        if summary := re.match(r"<details><summary>(.*)</summary>", line):
            if depth == 0:
                lines.append(f"▸ {summary[1]}")
            depth += 1
        elif line == "</details>":
            depth -= 1
        elif depth == 0:
            lines.append(line)
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()
