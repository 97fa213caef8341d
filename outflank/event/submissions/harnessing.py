"""A submission under a harness: which file is the student's entry, where the teacher's files go, and how it runs."""

import shutil
from pathlib import Path, PurePosixPath

from outflank.agents import python_files
from outflank.agents.harness import PARENTS_KEPT, Harness, has_signs
from outflank.event.submissions import programs
from outflank.event.submissions.file_store import FileStore
from outflank.event.submissions.finding import (
    NoAgentError,
    files_under,
    find_recipe,
    is_instructions,
    read_python_files,
    why_not_playable,
)
from outflank.event.submissions.programs import CODE_SUFFIXES, Recipe
from outflank.event.submissions.unpacking import SubmissionError, is_archive
from outflank.support import system
from outflank.support.files import digest_of, local_path
from outflank.support.text import listed


class Harnessing:
    """Holds a harness and the teacher's files. `find_entry` only reads a submission, and `lay_out` then changes it."""

    def __init__(self, harness: Harness, store: FileStore) -> None:
        self._harness, self._store = harness, store
        listing = store.listing(harness.provided) if harness.provided else {}
        self._provided = {PurePosixPath(name): digest for name, digest in listing.items()}
        self._provided_names = {path.name for path in self._provided}
        self._interface = harness.adapter.interface if harness.adapter else None
        self._is_for_modules = harness.adapter is not None and not harness.adapter.is_for_programs
        self._pattern = harness.entry or (self._interface.entry if self._interface else None)

    def find_entry(self, root: Path) -> Path | None:
        """The student's own file that plays. None leaves it to the build, or to the student's outflank.toml."""
        harness, paths = self._harness, files_under(root)
        suffixes = (".py",) if self._is_for_modules else CODE_SUFFIXES
        code = [path for path in paths if path.suffix.lower() in suffixes]
        own = [path for path in code if path.name not in self._provided_names]
        if not harness.entry and not harness.run and any(map(is_instructions, paths)):
            return self._instructed_entry(root)
        if self._pattern and (matches := _matching(paths, self._pattern)):
            # A template that lies untouched beside the student's own file is not their work.
            changed = [path for path in matches if digest_of(root / path) not in self._provided.values()]
            if changed or not own or own == matches:
                return self._the_one(root, changed or matches)
        if len(paths) == 1 and code and digest_of(root / code[0]) not in self._provided.values():
            return code[0]
        if not own and (not code or self._is_for_modules):
            if (
                not (harness.run or harness.build)
                or harness.entry
                or any(is_archive(root / p) for p in paths)
            ):
                raise NoAgentError(why_not_playable(paths, suffixes, only_provided=bool(code)))
            return None
        if harness.entry:
            alike = [path for path in own if path.suffix.lower() == Path(harness.entry).suffix.lower()]
            if len(alike) != 1:
                raise NoAgentError(f"it has no file {harness.entry}, only {listed(own or paths)}")
            return alike[0]
        if self._is_for_modules or (
            harness.adapter and all(path.suffix.lower() == ".py" for path in own or code)
        ):
            return self._the_one(root, own or code)
        if not harness.adapter and not harness.run:
            return self._own_agent(root, own)
        return own[0] if len(own) == 1 and _is_a_source(own[0]) else None

    def _instructed_entry(self, root: Path) -> Path | None:
        recipe = find_recipe(root)
        if self._is_for_modules and not recipe.agent:
            raise SubmissionError(f'{recipe.source} must name a Python file, with agent = "FILE.py"')
        return recipe.agent

    def _own_agent(self, root: Path, own: list[Path]) -> Path | None:
        """One that is written for Outflank. Found before the teacher's files are there, so that no sample plays."""
        if any(path.suffix.lower() != ".py" for path in own) and not python_files.defining_agents(
            read_python_files(root, own)
        ):
            return None
        with self._store.scratch() as copy:
            for path in files_under(root):
                if path in own or path.name not in self._provided_names:
                    (copy / path).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(root / path, copy / path)
            try:
                return find_recipe(copy).agent
            except NoAgentError:
                # Its class may derive from one in the teacher's files.
                if len(own) == 1 and self._provided:
                    return own[0]
                raise

    def _the_one(self, root: Path, paths: list[Path]) -> Path:
        interface = self._interface
        paths = list(filter(_is_a_source, paths)) or paths
        if (
            self._harness.entry
            and not self._is_for_modules
            and all(p.suffix.lower() in programs.C_SUFFIXES for p in paths)
        ):
            return paths[0]  # they are parts of one program
        paths = [path for path in paths if not python_files.is_test_or_script(path)] or paths
        if len(paths) > 1 and interface:
            paths = [path for path in paths if has_signs(programs.text_of(root / path), interface)] or paths
        if len(paths) > 1 and self._pattern:
            paths = [path for path in paths if len(path.parts) == len(paths[0].parts)]
        if len(paths) > 1:
            files = read_python_files(root, paths)
            imported = {name for file in files for name in file.imports - {file.module}}
            # What imports the bot may be a script that tries it out, so a known interface alone decides by imports.
            paths = [path for path in paths if not (interface and path.stem in imported)] or paths
        if len(paths) > 1:
            how = 'agent = "FILE.py"' if self._is_for_modules else 'run = "COMMAND"'
            raise SubmissionError(
                f"it has {len(paths)} files that could be the one to play, {listed(paths)}; "
                f"the key entry can name one for the class, or an outflank.toml with {how}"
            )
        return paths[0]

    def lay_out(self, root: Path, entry: Path | None) -> tuple[Recipe, list[str]]:
        """Adds the teacher's files. Returns how it runs, and notes for its author."""
        source, home = entry, Path()
        if entry:
            entry, home = self._place_entry(root, entry)
        own = [path for path in files_under(root) if _is_a_source(path)]
        replaced, placed = self._provide(root, home, entry)
        if own and not entry and placed.issuperset(own):
            raise SubmissionError(
                f"the provided files replace all its code, {listed(own)}; the key entry keeps the student's files"
            )
        recipe = self._recipe(root, home, entry)
        notes = [f"The course's own copy is used in place of {listed(replaced)}."] if replaced else []
        if source and entry and source.name != entry.name:
            notes.append(f"It has no {entry.name}, so {source} plays under that name.")
        if not source and recipe.source in placed:  # the teacher's Makefile is not the student's work
            source = next((path for path in own if path not in placed), None)
        return recipe._replace(source=source or recipe.source), notes

    def _place_entry(self, root: Path, entry: Path) -> tuple[Path, Path]:
        """Its path, after a file that came alone has been given its place, and the folder where that place starts."""
        if not self._pattern:
            return entry, Path()
        wanted = Path(self._pattern)
        if _fits(entry, self._pattern):
            return entry, entry.parents[len(wanted.parts) - 1]
        is_a_pattern = any(mark in self._pattern for mark in "*?[")
        is_taken = (root / wanted).exists() and digest_of(root / wanted) not in self._provided.values()
        if (
            is_a_pattern
            or is_taken
            or entry.parent != Path()
            or entry.suffix.lower() != wanted.suffix.lower()
        ):
            return entry, Path()
        (root / wanted).parent.mkdir(parents=True, exist_ok=True)
        (root / entry).replace(root / wanted)
        return wanted, Path()

    def _provide(self, root: Path, home: Path, entry: Path | None) -> tuple[list[Path], set[Path]]:
        """The student's files that had other content, and all the places that were filled."""
        if not self._provided:
            return [], set()
        own = files_under(root)
        known = {name for file in read_python_files(root, own) for name in file.packages}
        folders = {path.name for path in (root / home).iterdir() if path.is_dir()}
        places: dict[Path, str] = {}
        waiting = True
        while waiting:  # a provided module may import another
            found = self._places(known, folders)
            new = {
                path: digest for path, digest in found.items() if path not in places and path.suffix == ".py"
            }
            places, waiting = found, bool(new)
            for digest in new.values():
                known |= python_files.read_python(self._store.folder, Path(digest)).packages
        places = {home / path: digest for path, digest in places.items()}
        # A bot in a folder of its own imports the copy that lies beside it.
        by_name = {path.name: digest for path, digest in places.items() if path.parent == home}
        places |= {
            path: by_name[path.name]
            for path in own
            if entry
            and path.parent == entry.parent != home
            and path.name in by_name
            and path not in places
            and path.name != "__init__.py"
        }
        kept = {entry, *(path for path in own if self._harness.entry and _fits(path, self._harness.entry))}
        places = {path: digest for path, digest in places.items() if path not in kept}
        replaced = [path for path in own if path in places and digest_of(root / path) != places[path]]
        for path, digest in places.items():
            try:
                (root / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(self._store.path(digest), root / path)
            except (FileExistsError, NotADirectoryError, IsADirectoryError):
                raise SubmissionError(
                    f"a file or folder of it is in the way of the course's {path}"
                ) from None
        return replaced, set(places)

    def _places(self, imported: set[str], folders: set[str]) -> dict[Path, str]:
        """Each file goes where the teacher's name for it says, and wherever else the code imports it from."""
        places = {}
        for path, digest in self._provided.items():
            for start in range(len(path.parts)):
                first, is_above = PurePosixPath(path.parts[start]), start < PARENTS_KEPT
                is_module = first.suffix == ".py" or start < len(path.parts) - 1
                if start != PARENTS_KEPT and (
                    (is_module and first.stem in imported) or (is_above and first.name in folders)
                ):
                    places[local_path(path.parts[start:])] = digest
        return places | {
            local_path(path.parts[PARENTS_KEPT:]): digest for path, digest in self._provided.items()
        }

    def _recipe(self, root: Path, home: Path, entry: Path | None) -> Recipe:
        harness, paths = self._harness, files_under(root)
        word = system.quoted(f"./{entry.relative_to(home).as_posix()}") if entry else ""
        if not entry and "{entry}" in f"{harness.build} {harness.run}":
            raise SubmissionError(
                "the command needs {entry}, and it has several files; name one with the key entry"
            )
        build = harness.build and harness.build.replace("{entry}", word)
        is_python = entry is not None and entry.suffix.lower() == ".py"
        if harness.run:
            return Recipe(entry or paths[0], home, run=harness.run.replace("{entry}", word), build=build)
        if entry and is_python and harness.adapter and harness.adapter.is_for_programs:
            return Recipe(
                entry, entry.parent, run=system.join_command(["python", f"./{entry.name}"]), build=build
            )
        if entry and is_python:
            folder = (
                home if build else python_files.working_folder(root, entry, read_python_files(root, paths))
            )
            return Recipe(entry, folder, entry, build=build)
        if build:
            return Recipe(entry or paths[0], home, build=build, finds_program=True)
        if any(map(is_instructions, paths)):
            return find_recipe(root)
        return self._program(root, paths, entry)

    def _program(self, root: Path, paths: list[Path], entry: Path | None) -> Recipe:
        if made := [programs.make_recipe(makefile) for makefile in programs.makefiles(paths)]:
            return made[0]
        recipes = programs.c_recipes(root, paths) + programs.java_recipes(root, paths)
        recipes = [recipe for recipe in recipes if recipe.source == entry] or recipes
        if not recipes:
            raise SubmissionError(why_not_playable(paths, CODE_SUFFIXES, only_provided=False))
        source = self._the_one(root, [recipe.source for recipe in recipes])
        return next(recipe for recipe in recipes if recipe.source == source)


def _is_a_source(path: Path) -> bool:
    return path.suffix.lower() in CODE_SUFFIXES and path.suffix.lower() not in (".h", ".hpp")


def _fits(path: Path, pattern: str) -> bool:
    """The pattern is for the end of the path. Case does not count, as it does not on most students' machines."""
    return PurePosixPath(path.as_posix().lower()).match(pattern.lower())


def _matching(paths: list[Path], pattern: str) -> list[Path]:
    """A student may have handed in the file without its folder."""
    name = PurePosixPath(pattern).name
    return [path for path in paths if _fits(path, pattern)] or [path for path in paths if _fits(path, name)]
