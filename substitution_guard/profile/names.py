"""Which file a profile's name stands for. Nothing here reads one."""

from pathlib import Path

from ..shipped import shipped

DEFAULT = "balanced"


def shipped_profiles() -> dict[str, Path]:
    return {path.stem: path for path in sorted(shipped("profiles").glob("*.yaml"))}


def own_profile(path: Path) -> str:
    """Return what to load when no profile is named."""
    return str(path) if path.exists() else DEFAULT
