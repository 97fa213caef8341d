"""The server and each member need a pair. Share NAME.key, and keep NAME.key_secret.

\b
The server lists who may take which name, in a file such as members.toml:
  [agents]
  mybot = "mybot.key"
  [monitors]
  projector = "projector.key"

\b
  outflank ladder remote:mybot td --host 0.0.0.0 --key server.key_secret --allow members.toml
  outflank agent mybot.py --connect HOST:5577 --key mybot.key_secret --server-key server.key
"""

from pathlib import Path
from typing import Annotated

from typer import Argument

from outflank.protocol.keys import create_keys
from outflank.support.text import plain


def run(name: Annotated[Path, Argument(metavar="NAME", help="The files' name.")] = Path("server")) -> None:
    public, secret = create_keys(name)
    print(plain(f"Wrote {public}, which you may share, and {secret}, which you must not."))
