"""The manual's examples are run, and whatever else it names of the commands must exist."""

import re
import shlex
import shutil
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest
import typer
from PIL import Image

import ridgegate
from ridgegate.cli import main
from ridgegate.configuration import load_configuration
from ridgegate.store.captures import Label

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# A synopsis, a pipe, a camera, a run that never ends, or the reader's own
# models or cohort.
NOT_RUN = re.compile(r"\b(DIR|PATH|FILE)\b|\||--follow|--models|--cohort|(run|calibrate|doctor) ")
RUN_ALL_THE_SAME = re.compile(r"^ridgegate (run .*--once$|calibrate --target|doctor .*--source)")


def blocks(page, language):
    return re.findall(rf"(?ms)^ *```{language}\n(.*?)^ *```", page.read_text())


def shell_lines(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    return [re.sub(r"\s+#.*", "", line).strip() for line in lines]


@pytest.fixture
def readers_folder(demo_files, demo_prints, tmp_path, monkeypatch):
    """The files that the examples name, and a handheld's data folder."""
    monkeypatch.chdir(tmp_path)
    for file in demo_files.values():
        shutil.copy(file, tmp_path)
    for name in "thumb.png", "print.png", "photos/first.png", "cards/17_right-thumb.wsq":
        Path(name).parent.mkdir(exist_ok=True)
        shutil.copy(demo_files["first"], name)
    shutil.copy(demo_files["second"], "mark.png")
    for name in "mark.jpg", "finger.jpg":
        Image.open(demo_files["second"]).save(name, quality=95, dpi=(500, 500))
    with ridgegate.Gallery("unit") as gallery:
        for number in range(1, 13):
            label = Label(case="C-7" if number == 12 else None)
            gallery.captures.add("camera", demo_prints["second"], label=label)


def run(line):
    with pytest.raises(SystemExit) as ended:
        main(shlex.split(line.partition(" > ")[0])[1:])
    assert ended.value.code == 0, line


def test_links_lead_somewhere():
    broken = [
        (page.name, target)
        for page in PAGES
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
        if not (page.parent / target).exists()
    ]
    assert broken == []


@pytest.mark.usefixtures("readers_folder")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if shell_lines(page)], ids=lambda page: page.name
)
def test_the_shell_examples_run_in_order(page):
    for line in shell_lines(page):
        if line.startswith("ridgegate ") and (
            RUN_ALL_THE_SAME.search(line) or not NOT_RUN.search(line)
        ):
            run(line)


def options_of(command, words):
    """Of the subcommand that the words name, or of several written as `list|erase`."""
    if hasattr(command, "commands") and words and re.match("[a-z]", words[0]):
        names = re.findall("[a-z-]+", words[0])
        return set().union(*(options_of(command.commands[name], words[1:]) for name in names))
    return {"--help"}.union(*(option.opts + option.secondary_opts for option in command.params))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_commands_and_options_that_are_named_exist(page):
    unknown = []
    for line in shell_lines(page) + re.findall(r"`([^`\n]+)`", page.read_text()):
        program, *words = line.removeprefix("sudo ").partition(" | ")[0].split() or [""]
        if program == "ridgegate" or (program == "ridgegate-export" and find_spec("sklearn")):
            app = import_module(f"{program}.cli".replace("-", "_")).app
            known = options_of(typer.main.get_command(app), words)
            unknown += [(line, o) for o in re.findall(r"--[a-z-]+", line) if o not in known]
    assert unknown == []


@pytest.mark.usefixtures("readers_folder")
def test_the_python_examples_run(capsys):
    run("ridgegate convert print.png card.an2")
    for page in PAGES:
        names = {"ridgegate": ridgegate}
        for block in blocks(page, "python"):
            code = compile(block, page.name, "exec")
            if "ridgegate" in block:
                exec(code, names)
    assert "A-17" in capsys.readouterr().out.splitlines()


def test_the_configuration_examples_load(tmp_path):
    examples = [block for page in PAGES for block in blocks(page, "toml")]
    for example in [*examples, (ROOT / "systemd/ridgegate.toml").read_text()]:
        (tmp_path / "example.toml").write_text(example)
        assert load_configuration(tmp_path / "example.toml")
