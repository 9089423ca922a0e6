"""Rewrites a glTF scene so that it holds only what warpath and Mitsuba both state exactly."""

import json
import struct
from collections.abc import Mapping
from enum import Enum, auto
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Vector = tuple[float, float, float]

CONDUCTOR_ALPHA = 0.1


class Kind(Enum):
    LAMBERT = auto()
    GLASS = auto()
    MIRROR = auto()
    CONDUCTOR = auto()


def read(file: Path) -> tuple[Json, bytes]:
    """The document and the chunks after it. A .gltf must embed its buffers and images."""
    contents = file.read_bytes()
    if not contents.startswith(b"glTF"):
        return json.loads(contents), b""
    end = 20 + int.from_bytes(contents[12:16], "little")
    return json.loads(contents[20:end]), contents[end:]


def write(file: Path, document: Json, chunks: bytes) -> None:
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    body = struct.pack("<I4s", len(text), b"JSON") + text + chunks
    file.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body)


def exact_material(material: Json, kind: Kind) -> Json:
    """Keeps the colour and its texture (but for a mirror), the alpha and the emission."""
    old = material.get("pbrMetallicRoughness", {})
    colour = {key: old[key] for key in ("baseColorFactor", "baseColorTexture") if key in old and kind != Kind.MIRROR}
    extensions = {key: value for key, value in material.get("extensions", {}).items() if "emissive" in key}
    if kind == Kind.LAMBERT:
        extensions["KHR_materials_specular"] = {"specularFactor": 0}
    if kind == Kind.GLASS:
        extensions["KHR_materials_transmission"] = {"transmissionFactor": 1}
        extensions["KHR_materials_volume"] = {"thicknessFactor": 1}
    lobe = {
        "metallicFactor": int(kind in (Kind.MIRROR, Kind.CONDUCTOR)),
        "roughnessFactor": CONDUCTOR_ALPHA**0.5 if kind == Kind.CONDUCTOR else 0,
    }
    kept = ("name", "alphaMode", "alphaCutoff", "doubleSided", "emissiveFactor")
    return {key: material[key] for key in kept if key in material} | {
        "pbrMetallicRoughness": colour | lobe,
        "extensions": extensions,
    }


def make_exact(document: Json, kinds: Mapping[str, Kind], keep_normals: bool) -> None:
    """Materials that `kinds` does not name become Lambertian."""
    if missing := set(kinds) - {material.get("name") for material in document["materials"]}:
        raise ValueError(f"the scene has no material named {', '.join(sorted(missing))}")
    document["materials"] = [
        exact_material(old, kinds.get(old.get("name"), Kind.LAMBERT)) for old in document["materials"]
    ]
    document["extensionsUsed"] = sorted({name for material in document["materials"] for name in material["extensions"]})
    if not keep_normals:
        for mesh in document["meshes"]:
            for primitive in mesh["primitives"]:
                primitive["attributes"].pop("NORMAL", None)
                primitive["attributes"].pop("TANGENT", None)


def put_out_emitters(document: Json) -> None:
    for material in document["materials"]:
        material.pop("emissiveFactor", None)


def add_point_light(document: Json, position: Vector, intensity: float) -> None:
    name = "KHR_lights_punctual"
    document["extensionsUsed"].append(name)
    document["extensions"] = {name: {"lights": [{"type": "point", "color": [1, 0.8, 0.6], "intensity": intensity}]}}
    document["scenes"][document.get("scene", 0)]["nodes"].append(len(document["nodes"]))
    document["nodes"].append({"translation": position, "extensions": {name: {"light": 0}}})
