"""Finding the move that a model names in its prose. Where a reader could not be sure, none is found."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

# An answer is at the end, and the patterns should not read a whole book.
_READ = 20_000
_CONTEXT = 200
_THOUGHTS = re.compile(r"^.*</think(?:ing)?>|<think(?:ing)?>.*$", re.DOTALL)
_MARKUP = re.compile(r"~~[^~\n]*~~|[*`$]|\\(?:text\w*|math\w*)|\\[()\[\]]")
_LIST_NUMBER = re.compile(r"^[ \t]*\d+[.)][ \t]+(?=\S)", re.MULTILINE)

# How a move is announced, from the surest to the least sure. A label in quotation marks is only being talked about.
_FINAL = re.compile(r"""\bfinal[ _](?:answer|move|choice)(?: is\b|["']? *[:=](?!["']\W))[\s:]*|\\boxed""")
_LABEL = re.compile(r"""(?:^[ #>-]*|["']|\b(?:my|chosen) )(?:move|answer)["']? *[:=]\s*""", re.MULTILINE)
_DECLARATION = re.compile(
    r"(?:\bi(?:'ll|'d|'m| will| would| shall| am)?(?: going to| choose to| like to)?|\blet'?s|\blet me) "
    r"(?:play(?:ing)?|choose|pick|select|go (?:with|for)|take|move|slide|place|put|drop)\b"
    r"|\b(?:my|best|strongest) (?:next )?(?:move|choice|answer|option)(?: here)?(?: is\b| would be\b| will be\b|:)"
    r"|\bthe (?:move|answer) is\b"
)
_PRAISE = re.compile(r" (?:is|looks|seems) (?:the |my )?(?:best|strongest|move|choice|answer)\b")
_LEAD_IN = re.compile(r"\W*(?:(?:column|square|point|play) )?\W*")

# What keeps a move that is mentioned from being the one that is meant.
_CONDITION = re.compile(r"\b(?:if|when|unless|after|suppose|whether|should)\b")
_NEGATION = re.compile(
    r"\b(?:not|never|cannot|avoid|illegal|except|than|instead of|anything but"
    r"|bad|poor|weak|risky|mistake|blunder|loses|worst)\b|n't\b"
)
_ANOTHER_TURN = re.compile(
    r"\b(?:played|moved|last move|previous|opponent|his|her|their|second|next turn|later|at first)\b"
)
_SECOND_THOUGHTS = re.compile(
    r"\b(?:actually|wait|but|however|sorry|correction|i mean|no|second thought"
    r"|instead(?! of)|(?:better|stronger|rather)(?! than))\b"
)
_ALTERNATIVE = re.compile(r"\s*(?:,?\s*or|/|,)\s*")
_NEXT_IN_A_LIST = re.compile(r"""[ "',]*(?:and )?""")
# Numbers that count something else.
_NOT_A_MOVE = r"(?<!player )(?<!row )(?<!turn )(?<!step )(?<!connect )"
_NOT_A_COUNT = r"(?! in a\b| discs?\b| stones?\b| pieces?\b|[.,]\d|'\w)"
_FEW_WORDS = 2


class _Mention(NamedTuple):
    name: str
    start: int
    end: int


def move_in(
    answer: str, legal: Collection[str], others: Collection[str] = (), *, is_cut_off: bool = False
) -> str | None:
    """The name, in lower case, of the move that the answer settles on. It need not be legal.

    `others` are the lower-case names of moves that are not legal here. An answer that was cut off counts only if it
    had given its final answer.
    """
    names = {name.lower() for name in legal}
    written = (
        _THOUGHTS.sub("", answer)[-_READ:].lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'").strip()
    )
    if written in names and not is_cut_off:
        return written
    text = _LIST_NUMBER.sub("", written if any(map(_MARKUP.search, names)) else _MARKUP.sub("", written))
    if is_cut_off:  # its last word may be half of another
        text = text[: max(text.rfind("\n"), text.rfind(". "), 0)]
    reading = _Reading(text.strip(), names, others)
    for label in (_FINAL,) if is_cut_off else (_FINAL, _LABEL):
        if found := list(label.finditer(reading.text)):
            return reading.unless_taken_back(reading.labelled(found[-1].end()))
    if is_cut_off:
        return None
    return reading.unless_taken_back(
        reading.alone_on_a_line() or reading.declared() or reading.only_one(written)
    )


class _Reading:
    """Holds an answer, and its mentions of legal moves and of words that are shaped like them, as a1 is like f5."""

    def __init__(self, text: str, legal: set[str], others: Collection[str]) -> None:
        self.text, self._legal = text, legal
        names = sorted({*legal, *others}, key=len, reverse=True)
        exact = [re.escape(name).replace("_", "[ _]").replace(",", ", ?") for name in names]
        shapes = sorted({_shape(name) for name in names if re.search(r"\d", name)})
        pattern = rf"(?<![a-z0-9]){_NOT_A_MOVE}(?:{'|'.join(exact + shapes)})(?![a-z0-9]){_NOT_A_COUNT}"
        self._mentions = [
            _Mention(self._name(found[0]), *found.span()) for found in re.finditer(pattern, text)
        ]

    def _name(self, words: str) -> str:
        name = words.replace(" ", "_")
        return name if name in self._legal else name.replace(",_", ",")

    def _between(self, start: int, end: int) -> list[_Mention]:
        return [mention for mention in self._mentions if start <= mention.start < end]

    def _end_of(self, at: int, ends: str) -> int:
        """Of the line or the sentence."""
        found = re.compile(f"[{ends}]").search(self.text, at)
        return found.start() if found else len(self.text)

    def _before(self, at: int, starts: str = "") -> str:
        """The part of the sentence that comes before."""
        return re.split(
            rf"[.!?;\n{starts}]|\bso\b|(?<!anything )\bbut\b", self.text[max(0, at - _CONTEXT) : at]
        )[-1]

    def labelled(self, start: int) -> _Mention | None:
        """After a label such as "Final answer:"."""
        end = self._end_of(start, "\n")
        if not (found := self._between(start, end)):
            return None
        if _LEAD_IN.fullmatch(self.text, start, found[0].start):
            return found[0]
        is_plain = len(found) == 1 and not _NEGATION.search(self.text, start, end)
        return self.declared(start, end) or (found[0] if is_plain else None)

    def alone_on_a_line(self) -> _Mention | None:
        """On the last line, or else on the first, and not as one of a list."""
        alone = [
            mention
            for mention in self._mentions
            if re.fullmatch(
                r"[^\w\N{BULLET}-]*", self.text[self.text.rfind("\n", 0, mention.start) + 1 : mention.start]
            )
            and re.fullmatch(r"\W*", self.text[mention.end : self._end_of(mention.end, "\n")])
        ]
        if len({mention.name for mention in alone}) != 1:
            return None
        if "\n" not in self.text[alone[-1].end :]:
            return alone[-1]
        return None if "\n" in self.text[: alone[0].start] or self.declared() else alone[0]

    def _claims(self, start: int, end: int) -> Iterator[tuple[int, _Mention]]:
        """Each with the place where its words begin."""
        for said in _DECLARATION.finditer(self.text, start, end):
            for first in self._between(said.end(), self._end_of(said.end(), ".!?;\n"))[:1]:
                words = self.text[said.end() : first.start]
                if not (_NEGATION.search(words) or _ANOTHER_TURN.search(words)):
                    yield said.start(), first
        yield from ((m.start, m) for m in self._between(start, end) if _PRAISE.match(self.text, m.end))

    def declared(self, start: int = 0, end: int = _READ) -> _Mention | None:
        """As in "I will play f5" or "f5 is best". Of two such moves, the later counts if it is a change of mind."""
        claims = [
            mention
            for at, mention in sorted(self._claims(start, end))
            if (start or not _CONDITION.search(self._before(at)))
            and not any(words.search(self._before(at, ",:")) for words in (_NEGATION, _ANOTHER_TURN))
        ]
        if rivals := [claim for claim in claims if claim.name != claims[-1].name]:
            return (
                claims[-1] if _SECOND_THOUGHTS.search(self.text, rivals[-1].end, claims[-1].start) else None
            )
        return claims[-1] if claims else None

    def only_one(self, written: str) -> _Mention | None:
        """`written` is the answer with its markup."""
        if len({mention.name for mention in self._mentions}) != 1:
            return None
        name, start, _ = last = self._mentions[-1]
        sentence = self._before(start) + self.text[start : self._end_of(start, ".!?;\n")]
        if any(words.search(sentence) for words in (_NEGATION, _CONDITION, _ANOTHER_TURN)):
            return None
        # A number, or a word such as "up" or "pass", has other uses.
        stands_out = (
            len(written.split()) <= _FEW_WORDS or f"**{name}**" in written or f"column {name}" in written
        )
        return last if stands_out or not (name.isdigit() or name.isalpha()) else None

    def unless_taken_back(self, chosen: _Mention | None) -> str | None:
        """Its name, unless it is the first of several, or the rest of the answer turns to another move."""
        if chosen is None:
            return None
        later = [m for m in self._between(chosen.end, len(self.text)) if m.name != chosen.name]
        for following in later[:1]:
            between, is_legal = self.text[chosen.end : following.start], following.name in self._legal
            if _ALTERNATIVE.fullmatch(between) or (is_legal and _NEXT_IN_A_LIST.fullmatch(between)):
                return None
        has_a_rival = any(mention.name in self._legal for mention in later)
        return None if has_a_rival and _SECOND_THOUGHTS.search(self.text, chosen.end) else chosen.name


def _shape(name: str) -> str:
    """A pattern for the names that differ from this one only in their numbers, and in a column's letter."""
    return re.sub(r"\d+|.", _class_of, name)


def _class_of(part: re.Match[str]) -> str:
    before, after = part.string[part.start() - 1 : part.start()], part.string[part.end() : part.end() + 1]
    if part[0].isdigit():
        return r"\d{1,9}"
    is_a_coordinate = part[0].isalpha() and after.isdigit() and not before.isalpha()
    return "[a-z]" if is_a_coordinate else re.escape(part[0])
