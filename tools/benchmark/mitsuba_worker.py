"""Runs Mitsuba 3 for the benchmark. Each setup has a process of its own, so that all can compile at the same time."""

import functools
import os
import xml.etree.ElementTree as xml
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import drjit  # type: ignore[import-not-found]
import mitsuba  # type: ignore[import-not-found]
import numpy as np

from tools.benchmark.noise import Pixels

mitsuba.set_variant("scalar_rgb")


@dataclass(frozen=True)
class Setup:
    exported: Path
    variant: str
    sampler: str
    roulette_depth: int
    samples: int
    integrator: str


@dataclass(frozen=True)
class Timing:
    pixels: Pixels
    seconds: float


def read_exr(file: Path) -> Pixels:
    return np.array(dict(mitsuba.Bitmap(str(file)).split())["<root>"], dtype=np.float32)


def mean_of(radiance: xml.Element) -> float:
    if (file := radiance.find("string[@name='filename']")) is not None:
        return float(np.array(mitsuba.Bitmap(file.attrib["value"])).mean())
    return float(np.mean([float(word) for word in radiance.attrib["value"].replace(",", " ").split()]))


def weight_lights_by_power(root: xml.Element) -> None:
    """Mitsuba would choose every emitter equally often. The area lights keep their share, and divide it by power."""
    powers = {}
    for shape in root.iterfind("shape[emitter]"):
        [emitter], [file] = shape.findall("emitter"), shape.findall("string[@name='filename']")
        [radiance] = emitter.findall("*[@name='radiance']")
        area = mitsuba.load_dict({"type": "ply", "filename": file.attrib["value"]}).surface_area()
        powers[emitter] = area * mean_of(radiance)
    for emitter, power in powers.items():
        xml.SubElement(emitter, "float", name="sampling_weight", value=str(power * len(powers) / sum(powers.values())))


@functools.cache
def load(setup: Setup) -> Any:  # noqa: ANN401
    """The export is written to agree with warpath, and is changed here to be fast."""
    root = xml.parse(setup.exported).getroot()
    for integrator in root.iter("integrator"):
        integrator.set("type", setup.integrator)
        xml.SubElement(integrator, "integer", name="rr_depth", value=str(setup.roulette_depth))
    for sampler in root.iter("sampler"):
        sampler.set("type", setup.sampler)
    for texture in root.findall(".//texture[@type='bitmap']"):
        xml.SubElement(texture, "string", name="format", value="uint8")
    os.chdir(setup.exported.parent)
    weight_lights_by_power(root)
    mitsuba.set_variant(setup.variant)
    return mitsuba.load_string(xml.tostring(root, encoding="unicode"))


def render(setup: Setup, seed: int) -> Timing:
    """The time is that inside Dr.Jit's launches, from CUDA events: tracing and compiling are left out."""
    scene = load(setup)
    drjit.sync_thread()
    drjit.kernel_history_clear()
    with drjit.scoped_set_flag(drjit.JitFlag.KernelHistory):
        image = scene.integrator().render(scene, seed=seed, spp=setup.samples)
        drjit.eval(image)
        drjit.sync_thread()
    milliseconds = sum(launch["execution_time"] for launch in drjit.kernel_history())
    return Timing(np.array(image, dtype=np.float32), milliseconds / 1000)
