"""Writing prints in the formats that other systems read."""

from __future__ import annotations

import re
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ridgegate.cli.options import (
    Json,
    Key,
    KindOption,
    ModelsFolder,
    OptionalData,
    Overwrite,
    Ppi,
    Resolution,
)
from ridgegate.cli.output import Output
from ridgegate.errors import ImageError, UsageError

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from ridgegate.evidence.exchange import Transaction
    from ridgegate.pipeline import Analysis

SUFFIXES = (".an2", ".fmr", ".wsq")


def convert(
    source: Annotated[
        Path,
        Argument(metavar="IN", readable=False, help="A picture; or, with --data, a capture."),
    ],
    target: Annotated[
        Path, Argument(metavar="OUT", readable=False, help="A name ending in .an2, .fmr or .wsq.")
    ],
    ppi: Ppi = None,
    kind: KindOption = "print",
    resolution: Resolution = "auto",
    origin: Annotated[
        str | None, Option(metavar="ID", help="The sending agency, for .an2.")
    ] = None,
    destination: Annotated[
        str | None, Option(metavar="ID", help="The receiving agency, for .an2.")
    ] = None,
    data: OptionalData = None,
    key: Key = None,
    overwrite: Overwrite = False,
    models: ModelsFolder = None,
    as_json: Json = False,
) -> None:
    """Write a print as ANSI/NIST, as an ISO minutiae record or as WSQ."""
    from ridgegate.cli.reader import Reader
    from ridgegate.evidence.exchange import UNSTATED, Transaction
    from ridgegate.evidence.exports import captures_named, export

    if target.suffix.lower() not in SUFFIXES:
        raise UsageError(f"{target}: the name must end in {', '.join(SUFFIXES)}")
    agencies = origin or UNSTATED, destination or UNSTATED
    if not all(re.fullmatch(r"[ -~]{1,35}", agency) for agency in agencies):
        raise UsageError("an agency's ID is 1 to 35 printable ASCII characters")
    if not re.fullmatch("#?[0-9a-fA-F]+", str(source)) or source.exists():
        data = None  # it names a file
    if data and (ppi, kind, resolution) != (None, "print", "auto"):
        raise UsageError("a capture keeps the kind and the resolution that it was taken with")
    with Output(as_json) as output:
        reader = Reader(output, ppi, kind, resolution, models)
        if data is None:
            if source.is_dir():
                return output.failure(source, ImageError("a folder, not a picture"))
            if target.exists() and source.exists() and target.samefile(source):
                raise UsageError(f"{target}: that would overwrite the original")
            analyses = [analysis for _, analysis in reader.analyses([source])]
            files = _Files(output, source, Transaction(*agencies), overwrite)
            return files.write(analyses, target, lambda path, content: export(path, [content]))
        from ridgegate.cli.keys import opened_gallery

        with opened_gallery(data, key, reader.models) as gallery:
            captures = captures_named(gallery, str(source))
            captured = date.fromisoformat(captures[0].captured_at[:10])
            _Files(output, source, Transaction(*agencies, captured), overwrite).write(
                [gallery.capture_analysis(capture.reference) for capture in captures],
                target,
                lambda path, content: export(path, [content], gallery, captures),
            )


class _Files:
    def __init__(
        self, output: Output, source: Path, transaction: Transaction, overwrite: bool
    ) -> None:
        self._output, self._source = output, source
        self._transaction, self._overwrite = transaction, overwrite

    def write(
        self, analyses: list[Analysis], target: Path, save: Callable[[Path, bytes], object]
    ) -> None:
        """An .an2 file takes every print; otherwise several are numbered."""
        from ridgegate.evidence.exchange import scale_of
        from ridgegate.evidence.exports import check_free

        files = {target: analyses} if analyses else {}
        if len(analyses) > 1 and target.suffix.lower() != ".an2":
            files = {
                target.with_stem(f"{target.stem}-{analysis.picture.record or number}"): [analysis]
                for number, analysis in enumerate(analyses, 1)
            }
        if not self._overwrite:
            check_free(*files)
        for path, prints in files.items():
            try:
                save(path, self._content(path, prints))
            except ImageError as error:
                self._output.failure(self._source, error, prints[0].picture.record)
                continue
            for analysis in prints:
                measured = scale_of(analysis).one_to_one
                verdict = f"written to {path}{'' if measured else ', not 1:1'}"
                more = {"output": str(path), "one_to_one": measured}
                self._output.analysis(self._source, analysis, None, verdict, **more)

    def _content(self, path: Path, prints: Sequence[Analysis]) -> bytes:
        from ridgegate.evidence.exchange import an2_bytes, fmr_bytes, wsq_bytes

        if path.suffix.lower() == ".an2":
            return an2_bytes(prints, self._transaction)
        return (fmr_bytes if path.suffix.lower() == ".fmr" else wsq_bytes)(prints[0])
