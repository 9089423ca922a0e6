"""`warpath dataset` as a function."""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import _arguments as check
from ._core import Error

PROGRAM = Path(__file__).parent / "bin" / "warpath"

# What joins the numbers of these options; a comma joins those of any other.
SEPARATORS = {"size": "x", "shard": "/", "elevation": ":", "radius": ":", "fov": ":", "frames": ":"}
REPEATED = {"light"}


@dataclass(frozen=True)
class DatasetResult:
    """What a run did, with the counts of its own shard. An earlier run had finished the `skipped` assets."""

    assets: int
    rendered: int
    skipped: int
    failed: int
    suspect: int
    seconds: float
    trace_seconds: float
    manifest: Path
    contact_sheet: Path
    notes: tuple[str, ...]

    def records(self) -> Iterator[dict[str, Any]]:
        """The manifest's lines, also those of other shards and runs."""
        with self.manifest.open(encoding="utf-8") as lines:
            yield from map(json.loads, lines)


def _word(value: object) -> str:
    """None is the open end of a range."""
    return "" if value is None else os.fspath(value) if isinstance(value, os.PathLike) else str(value)


def _options(name: str, value: object) -> list[str]:
    if name in ("help", "json", "quiet", "version"):
        raise ValueError(f"{name}: dataset() has no such argument")
    flag = "--" + name.replace("_", "-")
    if value is None:
        return []
    if isinstance(value, bool):
        return [f"{flag}={str(value).lower()}"]
    parts = [_word(part) for part in check.listed(value)]
    if name in REPEATED:
        return [f"{flag}={part}" for part in parts]
    return [f"{flag}={SEPARATORS.get(name, ',').join(parts)}"] if parts else []


def _with_argument_names(message: str) -> str:
    message = message.replace("; see `warpath dataset --help`", "; see help(warpath.dataset)")
    message = re.sub(r"(?<!\S)-o\b", "`output`", message)
    return re.sub(r"(?<!\S)(?<!\./run )--([a-z][a-z-]*)", lambda flag: f"`{flag[1].replace('-', '_')}`", message)


def _run(command: list[str], text: bytes, progress: bool) -> bytes:
    """Returns the program's standard output."""
    errors = []
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as printed:
        given.write(text)
        given.seek(0)
        with subprocess.Popen(command, stdin=given, stdout=printed, stderr=subprocess.PIPE, errors="replace") as run:
            try:
                for line in map(_with_argument_names, run.stderr or ()):
                    if line.startswith("error: "):
                        errors.append(line.removeprefix("error: ").strip())
                    elif progress:
                        sys.stderr.write(line)
            except BaseException:
                run.terminate()
                run.wait()
                raise
        if run.returncode not in (0, 1):
            message = "; ".join(errors) or f"the run was stopped (status {run.returncode}); call it again for the rest"
            raise ValueError(message) if run.returncode == 2 else Error(message)
        printed.seek(0)
        return printed.read()


def dataset(
    inputs: check.Path | Sequence[check.Path], output: check.Path, *, progress: bool = True, **options: object
) -> DatasetResult:
    """Renders models, folders of them or .txt files of their paths to training data, as `warpath dataset` does.

    Each option of that command is an argument, with _ for -: `views=12, size=(256, 256), gbuffer=["depth"],
    radius=(1.5, 2), frames=(0, None), shard=(0, 4), preset="trellis", save_mesh=True`. `warpath dataset --help` lists
    them all. `progress` shows the rate, and each failure.

    An asset that fails raises nothing: see the result's `failed` and `records()`. After Ctrl-C or any other stop, the
    same call does the rest. The work is done in other processes, so this one needs no GPU context.
    """
    if isinstance(inputs, str | os.PathLike):
        named, paths = check.path("inputs", inputs), []
    else:
        named, paths = "-", [check.path("inputs", each) for each in check.listed(inputs)]
    if any("\n" in path or "\r" in path for path in paths):
        raise ValueError("inputs: a path holds a line break; give its folder instead")
    words = [word for name, value in options.items() for word in _options(name, value)]
    folder = check.path("output", output)
    command = [str(PROGRAM), "dataset", f"--output={folder}", "--json", "--stop-with-parent"]
    report = json.loads(_run([*command, *words, "--", named], os.fsencode("\n".join(paths)), progress))
    del report["cancelled"]
    # JSON cannot hold a folder whose name is not UTF-8.
    files = {name: Path(folder, Path(report[name]).name) for name in ("manifest", "contact_sheet")}
    return DatasetResult(**report | files | {"notes": tuple(map(_with_argument_names, report["notes"]))})
