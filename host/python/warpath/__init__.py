"""A GPU path tracer: calibrated cameras in, tensors and exact ground truth out.

import warpath as wp

renderer = wp.Renderer(wp.load("chair.glb").normalized())
frames = renderer.render(wp.Cameras.sphere(24, size=(256, 256)), spp=16, gbuffer=["depth"])
torch.from_dlpack(frames["radiance"])  # [24,256,256,4], on the rendering device

A wrong argument raises ValueError, and any other failure raises Error.
"""

from . import _core
from ._cameras import Cameras
from ._core import Error
from ._dataset import DatasetResult, dataset
from ._images import Comparison, Image, compare, read_exr, read_png, write_exr, write_png
from ._lights import Light
from ._materials import Material, Texture
from ._media import Medium
from ._renderer import Renderer
from ._scene import Clip, Mesh, RenderSetup, Scene, load
from ._tensor import Tensor

__version__: str = _core.build.partition("+")[0]
__all__ = [
    "Cameras",
    "Clip",
    "Comparison",
    "DatasetResult",
    "Error",
    "Image",
    "Light",
    "Material",
    "Medium",
    "Mesh",
    "RenderSetup",
    "Renderer",
    "Scene",
    "Tensor",
    "Texture",
    "compare",
    "dataset",
    "load",
    "read_exr",
    "read_png",
    "write_exr",
    "write_png",
]
