"""Synthetic feet, and a running kiosk to show them to."""

import html
import json
import re
import socket
import threading
import time
from functools import cache
from http.client import HTTPConnection
from queue import Empty, Queue
from urllib.parse import urlencode

import numpy as np

from ridgegate.configuration import Configuration, KioskSettings, UsbSettings
from ridgegate.hardware.frames import Shot
from ridgegate.models import load_models
from ridgegate.modes.unit import Unit
from ridgegate_export.synthetic.impression import Touch, impress
from ridgegate_export.synthetic.placement import Placement
from ridgegate_export.synthetic.skin import grow_ballprint

PATIENCE_S = 60
PINS = {"Supervisor": "2468", "Nurse": "1357"}


@cache
def _skin(foot):
    return grow_ballprint(np.random.default_rng(foot))


@cache
def ballprint(foot, take=0):
    skin = _skin(foot)
    placement = Placement((384, 384), skin.centre_px, 0.15 * take, strain=0.5)
    touch = Touch(placement, skin.centre_px, 150 + 160j, "ink", 0.1)
    return impress(skin, touch, np.random.default_rng([foot, take])).grey


def frame(foot, take=0, shape=(600, 800), centre=None):
    """The foot, in the middle of a camera's picture."""
    grey = ballprint(foot, take)
    scene = np.full(shape, np.median(grey[:8]), np.uint8)
    row, column = centre or (shape[0] // 2, shape[1] // 2)
    scene[row - 192 : row + 192, column - 192 : column + 192] = grey
    return scene


def until(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Shots(Queue):
    """A source whose `join` returns once the kiosk has dealt with each picture put in it."""

    waits = False

    def frames(self):
        while True:
            try:
                yield self.get(timeout=0.01)
                self.task_done()
            except Empty:
                yield None

    def close(self):
        pass


class Kiosk:
    """A unit on a thread, and the requests that its page would make."""

    def __init__(self, folder, key_file=None, source=None, **settings):
        self.port, self.data, self.source = free_port(), folder / "unit", source or Shots()
        configuration = Configuration(
            kiosk=KioskSettings(self.port, **settings), usb=UsbSettings(folder / "media")
        )
        self.unit = Unit("kiosk", configuration, load_models(), self.data, key_file, self.source)
        self.session = self.html = ""
        self._thread = threading.Thread(target=self.unit.run)
        self._thread.start()
        until(lambda: listens(self.port))
        self.look()

    def close(self):
        self.unit.stop()
        self._thread.join()

    @property
    def page(self):
        return re.search('data-name="(.*?)"', self.html)[1]

    @property
    def token(self):
        return re.search('data-page="(.*?)"', self.html)[1]

    @property
    def text(self):
        return " ".join(html.unescape(re.sub("<.*?>", " ", self.html, flags=re.DOTALL)).split())

    @property
    def scores(self):
        files = self.data.glob("log/*.jsonl")
        return [json.loads(line) for file in files for line in file.read_text().splitlines()]

    def request(self, path, fields=None, **headers):
        own = {"Kiosk-Session": self.session}
        if fields is not None:
            own["Origin"] = f"http://127.0.0.1:{self.port}"
            own["Content-Type"] = "application/x-www-form-urlencoded"
        headers = {name: value for name, value in (own | headers).items() if value is not None}
        connection = HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_S)
        method, body = ("GET", None) if fields is None else ("POST", urlencode(fields))
        connection.request(method, path, body, headers)
        answer = connection.getresponse()
        answer.body = answer.read()
        connection.close()
        return answer

    def look(self):
        self._take(self.request("/screen"))
        return self.page

    def post(self, path, **fields):
        self._take(self.request(path, {"page": self.token, **fields}))
        return self.page

    def do(self, action, choice="", **fields):
        return self.post(f"/do/{action}", choice=choice, **fields)

    def refusal(self, path, **fields):
        answer = self.request(path, {"page": self.token, "choice": "", **fields})
        assert answer.status == 422
        return answer.body.decode()

    def sign_in(self, name):
        return self.post("/sign-in", name=name, pin=PINS[name])

    def show(self, *pictures):
        for picture in pictures:
            self.source.put(Shot("a picture", picture, chosen=True))
        until(lambda: not self.source.unfinished_tasks)
        return self.look()

    def enrol(self, subject, left=(), right=()):
        self.do("home")
        self.do("scan", id=subject)
        self.do(*(("consent", "mother") if self.page == "consent" else ("add",)))
        self.show(*left)
        self.do("other_foot")
        self.show(*right)
        return self.do("finish")

    def _take(self, answer):
        assert answer.status == 200, answer.body
        self.html = answer.body.decode()
        self.session = answer.headers.get("Kiosk-Session", self.session)
