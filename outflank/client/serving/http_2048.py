"""The two routes of 2048, as macroxue's web client calls them."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from outflank.client.serving.http import Service
from outflank.games.twenty48.advice import THRESHOLD, Advice, as_percent
from outflank.games.twenty48.board import DIRECTIONS_BY_NAME, Direction, read_board
from outflank.games.twenty48.position import Position

_GAME_OVER = "g"


class Service2048(Service):
    """`/move` answers with one letter. `/analyze` answers with nothing, and says in the terminal if a move was poor."""

    def routes(self) -> list[Route]:
        return [Route("/move", self.move), Route("/analyze", self.analyze, methods=["POST"])]

    async def move(self, request: Request) -> Response:
        position = self._position(request)
        return PlainTextResponse(_GAME_OVER if position.is_over else (await self.ask("move", position))[0])

    async def analyze(self, request: Request) -> Response:
        position, played = self._position(request), _move_in(request)
        if played in position.legal_moves:  # a key that moves nothing is no mistake
            advice: Advice = await self.ask("analyze", position)
            if advice.worth[played] < THRESHOLD:
                chance = f", which has {as_percent(advice.chances[advice.best])} {advice.aim}"
                self.say(f"\n{position.diagram()}\n{advice.verdict_on(played)}{chance}")
        return Response()

    def _position(self, request: Request) -> Position:
        try:
            return Position(
                read_board(self.board_in(request, "16 ranks, row by row, as in EDC1BA9187611111"))
            )
        except ValueError as error:
            raise HTTPException(400, f"bad board: {error}") from None


def _move_in(request: Request) -> Direction:
    """Its parameter may have any name."""
    words = (value.lower() for name, value in request.query_params.multi_items() if name != "board")
    move = next((DIRECTIONS_BY_NAME[word] for word in words if word in DIRECTIONS_BY_NAME), None)
    if move is None:
        raise HTTPException(400, "it needs the move that was played: &move= with u, l, r or d")
    return move
