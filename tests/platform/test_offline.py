"""The device opens no outside connection: its system calls are watched, with the network cut."""

import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest

KIOSK = """
ridgegate run --mode kiosk --data unit --source prints &
python -c '
import time, urllib.request
for _ in range(1200):
    try:
        print(urllib.request.urlopen("http://127.0.0.1:8517/").status)
        break
    except OSError:
        time.sleep(0.1)'
kill $!
wait $!
"""


@pytest.fixture
def watched(tool, tmp_path, demo_files):
    """Runs a script in a network namespace of its own; gives its output and its network calls."""
    shutil.copytree(demo_files["first"].parent, tmp_path / "prints")
    for name, arguments in ("python", ""), ("ridgegate", "-m ridgegate"):
        (tmp_path / name).write_text(
            f'#!/bin/sh\nexec {shlex.quote(sys.executable)} {arguments} "$@"'
        )
        (tmp_path / name).chmod(0o755)
    # Switching telemetry off is the device's own job.
    kept = {name: os.environ[name] for name in ("PYTHONPATH",) if name in os.environ}
    environment = {**kept, "HOME": str(tmp_path), "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    cut_off = [tool("unshare"), "--net", "--map-root-user"]
    if not os.environ.get("CI") and subprocess.run([*cut_off, "true"]).returncode:
        pytest.skip("needs a network namespace")

    def watched(script):
        watch = [tool("strace"), "-f", "--seccomp-bpf", "--trace=%network", "--output=calls"]
        inside = shlex.join([*watch, "sh", "-ec", script])
        command = [*cut_off, "sh", "-ec", f"{tool('ip')} link set lo up; {inside}"]
        ran = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert ran.returncode == 0, ran.stderr
        return ran.stdout, (tmp_path / "calls").read_text()

    return watched


def test_commands_and_units_open_no_internet_socket(watched):
    output, calls = watched("""
        ridgegate demo
        ridgegate enroll --data unit --subject A-17 prints/first.png
        ridgegate run --mode field --data unit --source prints --once --display none
        ridgegate run --mode headless --data logger --source prints --once
        ridgegate log --data unit
        ridgegate doctor --data unit --source prints
    """)
    assert "A-17" in output and "exited with 0" in calls
    assert [line for line in calls.splitlines() if re.search("AF_INET|AF_PACKET", line)] == []


def test_the_kiosk_uses_loopback_alone(watched):
    """It also shows that the watch sees a connection where there is one."""
    output, calls = watched(KIOSK)
    assert "200" in output.split()
    assert set(re.findall(r'inet_(?:addr|pton)\((?:AF_INET6, )?"(.*?)"', calls)) == {"127.0.0.1"}
    assert set(re.findall(r"connect\(.*port=htons\((\d+)\)", calls)) == {"8517"}
