"""The `openai` provider against a real llama.cpp server, with no relay. It proves the plumbing, and no more.

`make e2e-local-model GGUF=FILE` runs it. A model of 135M parameters is enough.
"""

import json
import os
import socket
import subprocess
import time

import httpx2
import pytest

from tests.builders import FIXED_TEST, prompt
from tests.fake_secrets import noise
from tests.product import Product

KEY = noise(32, 7)


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    program = [os.environ["LLAMA_SERVER"], "--model", os.environ["GGUF"], "--host", "127.0.0.1", "--port", str(port)]
    options = ["--ctx-size", "3072", "--threads", "1", "--parallel", "1", "--temp", "0", "--api-key", KEY]
    environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path_factory.mktemp("llama"))}
    with subprocess.Popen([*program, *options, "--repeat-penalty", "1.3"], env=environment) as server:
        try:
            while not is_ready(port):
                assert server.poll() is None, "the server did not start"
                time.sleep(0.5)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


def is_ready(port):
    try:
        return httpx2.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
    except httpx2.TransportError:
        return False


@pytest.fixture
def product(tmp_path):
    return Product(tmp_path.resolve() / "user")


def configure(product, address, job, key=KEY, reply_tokens=10):
    product.configure(
        f'[llm]\nprovider = "openai"\nmodel = "local"\nbase_url = "{address}"\nkey_command = "echo {key}"\n'
        f'jobs = ["{job}"]\ntokenizer = "bytes"\nreply_tokens = {reply_tokens}\ntimeout_seconds = 900\n'
    )


def run_with_model(product):
    """The report and the warnings. `product.ok` would not wait as long as a model on one core can take."""
    out, err = product.start("run", "--llm", "--json").communicate()
    return json.loads(out)["llm"], err


def test_a_reply_in_the_schema_lands_and_is_counted(product, address):
    """A summary, since so small a model never ends a list of drafts."""
    product.session(FIXED_TEST)
    configure(product, address, "summary", reply_tokens=250)
    report, _ = run_with_model(product)
    assert (report["failed"], report["stopped"]) == ([], None)
    assert "## Summary" in product.only("session").read_text()
    total = product.json("status")["llm"]["total"]
    assert (total["output_tokens"], total["estimated_tokens"]) == (report["output_tokens"], 0)


def test_the_drafts_schema_is_taken_and_a_reply_is_held_to_its_limit(product, address):
    product.session([prompt("Our changelog is written by the release script, so leave CHANGELOG.md alone")])
    configure(product, address, "draft")
    report, _ = run_with_model(product)
    assert (report["output_tokens"], report["failed"][0]["cause"]) == (10, "the reply was cut off at `reply_tokens`")


def test_a_wrong_key_does_not_count_against_the_input(product, address):
    product.session(FIXED_TEST)
    configure(product, address, "summary", key="wrong")
    assert "HTTP 401" in product.call("run", "--llm").stderr
    assert product.json("status")["llm"]["failing"] == {}


def test_a_request_beyond_the_window_is_made_smaller(product, address):
    product.session([*FIXED_TEST, *(prompt(f"桟橋{number}の運賃を直して。" * 20) for number in range(20))])
    configure(product, address, "summary")
    report, warnings = run_with_model(product)
    assert "too large for the server" in warnings
    assert report["output_tokens"] > 0
