"""The wheel as it is installed: its files, its command, and its libraries beside others."""

import ast
import importlib.metadata
import inspect
import re
import subprocess
import sys
from pathlib import Path

import warpath as wp
from support import CHECKOUT, Case, optional
from warpath import _core

PACKAGE = Path(wp.__file__).parent

# It loads a file through Assimp, catches an error from the library, and traces on TBB's threads.
USE = """
from support import *
scene = wp.load(ring_glb())
Path("a.dae").write_text("<COLLADA")
try:
    wp.load("a.dae")
except wp.Error:
    print(wp.Renderer(scene, "cpu").render_images(FRONT, 2)[0].pixel_hash)
"""


class Package(Case):
    def test_it_is_a_manylinux_wheel_that_needs_only_numpy(self) -> None:
        self.assertFalse(PACKAGE.is_relative_to(CHECKOUT))
        wheel = importlib.metadata.distribution("warpath")
        self.assertRegex(wheel.read_text("WHEEL") or "", r"Tag: cp\d+-\w+-manylinux_2_28_x86_64")
        self.assertEqual([need for need in wheel.requires or [] if "extra" not in need], ["numpy>=1.23"])
        self.assertEqual(wheel.version, wp.__version__)

    def test_it_carries_the_notices_of_its_dependencies(self) -> None:
        files = [file for file in importlib.metadata.files("warpath") or [] if "licenses" in file.parts]
        packages = {file.parts[2] for file in files}
        self.assertLessEqual({"assimp", "cuda-cudart-static", "libstdcxx", "nanobind", "openexr", "tbb"}, packages)
        self.assertTrue(all(file.read_binary() for file in files))

    def test_it_takes_only_the_c_library_from_the_system(self) -> None:
        for file in (_core.__file__, PACKAGE / "bin/warpath"):
            found = re.findall(r"=> (/.*) \(", self.call("ldd", file))
            foreign = {Path(path).name.partition(".")[0] for path in found if not path.startswith(str(PACKAGE))}
            self.assertLessEqual(foreign, {"libc", "libm", "libdl", "librt", "libpthread", "libgcc_s"})

    def test_no_symbol_is_bound_to_or_from_another_cxx_runtime(self) -> None:
        code = "import ctypes; ctypes.CDLL('libstdc++.so.6', ctypes.RTLD_GLOBAL); import warpath"
        command = ["env", "LD_DEBUG=bindings", "LD_BIND_NOW=1", sys.executable, "-c", code]
        log = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=True).stderr
        bindings = set(re.findall(r"binding file (.+) \[0\] to (.+) \[0\]", log))
        ours = str(PACKAGE) + "/"
        self.assertTrue(any("libstdc++-warpath" in owner for _, owner in bindings))
        self.assertEqual(
            [
                user
                for user, owner in bindings
                if owner.startswith(ours) and not user.startswith(ours) and "python" not in Path(user).name
            ],
            [],
        )
        owners = {Path(owner).name for user, owner in bindings if user.startswith(ours) and not owner.startswith(ours)}
        system = r"(lib)?python.*|ld-.*|lib(c|m|dl|rt|pthread|gcc_s)[.-].*"
        self.assertEqual([owner for owner in owners if not re.fullmatch(system, owner)], [])

    def check_import_orders(self, others: str) -> None:
        before = self.python(f"import {others}, warpath" + USE)
        self.assertRegex(before, "^[0-9a-f]{16}$")
        self.assertEqual(self.python(f"import warpath, {others}" + USE), before)

    def test_it_works_before_and_after_pycolmap(self) -> None:
        optional("pycolmap")  # which bundles many of the same libraries
        self.check_import_orders("numpy, pycolmap")

    def test_it_works_before_and_after_pytorch(self) -> None:
        optional("torch")
        self.check_import_orders("numpy, torch")

    def test_it_brings_the_command(self) -> None:
        self.assertEqual(self.call("warpath", "--version").strip(), f"warpath {_core.build}")
        failed = subprocess.run(["warpath", "info", "absent.glb"], cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(failed.returncode, 2)
        self.assertIn("absent.glb", failed.stderr)

    def test_the_stub_declares_what_the_binding_has(self) -> None:
        self.assertTrue((PACKAGE / "py.typed").exists())
        stub = ast.parse((PACKAGE / "_core.pyi").read_text())
        declared = {node.name: node for node in stub.body if isinstance(node, ast.ClassDef | ast.FunctionDef)}
        self.assertEqual(set(declared), {name for name, value in vars(_core).items() if callable(value)})
        for name, node in declared.items():
            if isinstance(node, ast.ClassDef):
                methods = {each.name for each in node.body if isinstance(each, ast.FunctionDef)} - {"__len__"}
                self.assertEqual(methods, {each for each in vars(getattr(_core, name)) if each[0] != "_"}, name)

    def test_every_public_name_has_a_docstring(self) -> None:
        for name in wp.__all__:
            value = getattr(wp, name)
            self.assertTrue(value.__doc__, name)
            for member, each in vars(value).items():
                if member[0] != "_" and (inspect.isroutine(each) or isinstance(each, property)):
                    self.assertTrue(getattr(value, member).__doc__, f"{name}.{member}")
