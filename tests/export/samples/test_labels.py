import pytest

from ridgegate.errors import UsageError
from ridgegate_export.samples.labels import read_labels
from ridgegate_export.samples.sheets import write_sheet

CLEAN = """file,person,examiner 1,examiner 2,examiner 3,lifted
a.png,Zoë,VID,VEO,NV,no
b.png,Zoë,NV,NV,VID,yes
märk.jpg,Ben,NV,,NV,yes
"""
EXPECTED = [("a.png", "zoë", True), ("b.png", "zoë", False), ("märk.jpg", "ben", False)]
LONG = """Image;Donor;Examiner;Decision
märk;Ben;A;no
a.png;Zoë;A;yes
a.png;Zoë;B;No
a.png;Zoë;B;No
a.png;ZOË;C;Y
b.png;Zoë;A;0
"""


@pytest.fixture
def read(tmp_path):
    for name in "a.png", "b.png", "märk.jpg", "x/twin.png", "y/twin.png":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()

    def read(content):
        sheet = tmp_path / "labels.csv"
        sheet.write_bytes(content.encode() if isinstance(content, str) else content)
        labels = read_labels(sheet, tmp_path)
        return [(str(x.path.relative_to(tmp_path)), x.person, x.of_value) for x in labels]

    return read


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        LONG,
        CLEAN.replace(",", ";").replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.upper(),
        CLEAN.lower().replace(",", " , "),
        "Marks of March, by file\n,,,\n" + CLEAN.replace("\n", "\n\n,,,,,\n"),
        CLEAN.replace("a.png", "C:\\Marks\\A.PNG").replace("ä", "a\u0308"),
        CLEAN.replace("examiner 1,examiner 2,examiner 3", "Ash,Birch,Cedar"),
        CLEAN.replace("VID", "Yes").replace("VEO", "TRUE").replace("NV", "no"),
        CLEAN + CLEAN.splitlines()[0],
    ],
)
def test_every_way_of_saving_gives_the_same_labels(read, content):
    assert read(content) == EXPECTED


def test_a_tie_gives_no_label_and_is_reported(read, caplog):
    assert read(CLEAN.replace("VID,VEO", "VID,"))[0] == ("a.png", "zoë", None)
    assert "row 2" in caplog.text


def test_a_folder_tells_pictures_of_one_name_apart(read):
    assert read("file,decision\ny\\twin.png,yes\n") == [("y/twin.png", None, True)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Title\n\n" + CLEAN.replace("NV,NV", "NV,maybe"), "row 5: 'maybe' under 'examiner 2'"),
        (CLEAN.replace("b.png", "c.png"), "row 3: no picture 'c.png'"),
        (CLEAN.replace(".png", "2.png"), "row 2: no picture 'a2.png'.*; likewise row 3$"),
        (CLEAN.replace("b.png", "twin.png"), "row 3: 'twin.png' may be"),
        (CLEAN.replace("Ben", ""), "row 4: 'person' is empty"),
        (CLEAN.replace("Ben", "Ben,Jones"), "row 4: 7 cells under 6 headings"),
        (CLEAN + "a.png,Ben,NV\n", "row 5: this mark is from 'Zoë' in row 2"),
        (LONG + "b.png;Zoë;a;yes\n", "row 8: 'a' decided this mark otherwise"),
        ("file,label\na.png,-1\n", "row 2: '-1'"),
        ("file,lifted\na.png,yes\n", "no column of decisions"),
        ("a.png,yes\n", "no header row"),
        ("file,decision\n", "no rows"),
        (b"PK\3\4" + bytes(range(256)), "save the sheet as CSV"),
    ],
)
def test_a_fault_is_named_with_its_row(read, content, message):
    with pytest.raises(UsageError, match=message):
        read(content)


def test_written_text_is_never_a_formula(tmp_path):
    write_sheet(tmp_path / "t.csv", ["file", "x"], [("=1+1.png", -1.5)])
    assert (tmp_path / "t.csv").read_text() == "file,x\n'=1+1.png,-1.5\n"
