import asyncio
import threading
from itertools import count

from tests.support import needs_module

pytestmark = needs_module("starlette")


def shared(seconds):
    from outflank.web.snapshots import SharedAnswers

    return SharedAnswers(seconds)


def test_a_crowd_with_one_question_costs_one_call_until_the_time_is_up():
    async def answers(seconds, questions):
        kept, calls = shared(seconds), count()
        return [await kept.get(question, calls.__next__) for question in questions]

    assert asyncio.run(answers(1000, "abab")) == [0, 1, 0, 1]
    assert asyncio.run(answers(0, "abab")) == [0, 1, 2, 3]


def test_a_visitor_who_leaves_takes_nobody_elses_answer():
    async def answer_of_the_second():
        kept, ready = shared(1000), threading.Event()
        first, second = (asyncio.create_task(kept.get("a", lambda: ready.wait(60))) for _ in range(2))
        await asyncio.sleep(0)
        first.cancel()
        await asyncio.sleep(0)
        ready.set()
        return await second

    assert asyncio.run(answer_of_the_second()) is True
