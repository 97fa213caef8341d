"""Agents and machines that are unusual, but not at fault."""

import os
import shutil
import site
import subprocess
import sys
from pathlib import Path

import pytest

from outflank import Choice, Square
from outflank.client.answers import read_answer
from outflank.games.registry import default_rules
from outflank.support import failures
from tests.support import (
    RANDOM_BOT,
    ROOT,
    bot,
    by_name,
    ladder,
    needs_module,
    needs_program,
    needs_sandbox,
    outflank,
    refusal,
    windows_lacks,
    write,
)

ASCII_LOCALE = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
POOL_BOT = """
    import multiprocessing
    def worth(square):
        return square % 7
    def choose(turn, method="spawn"):
        if len(turn.moves) < 2:
            with multiprocessing.get_context(method).Pool(1) as pool:
                assert pool.map(worth, [8, 9]) == [1, 2]
        return turn.legal_moves[0]
"""


def plays(spec, *flags, **options):
    results = ladder(
        spec, "random", "--games", 2, "--openings", "none", "--hang-timeout", 30, *flags, **options
    )
    return (results["games"], results["forfeits"]) == (2, [])


@pytest.mark.parametrize(("spec", "flags"), [
    ("bot.py", []), pytest.param("my.pool-bot.py:method=forkserver", [], marks=windows_lacks("fork")),
    pytest.param("bot.py:method=forkserver", ["--sandbox"], marks=needs_sandbox),
])  # fmt: skip
def test_a_pool_of_fresh_processes_finds_the_agents_functions(spec, flags):
    write(spec.partition(":")[0], POOL_BOT)
    assert plays(spec, *flags)


def test_a_pool_works_in_a_served_agent():
    assert outflank("engine", write("bot.py", POOL_BOT), input="genmove black\n").stdout == "= d3\n\n"


@pytest.mark.skipif(sys.version_info < (3, 14), reason="needs Python 3.14, under which CI runs it too")
def test_an_annotation_may_name_what_only_a_type_checker_imports():
    write("bot.py", "def choose(turn: Turn, pick: int = 0):\n    return turn.legal_moves[pick]")
    assert plays("bot.py:pick=-1")


def test_only_the_start_of_a_long_line_is_read():
    line = iter([Square("f5")] * 1000)
    assert read_answer(Choice("f5", line=line), default_rules(), None)[1].line == [37] * 64
    assert len(list(line)) == 1000 - 64


@pytest.mark.slow
@needs_sandbox
@needs_program("javac")
def test_java_finds_its_security_settings_in_the_sandbox():
    write("java/Seed.java", """
        public class Seed {
            public static void main(String[] words) { new java.security.SecureRandom().nextInt(); }
        }
    """)  # fmt: skip
    subprocess.run(["javac", "java/Seed.java"], check=True)
    bot("", "java/bot.py", top="import subprocess\nsubprocess.run(['java', 'Seed'], check=True)")
    write("event.toml", 'agents = [{spec = "java/bot.py", cwd = "java"}]')
    assert by_name(ladder("greedy", "--config", "event.toml", "--sandbox", "--games", 2))["bot"]["games"] == 2


@needs_sandbox
def test_the_sandbox_works_in_an_environment_made_from_a_linked_python():
    Path("links").mkdir()
    Path("links/python3").symlink_to(os.path.realpath(sys.executable))
    subprocess.run([Path("links/python3").absolute(), "-m", "venv", "--without-pip", "env"], check=True)
    packages = next(Path("env").glob("lib/*/site-packages"))
    for name in ("msgspec", "outflank"):  # all that an agent's process imports
        shutil.copytree(
            Path(__import__(name).__file__).parent, packages / name, ignore=shutil.ignore_patterns("data")
        )
    (packages / "others.pth").write_text("\n".join(site.getsitepackages()))
    assert plays(write("bot.py", RANDOM_BOT), "--sandbox", command=["env/bin/python", "-P", "-m", "outflank"])


@pytest.mark.slow
@needs_module("distributed")
def test_a_local_cluster_needs_no_main_guard():
    write("script.py", """
        import outflank
        print(outflank.run_ladder(["random", "greedy"], games=2, cluster="local:1", port=0).games)
    """)  # fmt: skip
    done = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == ("2\n", "")


@windows_lacks("file names that are not Unicode")
def test_a_file_name_that_is_not_utf_8_stops_only_its_own_agent():
    for name in ("class/ana.py", "class/bo.py", os.fsdecode(b"class/Jos\xe9.py")):
        write(name, RANDOM_BOT)
    results = ladder("class", "--games", 2)
    (left_out,) = results["left_out"]
    assert (results["games"], left_out["name"]) == (2, "Jos\\xe9")
    assert left_out["error"].endswith("Jos\\xe9.py is not valid UTF-8, so it needs another name")


@pytest.mark.slow
@windows_lacks("locale for file names")
def test_names_beyond_ascii_in_an_ascii_locale():
    assert "set LC_ALL=C.UTF-8" in refusal("ladder", "José=random", "greedy", env=ASCII_LOCALE)
    bot("print('to the log')")
    Path("event.toml").write_text('agents = [{spec = "bot.py", name = "José"}, "greedy"]', encoding="utf-8")
    assert by_name(ladder("--config", "event.toml", "--games", 2, env=ASCII_LOCALE))["José"]["games"] == 2
    ladder(write("Zoë.py", RANDOM_BOT), "greedy", "--games", 2)
    assert "set LC_ALL=C.UTF-8" in refusal("add", "random", env=ASCII_LOCALE)


def test_a_traceback_keeps_the_frames_of_a_folder_named_like_ours():
    with pytest.raises(ZeroDivisionError) as caught:
        exec(compile("1 / 0", str(ROOT / "outflank-bots" / "bot.py"), "exec"))
    caught.value.__traceback__ = caught.value.__traceback__.tb_next
    assert failures.describe(caught.value).endswith("(bot.py, line 1)")
    assert "outflank-bots" in failures.traceback_of(caught.value)


@pytest.mark.slow
def test_a_slow_start_shows_its_progress():
    for number in range(5):
        bot("", f"class/{number}.py", top="time.sleep(0.9)")
    done = outflank("ladder", "class", "--format", "knockout", "--games", 2, "-j", 1, "--port", 0)
    assert "Starting the agents: " in done.stderr
