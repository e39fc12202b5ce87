"""Whole units, run in the test's own process."""

import threading
import time
from contextlib import contextmanager
from unittest.mock import patch

from studio import Film

from ridgegate.configuration import CameraSettings, Configuration
from ridgegate.hardware.status import StatusDisplay
from ridgegate.models import load_models
from ridgegate.modes.unit import Unit

CALIBRATED = CameraSettings(calibration_ppi=500)


def new_unit(mode, data, source, *, once=True, key=None, **tables):
    """Its `outcomes`, `screens` and `unreadable` files are gathered as it runs."""
    configuration = Configuration(**{"camera": CALIBRATED} | tables)
    source = Film(*source) if isinstance(source, list) else str(source)
    unit = Unit(mode, configuration, load_models(), data, key, source, once)
    unit.outcomes, unit.screens, unit.unreadable = [], [], []
    unit.on_record = unit.outcomes.append
    unit.on_unreadable = lambda name, _: unit.unreadable.append(name)
    return unit


def run(unit):
    with patch.object(StatusDisplay, "show", lambda _, screen: unit.screens.append(screen)):
        unit.run()
    return unit


def ran(*arguments, **settings):
    return run(new_unit(*arguments, **settings))


@contextmanager
def running(unit):
    thread = threading.Thread(target=run, args=[unit])
    thread.start()
    try:
        yield unit
    finally:
        unit.stop()
        thread.join()


def wait_until(condition):
    deadline_s = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline_s, "it never happened"
        time.sleep(0.01)


def headlines(unit):
    return [screen.headline for screen in unit.screens]


def events(unit):
    return [record["event"] for record in unit.log.events.records()]
