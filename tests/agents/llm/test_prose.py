import pytest
from hypothesis import given, strategies

from outflank.agents.llm.prose import move_in

SQUARES, COLUMNS, SLIDES = ["d3", "c4", "f5", "e6"], list("1234567"), ["up", "left", "down"]


@pytest.mark.parametrize(
    ("answer", "move"),
    [
        ("f5", "f5"),
        (" **F5**.\n", "f5"),
        ("d3 flips d4, and c4 does too.\n\nFinal answer: e6", "e6"),
        ("Final answer: d3\nWait, no.\n**Final Answer:** `c4`", "c4"),
        ("My final answer is:\n\nf5", "f5"),
        (r"After d3 c3, the best is $\boxed{\text{f5}}$", "f5"),
        ('```json\n{"thoughts": "not d3", "move": "c4"}\n```', "c4"),
        ("Last move: d3\nMove: f5", "f5"),
        ("Final answer: I play d3, flipping d4", "d3"),
        ("I considered c4, but I\N{RIGHT SINGLE QUOTATION MARK}ll play d3, which flips d4.", "d3"),
        ("I play d3. That is better than c4.", "d3"),
        ("I will place my disc on e6 because c4 is weak.", "e6"),
        ("If I play d3, he answers c3. So c4 is best.", "c4"),
        ("1. d3 is safe\n2. c4 is sharp\n\nf5", "f5"),
        ("The strongest move is f5!", "f5"),
        ("Let me think about the centre. Going to f5 keeps it quiet.", "f5"),
        ("<think>Final answer: d3</think>c4", "c4"),
        ("d3 looks good</think>\nI choose c4", "c4"),
        ("Final answer: a1", "a1"),
        ("I play z99, though d3 is possible.", "z99"),
        ("The best move is **d3**. The second best move is c4.", "d3"),
        ("I play d3. My opponent's best move is c4.", "d3"),
        ("My move is d3. Next turn I will play c4.", "d3"),
        ("Rather than d3, I'll go with c4.", "c4"),
        ("I'll play d3. Wait, that loses a corner. I'll play c4.", "c4"),
        ("Final answer: After weighing d3 and c4, I choose f5.", "f5"),
        ("Final answer: ~~d3~~ c4", "c4"),
        ('Final answer: d3\n(I ended with "Final answer:" as you asked.)', "d3"),
        ("At first I thought I'd play d3, but c4 is stronger.", None),
        ("It would be a mistake to play d3.", None),
        ("I play d3. I play c4.", None),
        ("Final answer: Since d3 is risky, c4.", None),
        ("Final answer: d3... wait, no. I mean c4.", None),
        ("Final answer: d3\n\nCorrection: c4", None),
        ("Final answer: anything but d3", None),
        ("d3\nc4\nf5", None),
        ("", None),
        ("I'm sorry, but I can't help with that.", None),
        ("Your legal moves: d3, c4, f5, e6", None),
        ("The options are:\n- d3\n- c4", None),
        ("Final answer: d3 or c4", None),
        ("Final answer: d3 c4 f5", None),
        ('Final answer: ["d3", "c4"]', None),
        ("Final answer: MOVE", None),
        ("d3 is fine. Final answer: resign", None),
        ("I would not play d3.", None),
        ("If I play d3, he wins.", None),
        ("My opponent played f5.", None),
        ("I play d3. Actually, c4 may be stronger.", None),
        ("<think>I play d3", None),
    ],
)
def test_squares(answer, move):
    assert move_in(answer, SQUARES) == move


@pytest.mark.parametrize(
    ("answer", "legal", "move"),
    [
        ("4", COLUMNS, "4"),
        ("Column 4.", COLUMNS, "4"),
        ("To get 4 in a row as player 1, I drop my disc in column 3.", COLUMNS, "3"),
        ("1. Look at the board\n2. Think\nFinal answer: column 12", COLUMNS, "12"),
        ("There are 7 things to consider here", COLUMNS, None),
        ("1. Look at the board", COLUMNS, None),
        ("**7**\n\nIt is stronger than 6.", COLUMNS, "7"),
        ('```json\n{"final_answer": "4"}\n```', COLUMNS, "4"),
        ("Final answer: Move 2: 6", COLUMNS, None),
        ("Final answer: I'll pass on D2 and play C2", ["C2", "D2", "pass"], None),
        ("Left.", SLIDES, "left"),
        ("I will slide down, to keep the tile on the left.", SLIDES, "down"),
        ("Sorry, I give up", SLIDES, None),
        ("Final answer: x(1, 2)", ["x(0,0)", "x(1,2)"], "x(1,2)"),
        ("I choose take 2.", ["take_1", "take_2"], "take_2"),
        ("Final answer: pass", ["A1", "pass"], "pass"),
        ("Final answer: D10", ["D1", "D10"], "d10"),
        ("Final answer: a2b3*", ["a2b3", "a2b3*"], "a2b3*"),
    ],
)
def test_other_games(answer, legal, move):
    assert move_in(answer, legal) == move


def test_an_answer_that_was_cut_off_counts_only_if_it_had_concluded():
    assert move_in("Final answer: d3\nLet me explain wh", SQUARES, is_cut_off=True) == "d3"
    assert move_in("I play d3. Hmm, let me check wheth", SQUARES, is_cut_off=True) is None
    assert move_in("Final answer: D1", ["D1", "D10"], is_cut_off=True) is None


@pytest.mark.slow
@given(strategies.text(), strategies.lists(strategies.text("ab1_,(*[\\.é", min_size=1), min_size=1))
def test_no_text_and_no_names_break_it_and_a_bare_name_is_found(text, names):
    assert move_in(text, names) != ""
    assert move_in(names[0], names) == names[0]
