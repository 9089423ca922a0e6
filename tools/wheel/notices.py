"""`python -m tools.wheel.notices TREE [PACKAGE...]` gathers the licence notices of all that an installed tree holds.

They come from the conda packages of the environment that runs this. PACKAGE names a further one that is compiled in.
"""

import json
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

ENVIRONMENT = Path(sys.prefix)

# Packages whose code is compiled in, from headers or a static library.
COMPILED_IN = [
    "cli11",
    "cpp-httplib",
    "cuda-cccl_linux-64",
    "cuda-cudart-static",
    "libboost-headers",
    "nlohmann_json",
    "tomlplusplus",
    "xxhash",
]


def gather_notices(libraries: Sequence[str], compiled_in: Sequence[str], folder: Path) -> None:
    """Gives each package a folder of its notices, and lists them all in README.txt."""
    packages = {}
    for file in sorted(ENVIRONMENT.glob("conda-meta/*.json")):
        package = json.loads(file.read_text())
        packages[package["name"]] = package
    owners = {file: name for name, package in packages.items() for file in package["files"]}
    names = {*COMPILED_IN, *compiled_in}
    for library in libraries:
        if not library.startswith("libwarpath"):
            names.add(owners[str((ENVIRONMENT / "lib" / library).resolve().relative_to(ENVIRONMENT.resolve()))])

    lines = ["warpath holds code of these conda-forge packages. Each has its notices in the folder of its name.", ""]
    for name in sorted(names):
        package = packages[name]
        unpacked = Path(package["extracted_package_dir"])
        found = [path for path in (unpacked / "info/licenses", unpacked / "share/licenses") if path.is_dir()]
        if not found:
            sys.exit(f"{unpacked} holds no licence of {name}; if it was cleaned away, remove {ENVIRONMENT}")
        for path in found:
            shutil.copytree(path, folder / name, dirs_exist_ok=True)
        lines.append(f"{name} {package['version']}: {package['license']}")
    (folder / "README.txt").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    tree = Path(sys.argv[1])
    gather_notices([file.name for file in tree.glob("lib/warpath/*")], sys.argv[2:], tree / "share/licenses/warpath")
