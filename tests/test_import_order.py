"""Each part of the device imports only from the lines below it."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "device" / "ridgegate"
LINES = [
    {"__main__", "__init__"},
    {"cli"},
    {"modes"},
    {"evidence"},
    {"store"},
    {"pipeline", "lookup", "scene"},
    {"quality", "matching"},
    {"ridges"},
    {"imaging", "hardware"},
]  # every other module is the ground
NEVER_ON_THE_DEVICE = {"ridgegate_export", "sklearn", "skl2onnx", "scipy", "torch", "pickle"}
MODULES = sorted(str(path.relative_to(PACKAGE)) for path in PACKAGE.rglob("*.py"))


def line_of(part):
    return next((number for number, line in enumerate(LINES) if part in line), len(LINES))


def imports_of(module):
    for node in ast.walk(ast.parse((PACKAGE / module).read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{module} has a relative import"
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def may_import(part, other):
    if line_of(part) != line_of(other):
        return line_of(part) < line_of(other)
    return part == other or not (PACKAGE / part).is_dir()  # neighbouring packages never do


def test_imports_go_down_only():
    upward = [
        (module, ".".join(name))
        for module in MODULES
        for name in imports_of(module)
        if name[0] == "ridgegate" and not may_import(Path(module).parts[0].split(".")[0], name[1])
    ]
    assert upward == []


def test_every_package_has_its_line():
    packages = {Path(module).parts[0] for module in MODULES if "/" in module}
    assert packages <= set().union(*LINES)


def test_the_device_imports_no_training_library():
    assert [(m, n) for m in MODULES for n in imports_of(m) if n[0] in NEVER_ON_THE_DEVICE] == []


@pytest.mark.parametrize("module", ["ridgegate", "ridgegate.cli"])
def test_starting_loads_nothing_heavy_and_turns_telemetry_off(module, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    script = (
        f"import os, sys, {module}\n"
        "print({'numpy', 'cv2', 'onnxruntime'} & set(sys.modules), "
        "os.environ['ORT_DISABLE_TELEMETRY'])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set() 1\n"
