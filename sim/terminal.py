"""Shows a comment in a terminal much as GitHub first shows it: folds closed, and links as their text."""
import re


def for_terminal(markdown: str) -> str:
    """Of a closed fold, only its summary and its caveats are kept. The deeper metrics stay open."""
    text = re.sub(r"<!--.*?-->|</?sub>", "", markdown).replace("<br>", ": ")
    text = re.sub(r"\[([^\[\]]*)\]\(http[^)]*\)", r"\1", text)
    text = re.sub(r"```mermaid.*?```", "[A chart of the series, which the forge draws]", text, flags=re.S)
    lines: list[str] = []
    folds: list[bool] = []  # Whether each is open.
    in_caveats = False
    for line in text.splitlines():
        in_caveats = line == "**Caveats**" or (in_caveats and line.startswith("- "))
        if summary := re.match(r"<details><summary>(.*)</summary>", line):
            opened = summary[1].startswith("One level deeper")
            if all(folds):
                lines.append(f"{'▾' if opened else '▸'} {summary[1]}")
            folds.append(opened)
        elif line == "</details>":
            folds.pop()
        elif all(folds) or in_caveats:
            lines.append(line)
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()
