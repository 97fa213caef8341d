"""The extension picks the format: .txt .jsonl .sgf .ggf .pgn or .wtb, and .sgf for Go. Moves are legal unless
--raw is given; then they are written as the model made them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Option

from outflank.agents.transformer.model_file import SHIPPED_MODEL
from outflank.cli.options import Output, Seed, number_option
from outflank.cli.output import progress_bar, say
from outflank.cli.records import Conversion
from outflank.games.go.sgf import as_sgf
from outflank.games.records.notes import BadGameError
from outflank.games.reversi.records.notation import moves_in
from outflank.games.reversi.records.record import GameRecord
from outflank.games.reversi.records.replay import PASS, replay
from outflank.games.reversi.records.writing import format_of
from outflank.learning.transformer.loading import open_model
from outflank.learning.transformer.sampling import Sampling, sample_games
from outflank.learning.transformer.vocabulary import GO, Moves, Vocabulary
from outflank.support.errors import OutflankError
from outflank.support.files import check_distinct, check_writable, write_text
from outflank.support.text import counted


def run(
    output: Output,
    model: Annotated[
        Path | None, Option(metavar="PATH", help="From `train transformer`. [the shipped one]")
    ] = None,
    games: Annotated[int, Option(min=1, metavar="N")] = 10,
    temperature: Annotated[float, number_option(0, 100, "0 always takes the likeliest move.")] = 1.0,
    opening: Annotated[str, Option(metavar="MOVES", help="To go on from: f5d6c3, or for Go 'pd dd'.")] = "",
    raw: Annotated[bool, Option("--raw", help="Do not mask illegal moves.")] = False,
    seed: Seed = 1,
) -> None:
    check_writable(output)
    check_distinct(output, model or SHIPPED_MODEL)
    extension = format_of(output)
    language_model = open_model(model or SHIPPED_MODEL)
    vocabulary = language_model.encoding.vocabulary
    if vocabulary is GO and extension != ".sgf":
        raise OutflankError("games of Go are written as SGF, so the output must end in .sgf")
    with progress_bar("Generating", games) as progress:
        sampling = Sampling(seed, temperature, _moves(opening, vocabulary), is_raw=raw)
        samples = list(sample_games(language_model, games, sampling, progress))
    if vocabulary is GO:
        write_text(output, "".join(f"{as_sgf(sample.moves)}\n" for sample in samples))
        say(f"Wrote {counted(games, 'game')} to {output}.")
    else:
        Conversion(skip_bad=False).write(_records(sample.moves for sample in samples), output)
    if raw:
        legal = sum(vocabulary.legal_length(sample.moves)[0] == len(sample.moves) for sample in samples)
        say(f"Every move is legal in {legal:,} of them.")
        if model and model.is_dir():
            well_formed = sum(sample.is_well_formed for sample in samples)
            say(f"The model's own text was valid SGF in {well_formed:,}.")


def _moves(opening: str, vocabulary: Vocabulary) -> Moves:
    try:
        if vocabulary is GO:
            return tuple(GO.move_names.index(name) for name in re.findall(r"\w\w?", opening.lower()))
        return tuple(move for move in moves_in(opening) if move != PASS)
    except BadGameError as error:
        raise OutflankError(f"the opening's {error}") from None
    except ValueError:
        raise OutflankError("an opening in Go is SGF points, such as 'pd dd pq'") from None


def _records(games: Iterable[Moves]) -> Iterable[tuple[str, GameRecord]]:
    for number, moves in enumerate(games, 1):
        record = GameRecord(bytes(moves))
        with suppress(BadGameError):
            record = replay(moves)
        yield f"game {number}", record
