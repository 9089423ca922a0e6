"""Writes small Mitsuba scenes with media and sphere lights into a folder, for compare_imports.py."""

import struct
import sys
from pathlib import Path

import numpy as np

STAGE = """<scene version="3.0.0">
  <integrator type="volpathmis"><integer name="max_depth" value="24"/></integrator>
  <medium type="homogeneous" id="grey">
    <float name="sigma_t" value="2"/><phase type="hg"><float name="g" value="-0.4"/></phase>
  </medium>
  <medium type="homogeneous" id="coloured">
    <rgb name="sigma_t" value="0.1, 0.4, 1"/><float name="scale" value="4"/><rgb name="albedo" value="0.9, 0.6, 0.8"/>
  </medium>
  <medium type="heterogeneous" id="grid">
    <float name="scale" value="6"/><phase type="hg"><float name="g" value="0.6"/></phase>
    <volume type="gridvolume" name="sigma_t"><string name="filename" value="density.vol"/>{box}</volume>
    <volume type="gridvolume" name="albedo"><string name="filename" value="albedo.vol"/>{box}</volume>
  </medium>
  <medium type="heterogeneous" id="fog">
    <float name="scale" value="0.15"/>
    <volume type="constvolume" name="sigma_t">
      <transform name="to_world"><translate value="-0.5"/><scale value="8"/></transform>
    </volume>
  </medium>
  <sensor type="perspective">
    <float name="fov" value="45"/>
    <transform name="to_world"><lookat origin="2, 2, 5" target="0, 0, 0" up="0, 1, 0"/></transform>
    <film type="hdrfilm">
      <integer name="width" value="48"/><integer name="height" value="48"/><rfilter type="box"/>
    </film>
    {around}
  </sensor>
  <shape type="rectangle">
    <transform name="to_world"><scale value="3"/><rotate x="1" angle="-90"/><translate y="-1.05"/></transform>
  </shape>
  {elements}
</scene>
"""
BOX = '<transform name="to_world"><scale value="2"/><translate value="-1"/></transform>'
SKY = '<emitter type="constant"><rgb name="radiance" value="0.5"/></emitter>'
SUN = '<emitter type="directional"><vector name="direction" value="1, -2, -1"/></emitter>'
POINT = '<emitter type="point"><point name="position" value="0, 0.3, 0"/></emitter>'
LAMP = """<shape type="sphere"><point name="center" value="-1.2, 1.6, 0"/><float name="radius" value="0.4"/>
    <bsdf type="diffuse"/><emitter type="area"><rgb name="radiance" value="5"/></emitter></shape>"""
COPPER = """<shape type="sphere"><bsdf type="conductor">
    <rgb name="eta" value="0.2, 0.92, 1.1"/><rgb name="k" value="3.9, 2.45, 2.14"/></bsdf></shape>"""
ICE = """<shape type="sphere"><float name="radius" value="0.7"/>
    <bsdf type="dielectric"><float name="int_ior" value="2"/><string name="ext_ior" value="bk7"/></bsdf>
    <ref name="exterior" id="grey"/></shape>"""


def cube(bsdf: str, inside: str, outside: str = "") -> str:
    exterior = f'<ref name="exterior" id="{outside}"/>' if outside else ""
    return f'<shape type="cube"><bsdf type="{bsdf}"/><ref name="interior" id="{inside}"/>{exterior}</shape>'


CASES = {
    "homogeneous": SKY + SUN + cube("null", "grey"),
    "coloured": SKY + SUN + cube("null", "coloured"),
    "grid": SKY + SUN + cube("null", "grid"),
    "lamp-inside": POINT + cube("null", "grey"),
    "in-glass": SKY + cube("dielectric", "coloured"),
    "glass-in-glass": SKY + cube("dielectric", "grey") + ICE,
    "sphere-light": LAMP + '<shape type="cube"/>',
    "copper": SKY + COPPER,
    "fog": LAMP + SUN + cube("null", "grid", "fog"),
}


def main() -> None:
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(1)
    for name, values in {"density": random.random((5, 4, 3, 1)) ** 3, "albedo": random.random((2, 3, 2, 3))}.items():
        z, y, x, channels = values.shape
        header = struct.pack("<4s5i6f", b"VOL\3", 1, x, y, z, channels, 0, 0, 0, 1, 1, 1)
        (folder / f"{name}.vol").write_bytes(header + values.astype("<f4").tobytes())
    for name, elements in CASES.items():
        around = '<ref id="fog"/>' if name == "fog" else ""
        (folder / f"{name}.xml").write_text(STAGE.format(box=BOX, around=around, elements=elements))


if __name__ == "__main__":
    main()
