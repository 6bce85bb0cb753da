"""OMP (Oh My Pi), which has Pi's extension interface and its own folder."""

from consolidator.clients.pi import Pi

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

    from consolidator.home.config import Home


class Omp(Pi):
    """Runs Pi's extension unchanged."""

    name = "omp"
    title = "OMP"
    aliases = ("oh-my-pi",)
    programs = ("omp",)
    project_instructions = (("AGENTS.md",),)
    credential_patterns = ()

    def path_meant_by(self, path: str) -> str:
        """OMP drops a stray `@` or `:` only where it cannot be the start of a file's name."""
        if path.startswith((":./", ":../")):
            return path[1:]
        is_absolute = path[1:].startswith(("/", "\\", "~/")) or path[2:4] in (":/", ":\\")
        return path[1:] if path.startswith(("@", ":")) and is_absolute else path

    def folder(self, home: "Home") -> "Path":
        return home.user / ".omp" / "agent"


CLIENT = Omp()
