"""`make machine`: an installed kiosk in an emulated PC, for what a container has not.

That is a kernel of its own, udev, USB sticks that come and go, a screen and a power switch.
"""

import base64
import json
import socket
import subprocess
import time

import numpy as np
import pytest
from PIL import Image

STICK_MB = 64
CONNECTED = "grep -q ':2145 0100007F:.* 01 ' /proc/net/tcp"  # to port 8517


class Channel:
    """QEMU's monitor and its agent in the guest both take one JSON object a line."""

    def __init__(self, path):
        channel = socket.socket(socket.AF_UNIX)
        channel.settimeout(900)
        channel.connect(str(path))
        self._lines = channel.makefile("rw")

    def __call__(self, command, **arguments):
        print(
            json.dumps({"execute": command, "arguments": arguments}), file=self._lines, flush=True
        )
        for reply in map(json.loads, self._lines):
            assert "error" not in reply, reply
            if "return" in reply:
                return reply["return"]
        raise AssertionError("the machine has stopped")


class Machine:
    def __init__(self, folder):
        self.folder = folder
        self.monitor, self.agent = Channel(folder / "monitor"), Channel(folder / "agent")
        self.monitor("qmp_capabilities")

    def run(self, script):
        arguments = {"path": "/bin/bash", "arg": ["-ec", f"exec 2>&1; {script}"]}
        process = self.agent("guest-exec", **arguments, **{"capture-output": True})
        while not (status := self.agent("guest-exec-status", **process))["exited"]:
            time.sleep(0.5)
        output = base64.b64decode(status.get("out-data", "")).decode().strip()
        assert status["exitcode"] == 0, f"{script}\n{output}"
        return output

    def until(self, script):
        self.run(f"until {script}; do ((SECONDS < 600)); sleep 2; done")

    def plug(self, stick):
        file = {"driver": "file", "filename": str(self.folder / stick)}
        self.monitor("blockdev-add", driver="raw", file=file, **{"node-name": stick})
        self.monitor("device_add", driver="usb-storage", drive=stick, id=stick)

    def pull(self, stick):
        self.monitor("device_del", id=stick)

    def screen(self):
        self.monitor("screendump", filename=str(self.folder / "screen.png"), format="png")
        return np.asarray(Image.open(self.folder / "screen.png").convert("RGB"))


def make_stick(image, program):
    with image.open("wb") as file:
        file.truncate(STICK_MB << 20)
    subprocess.run([program, image], check=True, capture_output=True)


@pytest.fixture(scope="module")
def card(booted, sticks, tmp_path_factory):
    """Installed in the container, where it is quick; then copied to a disk image."""
    folder = tmp_path_factory.mktemp("machine")
    with booted(*(f"--bind={stick}" for stick in sticks)) as pi:
        pi.run("apt-get install -qy --no-install-recommends linux-image-amd64 qemu-guest-agent")
        pi.run(
            "/srv/camera/source/systemd/install.sh --mode kiosk "
            f"--key-stick {sticks[0]} --recovery {sticks[1]}"
        )
        pi.run(
            "systemctl stop ridgegate ridgegate-browser; apt-get clean; cd /srv/camera;"
            f"mount {sticks[0]} /mnt; cp -r /mnt/ridgegate-keys .; umount /mnt;"
            "cp -ax / root; cp scene.jpg root/srv/camera; cp -L /vmlinuz /initrd.img ."
        )
    for name in "root", "ridgegate-keys", "vmlinuz", "initrd.img":
        (pi.shared / name).rename(folder / name)
    subprocess.run("mkfs.ext4 -q -d root card 6G && rm -r root", shell=True, cwd=folder, check=True)
    for stick, kind in ("key", "vfat"), ("fat", "vfat"), ("exfat", "exfat"):
        make_stick(folder / stick, f"mkfs.{kind}")
    subprocess.run(["mcopy", "-si", "key", "ridgegate-keys", "::"], cwd=folder, check=True)
    return folder


@pytest.fixture(scope="module")
def machine(card):
    # With AVX2 emulated, the software renderer crashes the compositor in a gather instruction.
    command = """qemu-system-x86_64 -accel tcg -cpu Nehalem -m 2G -nic none -display none -daemonize
        -pidfile pid -kernel vmlinuz -initrd initrd.img -drive file=card,format=raw,if=virtio
        -vga none -device virtio-vga,xres=800,yres=480 -device qemu-xhci -device usb-tablet
        -qmp unix:monitor,server,wait=off -chardev socket,path=agent,server=on,wait=off,id=agent
        -device virtio-serial -device virtserialport,chardev=agent,name=org.qemu.guest_agent.0
        -serial file:console -append"""
    kernel = "root=/dev/vda rw console=ttyS0 systemd.default_timeout_start_sec=900"
    subprocess.run([*command.split(), kernel], cwd=card, check=True)
    machine = Machine(card)
    yield machine
    if (card / "pid").exists():
        machine.monitor("quit")


def test_the_unit_starts_at_boot_with_no_key(machine):
    machine.until("systemctl is-active ridgegate")
    machine.run("test ! -e /run/ridgegate-key/key")


def test_a_key_stick_gives_its_key_and_is_not_left_mounted(machine):
    machine.plug("key")
    machine.until("systemctl is-active ridgegate-stick@sda")
    assert "/dev/sda" not in machine.run("cat /proc/mounts")
    machine.pull("key")
    machine.until("! systemctl is-active ridgegate-stick@sda")
    machine.run("/usr/local/bin/ridgegate gallery list")


@pytest.mark.parametrize("stick", ["fat", "exfat"])
def test_the_service_can_write_to_a_stick_until_it_is_pulled(machine, stick):
    machine.plug(stick)
    machine.until("mountpoint /media/ridgegate/sd?")
    machine.run(
        "nsenter --mount --target $(systemctl show -P MainPID ridgegate) runuser -u ridgegate -- "
        "sh -ec 'cd /media/ridgegate/sd?; echo exhibit seven > case; sync case'"
    )
    machine.pull(stick)
    machine.until('test -z "$(ls /media/ridgegate)"')
    assert b"exhibit seven" in (machine.folder / stick).read_bytes()


def test_the_browser_shows_the_page_and_leaves_nothing_on_the_card(machine):
    machine.until(CONNECTED)
    machine.until("pgrep -u ridgegate-browser -f type=renderer")
    for _ in range(300):
        if len(np.unique(machine.screen().reshape(-1, 3), axis=0)) > 100:  # smoothed text
            break
        time.sleep(2)
    else:
        pytest.fail("the screen stayed blank")
    print(f"The screen is in {machine.folder / 'screen.png'}")
    assert machine.run("find / -xdev -user ridgegate-browser") == ""


def test_a_page_that_has_died_comes_back(machine):
    before = machine.run("systemctl show -P InvocationID ridgegate-browser")
    machine.run("pkill -KILL -u ridgegate-browser -f type=renderer")
    machine.until(f"! systemctl show -P InvocationID ridgegate-browser | grep {before}")
    machine.until(CONNECTED)
