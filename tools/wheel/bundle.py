"""`python -m tools.wheel.bundle BUILD PACKAGE NOTICES` puts the library, its dependencies and the program in a wheel.

A Python process may already hold another C++ runtime, TBB or libpng, older or newer, and perhaps in the global scope.
So each bundled library gets a name of its own, and so does every symbol that it defines: the loader can then neither
take another's library for ours nor bind a symbol across the two. Only glibc and its unwinder, libgcc_s, are shared.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools.wheel.notices import gather_notices

TOOLS = Path(sys.prefix) / "bin"
BINUTILS = "x86_64-conda-linux-gnu-"

# What manylinux_2_28 promises: libraries, and the latest version of their symbols.
SYSTEM_LIBRARIES = re.compile(r"ld-linux-x86-64\.so\.2|lib(c|m|dl|rt|pthread|gcc_s)\.so\.\d")
SYSTEM_VERSIONS = {"GLIBC": (2, 28), "GCC": (7, 0, 0)}

# The bundled C++ runtime's symbol versions are renamed too, or auditwheel would take them for needs of the system's.
CXX_VERSIONS = re.compile(rb"\0(GLIBCXX|CXXABI)_\d")

# The library finds NVRTC where pip installs it, beside the package.
LIBRARY_PATH = "$ORIGIN:$ORIGIN/../../nvidia/cu13/lib:$ORIGIN/../../nvidia/cuda_nvrtc/lib"


def call(tool: str, *arguments: object) -> str:
    return subprocess.run([TOOLS / tool, *map(str, arguments)], check=True, text=True, stdout=subprocess.PIPE).stdout


def needed_by(file: Path) -> list[str]:
    return [name for name in call("patchelf", "--print-needed", file).split() if not SYSTEM_LIBRARIES.fullmatch(name)]


def private_name(library: str) -> str:
    return library.replace(".so", "-warpath.so", 1)


def copy_libraries(users: list[Path], tree: Path, folder: Path) -> dict[str, Path]:
    """Copies all that `users` load from the installed tree. Returns the copies by their first names."""
    copies: dict[str, Path] = {}
    pending = [name for user in users for name in needed_by(user)]
    for name in pending:
        if name not in copies:
            source = tree / "lib" / (name if name.startswith("libwarpath.") else f"warpath/{name}")
            copies[name] = shutil.copyfile(source, folder / private_name(name))
            pending += needed_by(source)
    return copies


def symbols_of(file: Path) -> tuple[set[str], set[str]]:
    """Those that it defines, and those that it takes from the system."""
    defined, taken = set(), set()
    for line in call(BINUTILS + "nm", "--dynamic", "--portability", file).splitlines():
        versioned, kind = line.split()[:2]
        name = versioned.partition("@")[0]
        version = re.search(r"@(GLIBC|GCC)_([\d.]+)$", versioned)
        if version:
            if tuple(map(int, version[2].split("."))) > SYSTEM_VERSIONS[version[1]]:
                sys.exit(f"{file.name} needs {versioned}, which manylinux_2_28 lacks; build with ./run's compilers")
            taken.add(name)
        elif kind not in "UwvA":
            defined.add(name)
    return defined, taken


def bundle(build: Path, package: Path, notices: Path, scratch: Path) -> None:
    tree = scratch / "tree"
    call("cmake", "--install", build, "--prefix", tree)
    call("cmake", "--install", build, "--prefix", package, "--component", "wheel")
    (package / "lib").mkdir()
    module, program = next(package.glob("_core.*.so")), package / "bin/warpath"
    libraries = copy_libraries([module, program], tree, package / "lib")
    gather_notices(list(libraries), ["nanobind"], notices)

    symbols = {file: symbols_of(file) for file in [module, program, *libraries.values()]}
    hidden = set().union(*(symbols[file][0] for file in libraries.values()))
    hidden -= set().union(*(taken for _, taken in symbols.values()))
    renames = scratch / "renames.txt"
    renames.write_text("".join(f"{name} {name}.warpath\n" for name in sorted(hidden)))

    def hide(file: Path) -> None:
        call(BINUTILS + "strip", "--strip-unneeded", file)
        file.write_bytes(CXX_VERSIONS.sub(lambda name: name[0].lower(), file.read_bytes()))
        call("patchelf", "--rename-dynamic-symbols", renames, file)
        edits = [word for name in needed_by(file) for word in ("--replace-needed", name, private_name(name))]
        if edits:
            call("patchelf", *edits, file)
        if file not in (module, program):
            call("patchelf", "--set-soname", file.name, file)
        path = {module: "$ORIGIN/lib", program: "$ORIGIN/../lib"}.get(file, LIBRARY_PATH)
        call("patchelf", "--set-rpath", path, file)

    with ThreadPoolExecutor() as threads:
        list(threads.map(hide, symbols))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        bundle(Path(sys.argv[1]), Path(sys.argv[2]), Path(sys.argv[3]), Path(temporary))
