"""The one door to SWI-Prolog. No other module imports pyswip.

Goals go in as terms, which one printer writes, and answers come back as one JSON string.
pyswip allows a single open query, so every goal runs on the same thread, one at a time.
`prolog/pyid3/python/bridge.pl` is the other half.
"""

import atexit
import itertools
import json
import locale
import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from fractions import Fraction
from queue import SimpleQueue
from typing import Any

from pyid3.engine.install import missing_prolog
from pyid3.errors import DataError, PrologError
from pyid3.files import PROLOG
from pyid3.terms import Term, Text, Var, Written, build
from pyid3.terms.printer import format_term, write_term

# Prolog reads and writes nested terms by recursion in C.
_STACK_BYTES = 512 * 2**20
_POLL_SECONDS = 0.05

Solution = dict[str, Any]


def solve(goal: object, limit: int | None = None) -> list[Solution]:
    """Up to `limit` solutions of `goal`, each with the values of its named variables."""
    numbers: dict[str, int] = {}

    def name_of(variable: Var) -> str:
        return (
            "_" if variable.name == "_" else f"V{numbers.setdefault(variable.name, len(numbers))}"
        )

    text = write_term(goal, name_of)
    wanted = [name for name in numbers if not name.startswith("_")]
    outputs = write_term([Var(name) for name in wanted], name_of)
    reply = _door.ask(f"job({text}, {outputs}, {'inf' if limit is None else int(limit)})")
    match _decoded(reply):
        case Term("mistake", (Text(message),)):
            raise DataError(message)
        case Term("exception", (Text(message), term)):
            error = PrologError(message)
            error.term = term
            raise error
        case rows:
            return [dict(zip(wanted, row, strict=True)) for row in rows]


def call(module: str, name: str, *inputs: object, outputs: int = 1) -> Any:
    """Call a deterministic predicate of `prolog/pyid3/python/MODULE.pl` for its last arguments."""
    results = [Var(f"R{index}") for index in range(outputs)]
    goal = Term(":", "pyid3_bridge", Term("serve", module, Term(name, *inputs, *results)))
    solutions = solve(goal, 1)
    if not solutions:
        raise PrologError(f"{module}:{name} failed")
    values = [value.text if isinstance(value, Text) else value for value in solutions[0].values()]
    return values[0] if outputs == 1 else values


def parsed(term: Written) -> Any:
    return solve(Term("=", Var("Term"), term), 1)[0]["Term"]


def _decoded(reply: bytes) -> Any:
    """The reply is flat, arguments before their functor, so that depth costs no recursion."""
    stack: list[Any] = []
    for token in json.loads(reply, strict=False):
        if type(token) is list:
            build(stack, *token)
        elif type(token) is dict:
            [(kind, content)] = token.items()
            stack.append(_TAGGED[kind](content))
        else:
            stack.append(token)
    return stack.pop()


_TAGGED: dict[str, Callable[[Any], Any]] = {
    "numbers": list,
    "string": Text,
    "variable": Var,
    "float": float,
    "fraction": lambda parts: Fraction(*parts),
}


class _Door:
    """The thread that owns Prolog, and the queue of requests for it."""

    def __init__(self) -> None:
        self._pyswip: Any = None
        self._numbers = itertools.count()
        self._forget_thread()

    def _forget_thread(self) -> None:
        self._lock = threading.Lock()
        self._requests: SimpleQueue[tuple[str, Future[bytes]]] | None = None
        if self._pyswip:
            self._pyswip.Prolog._queryIsOpen = False

    def ask(self, job: str) -> bytes:
        number = next(self._numbers)
        answer: Future[bytes] = Future()
        try:
            self._queue().put(
                (f"pyid3_bridge:answer({number}, {format_term(Text(job))}, R)", answer)
            )
            while not answer.done():  # a bare wait is deaf to Ctrl-C on some platforms
                wait([answer], _POLL_SECONDS)
        except BaseException:
            self._abandon(number, answer)
            raise
        return answer.result()

    def _queue(self) -> SimpleQueue[tuple[str, Future[bytes]]]:
        with self._lock:
            if self._requests is None:
                requests: SimpleQueue[tuple[str, Future[bytes]]] = SimpleQueue()
                usual = threading.stack_size(_STACK_BYTES)
                try:
                    threading.Thread(None, self._serve, "prolog", [requests], daemon=True).start()
                finally:
                    threading.stack_size(usual)
                self._requests = requests
            return self._requests

    def _serve(self, requests: SimpleQueue[tuple[str, Future[bytes]]]) -> None:
        while True:
            self._answer(*requests.get())

    def _answer(self, query: str, answer: Future[bytes]) -> None:
        if not answer.set_running_or_notify_cancel():
            return
        try:
            self._pyswip = self._pyswip or _start_prolog()
            [solution] = self._pyswip.Prolog.query(query)
            answer.set_result(solution["R"])
        except UnicodeEncodeError as error:
            half = error.object[error.start : error.end]
            answer.set_exception(DataError(f"{half!r} is not Unicode text; check the encoding"))
        except Exception as error:
            answer.set_exception(error)

    def _abandon(self, number: int, answer: Future[bytes]) -> None:
        """Stop a job. A signal may come before the job is under way, so it is repeated."""
        answer.cancel()
        while not answer.done():
            if self._pyswip:
                _call_beside(self._pyswip.core, f"pyid3_bridge:cancel({number})")
            wait([answer], _POLL_SECONDS)


def _call_beside(core: Any, goal: str) -> None:
    """Run `goal` in a passing engine, while the door's thread is busy."""
    core.PL_thread_attach_engine(None)
    frame = core.PL_open_foreign_frame()
    try:
        term = core.PL_new_term_ref()
        core.PL_chars_to_term(goal, term)
        core.PL_call(term, None)
    finally:
        core.PL_discard_foreign_frame(frame)
        core._lib.PL_thread_destroy_engine()


def _start_prolog() -> Any:
    usual_exit, usual_locale = sys.exit, locale.setlocale(locale.LC_ALL)
    try:
        import pyswip
    except Exception as error:
        raise missing_prolog() from error
    finally:
        sys.exit = usual_exit
        locale.setlocale(locale.LC_ALL, usual_locale)
    # Its clean-up at exit crashes if the door's thread is still alive.
    atexit.unregister(pyswip.core.cleanupProlog)
    source = format_term(str(PROLOG / "pyid3" / "python" / "bridge.pl"))
    steps = [
        # The user's init.pl has been run, and may have changed how files read.
        "set_prolog_flag(double_quotes, string)",
        "set_prolog_flag(prefer_rationals, false)",
        "statistics(errors, Errors)",
        f"load_files({source}, [imports([])])",
        "statistics(errors, Errors)",
    ]
    if not list(pyswip.Prolog.query(", ".join(steps))):
        raise PrologError(f"the Prolog sources in {PROLOG} did not load; reinstall pyid3")
    return pyswip


_door = _Door()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_door._forget_thread)
