"""The requirements of the N-Queens exercise.

Her menu is worked out by trying keys, among them the words of its own prompt, so its language and
order do not matter.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import product, takewhile
from typing import NamedTuple, TypeVar

from backtrail.core.words import listed, plural
from backtrail.course.review import slips
from backtrail.course.review.examiner import Examiner, Failed, Skipped, contrast, requirement
from backtrail.course.review.report import Case, Picture
from backtrail.course.review.slips import attacks
from backtrail.course.sandbox.guest import queens as guest
from backtrail.course.sandbox.guest.protocol import Failure, Value
from backtrail.course.sandbox.guest.queens import MIN_USUAL_SIZE, Answers, Dialogue, Route
from backtrail.course.sandbox.host import GuestLost

CLASS = "the class NQueens"
TYPED = "the menu takes a typed state"
VALID = "_is_valid accepts a good state"
RANDOM = "a random state is valid"

DIGITS = "123456789"  # A state has one for each queen.
N = 5  # The size at which the menu is tried.
GOOD_STATES = ("13432", "52514")
BAD_STATES = {
    "1343": "too short",
    "134321": "too long",
    "13a32": "not all digits",
    "13632": "6 is off the board",
    "10432": "0 is off the board",
}
USUAL_KEYS = ("1", "2", "y", "n", "m", "r", "0", "3", "a", "b", "yes", "no", "manual", "random", "")
NO_SUCH_KEY = "7"
FORMS = (("", ()), (None, ()), (" ", ()), (",", ()), ("", ("y",)), ("", ("",)))  # Of a `Route`.
MAX_KEYS = 60
KEYS_AT_ONCE, CASES_AT_ONCE = 12, 1000  # Each request has the time of one call.

Keys = tuple[str, ...]
T = TypeVar("T")


class Talk(NamedTuple):
    """A dialogue with her menu, and the keys that were ready for it."""

    keys: Keys
    dialogue: Dialogue

    @property
    def state(self) -> object:
        return self.dialogue.state.data

    @property
    def ended_by(self) -> str | None:
        return self.dialogue.failure.kind if self.dialogue.failure else None

    @property
    def wants_more(self) -> bool:
        return self.ended_by == "input"

    @property
    def took_all(self) -> bool:
        """Whether it asked for every key, and no more."""
        return len(self.dialogue.prompts) >= len(self.keys) and not self.wants_more

    @property
    def questions(self) -> list[str]:
        """The last line of each prompt."""
        return [prompt.strip().rpartition("\n")[2][-70:] for prompt in self.dialogue.prompts]

    def __str__(self) -> str:
        exchanges = zip(self.questions, self.keys, strict=False)
        return "".join(f"\n  {question}  (typed: {key!r})" for question, key in exchanges)


class QueensExaminer(Examiner):
    exercise = "queens"

    route: Route | None = None
    _has_sought_route = False
    _endless: Exception | None = None
    _sizes: Sequence[int] = ()

    @requirement(CLASS)
    async def has_class(self) -> None:
        """There is a class NQueens, which is made from the number of queens."""
        opening = await self.talk(())
        if opening.dialogue.failure and not opening.wants_more:
            raise self.failed_by(opening.dialogue.failure, self.shown(opening))

    # The menu.

    @requirement(TYPED, CLASS)
    async def typed_state(self) -> None:
        """set_state shows a menu, at which the user can type a state."""
        opening, state = await self.talk(()), GOOD_STATES[0]
        if not opening.wants_more:
            raise Failed(f"{self.shown(opening)} asks nothing. set_state must call input().")
        if await self.find_route():
            return
        await self._require_keys_are_heard()
        single_keys = [keys for keys in await self.openings() if len(keys) == 1]
        for talk in await self.talk_each(single_keys):
            asks_anew = talk.wants_more and talk.questions[-1:] != opening.questions[-1:]
            if asks_anew and not (whole := await self.talk((*talk.keys, state))).wants_more:
                raise self._wrong_state(whole, f"the state {state!r}")
        raise Skipped(f"No way was found to have your menu take the valid state {state!r}.")

    @requirement("the menu refuses a bad state", TYPED)
    async def bad_state(self) -> None:
        """The menu never keeps a state that is not valid, and takes a good one after it."""
        route, good = self.route, GOOD_STATES[0]
        assert route
        for bad, why in BAD_STATES.items():
            if route.separator is None and len(bad) != N:
                continue
            if not (first := await self.talk(route.keys(bad))).wants_more:
                self._require_refusal(first, why)
            elif route.separator is None:
                self._require_refusal(await self.talk((*route.keys(bad), *good)), why)
            else:
                await self._require_retry(route, bad, why)
        if route.before:  # A menu that asks again after a wrong key must keep what it then gets.
            *start, key = route.before
            talk = await self.talk((*start, NO_SUCH_KEY, key, *route.keys(good)[len(start) + 1 :]))
            asks_again = len(set(talk.questions[len(start) :][:2])) == 1
            if talk.took_all and asks_again and not is_state(talk.state, N):
                raise self._lost_state(talk)

    async def _require_retry(self, route: Route, bad: str, why: str) -> None:
        """It asks again after a bad state. Some answer must then lead to the good one."""
        wrong, ending = route.spell(bad), (*route.spell(GOOD_STATES[0]), *route.after)
        agreeing: list[Keys] = [(), ("y",), ("1",), ("",)]
        start, menus = (*route.before, *wrong), dict.fromkeys([(), route.before[-1:]])
        retries = list(dict.fromkeys((*yes, *menu) for yes in agreeing for menu in menus))
        talks = await self.talk_each([(*start, *retry, *ending) for retry in retries])
        for retry, talk in zip(retries, talks, strict=False):
            if talk.state == GOOD_STATES[0]:
                twice = await self.talk((*start, *retry, *wrong, *retry, *ending))
                if twice.took_all and not is_state(twice.state, N):
                    raise self._lost_state(twice)
                self._require_refusal(twice, why)
                return
        for talk in talks:
            if talk.took_all and talk.questions[-1] not in talk.questions[: len(route.before)]:
                raise self._lost_state(talk)
        raise Skipped("After a bad state, no way was found to have your menu take a good one.")

    def _require_refusal(self, talk: Talk, why: str) -> None:
        if talk.wants_more or is_state(talk.state, N):
            return
        went_wrong = talk.ended_by or talk.dialogue.state.is_true
        if went_wrong and talk.ended_by not in ("refusal", "exit"):
            raise self._wrong_state(talk, f"a refusal ({why})")
        self.note("The menu gives up after a bad state. It could ask again.")

    @requirement("the menu offers a random state", TYPED, RANDOM)
    async def random_choice(self) -> None:
        """At the menu, the user can ask for a random state."""
        closest = None
        for some in _batches(await self.openings(), KEYS_AT_ONCE):
            for talk in await self.talk_each(some):
                if is_state(talk.state, N):
                    states = {each.state for each in await self.talk_each([talk.keys] * 10)}
                    if len(states) > 1 and all(is_state(state, N) for state in states):
                        return
                if not talk.wants_more:
                    closest = closest or talk
        await self._require_keys_are_heard()
        if closest:
            raise self._wrong_state(closest, "a valid state, which differs from run to run")
        raise Skipped("No answer was found at which your menu makes a random state.")

    async def _require_keys_are_heard(self) -> None:
        clues = await self.ask(guest.find_clues, N, [[key] for key in "0123"])
        if clue := next((clue for clue in clues if clue.kind == "text-and-number"), None):
            raise self.with_clue(Failed("The menu does not act on a key that it offers."), clue)

    async def talk(self, keys: Keys) -> Talk:
        return (await self.talk_each([keys]))[0]

    async def talk_each(self, key_lists: Sequence[Keys]) -> list[Talk]:
        if self._endless:  # One wait for a loop is enough.
            raise self._endless
        dialogues = await self.ask(guest.talk, N, list(key_lists))
        talks = [Talk(*pair) for pair in zip(key_lists, dialogues, strict=False)]
        for talk in talks:
            self.require_libraries(failure := talk.dialogue.failure)
            if failure and failure.kind in ("time", "memory"):
                self._endless = self.failed_by(failure, self.shown(talk))
                raise self._endless
        if len(talks) < len(key_lists):
            raise GuestLost("nonsense")
        return talks

    async def openings(self) -> list[Keys]:
        """Answers to try first: none, the usual keys, and the words of her own prompt."""
        found: list[Keys] = [()]
        for talk in await self.talk_each([(), (str(N),)]):  # Some ask for N again.
            words = re.findall(r"\w{1,30}", "".join(talk.dialogue.prompts[-1:]))
            keys = dict.fromkeys([*USUAL_KEYS, *sorted(words, key=len), "Y", "N", "M", "R"])
            found += [(*talk.keys, key) for key in list(keys)[:MAX_KEYS]]
        return found

    async def find_route(self) -> Route | None:
        """A route by which both good states arrive as typed. One alone might be chance."""
        if not self._has_sought_route and not self._endless:
            self._has_sought_route, (one, other) = True, GOOD_STATES
            openings = await self.openings()
            for form, some in product(FORMS, _batches(openings, KEYS_AT_ONCE)):
                routes = [Route(before, *form) for before in some]
                talks = await self.talk_each([route.keys(one) for route in routes])
                for route, talk in zip(routes, talks, strict=True):
                    has_arrived = talk.took_all and talk.state == one
                    if has_arrived and (await self.talk(route.keys(other))).state == other:
                        self.route = route
                        return route
        return self.route

    def shown(self, talk: Talk) -> str:
        return f"{self.name('NQueens')}({N}){talk}"

    def _wrong_state(self, talk: Talk, expected: str) -> Failed:
        case = Case(call=f"{self.name('NQueens')}({N})", typed=talk.keys)
        if failure := talk.dialogue.failure:
            return self.failed_by(failure, self.shown(talk), f"Expected: {expected}", case=case)
        lost = "If set_state returns the state, every way through it must return one."
        got = f"state = {talk.dialogue.state.shown}"
        return contrast(self.shown(talk), expected, got, lost * (talk.state is None), case=case)

    def _lost_state(self, talk: Talk) -> Failed:
        failed = self._wrong_state(talk, f"the last state typed, {GOOD_STATES[0]!r}")
        if not talk.ended_by and talk.state is None:
            failed.slip = "lost-return"
            failed.lines.append("Where it calls itself to ask again, is a return missing?")
        return failed

    # The object, and its methods.

    @requirement(RANDOM, CLASS)
    async def random_state(self) -> None:
        """generate_random_state returns valid states, in which any row can come up."""
        for n in await self.sizes():
            given = f"generate_random_state(), with N = {n}"
            values, failure = await self.call("generate_random_state", [(DIGITS[:n], "")] * 100)
            if wrong := next((value for value in values if not is_state(value.data, n)), None):
                expected = f"a string of {plural(n, 'digit')} from 1 to {n}"
                raise contrast(given, expected, wrong.shown)
            if failure:
                raise self.failed_by(failure, given)
            states = {str(value.data) for value in values}
            if n >= MIN_USUAL_SIZE and len(states) < 10:
                few = plural(len(states), "different state")
                raise contrast(given, "states that vary", f"{few} in 100 calls")
            if unseen := sorted(set(DIGITS[:n]).difference(*states)):
                got = f"no queen in row {listed(unseen, 'or')}, in 100 calls"
                ends = "randint(a, b) can give b, but range(a, b) and randrange(a, b) stop short."
                raise contrast(given, f"rows from 1 to {n}", got, ends)

    @requirement("the constructor sets N and state", TYPED)
    async def constructor(self) -> None:
        """The constructor keeps N, and gets the state, as a string, by calling set_state."""
        state, call = GOOD_STATES[0], f"{self.name('NQueens')}({N})"
        values = await self.ask(guest.attributes, self.route, state)
        if not (await self.talk(())).dialogue.constructor_asks:
            raise Failed(f"{call} shows no menu. __init__ must call set_state.")
        for name, expected, value in zip(("N", "state"), (N, state), values, strict=True):
            if value.data != expected:
                given = f"{call}, given {state!r}"
                raise contrast(given, f"{name} = {expected!r}", f"{name} = {value.shown}")

    @requirement("__str__ describes the state", CLASS)
    async def description(self) -> None:
        """__str__ returns a text that shows the state."""
        one = GOOD_STATES[0]
        states = [one, *(f"{one[:c]}{row}{one[c + 1 :]}" for c in range(N) for row in DIGITS[:N])]
        states = list(dict.fromkeys(states))
        texts = await self.ask(guest.describe, await self.working_route(), states)
        if len(texts) != len(states):
            raise GuestLost("nonsense")
        if " object at 0x" in texts[0]:
            raise Failed(f"{self.name('NQueens')} has no __str__.")
        for state, text in zip(states, texts, strict=True):
            if (first := states[texts.index(text)]) != state:
                given = f"str(problem), with the state {first!r} and then {state!r}"
                raise contrast(given, "two different texts", f"{text!r:.160} both times")

    @requirement(VALID, CLASS)
    async def accepts(self) -> None:
        """_is_valid returns True for N digits from 1 to N, even if the queens attack."""
        why = "A valid state need not be a solution."
        cases = [(len(state), state, why * bool(attacks(state))) for state in await self.states()]
        await self._require_validity(True, cases)

    @requirement("_is_valid refuses other characters", VALID)
    async def refuses_characters(self) -> None:
        """_is_valid returns False for a state with anything but digits."""
        await self._require_refused(lambda n: "aZ -+._", "{!r} is not a digit.")

    @requirement("_is_valid refuses a wrong length", VALID)
    async def refuses_length(self) -> None:
        """_is_valid returns False for a state that does not have N characters."""
        cases = [
            (n, state, f"It has {plural(length, 'character')}, and N is {n}.")
            for n in await self.sizes()
            for length in sorted({n - 1, n + 1, 0, 1, 2 * n} - {n})
            for state in ("1" * length, (DIGITS[:n] * 2)[:length])
        ]
        await self._require_validity(False, cases)

    @requirement("_is_valid refuses a row off the board", VALID)
    async def refuses_range(self) -> None:
        """_is_valid returns False for a state with a 0, or a digit over N."""
        await self._require_refused(lambda n: "0" + DIGITS[n:], "There is no row {}.")

    async def _require_refused(self, strangers: Callable[[int], str], why: str) -> None:
        """Try good states with one character changed, in each place in turn."""
        cases = [
            (n, good[:place] + stranger + good[place + 1 :], why.format(stranger))
            for n in await self.sizes()
            for stranger, place, good in product(strangers(n), range(n), ("1" * n, DIGITS[:n]))
        ]
        await self._require_validity(False, cases)

    async def _require_validity(self, expected: bool, cases: list[tuple[int, str, str]]) -> None:
        """A case is N, a state, and why that is valid or not."""
        values, failure = await self.call("_is_valid", [(DIGITS[:n], s) for n, s, _ in cases])
        index = len(list(takewhile(lambda value: value.is_true == expected, values)))
        if any(type(value.data) is not bool for value in values[:index]):
            self.note("_is_valid does not always return True or False.")
        if index < len(cases):
            n, state, why = cases[index]
            given = f"_is_valid({state!r}), with N = {n}"
            case = self._case(DIGITS[:n], f"{self.name('_is_valid')}({state!r})")
            if failure and index == len(values):
                raise self.failed_by(failure, given, f"Expected: {expected}", case=case)
            raise contrast(given, str(expected), values[index].shown, why, case=case)

    @requirement("the test code runs", CLASS)
    async def test_code(self) -> None:
        """The exercise's own test code can make an object, print it, and count its pairs."""
        await self.ask(guest.run_test_code, await self.working_route(), GOOD_STATES[0])

    @requirement("attacking pairs", CLASS)
    async def attacking_pairs(self) -> None:
        """count_attacking_pairs counts the pairs of queens that share a row or a diagonal."""
        states = await self.states()
        counts, failure = await self.counts(states)
        if _wrong(counts):
            raise await self._miscount(counts)
        if failure:
            state = next(state for state in states if state not in counts)
            wanted = f"Expected: {len(attacks(state))}"
            raise self.failed_by(failure, wanted, case=self._count_case(state))
        state = GOOD_STATES[0]
        values, failure = await self.call("count_attacking_pairs", [(state, state)] * 2)
        given, expected = f"A second call, with the state {state!r}", len(attacks(state))
        if failure:
            raise self.failed_by(failure, given)
        if self._number(values[1]) != expected:
            why = "The first call is right, so it leaves something behind."
            raise contrast(given, str(expected), values[1].shown, why, slip="kept-between-calls")

    async def counts(self, states: list[str]) -> tuple[dict[str, object], Failure | None]:
        values, failure = await self.call("count_attacking_pairs", [(s, s) for s in states])
        return dict(zip(states, map(self._number, values), strict=False)), failure

    def _number(self, value: Value) -> object:
        data = value.data
        if isinstance(data, str) and len(found := re.findall(r"-?\d{1,9}(?:\.\d+)?", data)) == 1:
            self.note("count_attacking_pairs returns a text, not an int.")
            data = float(found[0])
        elif isinstance(data, float):
            self.note("count_attacking_pairs returns a float, not an int.")
        if isinstance(data, float) and data.is_integer():
            return int(data)
        return data if isinstance(data, int | float) else value.shown

    async def _miscount(self, counts: dict[str, object]) -> Failed:
        counts |= (await self.counts(list(map("".join, product(DIGITS[:N], repeat=N)))))[0]
        state = min(wrong := _wrong(counts), key=_complexity)
        # Of the larger states only a sample was tried. Move one queen at a time, while that
        # leaves fewer attacks and her count stays wrong.
        while (n := len(state)) > N:
            moved = (state[:c] + row + state[c + 1 :] for c in range(n) for row in DIGITS[:n])
            more, _ = await self.counts([m for m in moved if _complexity(m) < _complexity(state)])
            counts |= more
            if not (simpler := _wrong(more)):
                break
            state = min(simpler, key=_complexity)
        pairs = listed(map(str, attacks(state)))
        share, fives = (sum(len(each) == N for each in states) for states in (wrong, counts))
        slip = slips.queens_slip(counts)
        return contrast(
            "",
            str(len(attacks(state))),
            str(counts[state]),
            f"The queens that attack are in columns {pairs}." if pairs else "No two queens attack.",
            f"It is wrong on {share:,} of {fives:,} five-queen states." if share else "",
            slips.all_fit(slip),
            slip=slip,
            case=self._count_case(state),
        )

    def _count_case(self, state: str) -> Case:
        return self._case(state, f"{self.name('count_attacking_pairs')}()", _picture(state))

    def _case(self, own_state: str, call: str, *pictures: Picture) -> Case:
        if not self.route:
            return Case(pictures)
        made = f"{self.name('NQueens')}({len(own_state)})"
        return Case(pictures, call=f"{made}.{call}", typed=self.route.keys_at_its_size(own_state))

    async def working_route(self) -> Route | None:
        """Without one, the guest makes her objects with the menu left out."""
        try:
            return await self.find_route()
        except Failed:
            return None

    async def sizes(self) -> Sequence[int]:
        """Each N that her class takes. She may turn down the smallest."""
        if not self._sizes:
            small = [DIGITS[:n] for n in range(1, MIN_USUAL_SIZE)]
            taken = await self.ask(guest.takes_size, await self.working_route(), small)
            refused = [n for n, is_taken in enumerate(taken[: len(small)], 1) if not is_taken]
            self._sizes = [n for n in range(1, 10) if n not in refused]
        return self._sizes

    async def states(self) -> list[str]:
        """Every state of up to four queens, and some larger ones. The smallest come first."""
        states: list[str] = []
        for n in await self.sizes():
            if n < N:
                states += map("".join, product(DIGITS[:n], repeat=n))
            else:
                states += [*(row * n for row in DIGITS[:n]), DIGITS[:n], DIGITS[:n][::-1]]
                count = 300 if n == N else 60
                states += ("".join(self.random.choices(DIGITS[:n], k=n)) for _ in range(count))
        return list(dict.fromkeys(states))

    async def call(self, method: str, cases: list[tuple[str, str]]) -> Answers:
        """What a method gives in every case, or else in those before the one that fails."""
        values: list[Value] = []
        for some in _batches(cases, CASES_AT_ONCE):
            more, failure = await self.ask(guest.ask, self.route, method, some)
            self.require_libraries(failure)
            if len(more) not in (range(len(some)) if failure else [len(some)]):
                raise GuestLost("nonsense")
            values += more
            if failure:
                return Answers(values, failure)
        return Answers(values, None)


def is_state(state: object, n: int) -> bool:
    return isinstance(state, str) and len(state) == n and set(state) <= set(DIGITS[:n])


def _batches(items: list[T], size: int) -> Iterator[list[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def _wrong(counts: dict[str, object]) -> list[str]:
    return [state for state, count in counts.items() if count != len(attacks(state))]


def _complexity(state: str) -> tuple[int, int]:
    return len(state), len(attacks(state))


def _picture(state: str) -> Picture:
    """The queens that attack are marked."""
    n, columns = len(state), sorted({column for pair in attacks(state) for column in pair[:2]})
    rows = tuple(tuple("Q" if queen == row else "." for queen in state) for row in DIGITS[:n][::-1])
    marked = tuple((n - int(state[column - 1]), column - 1) for column in columns)
    return Picture(f"The state {state!r}, with row 1 at the bottom", rows, marked)
