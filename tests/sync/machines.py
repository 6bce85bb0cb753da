"""Machines that share a bare repository, each with its own checkouts."""

from pathlib import Path

from tests.builders import bash, prompt, reply, spool, tool
from tests.product import Product

SHOP = "example.com/acme/shop"


class Machine(Product):
    def __init__(self, root, remote):
        super().__init__(root.resolve())
        self.remote = remote

    def checkout(self, url=SHOP, name=None):
        folder = self.root / "code" / (name or url.replace("/", "-")) / url.rpartition("/")[2]
        config = f'[remote "origin"]\n\turl = https://{url}.git\n'
        self.write(folder.relative_to(self.root) / ".git" / "config", config)
        return folder

    def sync(self, **options):
        return self.json("sync", "--remote", self.remote, **options)

    def save(self, rule, *options, url=SHOP, **settings):
        return self.remember(rule, *options, cwd=self.checkout(url), **settings)

    def say(self, session, *events, day="2026-03-01", url=SHOP):
        events = [prompt(event) if isinstance(event, str) else event for event in events]
        return self.run(spool(events, session=session, day=day, cwd=str(self.checkout(url))))

    def fix(self, session, *more, day="2026-03-01", url=SHOP):
        """A session that meets the same error as every other, and mends it in its own way."""
        file = str(self.checkout(url) / "cart.py")
        events = [
            f"The cart total is short in case {session}. Can you fix the rounding?",
            bash("pytest -q", "E   ArithmeticError: cannot round 19.999 in cart.py\n1 failed in 0.12s", 1),
            reply(f"The test fails because prices are rounded early, as seen in {session}."),
            tool("Edit", "Updated.", file_path=file, old_string="round(p)", new_string=f"round_{session}(p)"),
            bash("pytest -q", "3 passed in 0.10s"),
        ]
        return self.say(session, *events, *more, day=day, url=url)

    def entry(self, word):
        (found,) = [note for note in self.notes("feedback") if word in note["reminder"] + note["description"]]
        return found

    def path_of(self, word):
        return Path(self.entry(word)["path"])

    def shared_files(self):
        """The register of projects also lists this machine's folders."""
        return {
            name: text for name, text in self.files().items() if not name.endswith(("projects.jsonl", "adopted.jsonl"))
        }

    def on_remote(self, history=False):
        """The text and names of the remote's latest files, or of all that it ever had."""
        if history:
            return self.git("cat-file", "--batch-all-objects", "--batch", cwd=self.remote)
        return self.git("grep", "-e", "", "main", cwd=self.remote)


def machines_at(folder, count):
    remote = folder.resolve() / "remote.git"
    machines = [Machine(folder / name, remote) for name in "abc"[:count]]
    machines[0].git("init", "--quiet", "--bare", remote, cwd=folder)
    return machines


def converge(*machines):
    """Syncs until all have the same files and nothing more to exchange."""
    quiet = 0
    for machine in machines * 4:
        outcome = machine.sync()
        quiet = 1 if outcome["sent"] else quiet + 1
        if quiet >= len(machines) and all(other.shared_files() == machine.shared_files() for other in machines):
            return
    assert [other.shared_files() for other in machines] == [machine.shared_files()] * len(machines)
    raise AssertionError(f"they go on exchanging files: {outcome}")


def change(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


def append(path, line):
    path.write_text(f"{path.read_text('utf-8')}\n{line}\n", "utf-8")


def body_of(path):
    return Path(path).read_text("utf-8").partition("\n---\n")[2]
