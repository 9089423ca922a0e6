"""Renders the same scenes in warpath and in Mitsuba 3, and fails unless they agree. See docs/peers.md."""

import argparse
import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import exact_scene
import mitsuba  # type: ignore[import-not-found]
import numpy as np
from agreement import MEAN_TOLERANCE, Estimate, Pixels, measure
from cases import CASES, CORNELL_BOX, Case, sky_map

ROOT = Path(__file__).resolve().parents[2]
SEEDS = 16
PLANTED_GAIN = 1 + 4 * MEAN_TOLERANCE


@dataclass(frozen=True)
class Run:
    warpath: Path
    scenes: Path | None
    size: str
    spp: int
    variant: str
    keep_normals: bool
    keep: Path | None
    cases: list[str]


def call_warpath(run: Run, *arguments: object) -> str:
    done = subprocess.run([run.warpath, *map(str, arguments), "--json", "--quiet"], capture_output=True, text=True)
    # Status 1 is a verdict of `compare`.
    if done.returncode not in (0, 1):
        sys.exit(done.stderr.strip() or f"{run.warpath} ended with status {done.returncode}")
    return done.stdout


def source_of(run: Run, case: Case) -> Path:
    if case.scene == CORNELL_BOX:
        return ROOT / "assets" / f"{CORNELL_BOX}.gltf"
    if run.scenes is None:
        sys.exit(f"{case.name} needs {case.scene}/{case.scene}.glb; give its folder with --scenes")
    return run.scenes / case.scene / f"{case.scene}.glb"


def prepare(run: Run, case: Case, folder: Path) -> list[object]:
    """Writes the case's scene and sky, and returns the arguments that `render` and `export` share."""
    document, chunks = exact_scene.read(source_of(run, case))
    exact_scene.make_exact(document, case.kinds, run.keep_normals)
    if case.point_light or case.sky_rotation is not None:
        exact_scene.put_out_emitters(document)
    if case.point_light:
        exact_scene.add_point_light(document, *case.point_light)
    exact_scene.write(folder / "scene.glb", document, chunks)

    arguments: list[object] = [folder / "scene.glb", "--size", run.size, "--single-scatter", *case.options.split()]
    if case.sky_rotation is not None:
        mitsuba.Bitmap(sky_map().astype(np.float32)).write(str(folder / "sky.exr"))
        arguments += ["--env", folder / "sky.exr", "--env-rotate", case.sky_rotation]
    return arguments


def read_channels(file: Path, prefix: str = "") -> Pixels:
    layers = dict(mitsuba.Bitmap(str(file)).split())
    return np.array(layers[prefix or "<root>"], dtype=np.float64)


def check(run: Run, case: Case, folder: Path) -> bool:
    folder.mkdir(parents=True, exist_ok=True)
    arguments = prepare(run, case, folder)
    ours = folder / "warpath.exr"
    call_warpath(run, "render", *arguments, "--spp", run.spp, "-o", ours)
    exported = json.loads(call_warpath(run, "export", *arguments, "--spp", run.spp // SEEDS, "--to", "mitsuba", folder))

    scene = mitsuba.load_file(exported["file"])
    theirs = [folder / f"mitsuba-{seed}.exr" for seed in range(SEEDS)]
    for seed, file in enumerate(theirs):
        mitsuba.Bitmap(mitsuba.render(scene, seed=seed)).write(str(file))

    test = Estimate(read_channels(ours), read_channels(ours, "MeanVariance"))
    reference = Estimate.of_seeds([read_channels(file) for file in theirs])
    result = measure(test, reference)
    if result.holds and any(
        measure(wrong, reference).holds for wrong in (test.scaled(PLANTED_GAIN), test.upside_down())
    ):
        sys.exit(f"{case.name}: a brighter or an upturned image passes too; raise --spp or --size")
    verdict = json.loads(call_warpath(run, "compare", ours, *theirs, "--no-flip"))["verdict"]
    print(
        f"| `{case.name}` | {result.difference:+.2%} ± {result.error:.2%} | {result.worst_tile:.1f} of "
        f"{result.tile_limit:.1f} | {result.tile_noise:.2%} | {'yes' if result.holds else 'NO'} | {verdict} |",
        flush=True,
    )
    return result.holds


def parse_arguments() -> Run:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(case.name for case in CASES))
    parser.add_argument("--warpath", type=Path, default=ROOT / "build" / "warpath", help="the program")
    parser.add_argument("--scenes", type=Path, help="holds NAME/NAME.glb; without it, only the box is rendered")
    parser.add_argument("--size", default="96x64")
    parser.add_argument("--spp", type=int, default=1024, help=f"in each renderer; a multiple of {SEEDS}")
    parser.add_argument("--variant", default="scalar_rgb", help="Mitsuba's")
    parser.add_argument("--keep-normals", action="store_true", help="shade smoothly, which the two do differently")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the scenes and images here")
    run = Run(**vars(parser.parse_args()))
    if unknown := set(run.cases) - {case.name for case in CASES}:
        parser.error(f"there is no case {', '.join(sorted(unknown))}")
    if run.spp < SEEDS or run.spp % SEEDS:
        parser.error(f"--spp must be a positive multiple of {SEEDS}")
    return run


def main() -> int:
    run = parse_arguments()
    names = run.cases or [case.name for case in CASES if run.scenes or case.scene == CORNELL_BOX]
    cases = [case for case in CASES if case.name in names]
    for file in [run.warpath, *(source_of(run, case) for case in cases)]:
        if not file.is_file():
            sys.exit(f"{file}: there is no such file; check --warpath and --scenes")
    mitsuba.set_variant(run.variant)
    print("| Case | Mean, against Mitsuba's | Worst tile | Noise of a tile | Agrees | `warpath compare` |")
    print("| --- | --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        results = [check(run, case, (run.keep or Path(scratch)) / case.name) for case in cases]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
