"""The agent: it asks a model for each move, and sends illegal answers back."""

import math
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from outflank.agents.interface import (
    Agent,
    AnyTurn,
    Choice,
    NoLegalAnswerError,
    Unavailable,
    ply_of,
    position_in,
    rules_of_turn,
)
from outflank.agents.llm.prompt import HOW_TO_ANSWER, Prompts, template_of
from outflank.agents.llm.prose import move_in
from outflank.agents.llm.service import Completion, Conversation, Service, UnreachableError
from outflank.agents.registry import PARALLEL_GAMES
from outflank.protocol import limits
from outflank.support.errors import OutflankError
from outflank.support.options import in_range
from outflank.support.text import counted, shorten

# A model that rambles must not outgrow its context by being shown its own answers.
_ANSWER_SENT_BACK = 1500


@dataclass
class _Attempt:
    """The tries at one move. They outlast an outage, so that it neither grants more of them nor is paid for twice."""

    ply: int
    conversation: Conversation
    written: list[str] = field(default_factory=list)
    tokens: int = 0
    illegal_answers: int = 0

    def choice(self, move: int | None) -> Choice:
        reasoning = "\n\n".join(filter(None, map(str.strip, self.written)))
        return Choice(move, reasoning=reasoning, tokens=self.tokens, illegal_answers=self.illegal_answers)


class LanguageModel(Agent):
    """Holds one game's prompts, its tries at the move in hand, and the service that answers them."""

    def __init__(
        self,
        model: str = "",
        url: str | None = None,
        key_env: str | None = None,
        retries: int = 3,
        legal_moves: bool = True,
        template: Path | None = None,
        temperature: float | None = None,
        max_tokens: int | None = None,
        max_completion_tokens: int | None = None,
        reasoning_effort: str | None = None,
        timeout: float = 600.0,
        parallel: int = PARALLEL_GAMES,
    ) -> None:
        """`parallel` is for whoever seats it."""
        if not model:
            raise OutflankError("it needs a model, as in llm:model=NAME,url=http://127.0.0.1:8080/v1")
        in_range("parallel", parallel, 1, limits.BATCH)
        self._retries, self._tells_legal_moves = in_range("retries", retries, 0, 100), legal_moves
        self._template = template_of(template, with_legal_moves=legal_moves)
        self._prompts = Prompts(self._template)
        request = {
            "model": model,
            "temperature": in_range("temperature", temperature, 0, 100),
            "max_tokens": in_range("max_tokens", max_tokens, 1, 10**9),
            "max_completion_tokens": in_range("max_completion_tokens", max_completion_tokens, 1, 10**9),
            "reasoning_effort": reasoning_effort,
        }
        given = {name: value for name, value in request.items() if value is not None}
        self._service = Service(url, key_env, in_range("timeout", timeout, 0.001, 10**6), given)
        self._attempt: _Attempt | None = None
        self._names_seen: set[str] = set()
        """Of the moves that were legal earlier in the game."""

    def try_the_service(self) -> None:
        """Raises for a wrong address, key, model or option. A server that is merely busy passes."""
        try:
            self._service.complete([{"role": "user", "content": "Reply with the one word OK."}])
        except Unavailable as error:
            if isinstance(error, UnreachableError) or error.retry_after == math.inf:
                raise OutflankError(str(error)) from None

    def choose(self, turn: AnyTurn) -> Choice:
        ply = ply_of(turn)
        if self._attempt is None or self._attempt.ply != ply:
            self._attempt = _Attempt(ply, [{"role": "user", "content": self._prompts.for_turn(turn)}])
        attempt = self._attempt
        while True:
            answer = self._service.complete(attempt.conversation)
            attempt.tokens += answer.tokens
            attempt.written += [answer.thoughts, answer.text]
            if not isinstance(read := self._read(answer, turn), str):
                self._attempt = None
                return attempt.choice(read)
            attempt.illegal_answers += 1
            attempt.written.append(f"[This answer {read}.]")
            if attempt.illegal_answers > self._retries:
                self._attempt = None
                reason = (
                    f"gave no legal move in {counted(attempt.illegal_answers, 'answer')}; the last {read}"
                )
                raise NoLegalAnswerError(
                    reason, shorten(answer.text, _ANSWER_SENT_BACK), attempt.choice(None)
                )
            attempt.conversation += [
                {
                    "role": "assistant",
                    "content": shorten(answer.text, _ANSWER_SENT_BACK).strip() or "(nothing)",
                },
                {"role": "user", "content": f"Your answer {read}. {self._reminder(turn)}{HOW_TO_ANSWER}"},
            ]

    def _read(self, answer: Completion, turn: AnyTurn) -> int | str:
        """A legal move, or else what is wrong with the answer."""
        rules = rules_of_turn(turn)
        state = rules.state_of(position_in(turn))
        legal = [state.move_name(move) for move in state.legal_moves]
        self._names_seen.update(name.lower() for name in legal if name.isalpha())
        name = move_in(answer.text, legal, self._names_seen, is_cut_off=answer.is_cut_off)
        if name is None:
            if answer.is_cut_off:
                return "was cut off before it named a move, because it was too long"
            return "did not settle on one move" if answer.text.strip() else "was empty"
        same = [known for known in legal if known.lower() == name]
        if len(same) > 1:  # they differ only in case
            same = [max(same, key=answer.text.rfind)]
        if same and (move := state.move_named(same[0])) is not None:
            return move
        why = "is not a legal move"
        with suppress(TypeError, ValueError):
            why = rules.why_illegal(state, rules.wire.read_move(name, position_in(turn)))
        return f"named {shorten(name, 40)}, which {why}"

    def _reminder(self, turn: AnyTurn) -> str:
        if not (self._tells_legal_moves and "{legal_moves}" in self._template):
            return ""
        state = rules_of_turn(turn).state_of(position_in(turn))
        return f"Your legal moves: {', '.join(map(state.move_name, state.legal_moves))}. "
