"""Our files, read by other implementations."""

import io
import struct
from dataclasses import replace

import nistitl
import numpy as np
import pytest
from PIL import Image
from studio import demo_print

from ridgegate import analyze
from ridgegate.errors import ImageError
from ridgegate.evidence.exchange import Transaction, an2_bytes, fmr_bytes, scale_of, wsq_bytes
from ridgegate.imaging.reading import read_picture
from ridgegate.imaging.resolution import rescaled

BOZORTH_MATCH = 40  # NIST's rule of thumb


@pytest.fixture(scope="module")
def nbis():
    nbis = pytest.importorskip("nbis")
    off = dict.fromkeys(["get_center", "check_fingerprint", "compute_nfiq2"], False)
    return nbis.new_nbis_extractor(nbis.NbisExtractorSettings(min_quality=0.0, ppi=None, **off))


@pytest.fixture(scope="module")
def estimated():
    return analyze(rescaled(demo_print("first"), 1.5))


def loaded(nbis, record):
    """nbis-py has a header of its own, and reads a correct one as empty."""
    theirs = record[:24] + record[26:-2]
    return nbis.load_iso_19794_2_2005(theirs[:8] + struct.pack(">I", len(theirs)) + theirs[12:])


def with_angles_negated(analysis):
    minutiae = tuple(m._replace(angle_rad=-m.angle_rad) for m in analysis.minutiae)
    return replace(analysis, minutiae=minutiae)


def parsed(content):
    message = nistitl.Message()
    message.parse(content)
    return message


def iso_minutiae(record):
    rows = np.array(list(struct.iter_unpack(">HHBB", record[28 : 28 + 6 * record[27]])))
    return (rows[:, 0] & 0x3FFF) + 1j * rows[:, 1], rows[:, 2] * 360 / 256, rows[:, 0] >> 14


def test_nbis_matches_our_record_with_its_own_of_another_impression(nbis, demo_files, demo_prints):
    theirs = {n: nbis.extract_minutiae(demo_files[n].read_bytes()) for n in ("second", "stranger")}
    ours = loaded(nbis, fmr_bytes(demo_prints["first"]))
    wrong = loaded(nbis, fmr_bytes(with_angles_negated(demo_prints["first"])))
    assert ours.compare(theirs["second"]) > BOZORTH_MATCH > ours.compare(theirs["stranger"])
    assert wrong.compare(theirs["second"]) < BOZORTH_MATCH


def test_nbis_matches_our_records_of_real_prints(nbis, shared_data):
    folder = shared_data / "prints" / "fvc2002_db1_b"
    ours = [loaded(nbis, fmr_bytes(analyze(file))) for file in sorted(folder.glob("*_1.png"))]
    theirs = [nbis.extract_minutiae(file.read_bytes()) for file in sorted(folder.glob("*_2.png"))]
    scores = np.array([[a.compare(b) for b in theirs] for a in ours])
    assert np.median(scores.diagonal()) > BOZORTH_MATCH > scores[~np.eye(10, dtype=bool)].max()


def test_our_minutiae_lie_point_and_end_as_nbiss_own_do(nbis, demo_files, demo_prints):
    """BOZORTH3 would forgive a shift, or every angle turned by half a circle."""
    at, degrees, types = iso_minutiae(fmr_bytes(demo_prints["first"]))
    own = nbis.extract_minutiae(demo_files["first"].read_bytes()).to_iso_19794_2_2005()
    their_at, their_degrees, their_types = iso_minutiae(own[:24] + b"\0\0" + own[24:])
    apart = np.abs(at[:, None] - their_at)
    near = apart.min(1) < 7
    partner = apart.argmin(1)[near]
    assert near.mean() > 0.6
    assert abs((at[near] - their_at[partner]).mean()) < 2
    assert np.median(np.abs((degrees[near] - their_degrees[partner] + 180) % 360 - 180)) < 15
    assert np.mean(types[near] == their_types[partner]) > 0.5


def test_the_iso_header(demo_prints):
    record = fmr_bytes(demo_prints["first"])
    count = len(demo_prints["first"].minutiae)
    assert len(record) == 30 + 6 * count
    header = struct.unpack(">8sI2x4HBx3xB", record[:28])
    assert header == (b"FMR\0 20\0", len(record), 320, 384, 197, 197, 1, count)


def test_ansi_nist_is_lossless_at_native_resolution_with_the_same_minutiae():
    grey = rescaled(demo_print("first"), 2)
    analysis = analyze(grey, 1000, "mark")
    message = parsed(an2_bytes([analysis], Transaction("FROM", "TO")))
    header, _, features, image = message
    assert [record.type for record in message] == [1, 2, 9, 13]
    assert (header.VER, header.ORI, header.DAI, features.IDC) == ("0500", "FROM", "TO", image.IDC)
    assert (image.HLL, image.VLL, image.SLC, image.THPS) == ("640", "768", "1", "1000")
    assert np.array_equal(np.asarray(Image.open(io.BytesIO(image.DATA))), grey)
    assert features._300 == [["1626", "1951", "0", "0"]]  # hundredths of a millimetre
    x, y, direction = np.array([row[:3] for row in features._331], float).T
    at, degrees, types = iso_minutiae(fmr_bytes(analysis))
    assert np.abs((x + 1j * y) / 2.54 - at).max() < 1
    assert np.abs((direction - degrees + 180) % 360 - 180).max() < 1.5
    assert [row[3] for row in features._331] == [" EB"[n] for n in types]


def test_an_estimated_resolution_is_never_passed_off_as_measured(estimated, demo_prints):
    assert estimated.ppi_source == "rlaps"
    content = an2_bytes([estimated], Transaction())
    assert parsed(content)[3].SLC == "0" and parsed(content)[3].COM.startswith("not 1:1")
    assert read_picture(content).tagged_ppi is None
    record = fmr_bytes(estimated)
    end = 28 + 6 * record[27]
    assert b"not 1:1" in record
    assert struct.unpack_from(">H", record, end)[0] == len(record) - end - 2
    assert b"not 1:1" not in an2_bytes([demo_prints["first"]], Transaction())


def test_a_resolution_that_the_ridges_contradict_is_not_1_to_1():
    scale = scale_of(analyze(demo_print("first"), 1500))
    assert not scale.one_to_one and 380 < scale.ppi < 650


def test_wsq_is_at_500_ppi(estimated):
    pytest.importorskip("wsq")
    content = wsq_bytes(analyze(rescaled(demo_print("first"), 2), 1000))
    picture = read_picture(content)
    assert np.abs(picture.grey.astype(int) - demo_print("first")).mean() < 15
    assert picture.tagged_ppi == 500
    assert b"not 1:1" in wsq_bytes(estimated)


def test_a_picture_without_ridges_is_still_evidence_but_has_no_minutiae():
    blank = analyze(np.full((200, 200), 200, np.uint8))
    assert parsed(an2_bytes([blank], Transaction()))[2][331] is None
    with pytest.raises(ImageError, match="no usable ridges"):
        fmr_bytes(blank)
