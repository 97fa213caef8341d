"""It plays until the server sends it away, and reconnects if the connection drops."""

from outflank.agents.spec import parse_one
from outflank.cli.loading import load_here
from outflank.cli.options import Connect, OneSpec, OwnKey, RulesOption, ServerKey, Wait
from outflank.cli.output import say
from outflank.client.player import Player
from outflank.client.session import greeting, play
from outflank.games.registry import open_rules
from outflank.games.terms import Termination
from outflank.protocol.address import DEFAULT_ADDRESS, endpoint_of
from outflank.protocol.connection import Connection
from outflank.protocol.keys import read_client_keys
from outflank.protocol.messages import Complaint, End, FromServer, Welcome


def _tell(message: FromServer) -> None:
    if isinstance(message, Welcome):
        say(f"Connected as {message.name}.")
    elif isinstance(message, Complaint):
        say(f"The server could not read a message: {message.reason}")
    elif isinstance(message, End):
        for game in message.games:
            if game.winner and game.termination is not Termination.NORMAL:
                say(f"A game ended early: {game.winner.opponent} lost ({game.termination}).")


def run(
    spec: OneSpec,
    connect: Connect = DEFAULT_ADDRESS,
    rules: RulesOption = None,
    key: OwnKey = None,
    server_key: ServerKey = None,
    wait: Wait = 10,
) -> None:
    agent, endpoint, keys = parse_one(spec), endpoint_of(connect), read_client_keys(key, server_key)
    game = open_rules(rules)
    player, hello = Player(load_here(agent, game), game), greeting(agent.name, game.spec)
    with Connection(endpoint, hello, patience=wait, wire=game.wire, keys=keys, notify=say) as connection:
        say(f"Done: {play(connection, player, _tell)}.")
