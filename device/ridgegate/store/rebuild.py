"""Remaking, from their source images, the templates that other models made."""

import atexit
import logging
import threading
from collections.abc import Callable

from ridgegate.errors import ImageError, RidgegateError
from ridgegate.models import Models
from ridgegate.store import impressions
from ridgegate.store.database import Database
from ridgegate.store.rows import Connection, column, scalar

_OUTDATED = "(template_version < ?1 OR template_version > ?1)"  # unlike !=, this uses the index

logger = logging.getLogger(__name__)


class Rebuild:
    """Each template is committed by itself, so a rebuild goes on where it was interrupted."""

    def __init__(self, database: Database, models: Callable[[], Models]) -> None:
        self._database, self._models = database, models
        self._thread: threading.Thread | None = None
        self._starting = threading.Lock()
        self._stopped = False
        self._unreadable: set[int] = set()

    def outdated(self, sql: Connection) -> int:
        query = f"SELECT count(*) FROM impressions WHERE {_OUTDATED}"
        return int(scalar(sql, query, self._models().template_version))

    def run(self, after_each: Callable[[], object], subject_ref: str | None = None) -> int:
        """One pass, over everyone or over one subject."""
        models, rebuilt = self._models(), 0
        query = f"SELECT impression FROM impressions WHERE {_OUTDATED}"
        with self._database.reading() as sql:
            if subject_ref is None:
                due = column(sql, query, models.template_version)
            else:
                query += " AND subject_ref = ?2"
                due = column(sql, query, models.template_version, subject_ref)
        for impression in due:
            if self._stopped:
                break
            if impression not in self._unreadable and self._remake(impression, models):
                rebuilt += 1
                after_each()
        return rebuilt

    def start(self) -> None:
        with self._starting:
            if not (self._stopped or (self._thread and self._thread.is_alive())):
                if self._thread is None:
                    atexit.register(self.stop)  # onnxruntime aborts if Python ends under it
                self._thread = threading.Thread(target=self._in_background, daemon=True)
                self._thread.start()

    def stop(self) -> None:
        with self._starting:
            self._stopped = True
        if self._thread:
            self._thread.join()
            atexit.unregister(self.stop)

    def _in_background(self) -> None:
        try:
            self.run(lambda: None)
        except RidgegateError as error:
            logger.warning("templates are not being rebuilt: %s", error)

    def _remake(self, number: int, models: Models) -> bool:
        with self._database.reading() as sql:
            still_due = f"{_OUTDATED} AND impression = ?2"
            due = impressions.list_impressions(sql, still_due, models.template_version, number)
            image = impressions.source_image(sql, number) if due else None
        if image is None:
            return False
        try:
            analysis = impressions.analyze_again(due[0], image, models)
        except ImageError as error:
            self._unreadable.add(number)
            logger.warning("impression %d cannot be rebuilt: %s", number, error)
            return False
        with self._database.writing() as sql:
            impressions.put_template(sql, number, analysis.template, models.template_version)
        return True
