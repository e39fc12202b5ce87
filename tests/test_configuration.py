import re
from dataclasses import asdict
from pathlib import Path

import pytest

from ridgegate.configuration import Configuration, load_configuration
from ridgegate.errors import UsageError

EXAMPLE = Path(__file__).parents[1] / "systemd" / "ridgegate.toml"


def test_the_example_holds_the_defaults():
    assert load_configuration(EXAMPLE) == Configuration() == load_configuration(None)


def test_the_example_shows_every_setting(tmp_path):
    file = tmp_path / "all.toml"
    file.write_text(re.sub(r"(?m)^# (\w+ = )", r"\1", EXAMPLE.read_text()))
    tables = asdict(load_configuration(file))
    assert tables["camera"]["calibration_ppi"] == 900
    assert None not in [value for table in tables.values() for value in table.values()]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[camra]", "unknown setting camra"),
        ("[camera]\nppi = 5", "unknown setting camera.ppi"),
        ("camera = 5", "camera must be a table"),
        ("[camera]\ncalibration_ppi = '900'", "calibration_ppi must be a number above 0"),
        ("[camera]\ntimeout_s = 0", "timeout_s must be a number above 0"),
        ("[camera]\ntimeout_s = nan", "timeout_s must be a number above 0"),
        ("[capture]\nkeep_images = 'no'", "keep_images must be true or false"),
        ("[capture]\nkind = 'toe'", "kind must be one of print, mark"),
        ("[display]\nquarter_turns = true", "quarter_turns must be one of 0, 1, 2, 3"),
        ("[camera]\ncalibration_ppi = 9", "calibration_ppi must be from 100 to 20000"),
        ("[pins]\nled = 40", "pins.led must be from 2 to 27"),
        ("[pins]\nled = 17\nbutton = 17", "button and led are both on GPIO 17"),
        ("[display]\nlamp = 27", r"lamp belongs under \[pins\]"),
        ("kind = 'mark'", r"kind belongs under \[capture\]"),
        ("[display]\ndriver = st7789\n", "line 2.*'driver = st7789'.*straight quotes"),
        ("[pins]\nled =\u00a022\n", r"led =\\xa022"),
        ("[display", "line 1|end of document"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, text, cause):
    (tmp_path / "unit.toml").write_text(text)
    with pytest.raises(UsageError, match=rf"unit\.toml: .*({cause})"):
        load_configuration(tmp_path / "unit.toml")


def test_a_missing_file_is_not_taken_for_the_defaults(tmp_path):
    with pytest.raises(UsageError, match="No such file"):
        load_configuration(tmp_path / "absent.toml")


def test_a_file_saved_by_notepad_reads_the_same_or_says_why_not(tmp_path):
    file = tmp_path / "unit.toml"
    file.write_text("[pins]\nled = 22\n", "utf-8-sig", newline="\r\n")
    assert load_configuration(file).pins.led == 22
    file.write_text("[pins]\nled = 22\n", "utf-16")
    with pytest.raises(UsageError, match="save it as UTF-8"):
        load_configuration(file)
