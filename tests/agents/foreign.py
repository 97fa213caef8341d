"""Small bots of our own, with the habits of those that were written for other referees."""

from tests.support import write

RULES = """
def flips(board, row, column, me, other):
    found = []
    for down, right in [(a, b) for a in (-1, 0, 1) for b in (-1, 0, 1) if a or b]:
        run, r, c = [], row + down, column + right
        while 0 <= r < len(board) > c >= 0 and board[r][c] == other:
            run, r, c = run + [(r, c)], r + down, c + right
        if 0 <= r < len(board) > c >= 0 and board[r][c] == me:
            found += run
    return found

def moves(board, me, other):
    squares = [(r, c) for r in range(len(board)) for c in range(len(board))]
    return [(r, c) for r, c in squares if board[r][c] not in (me, other) and flips(board, r, c, me, other)]

def first_board():
    board = [[0] * 8 for _ in range(8)]
    board[3][4] = board[4][3] = 1
    board[3][3] = board[4][4] = -1
    return board

def play(board, x, y, me):
    assert (y, x) in moves(board, me, -me) if x >= 0 else True
    for r, c in flips(board, y, x, me, -me) + [(y, x)] if x >= 0 else []:
        board[r][c] = me
"""

CS2 = """
import sys
me, board = 1 if sys.argv[1] == "Black" else -1, first_board()
print("Init done")
for line in sys.stdin:
    x, y, milliseconds = map(int, line.split())
    play(board, x, y, -me)
    y, x = (moves(board, me, -me) or [(-1, -1)])[0]
    play(board, x, y, me)
    print(x, y)
"""
TORONTO = """
print("A bot")
colour, limit, minimax, caching, ordering = map(int, input().split(","))
while True:
    status, dark, light = input().split()
    if status != "FINAL":
        board = eval(input())
        assert hash(board) and sum(board, ()).count(1) == int(dark) and limit > 0
        row, column = moves(board, colour, 3 - colour)[0]
        print(column, row)
"""
COLUMBIA = TORONTO.replace(
    'colour, limit, minimax, caching, ordering = map(int, input().split(","))',
    "limit = colour = int(input())",
)
CODINGAME = """
import sys
me, board_size, is_expert = input(), int(input()), False
while True:
    board = [sys.stdin.readline().strip() for _ in range(board_size)]
    if is_expert:
        for move in input().split(";")[:-1]:
            assert move == "pass" or board[int(move[1]) - 1][ord(move[0]) - 97] == str(1 - int(me))
    action_count = int(input())
    actions = [input() for _ in range(action_count)]
    row, column = moves(board, me, str(1 - int(me)))[0]
    assert f"{chr(97 + column)}{row + 1}" in actions
    print(f"{'' if is_expert else 'EXPERT '}{chr(97 + column)}{row + 1} MSG a1 is next")
    is_expert = True
"""
_REPLAY = """
me, board = 1 if history[0][0] < 0 else -1, first_board()
for at, (x, y) in enumerate(history):
    play(board, x, y, me if at % 2 else -me)
y, x = (moves(board, me, -me) or [(-1, -1)])[0]
"""
BOTZONE_SIMPLE = f"""
import sys  # BOTZONE_
lines = sys.stdin.read().split("\\n")
history = [tuple(map(int, line.split())) for line in lines[1 : 2 * int(lines[0])]]
{_REPLAY}
assert lines[2 * int(lines[0])] in ("", "kept")
print(x, y)
print("thinking aloud")
print("kept")
"""
BOTZONE_JSON = f"""
import json
given = json.loads(input())
both = given["requests"] + given["responses"]
both[::2], both[1::2] = given["requests"], given["responses"]
history = [(point["x"], point["y"]) for point in both]
{_REPLAY}
assert given["data"] or len(history) < 14
print()
print(json.dumps({{"data": "kept", "stray": 1, "response": {{"x": x, "y": y}}}}, indent=2))
"""
BOTZONE_STAYING = f"""
history = [tuple(map(int, input().split())) for _ in range(2 * int(input()) - 1)]
assert len(history) < 14
input(), input()
while True:
    {_REPLAY.replace(chr(10), chr(10) + "    ")}
    print(x, y)
    print(">>>BOTZONE_REQUEST_KEEP_RUNNING<<<")
    history += [(x, y), tuple(map(int, input().split()))]
"""
TJHSST = """
class Strategy:
    def best_strategy(self, board, player, best_move, still_running, time_limit):
        rows = [board[at : at + 8] for at in range(0, 64, 8)]
        found = moves(rows, player, "xo".replace(player, ""))
        for row, column in found[::-1]:
            best_move.value = 8 * row + column
        while board.count(".") == 40:
            pass
        raise IndexError("too deep")
"""
TJHSST_LEGACY = """
class Strategy():
    def best_strategy(self, board, player, best_move, running):
        assert len(board) == 100 and running.value
        rows = [board[at : at + 8] for at in range(11, 90, 10)]
        row, column = moves(rows, player, "o" if player == "@" else "@")[0]
        best_move.value = 10 * row + column + 11
"""
COMP424 = """
from agents.agent import Agent
from store import register_agent

@register_agent("student_agent")
class StudentAgent(Agent):
    def step(self, chess_board, player, opponent):
        assert chess_board.shape[0] > 3
        return moves(chess_board, player, opponent)[0]
"""
CS303 = """
class AI:
    def __init__(self, size, color, time_out):
        self.color, self.candidate_list = color, []

    def go(self, board):
        found = moves(board, self.color, -self.color)
        self.candidate_list = found[::-1] if board.sum() % 2 else []
        self.candidate_list.append(found[0])
        while (board == 0).sum() == 40:
            pass
"""
BOTS = {
    "cs2": CS2,
    "csc384": TORONTO,
    "csc384,setup=colour": COLUMBIA,
    "codingame": CODINGAME,
    "botzone": BOTZONE_SIMPLE,
    "botzone,form=json": BOTZONE_JSON,
    "botzone,form=simple": BOTZONE_STAYING,
    "tjhsst": TJHSST,
    "tjhsst,legacy=true": TJHSST_LEGACY,
    "comp424": COMP424,
    "cs303": CS303,
}
"""Each plays the first legal move, by adapter."""


def write_mcgills_files(folder):
    write(f"{folder}/agents/agent.py", "class Agent: pass")
    write(f"{folder}/agents/sample.py", "class StudentAgent:\n    def step(self, *_): return 0, 0")
    write(
        f"{folder}/agents/__init__.py",
        "from .student_agent import StudentAgent\nfrom .sample import StudentAgent",
    )
    write(
        f"{folder}/store.py",
        """
        REGISTERED = set()
        def register_agent(name):
            assert name not in REGISTERED
            REGISTERED.add(name)
            return lambda found: found
        """,
    )


def foreign_bot(adapter, folder="theirs"):
    """Returns the path of its file."""
    if adapter == "comp424":
        write_mcgills_files(folder)
    name = "agents/student_agent.py" if adapter == "comp424" else "bot.py"
    return write(f"{folder}/{name}", RULES + BOTS[adapter])
