import re
import shutil
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_links_lead_somewhere():
    broken = [
        (page.name, target)
        for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
        if not (page.parent / target).exists()
    ]
    assert broken == []


def test_the_api_example_finds_its_subject(demo_files, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for file in demo_files.values():
        shutil.copy(file, tmp_path)
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL)[1], {})
    assert capsys.readouterr().out.endswith("A-17\n")
