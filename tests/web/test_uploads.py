"""The standing ladder."""

import io
import os
import shutil
import zipfile
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from outflank.ladder.uploads import limits
from outflank.store.database import Database
from outflank.store.uploads import KEPT_CONTENTS, Members, Uploads
from tests.support import (
    KILL,
    RANDOM_BOT,
    ROOT,
    all_ended,
    bot,
    by_name,
    eventually,
    execute,
    free_port,
    game_file,
    games_so_far,
    ladder,
    needs_module,
    needs_sandbox,
    outflank,
    outflank_json,
    refusal,
    stop,
    stored_games,
    write,
)
from tests.web.support import invite, serving

pytestmark = [needs_module("uvicorn"), needs_sandbox]


@pytest.fixture
def small_ladder():
    ladder("random", "greedy", "--games", 2, "--move-time", 10)


@pytest.mark.slow
def test_only_an_upload_that_passes_enters_and_it_replaces_the_last():
    token = invite("Ada Lovelace")
    write("work/src/agent.py", RANDOM_BOT)
    write("work/.git/config", "not uploaded")
    with serving("--uploads") as site:
        assert "It has entered as Ada Lovelace." in site.submit("work", token).stdout
        source = site.connection()
        source.request("GET", "/api/uploads/1/source", headers={"Authorization": f"Bearer {token}"})
        assert zipfile.ZipFile(io.BytesIO(source.getresponse().read())).namelist() == ["src/agent.py"]
        assert "ZeroDivisionError" in site.submit(bot("1 / 0"), token, code=1).stdout
        assert "It has entered as Ada Lovelace." in site.submit("work", token).stdout
        assert site.submit(bot("pass"), token, "--json").stdout.startswith('{"agent": "Ada Lovelace-v2"')
        standings = by_name(results := site.idle_results())
        assert set(standings) == {"random", "greedy", "Ada Lovelace", "Ada Lovelace-v2"}
        assert (standings["Ada Lovelace"]["replaced_by"], standings["Ada Lovelace-v2"]["games"]) == (
            "Ada Lovelace-v2",
            40,
        )
        assert (results["settings"]["sandbox"], results["settings"]["memory"]) == (True, 1024)
    assert token not in "".join(site.said)
    assert not any(token.encode() in path.read_bytes() for path in Path().rglob("*") if path.is_file())


@pytest.mark.slow
def test_an_upload_builds_and_runs_in_the_sandbox_under_limits(small_ladder):
    token, secret = invite("Ada"), Path(write("secret.txt", "marks")).absolute()
    write("built/outflank.toml", f'run = "./bot"\nbuild = "cat {secret}"')
    with serving("--uploads") as site:
        assert "FileNotFoundError" in site.submit(bot(f"open({str(secret)!r})"), token, code=1).stdout
        assert "No such file" in site.submit("built", token, code=1).stdout
        hungry = bot("held = bytearray(b'x') * (1500 << 20); time.sleep(5)")
        assert "memory" in site.submit(hungry, token, code=1).stdout.lower()


@pytest.mark.slow
def test_it_refuses_to_start_without_the_sandbox_or_an_event_that_can_grow(small_ladder):
    no_programs = os.environ | {"PATH": str(Path.cwd())}
    message = refusal("serve", "--uploads", "--port", 0, env=no_programs)
    assert "uploads run only in the sandbox" in message and "--no-sandbox" not in message
    ladder("random", "greedy", "--format", "swiss", "--games", 2)
    assert "event 2 cannot take uploads" in refusal("serve", "--uploads", "--event", 2, "--port", 0)
    with serving("--uploads", "--event", 1):
        assert "another site already takes uploads" in refusal("serve", "--uploads", "--port", 0)


@pytest.mark.slow
def test_queued_uploads_and_games_survive_a_kill(small_ladder):
    tokens = {name: invite(name) for name in ("Ada", "Bo", "Cy")}
    with serving("--uploads") as site:
        uploads = {name: site.upload(token, f"{RANDOM_BOT}# {name}") for name, token in tokens.items()}
        site.settled(tokens["Ada"], uploads["Ada"])
        children = psutil.Process(site.process.pid).children(recursive=True)
        assert site.ask("/api/uploads/3", tokens["Cy"]).json["state"] != "entered"
        stop(site.process, KILL)
        assert all_ended(children)
    with serving("--uploads") as site:
        assert [site.settled(tokens[name], upload)["entrant"] for name, upload in uploads.items()] == list(
            tokens
        )
        assert [standing["games"] for standing in site.idle_results()["standings"]] == [8] * 5


@pytest.mark.slow
def test_an_upload_enters_while_a_long_event_is_being_played():
    ladder("random", "greedy", "--games", 2, "--format", "adaptive", "--total-games", 2)
    execute("UPDATE events SET settings = json_set(settings, '$.total_games', 1000000)")
    token = invite("Ada")
    with serving("--uploads") as site:
        site.submit(write("bot.py", RANDOM_BOT), token)
        eventually(lambda: by_name(site.ask("/api/results").json).get("Ada", {}).get("games"))
        assert site.ask("/api/results").json["settings"]["total_games"] == 1_500_000


@pytest.mark.slow
def test_another_game_is_checked_by_the_rules_that_the_event_stored():
    ladder("random", "b=random", "--rules", game_file("pig.py"), "--games", 2)
    Path("pig.py").unlink()
    token = invite("Ada")
    with serving("--uploads") as site:
        site.submit(write("bot.py", RANDOM_BOT), token)
        assert by_name(site.idle_results())["Ada"]["games"] == 4


@pytest.mark.slow
def test_source_tracebacks_and_logs_are_for_their_owner(small_ladder):
    ada, bo = invite("Ada"), invite("Bo")
    # It passes its check, whose trials each start it anew, and fails in the ladder's longer run.
    source = """
        turns = []
        def choose(turn):
            turns.append(turn)
            print("private-log")
            if len(turns) > 400: 1 / 0  # private-source
            return turn.legal_moves[0]
    """
    execute("UPDATE events SET settings = json_set(settings, '$.games', 30)")
    with serving("--uploads", "-j", 1) as site:
        site.submit(write("bot.py", source), ada)
        game = site.idle_results()["forfeits"][0]["game"]
        eventually(lambda: "private-source" in site.ask("/api/member/evidence", ada).text)
        assert "private-log" in site.ask("/api/member/evidence", ada).text
        for path in ["/", "/api/results", f"/events/1/games/{game}", "/events/1/agent?name=Ada"]:
            assert (
                "crashed" in (text := site.page(path).text) and "Zero" not in text and "private-" not in text
            )
        site.submit(write("bot.py", RANDOM_BOT), ada)
        (earlier,) = site.ask("/api/member/evidence", ada).json["earlier"]
        assert "private-source" in earlier["forfeits"][0]["details"] and "private-log" in earlier["log"]
        assert site.ask("/api/member/evidence", bo).json is None
        for path in ("/api/uploads/1", "/api/uploads/1/source"):
            assert [site.ask(path, token).status for token in (ada, bo, None)] == [200, 404, 401]
        assert site.ask(f"/api/member?token={ada}").status == 401


@pytest.mark.slow
def test_a_failed_upload_shows_its_author_what_it_printed(small_ladder):
    with serving("--uploads", "-j", 1) as site:
        file = write("bot.py", "def choose(turn):\n    print('about to fail')\n    return 'd4'\n")
        assert "about to fail" in site.submit(file, invite("Ada"), code=1).stdout


@pytest.mark.slow
def test_tokens_are_revoked_and_replaced_at_once(small_ladder):
    first = invite("Ada")
    with serving("--uploads") as site:
        second = invite("Ada")
        assert [site.ask("/api/member", token).status for token in (first, second)] == [401, 200]
        outflank("invite", "Ada", "--revoke")
        assert "wrong or was revoked" in site.submit(bot("pass"), second, code=2).stderr
    assert outflank("invite").stdout.split() == ["Member", "Token", "Ada", "revoked"]
    assert "unknown member 'Adda'" in refusal("invite", "Adda", "--revoke")
    assert "control characters" in refusal("invite", "a\x1b[2J")


@pytest.mark.slow
def test_bad_uploads_are_refused_before_their_body_is_sent(small_ladder):
    token = invite("Ada")

    def status(path="/api/uploads?name=bot.py", size=100, **headers):
        with closing(site.connection()) as connection:
            connection.putrequest("POST", path)
            for name, value in (
                {"Authorization": f"Bearer {token}", "Content-Length": size} | headers
            ).items():
                connection.putheader(name.replace("_", "-"), value)
            connection.endheaders()
            return connection.getresponse().status

    with serving("--uploads") as site:
        assert status(size=limits.MOST_BYTES + 1) == 413
        assert status(Authorization="Bearer wrong") == 401
        assert status(Origin="https://other.example") == status(Sec_Fetch_Site="cross-site") == 403
        assert status("/api/uploads") == status("/api/uploads?name=%00") == status(size=0) == 400
        assert not site.ask("/api/member", token).json["uploads"]
        slow = f"import time\ntime.sleep(50)\n{RANDOM_BOT}"
        assert [site.upload(token, slow, "..%2Fbot.py").status for _ in range(3)] == [202] * 3
        assert status() == 429
        assert "3 uploads waiting" in site.submit(bot("pass"), token, code=2).stderr


@pytest.mark.slow
def test_an_archive_that_unpacks_beyond_the_limit_fails(small_ladder):
    with zipfile.ZipFile("big.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("bot.py", RANDOM_BOT)
        archive.writestr("weights", bytes(51 << 20))
    token = invite("Ada")
    with serving("--uploads") as site:
        assert "50 MB" in site.submit("big.zip", token, code=1).stdout


def test_the_limits_on_rate_and_queue(small_ladder):
    with Database(Path("outflank.db")) as database, database.transaction():
        members, uploads = Members(database), Uploads(database, 1)
        members.invite("Ada")
        for _ in range(limits.UPLOADS_AN_HOUR):
            assert limits.why_not_now(uploads, "Ada") is None
            uploads.update(uploads.add("Ada", "bot.py", io.BytesIO(b"x")), "failed", [])
        assert "try again in 60 minutes" in limits.why_not_now(uploads, "Ada")
        assert sum(upload.has_content for upload in uploads.of("Ada")) == KEPT_CONTENTS
        database.query("UPDATE uploads SET received = received - 3600 WHERE id = 1")
        for name in map(str, range(limits.WAITING_IN_ALL)):
            assert limits.why_not_now(uploads, "Ada") is None
            members.invite(name)
            uploads.add(name, "bot.py", io.BytesIO(b"x"))
        assert "the queue is full" in limits.why_not_now(uploads, "Ada")


def test_submit_names_what_is_wrong_on_its_own_side():
    def why(path="bot.py", to=None, token="abc"):
        return refusal("submit", path, "--to", to or f"127.0.0.1:{free_port()}", "--token", token)

    bot("pass")
    assert "cannot reach" in why()
    assert "cannot read gone.py" in why("gone.py")
    assert "--to takes the site's address" in why(to="file:///etc")
    assert "that is not a token" in why(token="é")


@pytest.mark.slow
def test_a_stored_queue_is_worked_through():
    shutil.copy(ROOT / "tests" / "stored" / "1" / "uploads.db", "outflank.db")
    with serving("--uploads") as site:
        eventually(lambda: site.ask("/api/uploads/3", "the token of Bo").json["state"] == "entered")
        assert [
            upload["state"] for upload in site.ask("/api/member", "the token of Ada").json["uploads"]
        ] == ["failed", "entered"]
        site.idle_results()
    assert {name: s["games"] for name, s in by_name(outflank_json("report")).items()} == dict.fromkeys(
        ["random", "greedy", "Ada", "Bo"], 6
    )


@pytest.mark.slow
def test_a_withdrawn_or_revoked_member_does_not_return(small_ladder):
    ada, bo = invite("Ada"), invite("Bo")
    with serving("--uploads") as site:
        site.submit(write("bot.py", RANDOM_BOT), ada)
        site.idle_results()
        site.upload(bo, f"import time\ntime.sleep(1)\n{RANDOM_BOT}")
        outflank("invite", "Bo", "--revoke")
        bo = invite("Bo")
        eventually(lambda: "Upload 2 of Bo failed" in "".join(site.said))
        outflank("withdraw", "Ada")
        assert site.upload(ada, f"{RANDOM_BOT}# 2").status == 403
        assert "you have been withdrawn" in site.submit("bot.py", ada, code=2).stderr
        assert "revoked" in site.ask("/api/uploads/2", bo).json["checks"][-1]["remark"]
        assert [s["name"] for s in site.idle_results()["standings"] if not s["rank"]] == ["Ada"]
        assert len(site.idle_results()["standings"]) == 3


def test_the_version_that_plays_can_always_be_downloaded(small_ladder):
    with Database(Path("outflank.db")) as database, database.transaction():
        Members(database).invite("Ada")
        uploads = Uploads(database, 1)
        for state in ["entered", "entered", *["failed"] * 2 * KEPT_CONTENTS]:
            uploads.update(uploads.add("Ada", "bot.py", io.BytesIO(b"x")), state, [])
        assert [uploads.find(number).has_content for number in (1, 2, 3)] == [False, True, False]


@pytest.mark.slow
def test_each_upload_gets_its_own_draws_even_from_a_known_seed():
    ladder(
        write("first.py", "def choose(turn): return turn.legal_moves[0]"),
        "--rules",
        2048,
        "--games",
        1,
        "--same-draws",
    )
    token = invite("Ada")
    with serving("--uploads") as site:
        for version in range(2):
            site.settled(token, site.upload(token, f"{Path('first.py').read_text()}  # {version}"))
            eventually(lambda games=2 + version: games_so_far() == games)
    assert len({game.played.moves[:40] for game in stored_games()}) == 3
