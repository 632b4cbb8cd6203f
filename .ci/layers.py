"""Holds service/ to the order of folders that service/CMakeLists.txt declares.

It fails on an include that goes against that order, on a folder that is not declared, and on a folder without its
opening paragraph: a comment in one of its headers that starts with the folder's path, as in "// analysis/judge: ".
"""
import re
import sys
from pathlib import Path

# Headers that a folder does without, though the order would allow them.
BANNED = {"analysis": ("base/markdown.h", "base/json_writer.h", "nlohmann/"),
          "model": ("base/markdown.h", "base/json_writer.h", "nlohmann/")}


def allowed_includes(cmake: str) -> dict[str, set[str]]:
    """For each folder and subfolder, those that it may include."""
    allowed: dict[str, set[str]] = {}
    for name, arguments in re.findall(r"^nightjar_folder\((\w+)([^)]*)\)", cmake, re.M):
        lists = {key: words.split() for key, words in re.findall(r"(USES|SUBFOLDERS)((?:\s+[a-z,]+)+)", arguments)}
        beneath = set[str]().union(*(allowed[used] for used in lists.get("USES", [])))
        for layer in lists.get("SUBFOLDERS", []):
            siblings = {f"{name}/{subfolder}" for subfolder in layer.split(",")}
            allowed |= {sibling: beneath | {sibling} for sibling in siblings}
            beneath |= siblings
        allowed[name] = beneath | {name}
    return allowed


def faults_in(service: Path) -> list[str]:
    allowed = allowed_includes((service / "CMakeLists.txt").read_text())
    faults = []
    introduced = set()
    sources = [path for path in sorted(service.rglob("*")) if path.suffix in (".h", ".cc")]
    for path in sources:
        name = path.relative_to(service)
        folder = name.parent.as_posix()
        if folder not in allowed:
            faults.append(f"{name}: CMakeLists.txt does not declare its folder")
            continue
        text = path.read_text()
        if path.suffix == ".h" and f"\n// {folder}: " in text:
            introduced.add(folder)
        for bracket, header in re.findall(r'^#include (["<])(.+)[">]', text, re.M):
            against_order = bracket == '"' and Path(header).parent.as_posix() not in allowed[folder]
            if against_order or header.startswith(BANNED.get(name.parts[0], ())):
                faults.append(f"{name} includes {header}")
    with_sources = {path.parent.relative_to(service).as_posix() for path in sources} & allowed.keys()
    return faults + [f"{folder}/ has no opening paragraph" for folder in sorted(with_sources - introduced)]


if __name__ == "__main__":
    root = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).resolve().parents[1] / "service"
    sys.exit("\n".join(faults_in(root)) or 0)
