import sys
import time
from pathlib import Path

import pytest

from ridgegate.hardware import health
from ridgegate.modes import checkup
from ridgegate.store import keys


@pytest.fixture
def doctor(ridgegate):
    def doctor(options="", source="prints"):
        ran = ridgegate(f"doctor --json --data unit --source {source} {options}")
        findings = {record["check"]: record for record in ran.records}
        assert ran.status == any(record["status"] == "fault" for record in ran.records)
        assert all(bool(r["remedy"]) == (r["status"] != "ok") for r in ran.records)
        return findings

    return doctor


def faults(findings):
    return {check for check, finding in findings.items() if finding["status"] == "fault"}


def test_a_sound_unit_has_no_fault_and_doctor_makes_nothing(doctor, default_key):
    findings = doctor()
    assert faults(findings) == set()
    assert {"camera", "display", "models", "key", "clock", "disk", "temperature"} <= set(findings)
    assert "ms to score" in findings["pipeline"]["detail"]
    assert not Path("unit").exists() and not default_key.exists()


def test_every_fault_is_told_with_its_remedy(ridgegate, monkeypatch):
    monkeypatch.setitem(sys.modules, "picamera2", None)
    Path("unit.toml").write_text("[camera]\ntimeout = 3\n")
    ran = ridgegate("doctor --config unit.toml --models missing")
    assert ran.status == 1
    assert ran.out.count("FAULT") == 4  # settings, camera, models, and so the pipeline
    assert "camera.timeout" in ran.out and "system's own numpy" in ran.out


def test_a_broken_library_is_a_finding(doctor, monkeypatch):
    monkeypatch.setitem(sys.modules, "ridgegate.pipeline", None)
    assert "installer" in doctor()["pipeline"]["remedy"]


def test_models_that_cannot_match_are_a_fault(doctor, monkeypatch):
    from ridgegate import pipeline

    compare = pipeline.compare
    monkeypatch.setattr(pipeline, "compare", lambda probe, _: compare(probe, probe))
    assert faults(doctor()) == {"pipeline"}


def test_a_missing_source_display_and_pin_are_faults(doctor, monkeypatch):
    monkeypatch.setitem(sys.modules, "gpiozero", None)
    Path("unit.toml").write_text('[display]\ndriver="png"\npng_file="no/s.png"\n[pins]\nbutton=17')
    assert faults(doctor("--config unit.toml", "missing")) == {"camera", "display", "pins"}


def test_the_key_right_absent_wrong_and_locked(doctor, ridgegate, default_key):
    ridgegate("enroll --data unit --subject A-17 prints/first.png")
    assert "1 subject" in doctor()["key"]["detail"]
    assert doctor("--key absent")["key"]["status"] == "warning"
    keys.create_key(Path("other"))
    assert faults(doctor("--key other")) == {"key"}
    keys.copy_key(keys.read_key(default_key), Path("locked"), "a long enough passphrase")
    assert "passphrase" in doctor("--key locked")["key"]["detail"]


@pytest.mark.parametrize("troubled", [False, True])
def test_the_boards_troubles_are_warnings(doctor, monkeypatch, tmp_path, troubled):
    def reading(name, good, bad):
        (tmp_path / name).write_text(str(bad if troubled else good))
        return tmp_path / name

    monkeypatch.setattr(health, "TEMPERATURE", reading("temp", 55_000, 83_000))
    monkeypatch.setattr(health, "RTC_SECONDS", reading("rtc", int(time.time()), 60))
    monkeypatch.setattr(health, "SYNCHRONIZED", tmp_path / "absent")
    monkeypatch.setattr(health, "free_megabytes", lambda _: 300 if troubled else 9000)
    monkeypatch.setattr(checkup, "SWAPS", reading("swaps", "-\n/dev/zram0 p", "-\n/var/swap file"))
    monkeypatch.setattr(checkup, "UNDERVOLTAGE_ALARMS", (tmp_path, reading("volt", 0, 1).name))
    warned = {check for check, finding in doctor().items() if finding["status"] == "warning"}
    assert warned == ({"temperature", "clock", "disk", "swap", "power"} if troubled else set())
