import shutil
from pathlib import Path

from PIL import Image

from ridgegate.evidence.exchange import Transaction, an2_bytes


def test_pictures_of_one_name_each_get_a_drawing(ridgegate):
    shutil.copytree("prints", "more")
    result = ridgegate("score prints/first.png more/first.png --picture drawn --json")
    drawings = [record["picture"] for record in result.records]
    assert drawings == ["drawn/first-annotated.png", "drawn/first-annotated-2.png"]
    assert all(Image.open(drawing).mode == "RGB" for drawing in drawings)


def test_one_picture_goes_to_one_file_but_never_over_itself(ridgegate):
    assert ridgegate("score prints/first.png --picture one.png").status == 0
    assert Path("one.png").is_file()
    assert ridgegate("score prints --picture one.png").status == 2
    assert ridgegate("score prints/first.png --picture more/../prints/first.png").status == 2


def test_a_drawing_replaces_only_a_drawing(ridgegate):
    before = Path("prints/first.png").read_bytes()
    refused = ridgegate("score --picture prints/first.png prints/second.png")
    assert refused.status == 2 and Path("prints/first.png").read_bytes() == before
    for _ in range(2):
        assert ridgegate("score prints/first.png --picture one.png").status == 0
    assert ridgegate("score prints/first.png --picture one.jpg").status == 2
    assert not Path("one.jpg").exists()


def test_each_print_of_a_file_gets_its_own_drawing(ridgegate, demo_prints):
    prints = [demo_prints["first"], demo_prints["stranger"]]
    Path("card.an2").write_bytes(an2_bytes(prints, Transaction("A", "B")))
    result = ridgegate("score card.an2 --picture card.png --json")
    assert [record["picture"] for record in result.records] == ["card-1.png", "card-2.png"]
    assert Path("card-1.png").read_bytes() != Path("card-2.png").read_bytes()


def test_drawings_are_not_put_among_the_prints(ridgegate):
    assert ridgegate("score prints --picture prints/drawn").status == 2
    assert not Path("prints/drawn").exists()
