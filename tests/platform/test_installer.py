"""What can be checked of the installer without a system to install on; `make unit` has the rest."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SYSTEMD = ROOT / "systemd"


def test_shellcheck_finds_nothing(tool):
    scripts = [*SYSTEMD.rglob("*.sh"), *ROOT.glob("tests/platform/*.sh"), ROOT / ".ci/run"]
    command = [tool("shellcheck"), "--external-sources", "--source-path=SCRIPTDIR", *scripts]
    found = subprocess.run(command, capture_output=True, text=True)
    assert (found.returncode, found.stdout) == (0, "")


@pytest.mark.parametrize("unit", sorted(SYSTEMD.rglob("*.service")), ids=lambda unit: unit.name)
def test_systemd_accepts_the_unit(unit, tool, tmp_path):
    text = unit.read_text().replace("/opt/ridgegate/current/systemd", str(SYSTEMD))
    for program in "/opt/ridgegate/current/bin/ridgegate", "/usr/bin/cage":
        text = text.replace(program, sys.executable)
    (copy := tmp_path / unit.name).write_text(text)
    verified = subprocess.run([tool("systemd-analyze"), "verify", copy], capture_output=True)
    assert verified.returncode == 0
    assert b"ridgegate" not in verified.stderr


@pytest.fixture
def check_options(tmp_path):
    """The installer up to its first change to the system, with settings of its own."""
    folder = shutil.copytree(SYSTEMD, tmp_path / "systemd")
    common, installer = folder / "common.sh", folder / "install.sh"
    common.write_text(common.read_text().replace("=/etc/ridgegate", f"={tmp_path}"))
    functions, called, _ = installer.read_text().rpartition('main "$@"')
    assert called
    installer.write_text(f'{functions}read_options "$@"; check_options')
    return lambda line: subprocess.run([installer, *line.split()], capture_output=True, text=True)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "--mode must be"),
        ("--mode handheld", "--mode must be"),
        ("--mode headless --frobnicate", "usage"),
        ("--mode headless extra", "usage"),
        ("--mode headless --source photos", "full path"),
        ("--mode headless --config missing.toml", "no file"),
        ("--mode field", "needs a key"),
        ("--mode kiosk --passphrase", "give --recovery"),
        ("--mode field --passphrase --recovery /dev/null", "only a kiosk"),
        ("--mode field --key-stick /dev/null --recovery /dev/null", "not a formatted partition"),
        ("--mode headless --key-id 0123", "go with"),
    ],
)
def test_a_wrong_call_is_refused_with_its_cause(check_options, line, cause):
    refused = check_options(line)
    assert refused.returncode == 2
    assert cause in refused.stderr


def test_a_units_key_is_never_replaced(check_options, tmp_path):
    (tmp_path / "key.env").write_text("RIDGEGATE_KEY_ID=0123\n")
    refused = check_options("--mode kiosk --passphrase --recovery /dev/null --key-id 4567")
    assert refused.returncode == 2
    assert "never replaced" in refused.stderr
