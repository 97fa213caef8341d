"""The manual's examples."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from outflank.cli.app import app_for
from tests.support import ROOT, needs_module, needs_sandbox

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]
RUNNERS = {"sh": ["bash", "-eo", "pipefail", "-c"], "python": [sys.executable, "-c"]}


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def examples(page):
    """The blocks that are run, or saved for those that are."""
    return [(language, text) for language, text in blocks(page) if language in RUNNERS or file_name(text)]


def file_name(text):
    """A block whose first line names a file is saved as that file."""
    return (found := re.match(r"# (\S+\.\w+)\n", text)) and found[1]


def save(text):
    """Whether the block was a file, or a change to one. A function that is added replaces its namesake."""
    if name := file_name(text):
        Path(name).write_text(text)
    elif change := re.match(r"# in (\S+\.py)(, in place of .*)?\n(?s:(.*))", text):
        before, new = Path(change[1]).read_text(), change[3]
        start = re.escape(new.partition("=")[0])
        Path(change[1]).write_text(
            re.sub(f"(?m)^{start}.*\n", new, before) if change[2] else f"{before}\n\n{new}"
        )
    return bool(name or change)


def command_lines(page):
    return [line for _, text in blocks(page) for line in text.splitlines() if line.startswith("outflank ")]


def links(page):
    return re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text())


def each_page_with(find):
    return pytest.mark.parametrize("page", [page for page in PAGES if find(page)], ids=lambda page: page.stem)


def as_a_case(page):
    runs_a_class = any("--submissions" in text for _, text in examples(page))
    return pytest.param(page, id=page.stem, marks=[needs_sandbox] * runs_a_class)


def test_no_block_escapes_these_tests_by_its_fence():
    fences = [
        fence for page in PAGES for fence in re.findall(r"^\s*(?:```|~~~).*", page.read_text(), re.MULTILINE)
    ]
    languages = [language for page in PAGES for language, _ in blocks(page)]
    assert len(fences) == 2 * len(languages)
    assert set(RUNNERS) <= set(languages) <= {*RUNNERS, "console", "pycon", "toml", "json", "text"}
    assert all(find(PAGES[0]) for find in (examples, command_lines, links))


@pytest.mark.slow
@pytest.mark.parametrize("page", [as_a_case(page) for page in PAGES if examples(page)])
def test_the_examples_run(page):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    commands_run, printed = 0, ""
    for language, text in blocks(page):
        if language == "text" and page.stem == "tutorial":
            assert [line for line in text.splitlines() if line not in printed and "..." not in line] == []
        if save(text) or language not in RUNNERS:
            continue
        done = subprocess.run(
            [*RUNNERS[language], text], env=environment, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, f"{text}\n{done.stderr}"
        commands_run, printed = commands_run + 1, done.stdout
    assert commands_run


@each_page_with(command_lines)
def test_the_commands_and_flags_exist(page):
    for line in command_lines(page):
        _, *words = shlex.split(line, comments=True)
        command = typer.main.get_command(app_for(words[0]))
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        flags = {word for word in words if re.fullmatch(r"--?[a-z][a-z-]*", word)}
        assert flags <= {flag for parameter in command.params for flag in parameter.opts}, line


@each_page_with(links)
def test_the_links_lead_somewhere(page):
    for path, anchor in links(page):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
            assert anchor in anchors, f"{path}#{anchor}"


@needs_module("griffe")
@pytest.mark.slow
def test_the_reference_is_up_to_date():
    from tools.reference import pages

    stale = [path.name for path, text in pages().items() if path.read_text(encoding="utf-8") != text]
    assert not stale, "run `make reference`"


@needs_module("zensical")
@pytest.mark.slow
def test_the_site_builds_and_can_be_searched():
    shutil.copytree(ROOT / "docs", "docs")
    shutil.copy(ROOT / "zensical.toml", ".")
    subprocess.run([sys.executable, "-m", "zensical", "build", "--strict"], check=True)
    assert "pass_turn" in Path("site/search.json").read_text(encoding="utf-8")


def test_the_contents_and_the_site_list_every_page():
    pages = {page.relative_to(ROOT / "docs").as_posix() for page in PAGES[2:]} - {"index.md"}
    assert {path for path, _ in links(ROOT / "docs" / "index.md")} == pages
    assert set(re.findall(r'"([\w/-]+\.md)"', (ROOT / "zensical.toml").read_text())) == {"index.md", *pages}
