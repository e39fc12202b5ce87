"""`make unit`: the installer and its units, under real systemd. The tests follow one unit."""

import json

import pytest

BUNDLE = "/srv/camera/a bundle"
INSTALL = f"bash '{BUNDLE}/systemd/install.sh'"
RELEASE = "readlink /opt/ridgegate/current"
KEY = "/run/ridgegate-key/key"
CONFIGURATION = "/etc/ridgegate/ridgegate.toml"


@pytest.fixture(scope="module")
def bundle(booted):
    with booted() as online:
        online.run(f"/srv/camera/source/systemd/bundle.sh '{BUNDLE}'")
        online.run(f"find '{BUNDLE}' -type f -exec chmod 644 {{}} +")  # as on a stick


@pytest.fixture(scope="module")
def pi(booted, bundle, sticks):
    with booted("--private-network", *(f"--bind={stick}" for stick in sticks)) as offline:
        offline.run("rm /etc/apt/sources.list.d/pi.list")
        yield offline


def plug(pi, stick):
    """There is no udev in a container, so this stands in for ridgegate-stick@.service."""
    script = "set -a; . /etc/ridgegate/key.env; /opt/ridgegate/current/systemd/stick.sh plugged"
    return pi.run(f"{script} {stick.removeprefix('/dev/')}")


def decisions(pi):
    lines = pi.attempt("cat /var/lib/ridgegate/log/*.jsonl 2>/dev/null").stdout.splitlines()
    return [json.loads(line)["decision"] for line in lines]


def restart_until_logged(pi):
    before = len(decisions(pi))
    pi.run("systemctl restart ridgegate")
    pi.until(f"test $(cat /var/lib/ridgegate/log/*.jsonl | wc -l) -gt {before}")
    return decisions(pi)[-1]


def test_a_headless_unit_installs_from_the_source_and_logs(booted):
    with booted() as online:
        online.run("/srv/camera/source/systemd/install.sh --mode headless")
        online.until("grep -q '\"ev\"' /var/lib/ridgegate/log/*.jsonl")
        user = online.run(f"grep ^Uid: /proc/{online.service('MainPID')}/status").split()[1]
        assert user == online.run("id -u ridgegate")


def test_a_handheld_installs_offline_with_its_key_off_the_card(pi, sticks):
    pi.run("printf '[display]\\ndriver = \"none\"\\n' > /root/own.toml")
    pi.run(
        f"{INSTALL} --mode field --config /root/own.toml "
        f"--key-stick {sticks[0]} --recovery {sticks[1]}"
    )
    assert (pi.service("ActiveState"), pi.service("LimitCORE")) == ("active", "0")
    assert pi.attempt(f"grep -rlFf {KEY} /etc /opt /var /root /home /tmp").stdout == ""
    numpy = "/opt/ridgegate/current/bin/python -c 'import numpy; print(numpy.__file__)'"
    assert pi.run(numpy).startswith("/usr/lib/python3/dist-packages")


def test_the_service_matches_a_print_from_the_camera(pi):
    pi.run("ridgegate enroll --subject A-17 /srv/camera/first.png")
    assert restart_until_logged(pi) == "match"
    journal = pi.run("journalctl --no-pager -u ridgegate")
    assert "Started" in journal and "A-17" not in journal


def test_without_its_key_it_scores_and_the_stick_brings_lookups_back(pi, sticks):
    pi.run(f"rm {KEY}")  # as after a reboot
    assert restart_until_logged(pi) is None
    assert "can be pulled" in plug(pi, sticks[0])
    assert pi.run("ls /media/ridgegate") == ""
    assert restart_until_logged(pi) == "match"


def test_another_stick_appears_inside_the_running_service(pi, sticks):
    plug(pi, sticks[2])
    folder = f"/media/ridgegate/{sticks[2].removeprefix('/dev/')}"
    options = pi.run(f"findmnt --task {pi.service('MainPID')} -no OPTIONS {folder}").split(",")
    assert {"rw", "noexec", "nosuid"} <= set(options)


def test_the_watchdog_restarts_the_unit_after_a_stalled_camera(pi):
    # The camera's own deadline would end the run first.
    pi.run(f"printf '[camera]\\ntimeout_s = 3600\\n' >> {CONFIGURATION}")
    restart_until_logged(pi)
    stalled, logged = pi.service("MainPID"), len(decisions(pi))
    pi.run("touch /srv/camera/stall")
    pi.until("journalctl -u ridgegate | grep -q \"result 'watchdog'\"")
    pi.run("rm /srv/camera/stall")
    pi.until(f"test $(cat /var/lib/ridgegate/log/*.jsonl | wc -l) -gt {logged}")
    assert pi.service("MainPID") not in (stalled, "0")
    assert decisions(pi)[-1] == "match"
    assert "hardware/camera.py" in pi.run("journalctl --no-pager -u ridgegate")  # the stuck line


def test_an_upgrade_keeps_data_and_settings(pi):
    kept = f"sha256sum {CONFIGURATION} $(find /var/lib/ridgegate/unit -type f)"
    release, before = pi.run(RELEASE), pi.run(kept)
    assert "upgraded" in pi.run(INSTALL)
    assert pi.run(RELEASE) != release and pi.run(kept) == before
    assert restart_until_logged(pi) == "match"


SPOILT = {
    "doctor found a fault": """python3 -m zipfile -e wheels/ridgegate-*.whl wheel; cd wheel
        echo damage >> ridgegate_models/ridges.onnx
        python3 -m zipfile -c ../wheels/ridgegate-*.whl *; cd ..""",
    "does not start": "sed -i 's/ run --mode/ run --no-such-option --mode/' systemd/*.service",
}


@pytest.mark.parametrize("cause", SPOILT)
def test_a_bad_upgrade_is_rolled_back(pi, cause):
    release, releases = pi.run(RELEASE), pi.run("ls /opt/ridgegate/releases")
    pi.run(f"rm -rf /root/bad; cp -r '{BUNDLE}' /root/bad; cd /root/bad; {SPOILT[cause]}")
    refused = pi.attempt("bash /root/bad/systemd/install.sh")
    assert refused.returncode == 1 and "damaged or incomplete" in refused.stdout

    pi.run("cd /root/bad; sha256sum wheels/* > SHA256SUMS")
    failed = pi.attempt("bash /root/bad/systemd/install.sh --mode headless")
    assert failed.returncode == 1 and cause in failed.stdout and "rolled back" in failed.stdout
    assert (pi.run(RELEASE), pi.run("ls /opt/ridgegate/releases")) == (release, releases)
    assert pi.service("ActiveState") == "active"
    assert "field" in pi.run("cat /etc/ridgegate/unit.env")
    assert restart_until_logged(pi) == "match"


def test_the_recovery_stick_puts_the_same_key_behind_a_kiosks_passphrase(pi, sticks):
    pi.run("echo 'correct horse battery staple' > /run/passphrase")
    unlock = "RIDGEGATE_PASSPHRASE_FILE=/run/passphrase"
    pi.run(f"{unlock} {INSTALL} --mode kiosk --passphrase --recovery {sticks[1]}")
    assert pi.attempt(f"test -e {KEY}").returncode == 1
    assert "A-17" in pi.run(f"{unlock} ridgegate gallery list")
    fetch = "import urllib.request as r; print(r.urlopen('http://127.0.0.1:8517/').status)"
    pi.until(f'test $(python3 -c "{fetch}") = 200')


def test_status_10_switches_the_unit_off(pi):
    pi.run(
        "printf '[Service]\\nType=exec\\nExecStart=\\nExecStart=sh -c \"exit 10\"\\n' "
        "> /etc/systemd/system/ridgegate.service.d/button.conf; systemctl daemon-reload"
    )
    pi.attempt("systemctl restart ridgegate")
    assert pi.container.wait(timeout=240) == 0
