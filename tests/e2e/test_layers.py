"""The check of the source's layers fails on each fault that it is there for."""
import subprocess
import sys
from pathlib import Path

import pytest

LAYERS = Path(__file__).parents[2] / ".ci/layers.py"
CMAKE = "nightjar_folder(base)\nnightjar_folder(analysis USES base SUBFOLDERS low left,right)\n"


@pytest.mark.parametrize("name, text, fault", [
    ("analysis/left/a.cc", '#include "analysis/low/main.h"\n#include "base/main.h"', ""),
    ("base/a.cc", '#include "analysis/low/main.h"', "base/a.cc includes analysis/low/main.h"),
    ("analysis/low/a.cc", '#include "analysis/left/main.h"', "includes analysis/left/main.h"),
    ("analysis/left/a.cc", '#include "analysis/right/main.h"', "includes analysis/right/main.h"),
    ("analysis/low/a.cc", '#include "base/markdown.h"', "includes base/markdown.h"),
    ("analysis/new/a.cc", "", "does not declare its folder"),
    ("analysis/low/main.h", "#pragma once", "analysis/low/ has no opening paragraph")])
def test_layers(tmp_path, name, text, fault):
    files = {f"{folder}/main.h": f"#pragma once\n// {folder}: its job."
             for folder in ("base", "analysis/low", "analysis/left", "analysis/right")}
    for path, content in {**files, "CMakeLists.txt": CMAKE, name: text}.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(content)
    result = subprocess.run([sys.executable, LAYERS, tmp_path], capture_output=True, text=True)
    assert fault in result.stderr and result.returncode == bool(fault)
