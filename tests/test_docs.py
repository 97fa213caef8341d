"""The manual's examples."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from outflank.cli.main import _app
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@each_page
def test_the_examples_run(page):
    """A block whose first line names a file is saved as that file."""
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for language, text in blocks(page):
        if name := re.match(r"# (\S+\.\w+)\n", text):
            Path(name[1]).write_text(text)
        elif command := {"sh": ["bash", "-eo", "pipefail", "-c"], "python": [sys.executable, "-c"]}.get(
            language
        ):
            done = subprocess.run(
                [*command, text], env=environment, capture_output=True, text=True, check=False
            )
            assert done.returncode == 0, f"{text}\n{done.stderr}"


@each_page
def test_the_commands_and_flags_exist(page):
    for line in (
        line for _, text in blocks(page) for line in text.splitlines() if line.startswith("outflank ")
    ):
        _, *words = shlex.split(line, comments=True)
        command = typer.main.get_command(_app(words[0]))
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        flags = {word for word in words if re.fullmatch(r"--?[a-z][a-z-]*", word)}
        assert flags <= {flag for parameter in command.params for flag in parameter.opts}, line


@each_page
def test_the_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings], f"{path}#{anchor}"
