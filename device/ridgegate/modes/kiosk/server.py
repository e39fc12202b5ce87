"""The web server: loopback only, and for the kiosk's own page only."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from typing import Any

from flask import Flask, Response, abort, render_template, request
from waitress import wasyncore
from waitress.server import create_server
from werkzeug.exceptions import HTTPException

from ridgegate.errors import RidgegateError, UsageError
from ridgegate.modes.kiosk.desk import Desk, Session
from ridgegate.modes.kiosk.pictures import jpeg
from ridgegate.text import counted

LOOPBACK = "127.0.0.1"
SESSION_HEADER = "Kiosk-Session"  # no cookie, which a browser would send to every local port
MAX_REQUEST_BYTES = 8192
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; img-src data:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@contextmanager
def serving(desk: Desk, port: int) -> Iterator[str]:
    """Serves from other threads, and gives the page's address."""
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a request waits its turn: fine
    sockets: dict[int, Any] = {}
    try:
        server: Any = create_server(  # its stubs lack what stops it
            application(desk),
            sockets,
            host=LOOPBACK,
            port=port,
            max_request_body_size=MAX_REQUEST_BYTES,
            outbuf_overflow=2**28,  # beyond this an answer would wait in a temporary file
        )
    except (OSError, ValueError) as error:
        raise UsageError(f"the kiosk cannot listen on port {port}: {error}") from error
    thread = threading.Thread(target=server.run, name="kiosk page", daemon=True)
    thread.start()
    try:
        yield f"http://{LOOPBACK}:{server.effective_port}/"
    finally:
        server.task_dispatcher.shutdown()
        server.trigger.pull_trigger(partial(wasyncore.close_all, sockets))
        thread.join()


def application(desk: Desk) -> Flask:
    app = Flask(__name__)
    app.config["TRUSTED_HOSTS"] = [LOOPBACK, "localhost"]  # against DNS rebinding
    app.jinja_env.add_extension("jinja2.ext.do")
    app.jinja_env.filters.update(counted=counted, date=_date, foot=_foot)
    app.before_request(_refuse_other_origins)
    app.after_request(_with_headers)
    app.register_error_handler(RidgegateError, lambda error: _plain(_sentence(error), 422))
    app.register_error_handler(HTTPException, lambda error: _plain(error.description, error.code))

    def signed_in() -> Session | None:
        return desk.session(request.headers.get(SESSION_HEADER, ""))

    def screen(session: Session | None) -> Response:
        page = session.page if session else desk.entrance()
        html = render_template(
            f"{page.name}.html",
            page=page,
            staff=session and session.shift.staff,
            sitting=page.camera and page.camera.sitting,
            **page.values,
        )
        return Response(html, headers={SESSION_HEADER: session.token} if session else {})

    @app.get("/")
    def shell() -> Response:
        return app.send_static_file("index.html")

    @app.get("/screen")
    def present_screen() -> Response:
        with desk.turn:
            return screen(signed_in())

    @app.get("/preview")
    def preview() -> Response:
        with desk.turn:
            camera = session.page.camera if (session := signed_in()) else None
            picture = camera.sitting.picture if camera else None
        if picture is None:
            return Response(status=204)
        return Response(jpeg(picture), mimetype="image/jpeg")

    @app.post("/awake")
    def awake() -> Response:
        with desk.turn:
            if session := signed_in():
                session.active_at = time.monotonic()
        return Response(status=204)

    @app.post("/unlock")
    def unlock() -> Response:
        with desk.turn:
            desk.records.unlock(request.form["passphrase"])
            return screen(None)

    @app.post("/first-supervisor")
    def first_supervisor() -> Response:
        with desk.turn:
            return screen(desk.add_first_supervisor(request.form))

    @app.post("/sign-in")
    def sign_in() -> Response:
        with desk.turn:
            return screen(desk.sign_in(request.form))

    @app.post("/do/<action>")
    def act(action: str) -> Response:
        with desk.turn:
            if session := signed_in():
                desk.act(session, action, request.form)
            return screen(signed_in())

    return app


def _refuse_other_origins() -> None:
    """A browser names the origin of every POST, and of whatever another site's script asks."""
    own = f"http://{request.host}"
    if request.headers.get("Origin", None if request.method == "POST" else own) != own:
        abort(403, "Only the kiosk's own page may ask that.")


def _with_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    return response


def _plain(text: str, status: int) -> Response:
    return Response(text, status, mimetype="text/plain")


def _sentence(error: Exception) -> str:
    text = str(error)
    return f"{text[:1].upper()}{text[1:]}"


def _date(timestamp: str) -> str:
    return f"{datetime.fromisoformat(timestamp).astimezone():%-d %B %Y}"


def _foot(position: str | None) -> str:
    return (position or "side unknown").replace("-", " ")
