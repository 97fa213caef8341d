"""The file plays as it is. Edit its function `choose`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from outflank.cli.game_tools import tools_of
from outflank.cli.options import RulesOption
from outflank.games.registry import open_rules
from outflank.support import system
from outflank.support.errors import OutflankError
from outflank.support.files import write_text
from outflank.support.text import plain


def run(
    file: Annotated[Path, Argument(metavar="FILE", help="Such as mybot.py.")], rules: RulesOption = None
) -> None:
    game = open_rules(rules)
    path = file if file.suffix == ".py" else Path(f"{file}.py")
    if path.exists():
        raise OutflankError(f"{path} already exists; choose another name")
    path.parent.mkdir(parents=True, exist_ok=True)
    quoted = system.quoted(str(path))
    tools, flag = tools_of(game), f" --rules {system.quoted(rules)}" if rules else ""
    event = f"{'match' if game.player_count > 1 else 'ladder'} {quoted} {tools.first_opponent}"
    write_text(path, tools.starter)
    advice = f"Wrote {path}. Try it:\n  outflank check {quoted}{flag}\n  outflank {event}{flag}"
    print(plain(advice, multiline=True))
