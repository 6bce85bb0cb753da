"""The real entry points in a forked process. That spares each command its imports, and lets a fault be set up in it."""

import importlib
import os
import subprocess
import sys
import tempfile
import traceback

from consolidator.app import opening as context
from consolidator.cli import main
from tests.product import Product

for _name in ("cli.run", "cli.check", "cli.failures", "cli.search", "actions.hand_edits", "hooks.handling"):
    importlib.import_module(f"consolidator.{_name}")


def _hook():
    importlib.import_module("consolidator.hooks.main").main()


class Child:
    def __init__(self, product, entry, arguments, keys="", fault=None, variables=()):
        (self._out, out), (self._err, err) = os.pipe(), os.pipe()
        with tempfile.TemporaryFile() as stdin:
            stdin.write(keys.encode())
            stdin.seek(0)
            self.arguments, self.pid = arguments, os.fork()
            if not self.pid:
                status = 70
                try:
                    _become_a_command(product, arguments, dict(variables), (stdin.fileno(), out, err))
                    if fault:
                        fault()
                    entry()
                except SystemExit as leaving:
                    status = leaving.code or 0
                except BaseException:
                    traceback.print_exc()
                finally:
                    sys.stdout.flush()
                    sys.stderr.flush()
                    os._exit(status)
        os.close(out)
        os.close(err)

    def wait(self):
        # One after the other, since no command here says a pipe's worth on its standard error.
        with open(self._out, encoding="utf-8") as out, open(self._err, encoding="utf-8") as err:
            said = out.read(), err.read()
        return subprocess.CompletedProcess(self.arguments, os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1]), *said)


def _become_a_command(product, arguments, variables, streams):
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
    sys.stdin, sys.stdout, sys.stderr = (os.fdopen(n, "w" if n else "r", encoding="utf-8") for n in range(3))
    sys.argv = ["consolidator", *map(str, arguments)]
    os.environ.clear()
    os.environ.update(product.env | variables)
    os.chdir(product.root)
    sys.modules["kingfisher_sdk"] = None  # it takes seconds to start, so only its own test lets it in
    context._warn_once.cache_clear()


class ForkedProduct(Product):
    fault = None
    """Called in each command's process before the command."""

    def fork(self, *arguments, fault=None, **variables):
        return Child(self, main.main, arguments, "", fault or self.fault, variables)

    def fork_hook(self, payload, fault=None):
        return Child(self, _hook, ["claude-code"], payload, fault or self.fault)

    def call(self, *arguments, may_log=False, **options):
        done, log = self.fork(*arguments, **options).wait(), self.home / "error.log"
        assert "Traceback" not in done.stderr, done.stderr
        assert may_log or not log.exists(), log.read_text()
        return done
