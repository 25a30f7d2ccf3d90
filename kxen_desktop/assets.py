"""This module finds `resources/`.

It is beside the package in a checkout, and inside the package once installed.
"""

from pathlib import Path


def resource(name: str) -> Path:
    package = Path(__file__).parent
    installed = package / "resources"
    return (installed if installed.is_dir() else package.parent / "resources") / name
