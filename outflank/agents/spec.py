"""Agent specs: `[LABEL=]WHAT`."""

import os
import re
from pathlib import Path
from typing import Any, Literal, TypeAlias, cast

from msgspec import Struct, structs

from outflank.agents import registry
from outflank.agents.harness import BUILT_IN as BUILT_IN_ADAPTERS
from outflank.agents.harness import Adapter, Harness, OptionValue, read_adapter
from outflank.agents.outside.command import command_words, engine_name, is_path
from outflank.protocol.limits import NAME_LENGTH, name_problem
from outflank.stats.spsa import Parameter, Values
from outflank.support import system
from outflank.support.errors import OutflankError, unknown
from outflank.support.options import parse_options
from outflank.support.system import IS_WINDOWS
from outflank.support.text import did_you_mean, encoding_problem, plain, shorten

Kind: TypeAlias = Literal["named", "file", "remote", "exec", "gtp", "nboard", "source"]
"""A `source` is a folder or a file that an event turns into a submission before it can play."""
UPLOADED = "upload"
ANONYMOUS_IN_CANVAS = "anon_"
ENGINE_KINDS: tuple[Kind, ...] = ("exec", "gtp", "nboard")

SOURCE_SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".c++", ".java", ".jar", ".zip")

_OPTIONS_IN_A_MODELS_NAME = ("temperature", "reasoning_effort", "legal_moves", "template")
_ENGINE = re.compile(rf"({'|'.join([*ENGINE_KINDS, *BUILT_IN_ADAPTERS])})(,[^:]*)?:(.*)", re.DOTALL)
_LABELLED = re.compile(rf"([^=:/{re.escape(os.sep)}]*)=(.*)", re.DOTALL)
_DRIVE = r"(?:[A-Za-z]:(?=[\\/]))?+" if IS_WINDOWS else ""
_WITH_OPTIONS = re.compile(rf"({_DRIVE}(?:.*?\.py|[^:]*)):(.*)", re.DOTALL)


class Submission(Struct, frozen=True, omit_defaults=True):
    """Whose work a spec is, and how it is built. The spec's paths are then relative to the submission."""

    student: str
    id: str = ""
    """The course system's."""
    is_late: bool = False
    digest: str = ""
    """Of the listing of its files, which the event keeps. It is empty if no agent was found in them."""
    code: str = ""
    """A digest of its source files alone, for noticing copies."""
    folder: str = "."
    """Where it is built, and where it runs."""
    build: str | None = None
    finds_program: bool = False
    """Set if its program is whichever one the build makes."""
    passed_over: tuple[str, ...] = ()
    """Its other files that define an agent."""
    previous: int | None = None
    """The entrant that holds this student's version before."""
    source: str = ""
    """The file that plays: the agent, a program's main file, a Makefile or outflank.toml."""
    notes: tuple[str, ...] = ()
    """What else its author and the teacher should know of how it was read."""
    unusable_digest: str = ""
    """Of its files, if they cannot play and are not kept."""
    handed_in: str = ""
    """Of the listing of the student's own files, which the event keeps too, unless `digest` is that."""
    is_listed: bool = False
    """Set if it is no student's, but an agent that the user named and that needs a folder of its own."""
    origin: str = ""
    """The path of the download that it came in, or `UPLOADED`."""
    time: float = 0.0
    """The Unix time by which it had been handed in, if that is known."""
    is_own: bool = False
    """Set if the user is trying their own work, which needs no sandbox."""
    is_added: bool = False
    """Set if this student has come only through `add`, and so may be missing from the class's download."""
    enters_withdrawn: bool = False
    member: str = ""
    """The name under which this student uploads."""
    aliases: tuple[tuple[str, str], ...] = ()
    """The other names and ids that this student has had."""
    earlier_work: tuple[str, ...] = ()
    """The `work` of all that this student handed in before."""
    system: str = ""
    """The course system whose download it came in."""
    label: str = ""
    """The name of its folder there, under which Moodle takes feedback back."""
    members: tuple[tuple[str, str], ...] = ()
    """The names and logins of a group's members, as far as the download tells them."""

    @property
    def work(self) -> str:
        """Equal for the same files, whether or not they can play."""
        return self.handed_in or self.digest or self.unusable_digest

    @property
    def names(self) -> set[str]:
        return {self.student, *(name for name, _ in self.aliases)}


class Baseline(Struct, frozen=True, omit_defaults=True):
    """Marks an agent that all the others meet. A score of `needs` against it earns `points`."""

    games: int | None = None
    needs: float | None = None
    points: float | None = None
    floor: float | None = None
    """From this score up to `needs`, points are earned in proportion."""


class Spec(Struct, frozen=True, omit_defaults=True):
    """One agent as a user named it: what it is, its options, and where it runs. `parse` makes them."""

    name: str
    kind: Kind
    target: str
    """A registered name, a file's absolute path, a remote agent's name, or an engine's command."""
    options: dict[str, OptionValue] = {}
    labelled: bool = False
    from_folder: bool = False
    base: str = "."
    """The folder that the spec was given in, which its relative paths start from."""
    cwd: str | None = None
    move_time: float | None = None
    clock: str | None = None
    submission: Submission | None = None
    baseline: Baseline | None = None
    problem: str | None = None
    """Why it cannot play, if that is known without starting it."""
    parameters: tuple[Parameter, ...] = ()
    """Those that are being tuned."""
    revision: int = 1
    """Of a built-in agent, when it last played in its event."""
    draws: int = 0
    """Unless it is 0, this joins the event's seed to decide the chance in this agent's games."""
    harness: Harness | None = None
    provide: tuple[str, ...] = ()
    """For a `source`: the paths behind its harness's `provided`."""

    @property
    def adapter(self) -> Adapter | None:
        return self.harness.adapter if self.harness else None

    @property
    def takes_openings(self) -> bool:
        return self.adapter is None or self.adapter.takes_openings

    @property
    def student(self) -> Submission | None:
        """Its submission, if that is a student's."""
        return self.submission if self.submission and not self.submission.is_listed else None

    @property
    def file(self) -> Path | None:
        return Path(self.target) if self.kind == "file" else None

    def built_in(self, game: str) -> registry.Registered | None:
        return registry.built_in(self.target, game) if self.kind == "named" else None

    @property
    def waits(self) -> bool:
        """Whether its moves are made by a service, so that one process can wait in many games without a core."""
        return self.kind == "named" and self.target == registry.LLM

    @property
    def folder(self) -> Path:
        """Where the agent runs."""
        return Path(self.cwd or self.base)

    @property
    def command(self) -> list[str]:
        return command_words(self.target) if self.kind in ENGINE_KINDS else []

    def with_submission(self, **changes: Any) -> "Spec":
        assert self.submission
        return structs.replace(self, submission=structs.replace(self.submission, **changes))

    def with_values(self, values: Values) -> "Spec":
        """The agent with its parameters set. Those that are not among `values` have their start."""
        values = {
            parameter.name: parameter.rounded(parameter.start) for parameter in self.parameters
        } | values
        if self.kind not in ENGINE_KINDS:
            return structs.replace(self, options={**self.options, **values}, parameters=())
        command = self.target
        for name, value in values.items():
            command = command.replace(f"{{{name}}}", str(value))
        return structs.replace(self, target=command, parameters=())

    def __str__(self) -> str:
        options = ",".join(f"{key}={value}" for key, value in self.options.items())
        if self.adapter:
            return f"{self.adapter}:{self.target}" + (f":{options}" if options else "")
        what = self.target if self.kind in ("named", "file", "source") else f"{self.kind}:{self.target}"
        if options and self.kind in ENGINE_KINDS:
            return f"{self.kind},{options}:{self.target}"
        return f"{what}:{options}" if options else what


def parse(text: str, base: Path = Path(), options: dict[str, OptionValue] | None = None) -> list[Spec]:
    """One spec, or one for each file of a folder. Paths are relative to `base`."""
    label, what = None, text
    if not _exists(base / text) and not _ENGINE.match(text) and (match := _LABELLED.fullmatch(text)):
        label, what = match.groups()
    specs = [
        structs.replace(spec, base=str(base.absolute())) for spec in _parse_what(what, base, options or {})
    ]
    return specs if label is None else [with_label(specs, label)]


def check_encodable(spec: Spec) -> None:
    for text in (spec.base, spec.cwd or "", str(spec)):
        if problem := encoding_problem(text):
            raise OutflankError(f"{plain(shorten(text, 200))} {problem}")


def with_label(specs: list[Spec], label: str) -> Spec:
    if problem := name_problem(label):
        if not label.isprintable() and (cause := encoding_problem(label)):
            problem = f"it {cause}"
        raise OutflankError(f"the label '{plain(shorten(label, 80))}' will not do: {problem}")
    if specs[0].from_folder:
        raise OutflankError(f"the label {label!r} cannot name a whole folder of agents")
    if specs[0].kind == "remote" and label != specs[0].target:
        raise OutflankError(f"a remote agent goes by its own name: write remote:{label}")
    return structs.replace(specs[0], name=label, labelled=True)


def parse_one(text: str) -> Spec:
    specs = parse(text)
    if specs[0].from_folder:
        raise OutflankError(f"{text} is a folder, and one agent is needed here")
    return specs[0]


def _exists(path: Path) -> bool:
    return os.path.exists(path)  # noqa: PTH110 - unlike Path.exists, it survives a name that is too long


def _parse_what(what: str, base: Path, options: dict[str, OptionValue]) -> list[Spec]:
    if not what:
        raise OutflankError("an agent spec cannot be empty")
    prefix, colon, rest = what.partition(":")
    if colon and prefix == "remote":
        return [with_label([Spec(rest, "remote", rest)], rest)]
    if (match := _ENGINE.fullmatch(what)) and match[1] in BUILT_IN_ADAPTERS:
        return [adapted(match[3], Harness(read_adapter(match[1] + (match[2] or ""), base, options)), base)]
    if match:
        spec = Spec("", cast(Kind, match[1]), match[3], {**parse_options(match[2] or "", what), **options})
        return [structs.replace(spec, name=as_name(engine_name(spec.command)))]
    target = what
    if not _exists(base / what) and (match := _WITH_OPTIONS.fullmatch(what)):
        target, options = match[1], {**parse_options(match[2], what), **options}
    path = base / os.path.expanduser(target)  # noqa: PTH111 - leaves an unknown user alone
    looks_like_path = target.endswith(".py") or is_path(target)
    if not looks_like_path and registry.find(target):
        spec = Spec("", "named", target, options)
        return [structs.replace(spec, name=as_name(_name_of_model(options) if spec.waits else str(spec)))]
    if target and _exists(path):
        return _specs_at(path, options)
    if looks_like_path:
        raise _no_file(path)
    files = [file.name for file in base.glob("*.py") if file.stem == target]
    raise unknown("agent", target, [*registry.BUILT_IN, *registry.installed(), *files])


def _name_of_model(options: dict[str, OptionValue]) -> str:
    """Names are public, so this has no address, no folder of a path, and no option that should not have been given."""
    model = str(options.get("model") or registry.LLM)
    told = ",".join(
        f"{key}={Path(str(value)).stem if key == 'template' else value}"
        for key, value in options.items()
        if key in _OPTIONS_IN_A_MODELS_NAME
    )
    return (Path(model).name if Path(model).is_absolute() else model) + (f":{told}" if told else "")


def adapted(what: str, harness: Harness, base: Path) -> Spec:
    """`what` is a Python file, a command, or a folder or a source file that is still to be built."""
    path, adapter = base / os.path.expanduser(what), harness.adapter  # noqa: PTH111 - leaves an unknown user alone
    is_there = bool(what) and _exists(path)
    name = as_name(path.resolve().name if is_there and path.is_dir() else path.stem)
    if is_there and (path.is_dir() or harness.changes_files or path.suffix.lower() in SOURCE_SUFFIXES):
        return Spec(name, "source", str(path.absolute()), harness=harness)
    if adapter and adapter.is_for_programs and not harness.changes_files:
        if (
            not is_there
            and what.lower().endswith((".py", *SOURCE_SUFFIXES))
            and len(command_words(what)) == 1
        ):
            raise _no_file(path)
        # A path may hold spaces, and needs no ./ in front.
        command = system.quoted(what if is_path(what) else f"./{what}") if is_there else what
        return Spec(as_name(engine_name(command_words(command))), "exec", command, harness=harness)
    if not is_there:
        raise _no_file(path)
    if path.suffix.lower() != ".py":
        raise OutflankError(f"{path} is not a Python file, and the adapter {adapter} needs one")
    return Spec(name, "file", str(path.absolute()), harness=harness)


def _no_file(path: Path) -> OutflankError:
    nearby = [file.name for file in path.parent.glob("*.*")] if _exists(path.parent) else []
    return OutflankError(f"there is no file {path}. {did_you_mean(path.name, nearby) or ''}".strip())


def _specs_at(path: Path, options: dict[str, OptionValue]) -> list[Spec]:
    if not path.is_dir():
        if path.suffix.lower() != ".py":
            raise OutflankError(
                f"{path} is not a Python file. To run a program, write exec:{path.absolute()}. "
                "For a class's work, use --submissions"
            )
        return [Spec(as_name(path.stem), "file", str(path.absolute()), options)]
    files = [
        file
        for file in sorted(path.iterdir())
        if file.suffix.lower() == ".py" and file.name != "__init__.py" and not file.name.startswith(".")
    ]
    if not files:
        hint = f". To enter those in its subfolders, write {path}/*/" if any(path.glob("*/*.py")) else ""
        raise OutflankError(
            f"the folder {path} holds no .py file{hint}. For students' folders, archives and programs in other "
            "languages, give the class's folder to --submissions"
        )
    return [
        Spec(as_name(file.stem), "file", str(file.absolute()), options, from_folder=True) for file in files
    ]


def as_name(text: str) -> str:
    return shorten(plain(text), NAME_LENGTH) if text.strip() else "agent"
