"""The routes that anyone may read, and what their pages show."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from typing import Any, Literal, NamedTuple, TypeAlias

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from outflank.event.entrants import active
from outflank.event.formats import format_of
from outflank.event.progress import title_of
from outflank.event.public import PublicEvent
from outflank.event.settings import stored_settings
from outflank.reports.figures import Encounter
from outflank.reports.game_list import RESULT_FILTERS
from outflank.reports.games import result_in_words
from outflank.reports.page import Links
from outflank.reports.viewer import viewer_data
from outflank.store.database import Database
from outflank.store.rows import Entrant
from outflank.support.text import shorten
from outflank.web.live import MOST_VIEWERS, Live
from outflank.web.rendering import Renderer
from outflank.web.snapshots import Reading, SharedAnswers, Snapshot, Snapshots

_GAMES_ON_A_PAGE = 100
_LATEST_GAMES = 10
EventState: TypeAlias = Literal["running", "counting", "waiting", "idle", "stopped", "finished"]
Contents: TypeAlias = Callable[[PublicEvent, Snapshot, Mapping[str, str]], dict[str, Any]]

_SHARED_SECONDS = 0.5


class GameRow(NamedTuple):
    """One line of a list of games. `names` are in the order of the seats."""

    number: int
    names: list[str]
    result: str


def whole_number(text: str, what: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 19 and int(text)):
        raise HTTPException(400, f"{what} must be a whole number from 1, not {shorten(text, 40)!r}")
    return int(text)


def _number_of(snapshot: Snapshot, name: str) -> int:
    number = snapshot.numbers.get(name)
    if number is not None and snapshot.entrants[number].status == "left_out":
        raise HTTPException(404, f"{name} was left out of this event, because it cannot start")
    if number is None:
        raise HTTPException(404, f"no agent named {shorten(name, 80)!r} plays in this event")
    return number


def _rows(event: PublicEvent, snapshot: Snapshot, places: Any) -> list[GameRow]:
    rows = []
    for game in snapshot.games.outlines(places):
        names = [snapshot.entrants[number].name for number in game.players]
        result = result_in_words(event, names, game)
        rows.append(GameRow(game.number, names, result))
    return rows


def _games_page(event: PublicEvent, snapshot: Snapshot, query: Mapping[str, str]) -> dict[str, Any]:
    chosen = {key: query[key] for key in ("agent", "opponent", "result") if query.get(key)}
    if chosen.get("result", "win") not in RESULT_FILTERS:
        raise HTTPException(400, f"result must be one of {', '.join(RESULT_FILTERS)}")
    agent, opponent = (
        _number_of(snapshot, chosen[key]) if key in chosen else None for key in ("agent", "opponent")
    )
    places = snapshot.games.matching(agent, opponent, chosen.get("result", ""))
    page = whole_number(query.get("page", "1"), "page")
    first = min((page - 1) * _GAMES_ON_A_PAGE, len(places))
    rows = _rows(event, snapshot, places[first : first + _GAMES_ON_A_PAGE])
    return {"chosen": chosen, "rows": rows, "page": page, "first": first, "found": len(places)}


def _agent_page(event: PublicEvent, snapshot: Snapshot, query: Mapping[str, str]) -> dict[str, Any]:
    results, name = snapshot.results, query.get("name", "")
    number = _number_of(snapshot, name)
    standings = {standing.name: standing for standing in results.standings}
    if name not in standings:
        raise HTTPException(404, f"{name} has only just entered; try again in a moment")
    opponents = [
        met if met.agent == name else Encounter(name, met.agent, met.losses, met.draws, met.wins)
        for met in results.crosstable
        if name in (met.agent, met.opponent)
    ]
    versions = _versions(snapshot.entrants, number)
    return {
        "standing": standings[name],
        "versions": [standings[version.name] for version in versions if version.name in standings],
        "opponents": opponents,
        "notices": snapshot.notices({version.number for version in versions}),
        "rows": _rows(event, snapshot, snapshot.games.matching(number, None, "")[:_LATEST_GAMES]),
    }


def _versions(entrants: list[Entrant], number: int) -> list[Entrant]:
    """Those that it replaced and those that replaced it, the newest first."""
    newest: dict[int, int] = {}
    for entrant in reversed(entrants):
        newest[entrant.number] = newest.get(entrant.successor or entrant.number, entrant.number)
    return [entrant for entrant in reversed(entrants) if newest[entrant.number] == newest[number]]


def _game_page(event: PublicEvent, number: int) -> dict[str, Any]:
    if not (outline := event.games.outline(number)):
        raise HTTPException(404, f"event {event.id} has no finished game {number}")
    entrants, evidence = event.entrants(), next(event.games.read(number, number)).played.evidence
    reasons = {number: evidence.reason} if evidence else {}
    return {
        "number": number,
        "title": title_of(stored_settings(event.settings), len(active(entrants)), event.player_count),
        "names": [entrants[side].name for side in outline.players],
        "replays_itself": event.rules.page_script() is not None,
        "data": viewer_data(event, [outline], entrants, reasons, with_scores=True),
    }


_EVENT_PAGES: dict[str, Contents | None] = {
    **dict.fromkeys(["live", "projector", "rounds", "crosstable"]),
    "games": _games_page,
    "agent": _agent_page,
}


class Pages:
    """Holds what the pages are made from. `ladder` is the key of the event that takes uploads, if one does.

    Starlette runs each plain function in a thread, so none of them holds up the live boards.
    """

    def __init__(self, snapshots: Snapshots, live: Live, renderer: Renderer, ladder: str | None) -> None:
        self._snapshots, self._live, self._renderer, self._ladder = snapshots, live, renderer, ladder
        self._shared_pages = SharedAnswers[Response](_SHARED_SECONDS)
        self._shared_keys = SharedAnswers[str](_SHARED_SECONDS)

    def routes(self) -> list[Route]:
        followed: dict[str, Callable[[Request], Response]] = {
            "/": self._front,
            "/live": partial(self._latest_games, "live"),
            "/projector": partial(self._latest_games, "projector"),
            "/events": self._events,
            "/events/{event}": partial(self._of_event, "standings"),
            **{f"/events/{{event}}/{name}": partial(self._of_event, name) for name in _EVENT_PAGES},
        }
        return [
            *(Route(path, partial(self._shared, page)) for path, page in followed.items()),
            Route("/api/results", self._results),
            Route("/events/{event}/games/{game}", self._game),
            Route("/events/{event}/rules.js", self._rules_script),
            Route("/events/{event}/stream", self._stream),
        ]

    def warm_up(self) -> None:
        """Reads what the first visitors will ask for."""
        import_module("scipy.optimize")  # for an SPRT or a mean score, and too slow to import in a request
        self._snapshots.summaries.exact()
        with self._snapshots.open() as database:
            keys = self._snapshots.served(database)
        for number in {max(keys), self._ladder_among(keys) or max(keys)} if keys else ():
            self._snapshots.of(number, keys[number]).exact()

    async def _shared(self, page: Callable[[Request], Response], request: Request) -> Response:
        """Browsers ask again and again while games are played. At other times each answer is made afresh."""
        if not self._live.any_running():
            return await run_in_threadpool(page, request)
        question = request.url.path, request.url.query, request.headers.get("if-none-match")
        return await self._shared_pages.get(question, partial(page, request))

    @contextmanager
    def _opened(self, number: str | None) -> Iterator[PublicEvent]:
        with self._snapshots.open() as database:
            yield self._event_in(database, None if number is None else whole_number(number, "event"))

    def _event_in(self, database: Database, number: int | None) -> PublicEvent:
        """The newest if none is named."""
        served = self._snapshots.served(database)
        if not served or (number and number not in served):
            raise HTTPException(404, f"there is no event {number or 'yet'}")
        return PublicEvent(database, number or max(served))

    def _ladder_among(self, keys: Mapping[int, str]) -> int | None:
        """By its key, because it may have been deleted."""
        return next((number for number, key in keys.items() if key == self._ladder), None)

    def _front(self, request: Request) -> Response:
        with self._snapshots.open() as database:
            if not (served := self._snapshots.served(database)):
                return self._events(request)
            return self._page(request, "standings", self._event_in(database, self._ladder_among(served)))

    def _latest_games(self, name: str, request: Request) -> Response:
        """Of the newest event that is running, or else of the one that ran last."""
        with self._snapshots.open() as database:
            channels = {
                number: self._live.channel(key) for number, key in self._snapshots.served(database).items()
            }
            if not channels:
                return self._events(request)
            running = [number for number, channel in channels.items() if channel.is_running]
            last = max(channels, key=lambda number: (channels[number].stopped_at, number))
            return self._page(request, name, self._event_in(database, max(running, default=last)))

    def _of_event(self, name: str, request: Request) -> Response:
        with self._opened(request.path_params["event"]) as event:
            return self._page(request, name, event)

    def _page(self, request: Request, name: str, event: PublicEvent) -> Response:
        channel = self._live.channel(event.key)
        reading = self._snapshots.of(event.id, event.key).latest(may_rest=channel.is_running)
        if reading is None:
            return self._renderer.page("counting.html", 202, base=_base(event))
        snapshot, state, contents = reading.value, self._state(event, reading), _EVENT_PAGES.get(name)

        def values() -> dict[str, Any]:
            own = contents(event, snapshot, request.query_params) if contents else {}
            return own | _about(event) | {"snapshot": snapshot, "results": snapshot.results, "state": state}

        return self._renderer.kept_page(request, (snapshot.serial, state), f"site_{name}.html", values)

    def _state(self, event: PublicEvent, reading: Reading[Snapshot]) -> EventState:
        channel, results = self._live.channel(event.key), reading.value.results
        if channel.is_running:
            return "running"
        if reading.began < channel.stopped_at:
            return "counting"
        if event.key == self._ladder:
            return "waiting" if results.games_left else "idle"
        return "stopped" if results.games_left else "finished"

    def _events(self, request: Request) -> Response:
        reading = self._snapshots.summaries.latest(may_rest=True)
        if reading is None:
            return self._renderer.page("counting.html", 202)
        running = {row["event"] for row in reading.value if self._live.channel(row.get("key", "")).is_running}
        return self._renderer.page(
            "site_events.html", events=reading.value, running=running, ladder=self._ladder
        )

    def _game(self, request: Request) -> Response:
        number = whole_number(request.path_params["game"], "game")
        with self._opened(request.path_params["event"]) as event:
            return self._renderer.kept_page(
                request,
                (event.key, event.games.is_secret(number)),
                "site_game.html",
                lambda: _game_page(event, number) | _about(event),
            )

    def _rules_script(self, request: Request) -> Response:
        with self._opened(request.path_params["event"]) as event:
            return Response(event.rules.page_script() or "", media_type="text/javascript")

    def _results(self, request: Request) -> Response:
        with self._opened(request.query_params.get("event")) as event:
            refreshed = self._snapshots.of(event.id, event.key)
        reading = refreshed.latest(may_rest=True) if self._live.channel(event.key).is_running else None
        snapshot = reading.value if reading else refreshed.exact()
        return Response(snapshot.as_json, media_type="application/json")

    async def _stream(self, request: Request) -> Response:
        number = request.path_params["event"]
        key = await self._shared_keys.get(number, partial(self._key_of, number))
        if self._live.viewers >= MOST_VIEWERS:
            raise HTTPException(503, f"{MOST_VIEWERS} people are watching, which is the limit")
        headers = {"X-Accel-Buffering": "no"}  # or nginx would hold the moves back
        return StreamingResponse(self._live.stream(key), media_type="text/event-stream", headers=headers)

    def _key_of(self, number: str) -> str:
        with self._opened(number) as event:
            return event.key


def _base(event: PublicEvent) -> str:
    return f"/events/{event.id}"


def _about(event: PublicEvent) -> dict[str, Any]:
    base = _base(event)
    return {
        "base": base,
        "links": Links(f"{base}/agent?name=", f"{base}/games?", f"{base}/games/"),
        "players": event.player_count,
        "has_rounds": bool(format_of(stored_settings(event.settings).format).points_heading),
    }
