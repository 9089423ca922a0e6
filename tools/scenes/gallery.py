"""Renders the pictures of docs/materials.md: `python3 -m tools.scenes.gallery build/warpath`."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from .images import repacked
from .showcases import Showcase, showcases


def render(showcase: Showcase, command: list[str], scenes: Path, picture: Path) -> int:
    """Writes the scene into `scenes`, and returns the exit status of the `command` that renders it."""
    scene = f"{showcase.name}.gltf"
    showcase.scene.write(scenes / scene)
    for name, content in showcase.files.items():
        (scenes / name).write_bytes(content)
    return subprocess.run([*command, scene, *showcase.options, "-o", picture], cwd=scenes, check=False).returncode


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="Any other option goes to `warpath render`.", allow_abbrev=False
    )
    parser.add_argument("program", type=Path, help="the warpath program; give it first")
    parser.add_argument("--out", type=Path, default=Path(__file__).parents[2] / "docs/images", help="for the pictures")
    parser.add_argument("--scenes", type=Path, help="keep the scenes in this folder")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="render only these pictures")
    parser.add_argument("--size", default="600x200")
    parser.add_argument("--spp", default="16384")
    arguments, further = parser.parse_known_args()
    if not arguments.program.is_file():
        parser.error(f"{arguments.program} is not a file; build it with ./run build")
    known = {showcase.name: showcase for showcase in showcases()}
    names = arguments.only or list(known)
    if unknown := set(names) - set(known):
        parser.error(f"no picture is called {', '.join(sorted(unknown))}; choose from {', '.join(known)}")

    command = [str(arguments.program.resolve()), "render", "--size", arguments.size, "--spp", arguments.spp]
    command += ["--exposure", "0.7", "--quiet", *further]
    with tempfile.TemporaryDirectory() as temporary:
        scenes = arguments.scenes or Path(temporary)
        for folder in (scenes, arguments.out):
            folder.mkdir(parents=True, exist_ok=True)
        for name in names:
            picture = arguments.out.resolve() / f"{name}.png"
            if status := render(known[name], command, scenes, picture):
                return status
            picture.write_bytes(repacked(picture.read_bytes()))
    return 0


if __name__ == "__main__":
    sys.exit(main())
