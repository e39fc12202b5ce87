"""The command that reads the score log."""

from contextlib import ExitStack
from typing import Any

import typer

from ridgegate.cli.options import Data, Json, Key
from ridgegate.cli.output import Output, complain, measures_text
from ridgegate.errors import GalleryKeyError, StoreError

app = typer.Typer()


@app.callback(invoke_without_command=True)
def log(data: Data, key: Key = None, as_json: Json = False) -> None:
    """Show the score log; with the key, also its files and subjects."""
    from ridgegate.store.database import has_gallery
    from ridgegate.store.gallery import Gallery
    from ridgegate.store.score_log import ScoreLog

    score_log = ScoreLog(data)
    if not (has_gallery(data) or score_log.folder.is_dir()):
        raise StoreError(f"{data}: there is no score log here")
    with Output(as_json) as output, ExitStack() as stack:
        gallery = None
        try:
            if has_gallery(data):
                gallery = stack.enter_context(Gallery(data, key, create=False))
        except GalleryKeyError as error:
            complain(f"files and subjects are left out: {error}")
        for record in score_log.records():
            reference = record.get("capture_ref")
            capture = gallery.captures.find(reference) if gallery and reference else None
            record["file"] = capture.name if capture else None
            record["subject"] = capture.subject if capture else None
            output.result(record, _text(record))


def _text(record: dict[str, Any]) -> str:
    verdict = record["decision"] or ("accepted" if record["accepted"] else "rejected")
    if verdict == "match":
        whom = record["subject"] or f"ref:{record['subject_ref']}"
        verdict = f"match {whom} (score {record['score']:.0f})"
    measures = measures_text(record["ev"], record["ppi"], record["ppi_source"])
    return "  ".join([record["time"], record["file"] or "-", verdict, measures])
