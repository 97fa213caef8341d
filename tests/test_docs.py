"""The manual's examples."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from outflank.cli.app import app_for
from tests.support import ROOT, needs_sandbox

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
RUNNERS = {"sh": ["bash", "-eo", "pipefail", "-c"], "python": [sys.executable, "-c"]}


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def examples(page):
    """The blocks that are run, or saved for those that are."""
    return [(language, text) for language, text in blocks(page) if language in RUNNERS or file_name(text)]


def file_name(text):
    """A block whose first line names a file is saved as that file."""
    return (found := re.match(r"# (\S+\.\w+)\n", text)) and found[1]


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
    commands_run = 0
    for language, text in examples(page):
        if name := file_name(text):
            Path(name).write_text(text)
            continue
        done = subprocess.run(
            [*RUNNERS[language], text], env=environment, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, f"{text}\n{done.stderr}"
        commands_run += 1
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
            assert anchor in [heading.lower().replace(",", "").replace(" ", "-") for heading in headings], (
                f"{path}#{anchor}"
            )
