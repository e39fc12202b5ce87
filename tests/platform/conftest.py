"""A container that stands in for a Pi. The check_*.py files use it, through make's targets."""

import os
import shutil
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from PIL import Image

HERE = Path(__file__).parent
SOURCE = ["pyproject.toml", "README.md", "LICENSE", "device", "export", "models", "systemd"]
SENSOR = (2304, 1296)
PATIENCE_S = 240


@pytest.fixture
def tool():
    """A program's path. Without it the test is skipped, or in CI fails."""

    def tool(name):
        if path := shutil.which(name):
            return path
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {name}")

    return tool


def until(condition, what):
    deadline = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.5)
    return result


class Pi:
    def __init__(self, container, shared):
        self.container, self.shared = container, shared
        self.init = until(self._init, "the container")
        until(lambda: self.attempt("systemctl is-active dbus.socket").returncode == 0, "systemd")
        self.attempt("systemctl is-system-running --wait")

    def _init(self):
        assert self.container.poll() is None, "the container did not boot"
        pid = self.container.pid
        for name in "systemd-nspawn", "systemd":
            found = subprocess.run(["pgrep", "-xP", str(pid), name], capture_output=True, text=True)
            if not (pid := found.stdout.strip()):
                return None
        return pid

    def attempt(self, script):
        """With no terminal and no input, so that any prompt fails."""
        environment = ["env", "-i", "PATH=/usr/local/bin:/usr/sbin:/usr/bin", "LC_ALL=C.UTF-8"]
        return subprocess.run(
            ["nsenter", "--target", self.init, "--all", *environment, "bash", "-ec", script],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def run(self, script):
        ran = self.attempt(script)
        if ran.returncode:
            pytest.fail(f"{script}\n{ran.stdout[-4000:]}")
        return ran.stdout.strip()

    def until(self, script):
        return until(lambda: self.attempt(script).returncode == 0, script)

    def service(self, name):
        return self.run(f"systemctl show --value --property {name} ridgegate")


@pytest.fixture(scope="session")
def shared(tmp_path_factory, demo_files):
    """The container's /srv/camera: the source, and the scene that the camera sees."""
    folder = tmp_path_factory.mktemp("shared")
    folder.chmod(0o755)
    (folder / "source").mkdir()
    subprocess.run(["cp", "-r", *SOURCE, folder / "source"], cwd=HERE.parents[1], check=True)
    shutil.copy(demo_files["first"], folder)
    print_ = Image.open(demo_files["second"]).convert("RGB")
    scene = Image.new("RGB", SENSOR, print_.getpixel((0, 0)))
    scene.paste(print_, (900, 400))
    scene.save(folder / "scene.jpg", quality=95)
    return folder


@pytest.fixture(scope="session")
def booted(shared):
    @contextmanager
    def booted(*options):
        root = os.environ["RIDGEGATE_TEST_ROOT"]
        command = [HERE / "boot.sh", root, f"--bind={shared}:/srv/camera", *options]
        with subprocess.Popen(command, stdin=subprocess.DEVNULL) as container:
            pi = Pi(container, shared)
            try:
                yield pi
            finally:
                if container.poll() is None:
                    print(pi.attempt("journalctl -q --no-pager -n 60 -u 'ridgegate*'").stdout)
                    pi.attempt("systemctl poweroff")

    return booted


@pytest.fixture(scope="module")
def sticks(tmp_path_factory):
    devices = []
    for name in "key", "recovery", "cases":
        image = tmp_path_factory.mktemp("stick") / name
        subprocess.run(["mkfs.ext4", "-q", image, "16M"], check=True)
        devices.append(subprocess.getoutput(f"losetup --find --show {image}"))
    yield devices
    subprocess.run(["losetup", "--detach", *devices], check=True)
