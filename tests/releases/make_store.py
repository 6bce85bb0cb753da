"""Makes a small store with an installed release, to be committed: make_store.py PATH/TO/consolidator NAME."""

import json
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))
from tests.builders import DECIDED_QUEUE, FIXED_TEST, jsonl, prompt, spool

# Records name folders in full, so the place is fixed, and the test puts its own in its stead.
PLACE = Path("/tmp/consolidator-release")
FILES = {
    "store/config.toml": f'ignore_paths = ["*.csv"]\n[coverage]\nmanaged = ["{PLACE}/managed"]\n[hooks]\nrun = false\n',
    "managed/CLAUDE.md": "- Never deploy on Fridays.\n",
    "notes/feedback_utc.md": "---\nname: utc\ndescription: Store times in UTC\ntype: feedback\n---\nNever local.\n",
}
SESSIONS = [
    *spool([*FIXED_TEST, prompt("No, always use pnpm here, not npm")], "fixed"),
    *spool([*DECIDED_QUEUE, prompt("I told you, no decimals in fares")], "decided", "2026-03-03"),
    *spool([prompt("今後はコミットメッセージを必ず日本語で書いて")], "japanese", "2026-03-04"),
    *spool([prompt("No, never round the tolls down")], "rejected", "2026-03-05"),
    *spool([prompt("Plan a surprise")], "erased", "2026-03-06"),
]


def main(program, name):
    PLACE.mkdir()
    environment = {"HOME": str(PLACE), "CONSOLIDATOR_HOME": str(PLACE / "store"), "PATH": os.environ["PATH"]}

    def call(*arguments):
        done = subprocess.run(
            [program, *arguments, "--json"], env=environment, cwd=PLACE, capture_output=True, check=True
        )
        return json.loads(done.stdout)

    for file, text in {**FILES, "input.jsonl": jsonl(SESSIONS)}.items():
        (PLACE / file).parent.mkdir(exist_ok=True)
        (PLACE / file).write_text(text, "utf-8")
    call("adopt", "notes", "--user")
    call("remember", "Never deploy on Fridays.", "--keywords", "deploy", "--user")
    call("run", "input.jsonl")
    call("forget", "--session", "erased")
    call("forget", next(note["path"] for note in call("list", "--kind", "feedback") if "tolls" in note["description"]))
    call("retire", call("remember", "Indent with tabs.", "--keywords", "indent", "--user")["path"])
    (PLACE / "store/spool/1.jsonl").write_text(jsonl(spool([prompt("Add a pier")], "waiting", "2026-03-07")))
    expected = {"notes": call("list"), "status": call("status"), "review": call("review")}
    (PLACE / "expected.json").write_text(json.dumps(expected))

    def anonymous(member):
        member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
        return member

    with tarfile.open(Path(__file__).with_name(f"{name}.tar.xz"), "w:xz") as archive:
        archive.add(PLACE, ".", filter=anonymous)
    shutil.rmtree(PLACE)


if __name__ == "__main__":
    main(*sys.argv[1:])
