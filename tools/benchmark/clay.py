"""The clay workload: a scene's geometry alone, matte grey, double-sided and flat-shaded, under one point light."""

from dataclasses import dataclass
from pathlib import Path

from tools.benchmark.glb import Gltf, write_changed


@dataclass(frozen=True)
class ClayView:
    eye: str
    target: str
    fov: float
    light: tuple[float, float, float]
    intensity: float

    def options(self) -> list[str]:
        return [f"--eye={self.eye}", f"--target={self.target}", f"--fov={self.fov}", "--env=0,0,0"]


VIEWS = {
    "sponza": ClayView("-120,20,-4", "100,40,-4", 60, (-37.34964, 85.47592, -4), 6754.92),
    "conference": ClayView("-520,380,330", "600,110,-350", 50, (-184.75327, 474.73731, 126.45734), 336820.2),
    "sibenik": ClayView("-17,-11.5,0", "10,-8,0", 60, (-6.414206, -3.45629, 0), 89.4899),
    "staircase": ClayView("0,1.6,1.3", "-0.3,1.9,-2.5", 60, (-0.204576, 3.590734, -1.291295), 6.4146),
}


def turn_to_clay(gltf: Gltf, view: ClayView) -> None:
    emissive = {i for i, material in enumerate(gltf["materials"]) if max(material.get("emissiveFactor", [0])) > 0}
    for mesh in gltf["meshes"]:
        mesh["primitives"] = [part for part in mesh["primitives"] if part.get("material") not in emissive]
        for part in mesh["primitives"]:
            part.update(material=0, attributes={"POSITION": part["attributes"]["POSITION"]})
    lambert = {"pbrMetallicRoughness": {"baseColorFactor": [0.7, 0.7, 0.7, 1], "metallicFactor": 0}}
    gltf["materials"] = [
        lambert | {"doubleSided": True, "extensions": {"KHR_materials_specular": {"specularFactor": 0}}}
    ]

    gltf["extensionsUsed"] = ["KHR_materials_specular", "KHR_lights_punctual"]
    gltf["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": view.intensity}]}}
    gltf["scenes"][gltf.get("scene", 0)]["nodes"].append(len(gltf["nodes"]))
    gltf["nodes"].append({"translation": view.light, "extensions": {"KHR_lights_punctual": {"light": 0}}})


def write_clay(source: Path, view: ClayView, target: Path) -> Path:
    return write_changed(source, lambda gltf: turn_to_clay(gltf, view), target)
