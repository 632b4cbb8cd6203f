"""Runs an action's step as a runner of GitHub Actions would, from what its action.yml says."""

import os
import re
import subprocess
from pathlib import Path

import yaml

ACTION = Path(__file__).resolve().parents[2] / ".github/actions/upload"


def evaluate(text, contexts):
    """The action's expressions are all plain paths."""
    path = re.fullmatch(r"\$\{\{ ([\w.\[\]-]+) \}\}", text)
    if not path:
        return text
    value = contexts
    for key in re.findall(r"[\w-]+", path[1]):
        value = dict(enumerate(value)).get(int(key)) if isinstance(value, list) else (value or {}).get(key)
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def run_action(workspace, inputs, event_name, sha, ref, event=None, env=None, folder=ACTION, github=None):
    """Returns the finished process, with the step's `outputs`."""
    action = yaml.safe_load((folder / "action.yml").read_text())
    [step] = action["runs"]["steps"]
    assert "${{" not in step["run"] and set(inputs) <= set(action["inputs"])
    contexts = {"github": {"repository": "acme/kv", "event": event or {}, **(github or {})}}
    defaults = {name: evaluate(about.get("default", ""), contexts) for name, about in action["inputs"].items()}
    contexts["inputs"] = {**defaults, **inputs}
    outputs = workspace.parent / "outputs"
    outputs.write_text("")
    environment = {
        "PATH": os.environ["PATH"], "GITHUB_ACTION_PATH": str(folder), "GITHUB_EVENT_NAME": event_name,
        "GITHUB_SHA": sha, "GITHUB_REF": ref, "GITHUB_RUN_ID": "9001", "GITHUB_OUTPUT": str(outputs),
        **{name: evaluate(value, contexts) for name, value in step["env"].items()}, **(env or {}),
    }
    done = subprocess.run(["bash", "-eo", "pipefail", "-c", step["run"]], cwd=workspace, env=environment, text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=120)
    done.outputs = dict(line.split("=", 1) for line in outputs.read_text().splitlines())
    return done
