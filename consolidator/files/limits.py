"""How large an input may be. `docs/input.md` has the same figures. Hooks import this, so it imports nothing."""

MAX_LINE_BYTES = 16 << 20
MAX_PAYLOAD_BYTES = 32 << 20
MAX_FILE_BYTES = {".md": 4 << 20, ".toml": 1 << 20}
MAX_CONTAINERS = 1_000_000
MAX_KEY_PARTS = 100


def too_many_containers(json: bytes) -> bool:
    """Two bytes of `[]` take thirty times that once parsed, so a size limit alone does not bound memory."""
    return len(json) > MAX_CONTAINERS and json.count(b"[") + json.count(b"{") > MAX_CONTAINERS
