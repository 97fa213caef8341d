"""Submissions of the shapes that students hand in. Each is a dictionary from paths to contents."""

import io
import tarfile
import zipfile
from pathlib import Path

from tests.support import EXAMPLES, RANDOM_BOT, needs_program, outflank_json

FIRST_BOT = "def choose(turn):\n    return turn.legal_moves[0]\n"
C_BOT = (EXAMPLES / "greedy.c").read_text()
JAVA_BOT = """\
import java.util.Scanner;

public class Bot {
    // Año 2026
    static boolean flips(String board, int square) {
        char me = board.charAt(65);
        for (int down = -1; down <= 1; down++)
            for (int right = -1; right <= 1; right++)
                for (int run = 1; ; run++) {
                    int row = square / 8 + run * down, column = square % 8 + run * right;
                    if (row < 0 || row > 7 || column < 0 || column > 7) break;
                    char disc = board.charAt(8 * row + column);
                    if (disc == me && run > 1) return true;
                    if (disc == me || disc == '-') break;
                }
        return false;
    }

    public static void main(String[] arguments) {
        Scanner input = new Scanner(System.in);
        while (input.hasNextLine()) {
            String board = input.nextLine();
            int square = 0;
            while (board.charAt(square) != '-' || !flips(board, square)) square++;
            System.out.println("" + (char) ('a' + square % 8) + (square / 8 + 1));
        }
    }
}
"""
BROKEN_JAVA = """\
public class Bot {
    static int[] weights = load();
    static int[] load() { throw new IllegalStateException("no weights"); }
    public static void main(String[] arguments) {}
}
"""
TRAINER = "open('/tmp/the-trainer-ran', 'w')\nraise SystemExit('training')\n" + RANDOM_BOT
RUBRIC = """\
seed = 5
[[baselines]]
spec = "random"
games = 8
needs = 0.5
points = 30
[[baselines]]
spec = "greedy"
games = 4
needs = 0.25
points = 12.5
"""


def needs_compilers(test):
    for name in ("cc", "c++", "make", "javac"):
        test = needs_program(name)(test)
    return test


def _bytes(content):
    return content if isinstance(content, bytes) else content.encode()


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, _bytes(content))
    return stream.getvalue()


def tarred(files):
    with tarfile.open(fileobj=(stream := io.BytesIO()), mode="w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(_bytes(content))
            archive.addfile(member, io.BytesIO(_bytes(content)))
    return stream.getvalue()


def lay_out(folder, files):
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (path := Path(folder, name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(_bytes(content))
    return folder


def within(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


def bot_that(check, top=""):
    """It cannot start unless `check` holds."""
    return f"{top}\nassert {check}\n{RANDOM_BOT}"


PYTHON = {
    "one file": {"agent.py": FIRST_BOT},
    "a trainer and tests": {
        "main.py": bot_that("helper.VALUE == 1", "import helper"),
        "helper.py": "VALUE = 1\ndef choose(options, weights): ...\n",
        "train.py": TRAINER,
        "tests/check_it.py": TRAINER,
        "Makefile": "test:\n\tfalse\n",
    },
    "a package with relative imports": {
        "work/mybot/__init__.py": "",
        "work/mybot/agent.py": bot_that(
            "search.DEPTH == scores.depth()", "from . import search\nfrom .parts import scores"
        ),
        "work/mybot/search.py": "DEPTH = 3\n",
        "work/mybot/parts/scores.py": "from ..search import DEPTH\ndef depth(): return DEPTH\n",
    },
    "a package imported by its name": {
        "src/bot.py": bot_that("DEPTH == 3", "from src.search import DEPTH"),
        "src/search.py": "DEPTH = 3\n",
    },
    "relative imports and no package": {
        "bot.py": bot_that("DEPTH", "from .search import DEPTH"),
        "search.py": "DEPTH = 3",
    },
    "its own statistics": {
        "bot.py": bot_that(
            "statistics.OWN and queue.OWN and random.choice and outflank.Results",
            "import statistics, queue, random, outflank",
        ),
        "statistics.py": "OWN = True\n",
        "queue.py": "OWN = True\n",
    },
    "a folder named like a library": {
        "bot.py": bot_that("mean([1, 3]) == 2", "from statistics import mean"),
        "statistics/plot_wins.py": "",
    },
    "an agent named like a library": {"random.py": bot_that("random.choice", "import random")},
    "weights beside it": {
        "README.md": "Mine",
        "src/bot.py": bot_that("open('weights.txt').read() == '7'", "open('debug.log', 'a').write('hello')"),
        "src/weights.txt": "7",
        "src/debug.log": "",
    },
    "weights above it": {
        "src/bot.py": bot_that("len(open('data/weights.bin', 'rb').read()) == 2_000_000"),
        "src/notes.txt": "",
        "data/weights.bin": bytes(2_000_000),
    },
    "a base class": {
        "base.py": "from outflank import Agent\nclass Base(Agent):\n    def pick(self, moves): return moves[-1]\n",
        "smart.py": "from base import Base\nclass Smart(Base):\n"
        "    def choose(self, turn): return self.pick(turn.legal_moves)\n",
    },
    "a zip from a Mac": {
        "final.zip": zipped(
            {"final/bot.py": f"# Mac\n{RANDOM_BOT}", "__MACOSX/final/._bot.py": b"\0\5def choose"}
        )
    },
    "archives in archives": {"a.zip": zipped({"b.tar.gz": tarred({"./b/bot.py": f"# deep\n{RANDOM_BOT}"})})},
    "a zip as data": {
        "bot.py": bot_that("open('model.zip', 'rb').read(2) == b'PK'"),
        "model.zip": zipped({"w": "1"}),
    },
    "saved on Windows": {"My Bot.PY": f"# Año\n{RANDOM_BOT}".replace("\n", "\r\n").encode("utf-16")},
    "a pickle from its own main": {
        "bot.py": bot_that("pickle.load(open('net.pkl', 'rb')) is Net", "import pickle\nclass Net: ..."),
        "net.pkl": b"c__main__\nNet\n.",
    },
    "named in outflank.toml": {
        "outflank.toml": 'agent = "v2/bot.py"',
        "v1/bot.py": TRAINER,
        "v2/bot.py": f"# 2\n{RANDOM_BOT}",
    },
}
COMPILED = {
    "a Makefile": {
        "engine/Makefile": "player: main.c\r\n\tcc -o player main.c\r\n",
        "engine/main.c": C_BOT,
        "engine/player": b"\xcf\xfa\xed\xfe built on a Mac",
    },
    "C": {"bot.c": f"/* C */{C_BOT}", "test_bot.c": "int main() { return 1; }"},
    "C++": {"bot.cpp": f"#include <vector>\n{C_BOT}", "cmake-build-debug/id.cpp": "int main() {}"},
    "Java": {
        "src/course/Bot.java": f"package course;\n{JAVA_BOT}".encode("cp1252"),
        "test/BotTest.java": "import org.junit.Test;",
    },
    "a command": {
        "outflank.toml": 'build = "cc -o engine engine.c && echo built"\nrun = "./start.sh"',
        "start.sh": "#!/bin/sh\r\nexec ./engine\r\n",
        "engine.c": C_BOT,
    },
}
UNREADABLE = {
    "a notebook": ({"bot.ipynb": "{}"}, "bot.ipynb is a notebook"),
    "text": ({"bot.py.txt": RANDOM_BOT}, "bot.py.txt has a second extension"),
    "two agents": (
        {"bot.py": RANDOM_BOT, "bot_v2.py": FIRST_BOT},
        "2 candidate agents, bot.py and bot_v2.py",
    ),
    "a later zip": ({"bot.py": RANDOM_BOT, "new.zip": zipped({"bot.py": FIRST_BOT})}, "bot.py and new.zip"),
    "a script": ({"bot.py": "print(input())"}, 'run = "python bot.py"'),
    "only a trainer": ({"train.py": TRAINER, "notes.txt": ""}, "only train.py defines an agent"),
    "no choose": ({"bot.py": "def pick(turn): ..."}, "no function choose(turn)"),
    "a report": ({"report.pdf": "%PDF"}, "only report.pdf"),
    "a rar": ({"bot.rar": "Rar!"}, "hand in a .zip"),
    "half a zip": ({"bot.zip": zipped({"bot.py": RANDOM_BOT})[:60]}, "bot.zip is damaged"),
    "a way out": ({"bot.zip": zipped({"../../escaped.py": RANDOM_BOT})}, "outside its own folder"),
    "a wrong key": ({"outflank.toml": 'agnet = "bot.py"', "bot.py": RANDOM_BOT}, "Did you mean 'agent'"),
    "another's file": (
        {"outflank.toml": 'agent = "../other/bot.py"'},
        "not a Python file of this submission",
    ),
}
CANNOT_START = {
    "a syntax error": (
        {"bot.py": "def choose(turn)\n    return 0\n"},
        "SyntaxError: expected ':' (bot.py, line 1)",
    ),
    "a trainer's pickle": (
        {"bot.py": bot_that("pickle.loads(b'c__main__\\nNet\\n.')", "import pickle")},
        "a pickle needs the class Net",
    ),
    "a missing package": (
        {"bot.py": f"import no_such_package\n{RANDOM_BOT}"},
        "No module named 'no_such_package'",
    ),
    "a compiler's error": ({"bot.c": "int main() { return missing; }"}, "bot.c:1:21: error: "),
    "an exception in Java": (
        {"Bot.java": BROKEN_JAVA},
        "IllegalStateException: no weights (Bot.java, line 3)",
    ),
}


def as_moodle_gives_it(submissions):
    """By student."""
    files = {}
    for number, (student, own) in enumerate(submissions.items(), 1001):
        files |= within(f"{student}_{number}_assignsubmission_file{'_' if number % 2 else ''}", own)
    return files


AGAINST_RANDOM = ("--baseline", "random", "--games", 2)


def left_out(results):
    return {agent["name"]: agent["error"] for agent in results["left_out"]}


def add(*arguments):
    return outflank_json("add", *arguments, "--port", 0)


def statuses(results):
    return {standing["name"]: (standing["status"], standing["games"]) for standing in results["standings"]}
