"""The site checks it as `outflank check` does, and enters it as your new version only if it passes. The exit code is
0 if it entered, and 1 if it needs fixing."""

from pathlib import Path
from typing import Annotated

import typer
from msgspec import to_builtins

from outflank.cli.options import Json
from outflank.cli.output import print_findings, print_json, reader_may_leave, say
from outflank.support.errors import OutflankError
from outflank.support.text import plain
from outflank.web.upload_client import UploadClient, packed


def run(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="Your agent's file, folder or archive.")],
    url: Annotated[str, typer.Option("--to", metavar="URL", help="The site.")],
    token: Annotated[
        str, typer.Option("--token", metavar="TOKEN", envvar="OUTFLANK_TOKEN", help="From `outflank invite`.")
    ],
    json: Json = False,
) -> None:
    site = UploadClient(url, token)
    file_name, content = packed(path, say)
    if site.is_in_the_clear:
        say("Warning: the address does not begin with https, so your token travels unencrypted.")
    if (member := site.member()).must_wait:
        raise OutflankError(member.must_wait)
    site.upload(file_name, content)
    say(f"Uploaded as {member.name}. The check goes on even if you stop waiting.")
    findings = print_findings(site.findings(say), is_quiet=json)
    entrant = site.status.entrant
    with reader_may_leave():
        if json:
            print_json({"agent": entrant, "passed": bool(entrant), "checks": to_builtins(findings)})
        elif entrant:
            print(plain(f"It has entered as {entrant}. Follow it at {site.url}/"))
        else:
            print("It needs fixing, and has not entered.")
    raise typer.Exit(0 if entrant else 1)
