"""What tests need from outside the repository. Without it a test skips, or fails under CI=true."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
DATA = ROOT.parent / "shared" / "data"


def require(found, reason):
    if not found:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)
    return found


def shared(path=""):
    """A path in the folder of real campaigns and collections that lies beside the checkout."""
    require((DATA / path).exists(), f"../shared/data/{path} is missing")
    return DATA / path


def program(name):
    return require(shutil.which(name), f"{name} is not on PATH")
