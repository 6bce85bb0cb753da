"""What `doctor` says about the model of runs that nobody watches."""

import json
import subprocess

import pytest

from tests.builders import prompt
from tests.scripted_model import error


@pytest.fixture(autouse=True)
def only_a_stand_in_for_cron(product):
    product.env["PATH"] = str(product.root / "bin")
    product.write("crontab", "")
    program(product, "crontab", 'if [ "$1" = -l ]; then /bin/cat "$HOME/crontab"; else /bin/cat > "$HOME/crontab"; fi')


def program(product, name, script):
    product.write(f"bin/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)


def findings(product):
    checks = json.loads(product.call("doctor", "--json").stdout)["checks"]
    return {c["check"]: f"{c['status']}: {c['message']}" for c in checks if c["check"].startswith("llm")}


@pytest.mark.parametrize("command", ["", "echo $ANTHROPIC_API_KEY"])
def test_a_key_that_only_this_shell_has_is_not_ok(product, model, command):
    model.configure(enabled=True, key_command=command)
    assert findings(product)["llm"].startswith("note")
    product.ok("install", "--nightly")
    assert findings(product)["llm"].startswith("problem")
    assert model.calls == []


def test_the_nightly_job_is_given_the_folder_of_the_key_command(product, model):
    product.ok("install", "--nightly")
    program(product, "vault-of-keys", "echo local")
    model.configure(enabled=True, key_command="vault-of-keys show")
    assert "install --nightly" in findings(product)["llm"]
    product.ok("install", "--nightly")
    assert findings(product)["llm"].startswith("ok")


@pytest.mark.slow
def test_the_cron_line_reaches_the_model_and_doctor_knows_how_it_fared(product, model):
    product.session([prompt("Add a pier")])
    program(product, "vault-of-keys", "echo local")
    model.configure(enabled=True, key_command="vault-of-keys show")
    product.ok("install", "--nightly")
    model.says(error(401))
    line = (product.root / "crontab").read_text().split(" ", 5)[5]
    subprocess.run(["/bin/sh", "-c", line], env={"HOME": str(product.root)}, capture_output=True, check=False)
    assert "HTTP 401" in findings(product)["llm nightly"]


@pytest.mark.slow
@pytest.mark.parametrize(("starter", "answer"), [("nightly", error(503)), ("hook", error(401))])
def test_a_run_that_could_not_reach_the_model_is_a_problem_until_its_like_does(product, model, starter, answer):
    product.session([prompt("Add a pier")])
    model.configure(enabled=True, key_command="echo local")
    model.script = lambda asked: answer
    product.call("run", CONSOLIDATOR_STARTED_BY=starter)
    model.says()
    product.ok("run")
    found = findings(product)[f"llm {starter}"]
    assert found.startswith("problem") and f"HTTP {answer[0]}" in found
    product.ok("run", CONSOLIDATOR_STARTED_BY=starter)
    assert list(findings(product)) == ["llm"]
