"""A renderer's materials, once they may differ from its scene's."""

from collections.abc import Mapping
from dataclasses import dataclass

from . import _core
from ._materials import Material, bitmaps_of, textures_of, to_core
from ._scene import Scene


@dataclass(frozen=True)
class MaterialTable:
    """The materials, the binding's copy of each, and the index of each bitmap to which those refer."""

    materials: tuple[Material, ...]
    core: list[_core.Material]
    bitmaps: dict[_core.Bitmap, int]

    @staticmethod
    def of(scene: Scene) -> "MaterialTable":
        bitmaps = {bitmap: index for index, bitmap in enumerate(scene._bitmaps)}
        return MaterialTable(scene.materials, scene._core.materials(), bitmaps)

    def replaced(self, given: Mapping[int, Material], scene: Scene) -> "MaterialTable":
        """The result has the very same `bitmaps` unless a texture has changed."""
        materials = tuple(given.get(index, old) for index, old in enumerate(self.materials))
        changed = [index for index, material in given.items() if material is not self.materials[index]]
        same_textures = all(textures_of(materials[index]) == textures_of(self.materials[index]) for index in changed)
        bitmaps = self.bitmaps if same_textures else bitmaps_of(materials)
        core = list(self.core)
        for index in changed if same_textures else range(len(materials)):
            core[index] = to_core(materials[index], bitmaps, scene.media)
        scene._core.require_attributes({index: core[index] for index in changed})
        return MaterialTable(materials, core, bitmaps)
