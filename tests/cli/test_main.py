import os
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from outflank import OutflankError
from outflank.cli.app import COMMANDS, app_for
from outflank.support import errors
from tests.support import outflank, refusal, write


def modules_after(code):
    program = f"import sys\n{code}\nprint(*sys.modules)"
    return set(
        subprocess.run(
            [sys.executable, "-c", program], capture_output=True, text=True, check=True
        ).stdout.split()
    )


def test_the_server_client_and_monitor_load_no_heavy_library():
    modules = modules_after(
        "import outflank.server.server, outflank.client.session, outflank.monitor.app, outflank.monitor.play"
    )
    assert "zmq" in modules and not {"numba", "torch"} & modules


def test_the_transformer_plays_without_pytorch():
    assert not {"numba", "torch"} & modules_after(
        "from outflank.agents.reversi.transformer import *\nTransformer()"
    )


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(command):
    result = CliRunner().invoke(app_for(command), [command, "--help"])
    assert (result.exit_code, COMMANDS[command] in result.output) == (0, True)


@pytest.mark.parametrize(("arguments", "cause"), [
    (["ladder", "random"], "at least two agents"),
    (["match", "random", "greedy", "--clock", "1+1", "--move-time", 1], "not both"),
    (["match", "random", "greedy", "--move-time", 1, "--batch", 4], "untimed"),
    (["match", "random", "greedy", "--sprt", "5,0"], "ELO0 below ELO1"),
    (["ladder", "random", "greedy", "--format", "swis"], "Did you mean 'swiss'"),
    (["report"], "no database"),
    (["solve", "missing.obf"], "cannot read missing.obf"),
    (["convert", "a.txt", "-o", "b.doc"], "unknown output format"),
    (["analyze", "games.sfg"], "there is no file games.sfg"),
])  # fmt: skip
def test_a_mistake_in_the_call_is_named(arguments, cause):
    assert cause in refusal(*arguments)


def test_a_missing_extra_gives_the_install_command(monkeypatch):
    monkeypatch.setattr(errors, "find_spec", lambda name: None)
    with pytest.raises(OutflankError, match=r"pip install '\.\[web\]'"):
        errors.require("web", "--protocol http")


@pytest.mark.parametrize("module", ["typer", "outflank.ladder.events", "numpy"])
def test_ctrl_c_during_an_import_gives_no_traceback(module):
    program = f"""
        import signal, sys
        from outflank.cli.main import main
        def interrupt(event, arguments):
            if event == "import" and arguments[0] == {module!r}:
                try:
                    signal.raise_signal(signal.SIGINT)
                except KeyboardInterrupt as error:  # as a compiled module does
                    raise ImportError from error
        signal.signal(signal.SIGINT, signal.default_int_handler)
        sys.addaudithook(interrupt)
        main()
    """
    outflank(
        "match",
        "random",
        "greedy",
        "--games",
        2,
        "--port",
        0,
        code=130,
        command=[sys.executable, write("go.py", program)],
    )


def test_the_command_imports_little_before_it_can_answer_ctrl_c():
    assert not {"typer", "dataclasses", "outflank.games.reversi"} & modules_after("import outflank.cli.main")


def test_the_log_shows_every_message_only_when_asked():
    match = ("match", "random", "greedy", "--games", 2, "--port", 0)
    assert "outflank.server" not in outflank(*match).stderr
    logged = outflank(*match, env=os.environ | {"OUTFLANK_LOG": "debug"}).stderr
    assert "welcomed the agent 'greedy'" in logged and "from 'random': Moves(" in logged


def test_the_help_begins_with_five_commands_and_groups_a_commands_flags():
    sections = CliRunner().invoke(app_for(""), ["--help"]).output.split("\n\n")[2:]
    first = [line.split()[0] for line in sections[0].splitlines()[1:]]
    assert first == ["demo", "new", "check", "match", "ladder"]
    sections = CliRunner().invoke(app_for("match"), ["match", "--help"]).output.split("\n\n")
    (clocks,) = (section for section in sections if section.startswith("Clocks"))
    assert "--move-time" in clocks and "--games" not in clocks
