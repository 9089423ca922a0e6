"""A small glTF 2.0 writer. Angles are in degrees, and a thing that is aimed looks along its own -Z."""

import base64
import json
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .images import png
from .shapes import Array, Point, Shape, panel, unit

type Json = dict[str, Any]

REPEAT, CLAMP, MIRROR = 10497, 33071, 33648
NEAREST, LINEAR = 9728, 9729
COMPONENT_TYPES = {"uint16": 5123, "uint32": 5125, "float32": 5126}
VERTEX_BUFFER, INDEX_BUFFER = 34962, 34963


def at(position: Point, turn: float = 0, tilt: float = 0, scale: float = 1) -> Array:
    """Scales, tilts about X, turns about Y, then moves."""
    cosine, sine = np.cos(np.radians([turn, tilt])), np.sin(np.radians([turn, tilt]))
    about_y = np.array([[cosine[0], 0, sine[0]], [0, 1, 0], [-sine[0], 0, cosine[0]]])
    about_x = np.array([[1, 0, 0], [0, cosine[1], -sine[1]], [0, sine[1], cosine[1]]])
    return np.vstack([np.column_stack([scale * about_y @ about_x, position]), (0, 0, 0, 1)])


def aimed(position: Point, target: Point) -> Array:
    x, y, z = unit(np.subtract(position, target))
    return at(position, np.degrees(np.arctan2(x, z)), -np.degrees(np.arcsin(y)))


def material(color: Sequence[float], metallic: float = 0, roughness: float = 0.5, **extensions: Json) -> Json:
    """The colour is RGB or RGBA. Each further keyword names a KHR_materials extension."""
    factors = {"baseColorFactor": [*color, 1][:4], "metallicFactor": metallic, "roughnessFactor": roughness}
    named = {f"KHR_materials_{name}": values for name, values in extensions.items()}
    return {"pbrMetallicRoughness": factors} | ({"extensions": named} if named else {})


def lambert(color: Sequence[float], **extensions: Json) -> Json:
    return material(color, 0, 1, specular={"specularFactor": 0}, **extensions)


def emitter(color: Point, strength: float) -> Json:
    return lambert((0, 0, 0), emissive_strength={"emissiveStrength": strength}) | {"emissiveFactor": color}


def glass(roughness: float = 0, ior: float = 1.5, tint: Point = (1, 1, 1), distance: float = 1) -> Json:
    """A solid in which white light has become `tint` after that distance."""
    volume = {"thicknessFactor": 1, "attenuationColor": tint, "attenuationDistance": distance}
    return material((1, 1, 1), 0, roughness, transmission={"transmissionFactor": 1}, ior={"ior": ior}, volume=volume)


def painted(base: Json, texture: Json) -> Json:
    return base | {"pbrMetallicRoughness": base["pbrMetallicRoughness"] | {"baseColorTexture": texture}}


def data_uri(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


class Document:
    def __init__(self) -> None:
        self._lists: defaultdict[str, list[Json]] = defaultdict(list)
        self._buffer = bytearray()
        self._images: dict[str, bytes] = {}
        self._lights: list[Json] = []
        self._variants: list[str] = []

    def texture(self, name: str, texels: Array, wrap: int = REPEAT, nearest: bool = False) -> Json:
        """Returns what a material's texture slot holds. The texels are stored as they are: colours are sRGB."""
        self._images[name] = png(texels)
        sampler = self._append("samplers", {"wrapS": wrap, "wrapT": wrap, "magFilter": NEAREST if nearest else LINEAR})
        return {"index": self._append("textures", {"source": list(self._images).index(name), "sampler": sampler})}

    def add(self, name: str, shape: Shape, surface: Json, *placements: Array) -> None:
        """Adds one mesh, and an instance of it at each placement."""
        given = {"POSITION": shape.positions, "NORMAL": shape.normals, "COLOR_0": shape.colors}
        if re.search("Texture|anisotropy", json.dumps(surface)):
            given["TEXCOORD_0"] = shape.uvs
        indices = shape.triangles.reshape(-1, 1).astype("<u2" if len(shape.positions) < 0xFFFF else "<u4")
        primitive = {
            "attributes": {
                key: self._accessor(values.astype("<f4"), VERTEX_BUFFER)
                for key, values in given.items()
                if values is not None
            },
            "indices": self._accessor(indices, INDEX_BUFFER),
            "material": self._append("materials", {"name": name} | surface),
        }
        mesh = self._append("meshes", {"name": name, "primitives": [primitive]})
        for placement in placements:
            self._node(placement, {"name": name, "mesh": mesh})

    def vary(self, variant: str, surface: Json) -> None:
        """Gives the last mesh another material in the variant of that name."""
        if variant not in self._variants:
            self._variants.append(variant)
        extensions = self._lists["meshes"][-1]["primitives"][0].setdefault("extensions", {})
        mapping = {"material": self._append("materials", surface), "variants": [self._variants.index(variant)]}
        extensions.setdefault("KHR_materials_variants", {"mappings": []})["mappings"].append(mapping)

    def soft_box(self, name: str, size: tuple[float, float], color: Point, strength: float, aim: Array) -> None:
        self.add(name, panel(*size), emitter(color, strength), aim @ at((0, 0, 0), turn=180))

    def light(self, light: Json, aim: Array) -> None:
        self._node(aim, {"extensions": {"KHR_lights_punctual": {"light": len(self._lights)}}})
        self._lights.append(light)

    def perspective(self, aim: Array, fov: float, aspect: float) -> None:
        self._camera(aim, "perspective", {"yfov": float(np.radians(fov)), "aspectRatio": aspect})

    def orthographic(self, aim: Array, height: float, aspect: float) -> None:
        self._camera(aim, "orthographic", {"xmag": aspect * height / 2, "ymag": height / 2, "zfar": 1000})

    def write(self, file: Path, embed: bool = True) -> None:
        """Unless `embed`, the buffer and the images go beside the file, under names that start with its own."""

        def store(suffix: str, kind: str, content: bytes) -> str:
            if embed:
                return data_uri(kind, content)
            file.with_name(file.stem + suffix).write_bytes(content)
            return file.stem + suffix

        root: Json = {"scene": 0, "scenes": [{"nodes": list(range(len(self._lists["nodes"])))}], **self._lists}
        if self._lights:
            root["extensions"] = {"KHR_lights_punctual": {"lights": self._lights}}
        if self._variants:
            variants = [{"name": name} for name in self._variants]
            root.setdefault("extensions", {})["KHR_materials_variants"] = {"variants": variants}
        root["extensionsUsed"] = sorted(set(re.findall(r"KHR_\w+", json.dumps(root))))
        root["images"] = [{"uri": store(f"-{name}.png", "image/png", image)} for name, image in self._images.items()]
        buffer = bytes(self._buffer)
        root["buffers"] = [{"byteLength": len(buffer), "uri": store(".bin", "application/octet-stream", buffer)}]

        # A line to each record keeps the file short, and its changes legible.
        members = ['"asset": {"version": "2.0", "generator": "warpath tools/scenes"}']
        for key, value in root.items():
            if not isinstance(value, list):
                members.append(f'"{key}": {json.dumps(value)}')
            elif value:
                members.append(f'"{key}": [\n  ' + ",\n  ".join(map(json.dumps, value)) + "\n]")
        file.write_text("{\n" + ",\n".join(members) + "\n}\n")

    def _append(self, key: str, record: Json) -> int:
        self._lists[key].append(record)
        return len(self._lists[key]) - 1

    def _node(self, placement: Array, record: Json) -> None:
        self._append("nodes", record | {"matrix": (np.round(placement.T, 7) + 0.0).ravel().tolist()})

    def _camera(self, aim: Array, kind: str, lens: Json) -> None:
        self._node(aim, {"camera": self._append("cameras", {"type": kind, kind: lens | {"znear": 0.01}})})

    def _accessor(self, values: NDArray[Any], target: int) -> int:
        view = {"buffer": 0, "byteOffset": len(self._buffer), "byteLength": values.nbytes, "target": target}
        self._buffer += values.tobytes() + bytes(-values.nbytes % 4)
        count, width = values.shape
        record = {
            "bufferView": self._append("bufferViews", view),
            "componentType": COMPONENT_TYPES[values.dtype.name],
            "count": count,
            "type": "SCALAR" if width == 1 else f"VEC{width}",
            "min": values.min(axis=0).tolist(),
            "max": values.max(axis=0).tolist(),
        }
        return self._append("accessors", record)
