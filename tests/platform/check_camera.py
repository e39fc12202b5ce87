"""`make camera`: the real Picamera2 class, on libcamera's virtual camera."""

import json

import pytest

RUN = "/venv/bin/ridgegate run --mode field --display none --data /unit --json"


@pytest.fixture(scope="module")
def pi(booted):
    with booted() as pi:
        pi.run("python3 -m venv --system-site-packages /venv")
        pi.run("/venv/bin/pip install /srv/camera/source")
        yield pi


def test_a_print_goes_from_the_camera_to_a_match(pi):
    pi.run("/venv/bin/ridgegate enroll --data /unit --subject A-17 /srv/camera/first.png")
    pi.run(
        f"systemd-run --unit loop --uid root -p StandardOutput=file:/captures "
        f"-p StandardError=journal {RUN}"
    )
    pi.until("test -s /captures")
    pi.run("systemctl stop loop")

    capture = json.loads(pi.run("head -1 /captures"))
    assert (capture["decision"], capture["candidates"][0]["subject"]) == ("match", "A-17")


def test_doctor_sees_the_camera(pi):
    assert "2304 x 1296" in pi.run("/venv/bin/ridgegate doctor --data /unit")


def test_a_stalled_camera_ends_the_run_with_its_cause(pi):
    ended = pi.attempt(f"touch /srv/camera/stall; timeout 120 {RUN}")
    pi.run("rm /srv/camera/stall")
    assert ended.returncode == 1 and "no frame" in ended.stdout
