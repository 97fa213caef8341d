"""It reads transcripts, JSON, SGF, GGF, PGN, WTHOR, OBF and CSV, and replays every game. Games of Go
may also be in a folder or an archive of SGF files. The output's extension picks its format: .txt .jsonl .sgf .ggf .pgn
.wtb, or .npz for training."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from outflank.cli.games import Conversion
from outflank.cli.options import Encoding, Output, RulesOption, SkipBad
from outflank.games.registry import open_rules
from outflank.support.files import check_distinct


def run(
    inputs: Annotated[list[Path], Argument(metavar="FILE...", help="Game files.")],
    output: Output,
    rules: RulesOption = None,
    skip_bad: SkipBad = False,
    encoding: Encoding = None,
) -> None:
    check_distinct(output, *inputs)
    conversion = Conversion(skip_bad=skip_bad)
    conversion.write(conversion.read(inputs, None if rules is None else open_rules(rules), encoding), output)
