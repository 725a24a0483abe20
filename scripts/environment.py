"""Create the checkout's .venv with pinned versions, using nothing but Python. Run alone, it adds the tools too."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PINS = ROOT / "constraints.txt"


def install(extras: str) -> None:
    """Install the project with these extras, unless that was done here for the same requirements."""
    if sys.version_info < (3, 11):  # noqa: UP036 - this runs before any installer has checked
        sys.exit("Campaign needs Python 3.11 or later.")
    wanted = hashlib.sha256(bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes() + PINS.read_bytes()).hexdigest()
    stamp = VENV / "installed"
    if stamp.exists() and stamp.read_text().startswith(wanted + extras.rstrip("]")):  # "[dev,more]" covers "[dev]"
        return
    print("Setting up .venv; this takes a minute or two, once.", file=sys.stderr)
    pip = [str(PROGRAMS / "python"), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    steps = (
        [sys.executable, "-m", "venv", str(VENV)],
        [*pip, "-c", PINS.name, "-e", f".{extras}"],
        [sys.executable, "-m", "compileall", "-q", "campaign"],  # as installing a wheel would
    )
    for step in steps:
        if subprocess.call(step, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=sys.stderr):
            sys.exit("Setting up .venv failed; the lines above say why.")
    stamp.write_text(wanted + extras)


def run(program: str, arguments: list[str], extras: str = "") -> None:
    """Become one of the environment's programs, with the others on the PATH."""
    install(extras)
    os.environ["PATH"] = f"{PROGRAMS}{os.pathsep}{os.environ.get('PATH', '')}"
    command = [str(PROGRAMS / program), *arguments]
    if os.name == "nt":  # there, exec returns to the shell while the program still runs
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


if __name__ == "__main__":
    install("[dev]")
