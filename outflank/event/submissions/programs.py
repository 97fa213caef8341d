"""Finding a program in C, C++ or Java among a submission's files, and the commands that build and run it."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from outflank.agents.python_files import is_test_or_script
from outflank.support import system
from outflank.support.decoding import decode

C_SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".c++")
CODE_SUFFIXES = (".py", ".java", ".h", ".hpp", ".js", ".rs", ".go", ".sh", *C_SUFFIXES)
C_COMPILER, CPP_COMPILER = ("gcc", "g++") if system.IS_WINDOWS else ("cc", "c++")
MAKE_RUN = "make -s run"
_MAKEFILES = ("makefile", "gnumakefile")
_MOST_READ_BYTES = 5 << 20
_COMMENT = re.compile(rb"//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_C_MAIN = re.compile(rb"\bmain\s*\(")
_JAVA_MAIN = re.compile(rb"\bvoid\s+main\s*\(")
_JAVA_PACKAGE = re.compile(rb"\bpackage\s+([\w.]+)\s*;")
_C_INCLUDE = re.compile(rb'#\s*include\s*"(?:[^"\n]*/)?([^"/\n]+)"')
_QUOTED_INCLUDE = re.compile(rb'#\s*include\s*"([^"\n\0]{1,200})"')
_PROGRAM, _CLASSES = "outflank-program", "outflank-classes"
# These halve the time that javac takes for a few small files.
_QUICK_START = ("-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC")


class Recipe(NamedTuple):
    """How a submission runs: as a Python `agent`, or else by the command `run`. Paths are relative to it."""

    source: Path
    """The file that this was read from: the agent, a main file, a Makefile or outflank.toml."""
    folder: Path
    """Where it is built, and where it runs."""
    agent: Path | None = None
    run: str = MAKE_RUN
    build: str | None = None
    finds_program: bool = False
    """Set if the program is whichever one the build makes, and `run` serves only if it makes none."""
    passed_over: tuple[Path, ...] = ()
    """Other files that define an agent, and were taken for helpers, tests or training scripts."""
    unplayable: tuple[tuple[Path, str], ...] = ()
    """Other files that seem meant as an agent, and why each cannot play."""


def start_of(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.read(_MOST_READ_BYTES)


def text_of(path: Path) -> str:
    """Its start, for a search in it."""
    return decode(start_of(path)).text


def code_in(path: Path) -> bytes:
    return _COMMENT.sub(b" ", start_of(path))


def _word(path: Path) -> str:
    """With `./` in front, so that no file's name is taken for a flag."""
    return f"./{path.as_posix()}"


def with_includes(file: Path) -> list[Path]:
    """A source file, and those at or below its folder that it includes, directly or not."""
    files = [file]
    for path in files:
        for name in _QUOTED_INCLUDE.findall(code_in(path)):
            found = (
                Path(os.path.normpath(folder / os.fsdecode(name))) for folder in (path.parent, file.parent)
            )
            files += {p for p in found if p not in files and p.is_relative_to(file.parent) and p.is_file()}
    return files


def makefiles(paths: list[Path]) -> list[Path]:
    """The outermost ones."""
    found = [path for path in paths if path.name.lower() in _MAKEFILES and not is_test_or_script(path)]
    depth = min((len(path.parts) for path in found), default=0)
    return [path for path in found if len(path.parts) == depth]


def make_recipe(makefile: Path) -> Recipe:
    build = (
        "make"
        if makefile.name in ("Makefile", "makefile")
        else system.join_command(["make", "-f", makefile.name])
    )
    return Recipe(makefile, makefile.parent, build=build, finds_program=True)


def c_recipes(root: Path, paths: list[Path]) -> list[Recipe]:
    """One for each file with a `main`, compiled with the files that have none."""
    sources = [path for path in paths if path.suffix.lower() in C_SUFFIXES and not is_test_or_script(path)]
    mains, included = [], set()
    for path in sources:
        code = code_in(root / path)
        included |= {os.fsdecode(name) for name in _C_INCLUDE.findall(code)}
        mains += [path] if _C_MAIN.search(code) else []
    for header in (path for path in paths if path.suffix.lower() in (".h", ".hpp")):
        included |= {os.fsdecode(name) for name in _C_INCLUDE.findall(code_in(root / header))}
    have_main = set(mains)
    others = [path for path in sources if path not in have_main and path.name not in included]
    headers = dict.fromkeys(path.parent for path in paths if path.suffix.lower() in (".h", ".hpp"))
    are_others_c = all(path.suffix == ".c" for path in others)
    includes = system.join_command([*(f"-I{_word(folder)}" for folder in headers), "-o", _PROGRAM])
    rest = system.join_command([*map(_word, others), "-lm", "-pthread"])
    recipes = []
    for main in mains:
        compiler = (
            f"{C_COMPILER} -O2"
            if are_others_c and main.suffix == ".c"
            else f"{CPP_COMPILER} -O2 -std=gnu++20"
        )
        build = f"{compiler} {includes} {system.join_command([_word(main)])} {rest}"
        recipes.append(Recipe(main, Path(), run=f"./{_PROGRAM}", build=build))
    return recipes


def java_recipes(root: Path, paths: list[Path]) -> list[Recipe]:
    """One for each file with a `main`; or, without any source, for each jar."""
    sources = [path for path in paths if path.suffix == ".java" and not is_test_or_script(path)]
    jars = [path for path in paths if path.suffix == ".jar" and "wrapper" not in path.stem]
    if not sources:
        return [Recipe(jar, Path(), run=system.join_command(["java", "-jar", _word(jar)])) for jar in jars]
    is_western = any(decode(start_of(root / path)).is_western for path in sources)
    class_path = os.pathsep.join([_CLASSES, *(_word(jar) for jar in jars)])
    build = ["javac", *_QUICK_START, "-encoding", "Cp1252" if is_western else "UTF-8", "-proc:none"]
    build += ["-cp", class_path, "-d", _CLASSES, *(_word(path) for path in sources)]
    recipes, command = [], system.join_command(build)
    for path in sources:
        if _JAVA_MAIN.search(code := code_in(root / path)):
            package = _JAVA_PACKAGE.search(code)
            name = f"{package[1].decode()}." if package else ""
            run = system.join_command(["java", "-cp", class_path, name + _main_class(code, path.stem)])
            recipes.append(Recipe(path, Path(), run=run, build=command))
    return recipes


def _main_class(code: bytes, stem: str) -> str:
    """The class that is named after its file, or else the last one that begins before `main`."""
    before_main = _JAVA_MAIN.split(code, maxsplit=1)[0]
    names = [name.decode() for name in re.findall(rb"\bclass\s+(\w+)", before_main)]
    return names[-1] if names and stem not in names else stem


def public_class(path: Path) -> str | None:
    """Java requires its file to have this name."""
    found = re.search(rb"^public\s+(?:final\s+)?class\s+(\w+)", code_in(path), re.MULTILINE)
    return found[1].decode() if found else None
