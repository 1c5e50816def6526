"""Check that the requirements in pyproject.toml give a working product. It needs uv on the PATH.

  platforms   resolve them, wheels only, for each system; nothing is installed
  lowest      run the tests with every requirement at its floor
  newest      run the tests with the newest versions that are allowed
  packages    install the wheel and a git URL with no extras, and use each

Words after `--` go to pytest. On Linux, set UV_TORCH_BACKEND=cpu to avoid torch's CUDA build.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
OLDEST_PYTHON, NEWEST_PYTHON = "3.11", "3.15"
NEWEST_PYTHON_WITH_CONSTRAINTS = "3.14"
OLDEST_MACOS, OLDEST_MACOS_FOR_NEW_TORCH = "12.0", "14.0"
USER_EXTRAS = ("ax", "dask", "md")
# Each system's name in uv, and whether docs/install.md says that it can install the product.
PLATFORMS = {
    "Windows, x86-64": ("x86_64-pc-windows-msvc", True),
    "Windows, Arm": ("aarch64-pc-windows-msvc", False),
    "macOS, Arm": ("aarch64-apple-darwin", True),
    "macOS, Intel": ("x86_64-apple-darwin", False),
    "Linux, x86-64": ("x86_64-manylinux_2_28", True),
    "Linux, Arm": ("aarch64-manylinux_2_28", True),
}
# Without PYTHONPATH, which could put the checkout in the place of what was installed.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


def run(*command: str | Path) -> None:
    """Run a command in the checkout, and exit with its code if it fails."""
    print("$", *command, flush=True)
    if code := subprocess.run(command, cwd=ROOT, env=ENVIRONMENT).returncode:
        sys.exit(code)


def resolve(*options: str) -> dict[str, str]:
    """The version of each package that uv picks from wheels. Raises LookupError if none fit."""
    command = ["uv", "pip", "compile", "pyproject.toml", "--only-binary", ":all:", *options]
    needs_new_torch = "-c" in options or NEWEST_PYTHON in options
    macos = OLDEST_MACOS_FOR_NEW_TORCH if needs_new_torch else OLDEST_MACOS
    environment = ENVIRONMENT | {"MACOSX_DEPLOYMENT_TARGET": macos}
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, encoding="utf-8")
    if "No solution found" in done.stderr:
        raise LookupError(" ".join(done.stderr.split()))
    if done.returncode:
        sys.exit(done.stderr)
    return dict(re.findall(r"(?m)^([\w-]+)==(\S+)", done.stdout))


def check_platforms() -> None:
    """Print what the test extra resolves to on each system, and fail on any surprise."""
    cases = [
        (OLDEST_PYTHON, []),
        (NEWEST_PYTHON, []),
        (OLDEST_PYTHON, ["-c", "constraints.txt"]),
        (NEWEST_PYTHON_WITH_CONSTRAINTS, ["-c", "constraints.txt"]),
    ]
    surprises = []
    for system, (platform, is_supported) in PLATFORMS.items():
        for python, constraints in cases:
            case = f"{system:16} Python {python} {' '.join(constraints):18}"
            target = "--python-platform", platform, "--python-version", python
            try:
                versions = resolve("--extra", "test", *target, *constraints)
            except LookupError as error:
                print(case, "does not resolve")
                if is_supported:
                    surprises.append(f"{case} {error}")
                continue
            print(case, f"torch {versions['torch']}, lammps {versions.get('lammps', 'left out')}")
            if not is_supported:
                surprises.append(f"{case} resolves, so docs/install.md is out of date")
            if versions.get("mpich") == "0.0.0":
                surprises.append(f"{case} takes the empty placeholder of mpich")
    if surprises:
        sys.exit("\n".join(surprises))


def check_floors_are_reached(versions: dict[str, str]) -> None:
    """Fail if a requirement has no floor, or if its floor is not the version to be tested."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    requirements = list(project["dependencies"])
    for extra in USER_EXTRAS:
        requirements += project["optional-dependencies"][extra]
    for requirement in requirements:
        found = re.match(r"([\w.-]+)(?:\[\w+\])?>=([\d.]+)", requirement)
        if not found:
            sys.exit(f"{requirement} has no floor.")
        name, floor = found[1].replace(".", "-"), found[2]
        lowest = versions.get(name, floor)  # absent if a marker leaves it out here
        if not re.fullmatch(rf"{re.escape(floor)}(\.0)*(\+\w+)?", lowest):
            sys.exit(f"The lowest {name} that can be installed is {lowest}, not {floor}.")


def new_environment(folder: Path, python: str, *packages: str | Path) -> Path:
    """Make an environment that holds these packages, and return its folder of programs."""
    run("uv", "venv", "--quiet", "--python", python, folder)
    run("uv", "pip", "install", "--quiet", "--python", folder, *packages)
    return folder / ("Scripts" if os.name == "nt" else "bin")


def run_tests(folder: Path, python: str, pytest_words: list[str], *options: str | Path) -> None:
    """Install the checkout with its test extra, and run the tests there."""
    programs = new_environment(folder, python, *options, "--editable", ".[test]", "pip")
    run(programs / "python", "-m", "pytest", *pytest_words)


def check_lowest(scratch: Path, python: str, pytest_words: list[str]) -> None:
    """Test with our requirements at their floors. Theirs, and the test tools, are the newest."""
    extras = [f"--extra={extra}" for extra in USER_EXTRAS]
    versions = resolve(*extras, "--resolution", "lowest-direct", "--python", python)
    check_floors_are_reached(versions)
    pins = scratch / "lowest.txt"
    pins.write_text("".join(f"{name}=={v}\n" for name, v in versions.items()), encoding="utf-8")
    run_tests(scratch / "lowest", python, pytest_words, "-c", pins)


def check_packages(scratch: Path, python: str) -> None:
    """Use the product as installed from a wheel, then from the last commit by its git URL."""
    run("uv", "build", "--quiet", "--out-dir", scratch / "dist")
    (wheel,) = (scratch / "dist").glob("*.whl")
    for name, package in (("wheel", str(wheel)), ("git", f"git+{ROOT.as_uri()}")):
        programs = new_environment(scratch / name, python, package)
        run(sys.executable, ROOT / "scripts" / "try_installed.py", programs / "campaign")


def main() -> None:
    """Run the check that the command line names."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("check", choices=["platforms", "lowest", "newest", "packages"])
    parser.add_argument("--python", help="a version or a path, in place of the oldest or newest")
    own_words, pytest_words = sys.argv[1:], []
    if "--" in own_words:
        split = own_words.index("--")
        own_words, pytest_words = own_words[:split], own_words[split + 1 :]
    asked = parser.parse_args(own_words)
    if not shutil.which("uv"):
        sys.exit("This needs uv: pip install uv")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        if asked.check == "platforms":
            check_platforms()
        elif asked.check == "lowest":
            check_lowest(scratch, asked.python or OLDEST_PYTHON, pytest_words)
        elif asked.check == "newest":
            run_tests(scratch / "newest", asked.python or NEWEST_PYTHON, pytest_words, "--upgrade")
        else:
            check_packages(scratch, asked.python or NEWEST_PYTHON)


if __name__ == "__main__":
    main()
