"""The one door to SWI-Prolog. No other module imports pyswip.

Goals go in as terms, which one printer writes, and answers come back as one JSON string.
Every goal runs on the same thread, one at a time.
`prolog/pyid3/bridge/bridge.pl` is the other half.
"""

import atexit
import ctypes
import itertools
import json
import locale
import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import cache
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from queue import SimpleQueue
from typing import Any, NamedTuple

from pyid3.errors import DataError, PrologError, PrologNotFoundError, Pyid3Error, install_command
from pyid3.files import PROLOG, PathLike
from pyid3.terms import Term, Text, Var, Written, build, format_term, write_term

# Prolog reads and writes nested terms by recursion in C. Windows allows under 256 MiB.
_STACK_BYTES = 255 * 2**20
_POLL_SECONDS = 0.05
_EXTENSIONS = "PYID3_LOAD"
_OTHER_COPY = (
    r"module_property(pyid3, file(File)), file_directory_name(File, In), \+ same_file(In, {})"
)

Solution = dict[str, Any]


def solve(goal: object, limit: int | None = None) -> list[Solution]:
    """Up to `limit` solutions of `goal`, each with the values of its named variables."""
    numbers: dict[str, int] = {}
    strings: list[str] = []

    def name_of(item: Var | Text) -> str:
        if isinstance(item, Text):  # handed over beside the goal, which spares parsing it
            strings.append(item.text)
            return f"S{len(strings) - 1}"
        return "_" if item.name == "_" else f"V{numbers.setdefault(item.name, len(numbers))}"

    if limit is not None:
        goal = Term("once", goal) if limit == 1 else Term("limit", int(limit), goal)
    text = write_term(goal, name_of)
    wanted = [name for name in numbers if not name.startswith("_")]
    outputs = write_term([Var(name) for name in wanted], name_of)
    slots = ",".join(f"S{index}" for index in range(len(strings)))
    job = f"job({text}, {outputs}, [{slots}])"
    try:
        texts = [each.encode() for each in (job, *strings)]
    except UnicodeEncodeError as problem:
        half = problem.object[problem.start : problem.end]
        raise DataError(f"{half!r} is not Unicode text; check the encoding") from None
    match _decoded(_door.ask(texts)):
        case Term("mistake", (Text(message),)):
            raise DataError(message)
        case Term("exception", (Text(message), term)):
            error = PrologError(message)
            error.term = term
            raise error
        case rows:
            return [dict(zip(wanted, row, strict=True)) for row in rows]


def call(module: str, name: str, *inputs: object, outputs: int = 1) -> Any:
    """Call a deterministic predicate of `prolog/pyid3/bridge/MODULE.pl` for its last arguments."""
    arguments = [*inputs, *(Var(f"R{index}") for index in range(outputs))]
    served = Term("serve", module, Term(name, *arguments) if arguments else name)
    solutions = solve(Term(":", "pyid3_bridge", served), 1)
    if not solutions:
        raise PrologError(f"{module}:{name} failed")
    values = [value.text if isinstance(value, Text) else value for value in solutions[0].values()]
    return values[0] if outputs == 1 else values


def load_prolog(path: PathLike) -> None:
    """Run a Prolog file that adds scores, kinds of test or strategies to the learner.

    Processes that this one starts, such as scikit-learn's workers, load it too.
    """
    file = str(Path(path).resolve())
    solve(Term(":", "pyid3_extensions", Term("load_extension", file)))
    loaded = os.environ.get(_EXTENSIONS, "").split(os.pathsep)
    os.environ[_EXTENSIONS] = os.pathsep.join(filter(None, dict.fromkeys([*loaded, file])))


def warm_up(*modules: str) -> None:
    """Have Prolog start and load `modules` while Python gets on with something else."""

    def load() -> None:
        with suppress(Pyid3Error):  # the first real call will report it
            for module in modules:
                call(module, "true", outputs=0)

    threading.Thread(target=load, name="prolog warm-up").start()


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
            stack.append(_TAGGED[kind](stack.pop() if content is None else content))
        else:
            stack.append(token)
    return stack.pop()


_TAGGED: dict[str, Callable[[Any], Any]] = {
    "numbers": list,
    "string": Text,
    "variable": Var,
    "float": float,
    "dict": lambda pairs: dict(each.args for each in pairs),
    "fraction": lambda parts: Fraction(*parts),
}


class _Job(NamedTuple):
    number: int
    texts: list[bytes]
    answer: Future[bytes]


class _Worker:
    """A daemon thread that does `work` on each job put to it. It starts with the first.

    It never ends, and so keeps its Prolog engine: destroying an engine that has sent a signal
    can corrupt SWI-Prolog's heap.
    """

    def __init__(self, work: Callable[[_Job], None]) -> None:
        self._work = work
        self._lock = threading.Lock()
        self._jobs: SimpleQueue[_Job] = SimpleQueue()
        self._thread = threading.Thread(target=self._serve, name="prolog", daemon=True)

    def put(self, job: _Job) -> None:
        with self._lock:
            if self._thread.ident is None:
                usual = threading.stack_size(_STACK_BYTES)
                try:
                    self._thread.start()
                finally:
                    threading.stack_size(usual)
        self._jobs.put(job)

    def _serve(self) -> None:
        while True:
            self._work(self._jobs.get())


class _Door:
    """One worker runs all the jobs, and another can interrupt it."""

    def __init__(self) -> None:
        self._core: Any = None
        self._numbers = itertools.count()
        self.new_workers()

    def new_workers(self) -> None:
        self._runner, self._canceller = _Worker(self._answer), _Worker(self._cancel)

    def ask(self, texts: list[bytes]) -> bytes:
        job = _Job(next(self._numbers), texts, Future())
        try:
            self._runner.put(job)
            while not job.answer.done():  # a bare wait is deaf to Ctrl-C on some platforms
                with suppress(TimeoutError):
                    job.answer.exception(_POLL_SECONDS)
        except BaseException:
            if not job.answer.cancel():
                self._canceller.put(job)
                wait([job.answer])
            raise
        if self._core and threading.current_thread() is threading.main_thread():
            # A program that goes on to use pyswip itself would crash without an engine here.
            _attach_engine(self._core)
        return job.answer.result()

    def _answer(self, job: _Job) -> None:
        if job.answer.set_running_or_notify_cancel():
            try:
                self._core = self._core or _start_prolog()
                job.answer.set_result(_call_bridge(self._core, "answer", job.number, job.texts))
            except Exception as error:
                job.answer.set_exception(error)

    def _cancel(self, job: _Job) -> None:
        """A signal may come before the job is under way, so it is repeated."""
        while not job.answer.done():
            if self._core:
                _call_bridge(self._core, "cancel", job.number, [])
            wait([job.answer], _POLL_SECONDS)


def _attach_engine(core: Any) -> None:
    if core.PL_thread_self() < 0:
        core.PL_thread_attach_engine(None)


def _call_bridge(core: Any, name: str, number: int, texts: list[bytes]) -> bytes:
    """Call `name(+Number, +Strings, -Reply)` by pyswip's C bindings.

    `Prolog.query` would have every table parsed twice, which takes longer than a small fit.
    """
    _attach_engine(core)
    frame, mark, reply = core.PL_open_foreign_frame(), ctypes.c_size_t(), ctypes.c_char_p()
    # Text is converted in buffers that stay until released. By index, to skip pyswip's argtypes.
    core._lib["PL_mark_string_buffers"](ctypes.byref(mark))
    try:
        first = core.PL_new_term_refs(4)
        strings, result, item = first + 1, first + 2, first + 3
        core.PL_put_integer(first, number)
        core.PL_put_nil(strings)
        for text in reversed(texts):
            core.PL_put_chars(item, core.PL_STRING | core.REP_UTF8, len(text), text)
            core.PL_cons_list(strings, item, strings)
        predicate = core.PL_predicate(name, 3, "pyid3_bridge")
        flags = core.CVT_STRING | core.REP_UTF8 | core.BUF_STACK
        quietly = core.PL_Q_NODEBUG | core.PL_Q_CATCH_EXCEPTION
        succeeded = core.PL_call_predicate(None, quietly, predicate, first)
        if not (succeeded and core.PL_get_chars(result, ctypes.byref(reply), flags)):
            raise PrologError("Prolog gave no answer; the goal may have called halt or abort")
        return reply.value or b""
    finally:
        core._lib["PL_release_string_buffers_from_mark"](mark)
        core.PL_discard_foreign_frame(frame)


@contextmanager
def _as_a_guest() -> Iterator[None]:
    """Undo what importing pyswip does to the process, but keep a locale that can name any file."""
    if settings := unicode_locale():
        with suppress(locale.Error):
            locale.setlocale(locale.LC_CTYPE, settings["LC_ALL"])
    usual_exit, usual_locale = sys.exit, locale.setlocale(locale.LC_ALL)
    overridden = {name: os.environ[name] for name in settings if name in os.environ}
    os.environ.update(settings)
    try:
        yield
    finally:
        sys.exit = usual_exit
        locale.setlocale(locale.LC_ALL, usual_locale)
        for name in settings:
            del os.environ[name]
        os.environ.update(overridden)


def _import_pyswip() -> Any:
    """Start Prolog without the user's init.pl, which may print, or load another copy of pyid3.

    pyswip starts it on import and takes no flags, so its core is imported ahead of the rest.
    """
    if "pyswip" not in sys.modules and (spec := find_spec("pyswip")):
        sys.modules["pyswip"] = module_from_spec(spec)
        try:
            core: Any = import_module("pyswip.core")
        finally:
            del sys.modules["pyswip"]
        start = core.PL_initialise
        core.PL_initialise = lambda count, flags: start(count + 2, [*flags, "-f", "none"])
    import pyswip

    pyswip.core = sys.modules["pyswip.core"]
    return pyswip


def _start_prolog() -> Any:
    _check_home()
    try:
        with _as_a_guest():
            pyswip = _import_pyswip()
    except Exception as error:
        raise missing_prolog() from error
    # Its clean-up at exit crashes if the door's thread is still alive.
    atexit.unregister(pyswip.core.cleanupProlog)
    if others := list(pyswip.Prolog.query(_OTHER_COPY.format(format_term(str(PROLOG))))):
        raise PrologError(
            f"this program's Prolog has already loaded another pyid3, {others[0]['File']}; "
            "leave that out, or use pyid3 before you import pyswip"
        )
    source = format_term(str(PROLOG / "pyid3" / "bridge" / "bridge.pl"))
    steps = [
        # A program that started Prolog itself may have changed how files read.
        "set_prolog_flag(double_quotes, string)",
        "set_prolog_flag(prefer_rationals, false)",
        "statistics(errors, Errors)",
        f"load_files({source}, [imports([])])",
        "statistics(errors, Errors)",
        "pyid3_bridge:embed",
    ]
    if not list(pyswip.Prolog.query(", ".join(steps))):
        raise PrologError(f"the Prolog sources in {PROLOG} did not load; reinstall pyid3")
    return pyswip.core


_door = _Door()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_door.new_workers)


# What SWI-Prolog needs in order to start.
_ELSEWHERE = (
    "To use one that is not on the PATH, set both LIBSWIPL_PATH, to its shared library, and "
    "SWI_HOME_DIR, to its home folder. `swipl --dump-runtime-variables` gives them as "
    "PLLIBSWIPL and PLBASE."
)


def missing_prolog() -> PrologNotFoundError:
    command = install_command(
        "swi-prolog", apt="swi-prolog-nox", dnf="pl", winget="SWI-Prolog.SWI-Prolog"
    )
    return PrologNotFoundError(
        "pyid3 needs SWI-Prolog 9 or later, and could not start it. "
        f"Install it with:\n    {command}\n{_ELSEWHERE}"
    )


def _check_home() -> None:
    """Prolog aborts the whole process if it is given a folder that is not its own home."""
    if not (home := os.environ.get("SWI_HOME_DIR")):
        return
    if os.environ.get("LIBSWIPL_PATH"):
        fits = any(Path(home).glob("boot*.prc"))
    else:
        probe = ["swipl", "--dump-runtime-variables"]
        fits = not (shutil.which("swipl") and subprocess.run(probe, capture_output=True).returncode)
    if not fits:
        raise PrologNotFoundError(
            f"SWI_HOME_DIR is {home}, and SWI-Prolog cannot start with that; unset it. {_ELSEWHERE}"
        )


@cache  # since starting Prolog changes the locale of this process, but not that of its children
def unicode_locale() -> dict[str, str]:
    """Environment variables for Prolog, which cannot name a file beyond ASCII in the C locale."""
    is_plain = locale.setlocale(locale.LC_CTYPE) in ("C", "POSIX")
    return {"LC_ALL": "C.UTF-8"} if is_plain and sys.platform == "linux" else {}
