import shutil
from pathlib import Path

from PIL import Image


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
