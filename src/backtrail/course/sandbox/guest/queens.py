"""The operations of an N-Queens review: make objects of her class, and call their methods."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from .clues import seeking_clues
from .console import OutOfTime
from .names import plain, required
from .program import Program, Result
from .protocol import Clue, Failure, NoResult, Value

METHODS = ("count_attacking_pairs", "set_state", "generate_random_state", "_is_valid")
MIN_USUAL_SIZE = 4  # She may turn a smaller one down.
MAX_PROMPT_CHARACTERS = 1000


class Route(NamedTuple):
    """The way through the menu to a typed state: the keys before it, its form, and any after."""

    before: Sequence[str]
    separator: str | None = ""  # None if each digit has its own prompt.
    after: Sequence[str] = ()

    def spell(self, state: str) -> tuple[str, ...]:
        return tuple(state) if self.separator is None else (self.separator.join(state),)

    def keys(self, state: str) -> tuple[str, ...]:
        return (*self.before, *self.spell(state), *self.after)

    def keys_at_its_size(self, state: str) -> tuple[str, ...]:
        """Two keys before the state mean that the menu begins by asking for N again."""
        keys = self.keys(state)
        return (str(len(state)), *keys[1:]) if len(self.before) > 1 else keys


class Dialogue(NamedTuple):
    """One run of her constructor. If that showed no menu, `set_state` was called after it."""

    failure: Failure | None
    prompts: list[str]
    state: Value
    constructor_asks: bool


class Answers(NamedTuple):
    """What a method gave in each case, up to the first that failed."""

    values: list[Value]
    failure: Failure | None


def talk(program: Program, n: int, key_lists: list[Sequence[str]]) -> list[Dialogue]:
    """Make an object for each list of keys, answering its menu. One that loops is the last."""
    driver, dialogues = _Driver(program, None), []
    for keys in key_lists:
        problem, error = driver.talk(n, keys)
        prompts = [prompt[-MAX_PROMPT_CHARACTERS:] for prompt in program.console.prompts]
        failure = None if error is None else program.failure(error)
        state = program.observed(driver.state_of(problem))
        dialogues.append(Dialogue(failure, prompts, state, driver.constructor_asks))
        if isinstance(error, OutOfTime | MemoryError):
            break
    return dialogues


def find_clues(program: Program, n: int, key_lists: list[Sequence[str]]) -> list[Clue]:
    with seeking_clues(program) as clues:
        talk(program, n, key_lists)
    return clues


def takes_size(program: Program, route: Route | None, states: list[str]) -> list[bool]:
    driver = _Driver(program, route)
    return [driver.make(state) is not None for state in states]


def attributes(program: Program, route: Route | None, state: str) -> tuple[Value, Value]:
    """Her `N` and her `state`, after this state was typed."""
    problem = _Driver(program, route).make(state)
    program.name_of(problem, "set_state")

    def attribute(name: str, given: object) -> Value:
        held = getattr(problem, "__dict__", {}).items()
        others = [key for key, value in held if type(value) is type(given) and value == given]
        if others and not program.spelling(problem, name):
            program.note(f"{others[0]} was taken for {name}.")
            return program.observed(given)
        return program.observed(program.part(problem, name))

    return attribute("N", len(state)), attribute("state", state)


def run_test_code(program: Program, route: Route | None, state: str) -> None:
    """Call what the exercise's test code calls, with the arguments that it gives."""
    driver = _Driver(program, route)
    name, problem = driver.kind.__name__, driver.make(state)
    if len(needed := required(driver.kind)) != 1:
        wants = ", ".join(needed) or "nothing"
        if program.call(driver.kind, len(state), answers=driver.keys(state)).error:
            raise NoResult(f"The test code calls {name}({len(state)}), but {name} takes {wants}.")
    program.value_of("print(problem)", print, problem)
    count = program.name_of(problem, "count_attacking_pairs")
    doing = f"The test code calls problem.{count}(), with no argument."
    program.value_of(doing, lambda: getattr(problem, count)())


def describe(program: Program, route: Route | None, states: list[str]) -> list[str]:
    driver = _Driver(program, route)
    return [
        program.value_of(f"str(problem), with the state {state!r}", str, driver.make(state))[:5000]
        for state in states
    ]


def ask(
    program: Program, route: Route | None, method: str, cases: list[tuple[str, str]]
) -> Answers:
    """Call a method in each case: the state of its object, and the state that it is about.

    Cases that follow one another with the same first state share an object.
    """
    driver, values, last = _Driver(program, route), list[Value](), None
    for own_state, state in cases:
        if own_state != last:
            problem, last = driver.make(own_state), own_state
        value, error = driver.ask(problem, method, len(own_state), state)
        if error is not None:
            return Answers(values, program.failure(error))
        values.append(program.observed(value))
    return Answers(values, None)


class _Driver:
    """Her class, in whatever form she gave it."""

    def __init__(self, program: Program, route: Route | None) -> None:
        self._program, self._route = program, route and Route(*route)
        self.kind = program.require_class("NQueens", *METHODS)
        self.constructor_asks = True
        self._needs: dict[tuple[object, str], list[bool]] = {}
        self._state_name = ""  # Her names are kept, since finding one takes long.
        self._method_names: dict[str, str] = {}

    def keys(self, state: str) -> Sequence[str]:
        return self._route.keys_at_its_size(state) if self._route else ()

    def talk(self, n: int, keys: Sequence[str]) -> Result:
        return self._program.call(self._construct, n, answers=keys)

    def _construct(self, n: int) -> Any:
        problem = self.kind(*self._arguments(self.kind, n, "", first="N"))
        has_asked = self._program.console.prompts
        if not has_asked and (name := self._program.spelling(problem, "set_state")):
            self.constructor_asks = False
            set_state = getattr(problem, name)
            if isinstance(state := set_state(*self._arguments(set_state, n, "", first="N")), str):
                setattr(problem, self._attribute(problem), state)
        return problem

    def _attribute(self, problem: object) -> str:
        """Her name for the state."""
        if not hasattr(problem, self._state_name):
            alike = (name for name in getattr(problem, "__dict__", ()) if "state" in plain(name))
            self._state_name = self._program.spelling(problem, "state") or next(alike, "state")
        return self._state_name

    def state_of(self, problem: object) -> object:
        """Her state. One that is kept as a list or a number is given as a string."""
        state = None if problem is None else getattr(problem, self._attribute(problem), None)
        if isinstance(state, list | tuple) and all(isinstance(row, int | str) for row in state):
            return "".join(map(str, state))
        return str(state) if type(state) is int else state

    def make(self, state: str) -> Any:
        """An object with this state, or None if she turns its size down."""
        if self._route:
            problem, error = self.talk(len(state), self.keys(state))
            if self.state_of(problem) == state:
                return problem
            if isinstance(error, OutOfTime):
                raise error
        problem, error = self._program.call(self._construct_without_menu, state)
        if error is None:
            return problem
        failure = self._program.failure(error)
        if len(state) < MIN_USUAL_SIZE and failure.kind in ("refusal", "exit"):
            return None
        text = f"{self.kind.__name__}({len(state)}) could not be given a state."
        raise NoResult(text, failure, is_fault=False)

    def _construct_without_menu(self, state: str) -> Any:
        def set_state(problem: Any, *arguments: object) -> str:
            setattr(problem, self._attribute(problem), state)
            return state

        menu = self._program.spelling(self.kind, "set_state") or "set_state"
        quiet = type(self.kind)(self.kind.__name__, (self.kind,), {menu: set_state})
        problem = quiet(*self._arguments(self.kind, len(state), state, first="N"))
        set_state(problem)
        return problem

    def ask(self, problem: object, name: str, n: int, state: str) -> Result:
        """Call a method, with the size or the state wherever it wants them."""
        method = self._method(problem, name)
        if not callable(method):
            self._program.note(f"{name} is an attribute, not a method.")
            return Result(method, None)
        first = "N" if name == "generate_random_state" else "state"
        arguments = self._arguments(method, n, state, first)
        if name == "_is_valid":
            arguments = arguments or [state]
        elif arguments:
            self._program.note(f"{name} takes an extra argument, which was given.")
        return self._program.call(method, *arguments)

    def _method(self, problem: object, name: str) -> Any:
        """Her method. One that she wrote as a plain function beside the class serves too."""
        program = self._program
        if name in self._method_names:
            return getattr(problem, self._method_names[name])
        outside = program.spelling(program.module, name)
        if outside and not program.spelling(problem, name):
            program.note(f"{outside} is a function outside the class.")
            function = getattr(program.module, outside)
            return partial(function, problem) if required(function)[:1] == ["self"] else function
        self._method_names[name] = program.name_of(problem, name)
        return getattr(problem, self._method_names[name])

    def _arguments(self, function: Callable[..., Any], n: int, state: str, first: str) -> list[Any]:
        """The size or the state for each argument, by its name. `first` settles a doubt."""
        key = getattr(function, "__func__", getattr(function, "func", function)), first
        if key not in self._needs:
            self._needs[key] = [
                "state" not in name and (name in ("n", "size") or (place == 0) == (first == "N"))
                for place, name in enumerate(map(plain, required(function)))
            ]
        return [n if is_size else state for is_size in self._needs[key]]
