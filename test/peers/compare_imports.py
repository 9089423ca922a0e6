"""Renders Mitsuba's scene files in both programs, and prints what `compare` finds. See docs/pbrt-and-mitsuba.md."""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

import mitsuba  # type: ignore[import-not-found]
import numpy as np

ROOT = Path(__file__).resolve().parents[2]
SEEDS = 4


def compare(warpath: Path, file: Path, folder: Path, samples: int) -> str:
    try:
        scene = mitsuba.load_file(str(file))
    except RuntimeError as error:
        return f"Mitsuba cannot load it: {error}"
    width, height = scene.sensors()[0].film().crop_size()
    spp = max(2, samples // (width * height))
    references = [str(folder / f"{file.stem}-mitsuba-{seed}.exr") for seed in range(SEEDS)]
    for seed, reference in enumerate(references):
        pixels = np.array(mitsuba.render(scene, spp=spp, seed=seed))
        mitsuba.Bitmap(pixels[..., :3].copy()).write(reference)

    ours = str(folder / f"{file.stem}.exr")
    for words in (["render", str(file), "-o", ours, f"--spp={SEEDS * spp}"], ["compare", ours, *references]):
        done = subprocess.run([warpath.resolve(), *words, "--json", "--quiet"], capture_output=True, text=True)
        # Status 1 is a verdict of `compare`.
        if done.returncode not in (0, 1):
            return done.stderr.strip()
    report = json.loads(done.stdout)
    return f"{width}x{height}, {SEEDS * spp} spp, mean ratio {report['mean_ratio']}, {report['verdict']}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--warpath", type=Path, default=ROOT / "build/warpath")
    parser.add_argument("--keep", type=Path, help="an existing folder for the images")
    parser.add_argument("--samples", type=int, default=100_000, help="of each seed, over the whole image")
    arguments = parser.parse_args()
    mitsuba.set_variant("scalar_rgb")
    mitsuba.set_log_level(mitsuba.LogLevel.Error)
    with tempfile.TemporaryDirectory() as scratch:
        for file in arguments.files:
            result = compare(arguments.warpath, file, arguments.keep or Path(scratch), arguments.samples)
            print(f"{file.stem}: {result}", flush=True)


if __name__ == "__main__":
    main()
