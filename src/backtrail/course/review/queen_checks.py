"""The requirements of the N-Queens exercise."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import product
from numbers import Real
from typing import Any

from backtrail.core.words import listed, plural
from backtrail.course.console import Stopped
from backtrail.course.exercises import spelling
from backtrail.course.review import queen_menu
from backtrail.course.review.examiner import Examiner, Unmet, Untestable, contrast, requirement
from backtrail.course.review.queen_driver import GOOD_STATES, N, QueensDriver, is_state
from backtrail.course.review.queen_menu import Dialogue
from backtrail.course.review.queen_slips import attacks, drawn, name_slip

CLASS = "the class NQueens"
TYPED = "the menu takes a typed state"
VALID = "_is_valid accepts a good state"
RANDOM = "a random state is valid"

DIGITS = "123456789"
SIZES = range(1, 10)  # A state has one digit for each queen.
BAD_STATES = {
    "1343": "too short",
    "134321": "too long",
    "13a32": "not all digits",
    "13632": "6 is off the board",
    "10432": "0 is off the board",
}


class QueensExaminer(Examiner):
    @cached_property
    def driver(self) -> QueensDriver:
        return QueensDriver(self)

    @cached_property
    def problems(self) -> dict[int, Any]:
        """An object of each size that her class takes."""
        made = {n: self.driver.make(DIGITS[:n]) for n in SIZES}
        return {n: problem for n, problem in made.items() if problem is not None}

    def states(self, all_up_to: int) -> Iterator[str]:
        """Every state of up to so many queens, and some larger ones. The smallest come first."""
        for n in self.problems:
            if n <= all_up_to:
                yield from map("".join, product(DIGITS[:n], repeat=n))
            else:
                yield from (row * n for row in DIGITS[:n])
                yield from (DIGITS[:n], DIGITS[:n][::-1])
                yield from ("".join(self.random.choices(DIGITS[:n], k=n)) for _ in range(60))

    @requirement(CLASS)
    def has_class(self) -> None:
        """There is a class NQueens, which is made from the number of queens."""
        opening = self.driver.talk([])
        if not opening.wants_more:
            self.value_of(opening.outcome, self.driver.show(opening))

    @requirement(TYPED, CLASS)
    def typed_state(self) -> None:
        """set_state shows a menu, at which the user can type a state."""
        driver, state = self.driver, GOOD_STATES[0]
        if not driver.talk([]).wants_more:
            raise Unmet(f"NQueens({N}) asks nothing. set_state must show a menu, and call input().")
        if driver.route:
            return
        for keys in queen_menu.second_questions(driver.talk, N):
            if not (dialogue := driver.talk([*keys, state])).wants_more:
                raise self._wrong_state(dialogue, f"the state {state!r}")
        raise Untestable(f"No way was found to have your menu take the valid state {state!r}.")

    @requirement("the menu refuses a bad state", TYPED)
    def bad_state(self) -> None:
        """The menu never keeps a state that is not valid, and takes a good one after it."""
        route, good = self.driver.route, GOOD_STATES[0]
        assert route
        for bad, why in BAD_STATES.items():
            if route.separator is None and len(bad) != N:
                continue
            wrong = route.spell(bad)
            first = self.driver.talk(route.keys(bad))
            if not first.wants_more:
                self._judge_refusal(first, why)
                continue
            if route.separator is None:
                self._judge_refusal(self.driver.talk([*route.keys(bad), *good]), why)
                continue
            for retry in queen_menu.ways_to_retry(route):
                ending = (*route.spell(good), *route.after)
                second = self.driver.talk([*route.before, *wrong, *retry, *ending])
                if second.state == good:
                    twice = [*route.before, *wrong, *retry, *wrong, *retry, *ending]
                    self._judge_refusal(self.driver.talk(twice), why)
                    break
            else:
                self._judge_retries(route, wrong, good)

    def _judge_refusal(self, dialogue: Dialogue, why: str) -> None:
        if dialogue.wants_more or is_state(dialogue.state, N):
            return
        if self.program.is_refusal(dialogue.outcome.error) or not (
            dialogue.outcome.error or dialogue.state
        ):
            self.note("The menu gives up after a bad state. It could ask again.")
            return
        raise self._wrong_state(dialogue, f"a refusal ({why})")

    def _judge_retries(
        self, route: queen_menu.TypingRoute, wrong: Iterable[str], good: str
    ) -> None:
        """It asks again after a bad state, but no answer led to the good one."""
        for retry in queen_menu.ways_to_retry(route):
            dialogue = self.driver.talk([*route.before, *wrong, *retry, *route.spell(good)])
            if dialogue.took_all and not dialogue.wants_more:
                menu_questions = dialogue.questions[: len(route.before)]
                if dialogue.questions[-1] not in menu_questions:
                    raise self._wrong_state(dialogue, f"the second state, {good!r}")
        raise Untestable("After a bad state, no way was found to have your menu take a good one.")

    def _wrong_state(self, dialogue: Dialogue, expected: str) -> Unmet:
        given, error = self.driver.show(dialogue), dialogue.outcome.error
        if error:
            return contrast(given, expected, "no result", self.program.describe(error))
        lost = "If set_state returns the state, every way through it must return one."
        got = f"state = {self.shown(dialogue.state)}"
        return contrast(given, expected, got, lost if dialogue.state is None else "")

    @requirement(RANDOM, CLASS)
    def random_state(self) -> None:
        """generate_random_state returns valid states, in which any row can come up."""
        for n, problem in self.problems.items():
            given, states = f"generate_random_state(), with N = {n}", set()
            for _ in self.while_time_lasts(range(100)):
                outcome = self.driver.ask(problem, "generate_random_state", n, "")
                state = self.value_of(outcome, given)
                if not is_state(state, n):
                    expected = f"a string of {plural(n, 'digit')} from 1 to {n}"
                    raise contrast(given, expected, self.shown(state))
                states.add(state)
            if self.slowness:
                return
            if n >= 4 and len(states) < 10:
                few = plural(len(states), "different state")
                raise contrast(given, "states that vary", f"{few} in 100 calls")
            if unseen := sorted(set(DIGITS[:n]).difference(*states)):
                got = f"no queen in row {listed(unseen, 'or')}, in 100 calls"
                ends = "randint(a, b) can give b, but range(a, b) and randrange(a, b) stop short."
                raise contrast(given, f"rows from 1 to {n}", got, ends)

    @requirement("the menu offers a random state", TYPED, RANDOM)
    def random_choice(self) -> None:
        """At the menu, the user can ask for a random state."""
        closest = None
        for keys in queen_menu.openings(self.driver.talk, N):
            dialogue = self.driver.talk(keys)
            if is_state(dialogue.state, N):
                states = {self.driver.talk(keys).state for _ in range(10)}
                if len(states) > 1 and all(is_state(state, N) for state in states):
                    return
            if not dialogue.wants_more:
                closest = closest or dialogue
        if closest:
            raise self._wrong_state(closest, "a valid state, which differs from run to run")
        raise Untestable("No answer was found at which your menu makes a random state.")

    @requirement("the constructor sets N and state", TYPED)
    def constructor(self) -> None:
        """The constructor keeps N, and gets the state, as a string, by calling set_state."""
        state = GOOD_STATES[0]
        problem = self.driver.make(state)
        self.name_of(problem, "set_state")
        if not self.driver.constructor_asks:
            raise Unmet(f"NQueens({N}) shows no menu. __init__ must call set_state.")
        for name, expected in (("N", N), ("state", state)):
            held = getattr(problem, "__dict__", {}).items()
            others = [
                key for key, value in held if type(value) is type(expected) and value == expected
            ]
            if others and not spelling(problem, name):
                self.note(f"{others[0]} was taken for {name}.")
            elif (value := self.part(problem, name)) != expected:
                got = f"{name} = {self.shown(value)}"
                raise contrast(f"NQueens({N}), given {state!r}", f"{name} = {expected!r}", got)

    @requirement("__str__ describes the state", CLASS)
    def description(self) -> None:
        """__str__ returns a text that shows the state."""
        texts = []
        for state in GOOD_STATES:
            problem = self.driver.make(state)
            texts.append(self.call(f"str(problem), with the state {state!r}", str, problem))
        if " object at 0x" in texts[0]:
            raise Unmet("NQueens has no __str__.")
        if texts[0] == texts[1]:
            given = f"str(problem), with the state {GOOD_STATES[0]!r} and then {GOOD_STATES[1]!r}"
            raise contrast(given, "two different texts", f"{self.shown(texts[0])} both times")

    @requirement(VALID, CLASS)
    def accepts(self) -> None:
        """_is_valid returns True for N digits from 1 to N, even if the queens attack."""
        for state in self.while_time_lasts(self.states(4)):
            why = "A valid state need not be a solution." if attacks(state) else ""
            self._require_validity(len(state), state, True, why)

    @requirement("_is_valid refuses other characters", VALID)
    def refuses_characters(self) -> None:
        """_is_valid returns False for a state with anything but digits."""
        for n, state, stranger in self._spoiled(lambda n: "aZ -+._"):
            self._require_validity(n, state, False, f"{stranger!r} is not a digit.")

    @requirement("_is_valid refuses a wrong length", VALID)
    def refuses_length(self) -> None:
        """_is_valid returns False for a state that does not have N characters."""
        for n in self.problems:
            for length in sorted({n - 1, n + 1, 0, 1, 2 * n} - {n}):
                why = f"It has {plural(length, 'character')}, and N is {n}."
                for state in self.while_time_lasts(["1" * length, (DIGITS[:n] * 2)[:length]]):
                    self._require_validity(n, state, False, why)

    @requirement("_is_valid refuses a row off the board", VALID)
    def refuses_range(self) -> None:
        """_is_valid returns False for a state with a 0, or a digit over N."""
        for n, state, digit in self._spoiled(lambda n: "0" + DIGITS[n:]):
            self._require_validity(n, state, False, f"There is no row {digit}.")

    def _spoiled(self, strangers: Callable[[int], str]) -> Iterator[tuple[int, str, str]]:
        """Good states with one character changed, in each place in turn."""
        for n in self.problems:
            for stranger, place, good in self.while_time_lasts(
                product(strangers(n), range(n), ("1" * n, DIGITS[:n]))
            ):
                yield n, good[:place] + stranger + good[place + 1 :], stranger

    def _require_validity(self, n: int, state: str, expected: bool, why: str) -> None:
        given = f"_is_valid({state!r}), with N = {n}"
        outcome = self.driver.ask(self.problems[n], "_is_valid", n, state)
        answer = self.value_of(outcome, given, f"Expected: {expected}")
        if bool(answer) != expected:
            raise contrast(given, str(expected), self.shown(answer), why)
        if not isinstance(answer, bool):
            self.note("_is_valid does not always return True or False.")

    @requirement("attacking pairs", CLASS)
    def attacking_pairs(self) -> None:
        """count_attacking_pairs counts the pairs of queens that share a row or a diagonal."""
        counts: dict[str, object] = {}
        wrong: list[str] = []
        for state in self.while_time_lasts(self.states(5)):
            outcome = self.driver.ask(
                self.driver.make(state), "count_attacking_pairs", len(state), state
            )
            if wrong and isinstance(outcome.error, Stopped):
                break
            if outcome.error and not wrong:
                expected = f"Expected: {len(attacks(state))}"
                self.value_of(outcome, f"The state {state!r}", drawn(state), expected)
            counts[state] = self._number(outcome.value)
            if counts[state] != len(attacks(state)):
                wrong.append(state)
        if wrong:
            raise self._miscount(wrong, counts)
        problem = self.driver.make(state := GOOD_STATES[0])
        for _ in range(2):
            again = self.driver.ask(problem, "count_attacking_pairs", N, state).value
        if self._number(again) != len(attacks(state)):
            kept = "The first call is right, so it leaves something behind."
            given = f"A second call, with the state {state!r}"
            raise contrast(given, str(len(attacks(state))), self.shown(again), kept)

    def _number(self, value: Any) -> object:
        if isinstance(value, str) and len(numbers := re.findall(r"-?\d+(?:\.\d+)?", value)) == 1:
            self.note("count_attacking_pairs returns a text, not an int.")
            value = float(numbers[0])
        elif isinstance(value, float):
            self.note("count_attacking_pairs returns a float, not an int.")
        if isinstance(value, float) and value.is_integer():
            return int(value)
        return value if isinstance(value, Real) else self.shown(value)

    def _simplified(self, state: str, counts: dict[str, object]) -> str:
        """Move one queen at a time, while that leaves fewer attacks and her count stays wrong."""
        n = len(state)
        moved = (state[:c] + row + state[c + 1 :] for c in range(n) for row in DIGITS[:n])
        for other in sorted(moved, key=_complexity):
            if _complexity(other) < _complexity(state):
                outcome = self.driver.ask(
                    self.driver.make(other), "count_attacking_pairs", n, other
                )
                if outcome.error:
                    break
                counts[other] = self._number(outcome.value)
                if counts[other] != len(attacks(other)):
                    return self._simplified(other, counts)
        return state

    def _miscount(self, wrong: list[str], counts: dict[str, object]) -> Unmet:
        state = min(wrong, key=_complexity)
        if len(state) > 5:  # Only a sample of these was tried, so a simpler one may be wrong too.
            state = self._simplified(state, counts)
        pairs = listed(map(str, attacks(state)))
        fives = [each for each in counts if len(each) == 5]
        share = sum(len(each) == 5 for each in wrong)
        slip = name_slip(counts)
        return contrast(
            f"The state {state!r}\n{drawn(state)}",
            str(len(attacks(state))),
            str(counts[state]),
            f"The queens that attack are in columns {pairs}." if pairs else "No two queens attack.",
            f"It is wrong on {share:,} of {len(fives):,} five-queen states." if share else "",
            slip and f"All your answers fit one slip: {slip}.",
        )


def _complexity(state: str) -> tuple[int, int]:
    return len(state), len(attacks(state))
