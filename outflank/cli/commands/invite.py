"""The token is printed once, as the last word, and only its hash is stored. Inviting a member again replaces their
token. Without a name, it lists the members."""

import unicodedata
from typing import Annotated

from typer import Argument, Option

from outflank.cli.options import Db
from outflank.cli.output import say
from outflank.protocol.limits import name_problem
from outflank.store.database import DEFAULT_DATABASE, Database
from outflank.store.uploads import Members
from outflank.support.errors import OutflankError
from outflank.support.tables import table


def run(
    name: Annotated[
        str | None, Argument(metavar="[NAME]", help="The member, whose agent plays under this name.")
    ] = None,
    db: Db = DEFAULT_DATABASE,
    revoke: Annotated[bool, Option("--revoke", help="Make the member's token worthless.")] = False,
) -> None:
    if name is None and revoke:
        raise OutflankError("name the member whose token to revoke")
    if name is not None and (problem := name_problem(name := unicodedata.normalize("NFC", name).strip())):
        raise OutflankError(problem)
    with Database(db, create=name is not None and not revoke) as database:
        members = Members(database)
        if name is None:
            _list(members.all())
        elif revoke:
            members.revoke(name)
            say(f"The token of {name} is revoked, and no upload that was waiting will enter.")
            say("Their agent plays on, unless you withdraw it.")
        else:
            if members.all().get(name):
                say(f"The earlier token of {name} no longer works.")
            print(f"The token of {name} is {members.invite(name)}")


def _list(members: dict[str, bool]) -> None:
    if not members:
        say("There are no members yet. Invite one with: outflank invite NAME")
        return
    rows = [[name, "valid" if is_valid else "revoked"] for name, is_valid in members.items()]
    print(table(["Member", "Token"], rows, left={0, 1}))
