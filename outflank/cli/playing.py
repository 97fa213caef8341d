"""Setting up a person's game and showing it, for `play` and for playing on from `replay`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import chain, count
from pathlib import Path
from random import Random

from outflank.agents.spec import parse_one
from outflank.cli.game_tools import tools_of
from outflank.cli.loading import load_here
from outflank.cli.output import say
from outflank.client.serving.host import Host
from outflank.games.clock import TimeControl
from outflank.games.records import files
from outflank.games.records.files import extension_of, writer_for
from outflank.games.records.record import Notes, Record
from outflank.games.rules import Moves, Rules
from outflank.monitor.human_game import HumanGame
from outflank.monitor.terminal import Terminal, require_screen
from outflank.support.errors import OutflankError
from outflank.support.files import check_writable


@dataclass
class GameOptions:
    """How a person wants to play. The game begins after `moves` from `set_up`."""

    rules: Rules
    set_up: str | None = None
    moves: Moves = ()
    opponent: str | None = None
    seat: int | None = None
    """None is the side to move."""
    time_control: TimeControl = field(default_factory=TimeControl)
    warns: bool = False
    threshold: float | None = None
    is_snake: bool = False
    output: Path | None = None
    seed: int | None = None


def play(options: GameOptions, terminal: Terminal) -> None:
    """Takes the terminal until the person quits. Bad options are refused before that."""
    rules, tools = options.rules, tools_of(options.rules)
    agent = parse_one(options.opponent or tools.opponent)
    to_move = max(0, rules.state_after(options.set_up, options.moves).player)
    game = HumanGame(
        rules,
        to_move if options.seat is None else options.seat,
        {},
        _saver(options.output, rules),
        chance=Random(options.seed),
        set_up=options.set_up,
        opening=options.moves,
        time_control=options.time_control,
    )
    require_screen("play", "`outflank engine SPEC` plays over standard input, and `outflank analyze` advises")
    others = [seat for seat in range(rules.player_count) if seat != game.seat]
    seeds = [None if options.seed is None else options.seed + at for at in range(len(others))]
    game.opponents = {
        seat: Host(agent.name, load_here(agent, rules), seed)
        for seat, seed in zip(others, seeds, strict=True)
    }
    if tools.has_analyst:
        analyst = tools.analyst(options.threshold, say, options.set_up if options.is_snake else None)
        game.consult(analyst, warns=options.warns)
    from outflank.monitor.play import Play  # Textual is slow to import

    screen = Play(game, terminal)
    try:
        screen.show()
    finally:
        if not game.has_secrets and (words := tools.parting_words(game.record)):
            say(words)
    if screen.failure:
        raise screen.failure


def _saver(output: Path | None, game: Rules) -> Callable[[Record], Path]:
    """Each game has a file of its own."""
    paths: dict[str, Path] = {}
    if output:
        writer_for(extension_of(output), game)
        check_writable(output)
        if output.exists():
            raise OutflankError(f"{output} already exists; choose another name")

    def save(record: Record) -> Path:
        name = output or Path("game.sgf" if ".sgf" in files.writers_of(game) else "game.jsonl")
        numbered = (name.with_stem(f"{name.stem}-{number}") for number in count(1))
        names = chain([output], numbered) if output else numbered
        path = paths.get(record.id) or next(path for path in names if not path.exists())
        files.write([("the game", record)], path, Notes())
        return paths.setdefault(record.id, path)

    return save
