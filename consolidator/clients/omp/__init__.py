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

    def folder(self, home: "Home") -> "Path":
        return home.user / ".omp" / "agent"


CLIENT = Omp()
