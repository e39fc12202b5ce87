"""All that is kept of one subject, as a plain ZIP file that they or their guardian can read."""

import io
import json
import zipfile
from dataclasses import asdict

from PIL import Image, UnidentifiedImageError

from ridgegate.store import impressions, subjects
from ridgegate.store.captures import Captures
from ridgegate.store.custody import Custody
from ridgegate.store.rows import Connection, column

FORMAT_VERSION = 1


def subject_record(sql: Connection, captures: Captures, custody: Custody, subject: str) -> bytes:
    """Of a matched capture only the print goes along: its case and frame concern others too."""
    person = subjects.describe(sql, subjects.require_subject(sql, subject))
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:

        def filed(stem: str, image: bytes | None) -> dict[str, str | None]:
            if image is None:
                return {"file": None}
            archive.writestr(name := f"{stem}.{_suffix(image)}", image)
            return {"file": name}

        enrolled = [
            asdict(each)
            | filed(
                f"impression-{each.impression}-{each.position or each.kind}",
                impressions.source_image(sql, each.impression),
            )
            for each in impressions.list_impressions(sql, "subject_ref = ?", person.reference)
        ]
        query = "SELECT reference FROM captures WHERE subject_ref = ? ORDER BY serial"
        matched = [
            {name: getattr(each, name) for name in ("reference", "captured_at", "kind", "score")}
            | filed(f"capture-{each.reference}", captures.image(each.reference))
            for each in map(captures.find, column(sql, query, person.reference))
            if each
        ]
        record = asdict(person) | {
            "format": FORMAT_VERSION,
            "impressions": enrolled,
            "captures": matched,
            "custody": custody.entries(person.reference),
        }
        archive.writestr("record.json", json.dumps(record, indent=2, ensure_ascii=False))
    return content.getvalue()


def _suffix(image: bytes) -> str:
    if image.startswith(b"\xff\xa0"):
        return "wsq"
    try:
        with Image.open(io.BytesIO(image)) as opened:
            name = str(opened.format).lower()
    except UnidentifiedImageError:
        return "an2"  # the one other format that is read
    return {"jpeg2000": "jp2", "mpo": "jpeg"}.get(name, name)
