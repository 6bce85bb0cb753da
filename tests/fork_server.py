"""Runs commands in forks of a process that has imported everything, which saves each command its start-up.

The server is a fresh interpreter that never runs a command itself. So a fork inherits nothing from a test or from an
earlier command: no cache, no patch, no variable and no open file. The one exception is compiled regular expressions,
which never change.
"""

import atexit
import gc
import importlib
import os
import pickle
import pkgutil
import re
import runpy
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle, send_handle
from pathlib import Path

TIMEOUT_SECONDS = 120
# Libraries that the package imports only when it needs them.
_SMALL_LIBRARIES = ["jinja2", "pathspec", "rich.progress", "tomlkit"]
# These treble the server's size and so the cost of a fork. A second server has them, for the commands that use them.
_LARGE_LIBRARIES = ["anthropic", "httpcore2", "mcp", "numpy", "pydantic", "tokenizers", "truststore"]


class ForkServer:
    """The tests' end of the server."""

    def __init__(self, is_large):
        ours, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-m", "tests.fork_server", str(theirs.fileno()), "large" if is_large else "small"],
                cwd=Path(__file__).parent.parent,
                env={"HOME": os.devnull, "OPENBLAS_NUM_THREADS": "1"},
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
            )
        self._connection = Connection(ours.detach())
        self._lock = threading.Lock()  # a scripted model may run a command from its own thread
        atexit.register(self._stop)

    def start(self, module, arguments, cwd, environment, stdin, set_up=None):
        """Like `python -m module arguments`. The fork first calls `set_up`, which must be picklable."""
        request = pickle.dumps((module, [str(argument) for argument in arguments], cwd, environment, set_up))
        our_out, their_out = os.pipe()
        our_err, their_err = os.pipe()
        with self._lock:
            self._connection.send(("start", request))
            for descriptor in (stdin.fileno(), their_out, their_err):
                send_handle(self._connection, descriptor, self._process.pid)
            pid = self._connection.recv()
        os.close(their_out)
        os.close(their_err)
        return Fork(self, pid, arguments, our_out, our_err)

    def exit_code_of(self, pid):
        with self._lock:
            self._connection.send(("wait", pid))
            return self._connection.recv()

    def _stop(self):
        self._connection.close()
        self._process.wait()


class Fork:
    """A command that has been started."""

    def __init__(self, server, pid, arguments, out, err):
        self.pid = pid
        self.stdout = os.fdopen(out, encoding="utf-8")
        self.stderr = os.fdopen(err, encoding="utf-8")
        self._server = server
        self._arguments = arguments

    def wait(self):
        with ThreadPoolExecutor() as readers:
            out, err = readers.map(_read_all, [self.stdout, self.stderr])
        code = self._server.exit_code_of(self.pid)
        assert code != -signal.SIGALRM, f"{self._arguments} did not end"
        return subprocess.CompletedProcess(self._arguments, code, out, err)


def _read_all(pipe):
    with pipe:
        return pipe.read()


class _PatternCache:
    """Compiling patterns is half of a short run. Forks report what they compile, and later forks have it."""

    def __init__(self):
        self._compile = re.compile
        self._patterns = {}
        self._to_server, self._from_forks = socket.socketpair(type=socket.SOCK_DGRAM)
        self._to_server.setblocking(False)
        self._from_forks.setblocking(False)

    def compile(self, pattern, flags=0):
        if (pattern, flags) in self._patterns:
            return self._patterns[pattern, flags]
        compiled = self._compile(pattern, flags)
        with suppress(OSError):  # there is no room, so a later fork will report it
            self._to_server.send(pickle.dumps((pattern, flags)))
        return compiled

    def compile_reported(self):
        with suppress(BlockingIOError):
            while True:
                key = pickle.loads(self._from_forks.recv(1 << 18))
                self._patterns[key] = self._compile(*key)


def _import_everything(is_large):
    left_out = [] if is_large else _LARGE_LIBRARIES
    sys.modules.update(dict.fromkeys(left_out))  # None makes an import fail
    package = importlib.import_module("consolidator")
    modules = [module.name for module in pkgutil.walk_packages(package.__path__, "consolidator.")]
    for name in [*_SMALL_LIBRARIES, *_LARGE_LIBRARIES, *modules]:
        if not name.endswith("__main__"):
            with suppress(ImportError):  # the fork that needs the module imports it, and reports a real error
                importlib.import_module(name)
    for name in left_out:
        del sys.modules[name]
    if is_large:
        importlib.import_module("anthropic.resources")
        importlib.import_module("anthropic.types").Message.model_rebuild()  # or each fork would build its schema
    sys.modules["kingfisher_sdk"] = None  # it takes seconds to start, so its own test uses a new interpreter
    assert "huggingface_hub" not in sys.modules, "it reads its variables on import, so each fork must import it"
    gc.freeze()  # or a collection in a fork would copy every page


def _serve(connection):
    patterns = _PatternCache()
    while True:
        try:
            action, argument = connection.recv()
        except EOFError:
            os._exit(0)
        if action == "wait":
            connection.send(os.waitstatus_to_exitcode(os.waitpid(argument, 0)[1]))
            continue
        streams = [recv_handle(connection) for _ in range(3)]
        patterns.compile_reported()
        pid = os.fork()
        if pid == 0:
            connection.close()
            re.compile = patterns.compile
            _run_and_exit(argument, streams)
        for descriptor in streams:
            os.close(descriptor)
        connection.send(pid)


def _run_and_exit(request, streams):
    code = 1
    try:
        _take_streams(streams)
        _run(*pickle.loads(request))
        code = 0
    except SystemExit as leaving:
        code = leaving.code or 0
    except BaseException:
        traceback.print_exc()
    finally:
        try:
            sys.stdout.flush()
            sys.stderr.flush()
        finally:
            os._exit(code)


def _take_streams(streams):
    for number, descriptor in enumerate(streams):
        os.dup2(descriptor, number)
        os.close(descriptor)
    sys.stdin = os.fdopen(0, encoding="utf-8", errors="surrogateescape")
    sys.stdout = os.fdopen(1, "w", encoding="utf-8", errors="surrogateescape")
    sys.stderr = os.fdopen(2, "w", encoding="utf-8", errors="backslashreplace", buffering=1)


def _run(module, arguments, cwd, environment, set_up):
    signal.alarm(TIMEOUT_SECONDS)
    os.environ.clear()
    os.environ.update(environment)
    time.tzset()
    tempfile.tempdir = None
    os.chdir(cwd)
    sys.argv = [module, *arguments]
    if set_up:
        set_up()
    runpy.run_module(module, run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    _import_everything(is_large=sys.argv[2] == "large")
    _serve(Connection(int(sys.argv[1])))
