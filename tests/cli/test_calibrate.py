import io
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from studio import photographed, scene, tilted

from ridgegate.cards import Card, parsed_card
from ridgegate.imaging.printouts import scale_card
from ridgegate.imaging.qr import qr_codes

needs_poppler = pytest.mark.skipif(not shutil.which("pdftoppm"), reason="needs pdftoppm")


def printed(file, dpi):
    page = subprocess.check_output(["pdftoppm", "-gray", "-r", str(dpi), file])
    return np.array(Image.open(io.BytesIO(page)))


@needs_poppler
@pytest.mark.parametrize(("dpi", "part"), [(400, np.s_[600:2000, 500:2700]), (600, np.s_[:])])
def test_the_target_as_an_outside_renderer_prints_it_measures_true(ridgegate, dpi, part):
    assert ridgegate("calibrate --target target.pdf").status == 0
    Image.fromarray(printed("target.pdf", dpi)[part]).save("frame.png")
    (result,) = ridgegate("calibrate --data d --source frame.png --json").records
    assert result["ppi"] == pytest.approx(dpi, rel=0.002)
    assert Path("d/calibration.json").exists()


@needs_poppler
def test_a_printed_card_reads_back(ridgegate):
    ridgegate("card card.pdf --officer Zoë --case 24/1&2")
    (code,) = qr_codes(printed("card.pdf", 300)[:1000, :1000])
    assert parsed_card(code.text) == Card("Zoë", "24/1&2")


def test_a_failed_calibration_stores_nothing(ridgegate):
    failed = ridgegate("calibrate --data d --source prints/first.png")
    assert failed.status == 1 and "not in view" in failed.err and not Path("d").exists()
    assert ridgegate("calibrate").status == ridgegate("card card.pdf").status == 2


def test_score_uses_a_scale_card_in_a_photo(ridgegate):
    card = (np.array(scale_card()), 508), 900, 648
    surface = scene(card, ("second", 1040, 790), shape=(1296, 1800), ppi=560)
    Image.fromarray(photographed(tilted(surface, 10)[0])).save("photo.jpg", dpi=(72, 72))
    (result,) = ridgegate("score photo.jpg --kind mark --json").records
    assert (result["ppi_source"], result["ppi"]) == ("scale", pytest.approx(560, rel=0.03))


@pytest.mark.parametrize("command", ["card --case 7", "calibrate --target"])
def test_a_page_replaces_a_file_only_when_told(ridgegate, command):
    Path("case.pdf").write_text("a printed report")
    assert ridgegate(f"{command} case.pdf").status == 2
    assert Path("case.pdf").read_text() == "a printed report"
    assert ridgegate(f"{command} case.pdf --overwrite").status == 0
