"""OMP (Oh My Pi), which has Pi's extension interface and its own folder."""

from consolidator.clients.pi import Pi

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from consolidator.clients.reader import Reader
    from consolidator.home.config import Home


class Omp(Pi):
    """Runs Pi's extension unchanged."""

    name = "omp"
    title = "OMP"
    aliases = ("oh-my-pi",)
    programs = ("omp",)
    project_instructions = (("AGENTS.md",),)
    instruction_names = ()
    transcript_variables = (*Pi.transcript_variables, "PI_CONFIG_DIR", "XDG_DATA_HOME")
    transcript_side_files = ("local", ".patch")
    credential_patterns = (
        "**/.omp/**/agent.db*",
        "**/omp/**/agent.db*",
        "**/.omp/**/models.y*ml",
        "**/.omp/**/secrets.yml",
        "**/.omp/auth-*.token",
    )
    memory_patterns = ("**/.omp/**/memories/",)

    def path_meant_by(self, path: str) -> str:
        """OMP drops a stray `@` or `:` only where it cannot be the start of a file's name."""
        if path.startswith((":./", ":../")):
            return path[1:]
        is_absolute = path[1:].startswith(("/", "\\", "~/")) or path[2:4] in (":/", ":\\")
        return path[1:] if path.startswith(("@", ":")) and is_absolute else path

    def folder(self, home: "Home") -> "Path":
        """A named profile has its own, wherever the default one is."""
        variables = dict(home.variables)
        profile = variables.get("OMP_PROFILE", variables.get("PI_PROFILE", "")).strip()
        if profile not in ("", "default"):
            return _root(home) / "profiles" / profile / "agent"
        return super().folder(home) if variables.get("PI_CODING_AGENT_DIR") else _root(home) / "agent"

    def reader(self) -> "type[Reader]":
        from consolidator.clients.omp.transcript import OmpReader

        return OmpReader

    def transcript_folders(self, home: "Home") -> "list[Path]":
        """Those of every profile, also where `omp config migrate` moves them. A folder shared with Pi is Pi's."""
        root, data = _root(home), home.folder("XDG_DATA_HOME", ".local/share") / "omp"
        folders = [root / "agent", *sorted(root.glob("profiles/*/agent")), data, *sorted(data.glob("profiles/*"))]
        return [folder / "sessions" for folder in folders]

    def has_been_used(self, home: "Home") -> bool:
        """The folder that the variable names may be Pi's alone."""
        return _root(home).is_dir()

    def hook_name(self, home: "Home") -> str:
        """Where both use one folder, they load the same extension."""
        return Pi.name if self.folder(home) == super().folder(home) else self.name


def _root(home: "Home") -> "Path":
    return home.user / (dict(home.variables).get("PI_CONFIG_DIR") or ".omp")


CLIENT = Omp()
