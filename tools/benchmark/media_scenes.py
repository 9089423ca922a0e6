"""A plume of smoke and a foggy room, as Mitsuba's XML. `python -m tools.benchmark.media_scenes FOLDER` writes them."""

import struct
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

BOUNCES = 32
GRID_SIDE = 128


def noise(random: np.random.Generator, slope: float) -> NDArray[np.float64]:
    """Of unit deviation, with amplitudes that fall as that power of the frequency."""
    shape = (GRID_SIDE,) * 3
    z, y, x = np.meshgrid(*[np.fft.fftfreq(GRID_SIDE)] * 2, np.fft.rfftfreq(GRID_SIDE), indexing="ij", sparse=True)
    amplitudes = (x**2 + y**2 + z**2 + (3 / GRID_SIDE) ** 2) ** (-slope / 2)
    field = np.fft.irfftn(np.fft.rfftn(random.standard_normal(shape)) * amplitudes, shape, (0, 1, 2))
    return np.asarray(field / field.std())


def plume() -> NDArray[np.float32]:
    """Densities from 0 to 1, indexed [z][y][x]: a column that widens upwards, with a ragged edge."""
    random = np.random.default_rng(1)
    z, y, x = np.meshgrid(*[(np.arange(GRID_SIDE) + 0.5) / GRID_SIDE] * 3, indexing="ij", sparse=True)
    from_axis = np.hypot(x - 0.5 - 0.06 * np.sin(7 * y), z - 0.5)
    radius = (0.08 + 0.32 * y) * np.sqrt(np.clip((0.95 - y) * 4, 0, 1))
    density = np.clip(12 * (radius * (1 + 0.25 * noise(random, 2.4)) - from_axis), 0, 1)
    return np.asarray(density * np.clip(0.55 + 0.25 * noise(random, 2), 0, 1), np.float32)


def scene(view: str, fov: float, in_sensor: str, elements: str) -> str:
    return f"""<scene version="3.0.0">
  <integrator type="volpath"><integer name="max_depth" value="{BOUNCES + 1}"/></integrator>
  {elements}
  <sensor type="perspective">
    <float name="fov" value="{fov}"/>
    <transform name="to_world"><lookat {view} up="0, 1, 0"/></transform>
    <film type="hdrfilm">
      <integer name="width" value="1920"/><integer name="height" value="1080"/><rfilter type="box"/>
    </film>
    {in_sensor}
  </sensor>
</scene>
"""


def shape(kind: str, transform: str, inside: str) -> str:
    return f'<shape type="{kind}"><transform name="to_world">{transform}</transform>{inside}</shape>\n  '


def matte(color: str) -> str:
    return f'<bsdf type="twosided"><bsdf type="diffuse"><rgb name="reflectance" value="{color}"/></bsdf></bsdf>'


def smoke() -> str:
    """On a floor, under a sun and a sky."""
    elements = """<medium type="heterogeneous" id="smoke">
    <volume name="sigma_t" type="gridvolume">
      <string name="filename" value="plume.vol"/>
      <transform name="to_world"><scale value="2"/><translate x="-1" y="0.01" z="-1"/></transform>
    </volume>
    <float name="scale" value="30"/><float name="albedo" value="0.9"/>
    <phase type="hg"><float name="g" value="0.3"/></phase>
  </medium>
  <emitter type="constant"><rgb name="radiance" value="0.15, 0.22, 0.35"/></emitter>
  <emitter type="directional">
    <vector name="direction" value="1, -1, -0.5"/><rgb name="irradiance" value="4, 3.6, 3"/>
  </emitter>
  """
    elements += shape("cube", '<translate y="1.01"/>', '<bsdf type="null"/><ref name="interior" id="smoke"/>')
    elements += shape("rectangle", '<scale value="20"/><rotate x="1" angle="-90"/>', matte("0.3, 0.27, 0.24"))
    return scene('origin="0, 1.3, 3.4" target="0, 0.95, 0"', 60, "", elements)


def foggy_room() -> str:
    """A closed room with four pillars, lit by two small lamps."""
    elements = """<medium type="homogeneous" id="fog">
    <float name="sigma_t" value="0.15"/><float name="albedo" value="0.9"/>
    <phase type="hg"><float name="g" value="0.5"/></phase>
  </medium>
  """
    elements += shape("cube", '<scale x="4" y="1.5" z="4"/><translate y="1.5"/>', matte("0.5, 0.48, 0.45"))
    for x, z in ((-1.5, -1.5), (1.5, -1.5), (-1.5, 0.8), (1.5, 0.8)):
        pillar = f'<scale x="0.2" y="1.6" z="0.2"/><translate x="{x}" y="1.5" z="{z}"/>'
        elements += shape("cube", pillar, matte("0.6, 0.3, 0.2"))
    for x, z, radiance in ((-2.2, -2.4, "160, 120, 70"), (0.6, 0, "40, 55, 80")):
        lamp = f'<scale value="0.2"/><rotate x="1" angle="90"/><translate x="{x}" y="2.9" z="{z}"/>'
        elements += shape(
            "rectangle", lamp, f'<emitter type="area"><rgb name="radiance" value="{radiance}"/></emitter>'
        )
    return scene('origin="0.4, 1.5, 3.8" target="-0.3, 1.6, 0"', 85, '<ref name="medium" id="fog"/>', elements)


def write_all(folder: Path) -> dict[str, Path]:
    folder.mkdir(parents=True, exist_ok=True)
    header = struct.pack("<4s5i6f", b"VOL\3", 1, GRID_SIDE, GRID_SIDE, GRID_SIDE, 1, 0, 0, 0, 1, 1, 1)
    (folder / "plume.vol").write_bytes(header + plume().astype("<f4").tobytes())
    files = {}
    for name, text in {"smoke": smoke(), "foggy-room": foggy_room()}.items():
        files[name] = folder / f"{name}.xml"
        files[name].write_text(text)
    return files


if __name__ == "__main__":
    for file in write_all(Path(sys.argv[1])).values():
        print(file)
