from unittest.mock import Mock

import pytest

from ridgegate.hardware import health


@pytest.mark.parametrize(
    ("rtc_s", "synchronized", "is_set"),
    [(None, False, False), (None, True, True), (2e9, False, True), (30, False, False)],
)
def test_the_clock_counts_as_set_by_the_network_or_a_live_rtc(
    tmp_path, monkeypatch, rtc_s, synchronized, is_set
):
    monkeypatch.setattr(health, "time", Mock(time=lambda: 2e9))
    monkeypatch.setattr(health, "RTC_SECONDS", tmp_path / "rtc")
    monkeypatch.setattr(health, "SYNCHRONIZED", tmp_path if synchronized else tmp_path / "no")
    if rtc_s:
        health.RTC_SECONDS.write_text(f"{rtc_s:.0f}\n")
    assert health.clock_is_set() == is_set
