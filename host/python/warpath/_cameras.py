"""Batches of calibrated cameras."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arguments as check
from . import _core
from ._scene import Scene


class Cameras:
    """A batch of calibrated cameras, which never changes. It can be indexed, sliced and pickled; `+` joins two.

    Matrices multiply column vectors, and every convention is right-handed. "opencv" axes look along +Z with +Y down,
    and "opengl" axes along -Z with +Y up. Pixel centres lie at +0.5. Sizes are (width, height). Where a method takes
    several batches, a single matrix serves every camera.
    """

    def __init__(self, core: _core.Cameras) -> None:
        if not isinstance(core, _core.Cameras):
            raise ValueError("make Cameras with Cameras.opencv, opengl, look_at, sphere, load or from_scene")
        self._core = core

    @staticmethod
    def opencv(
        K: ArrayLike, world_to_camera: ArrayLike, size: Sequence[int], *, distortion: ArrayLike | None = None
    ) -> "Cameras":
        """From calibration matrices, [3,3] or [B,3,3], and poses, [4,4], [3,4] or batches of them.

        `distortion` is [N] or [B,N], with the first N of OpenCV's k1, k2, p1, p2, k3, k4, k5 and k6. OpenCV's own
        calibration puts pixel centres at whole numbers: add 0.5 to its cx and cy.
        """
        return calibrated(K, "world_to_camera", world_to_camera, size, distortion, "opencv")

    @staticmethod
    def from_camera_to_world(
        K: ArrayLike, camera_to_world: ArrayLike, size: Sequence[int], *, axes: str, distortion: ArrayLike | None = None
    ) -> "Cameras":
        """As `opencv`, from the inverse poses. NeRF's and Blender's have `axes="opengl"`."""
        return calibrated(K, "camera_to_world", camera_to_world, size, distortion, axes)

    @staticmethod
    def opengl(projection: ArrayLike, view: ArrayLike, size: Sequence[int]) -> "Cameras":
        """From perspective or orthographic projections and world-to-camera matrices, each [4,4] or [B,4,4].

        The projection's near and far planes are not used.
        """
        projections = check.floats("projection", projection, (4, 4), ("B", 4, 4)).reshape(-1, 4, 4)
        projections, views = check.same_count(projection=projections, view=check.matrices("view", view))
        return Cameras(_core.cameras_from_opengl(projections, views, check.frame_size(size)))

    @staticmethod
    def look_at(
        eye: ArrayLike,
        target: ArrayLike = (0, 0, 0),
        up: ArrayLike = (0, 1, 0),
        *,
        size: Sequence[int] = (512, 512),
        fov: float = 40,
    ) -> "Cameras":
        """From points and a direction, each [3] or [B,3]. `fov` is the whole vertical angle, in degrees."""
        given = {"eye": eye, "target": target, "up": up}
        eyes, targets, ups = check.same_count(
            **{name: check.floats(name, value, (3,), ("B", 3)).reshape(-1, 3) for name, value in given.items()}
        )
        ahead = unit(targets - eyes, "target: it is at the eye")
        right = unit(np.cross(ahead, unit(ups, "up: it is zero")), "up: it lies along the view", least=1e-6)
        width, height = check.frame_size(size)
        focal = height / 2 / math.tan(math.radians(check.number("fov", fov, 1e-6, 179.999)) / 2)
        poses = np.stack([right, np.cross(ahead, right), ahead, eyes], axis=-1)
        K = np.array([[focal, 0, width / 2], [0, focal, height / 2], [0, 0, 1]])
        return Cameras.from_camera_to_world(K, poses, size, axes="opencv")

    @staticmethod
    def sphere(
        count: int = 24,
        size: Sequence[int] = (512, 512),
        *,
        fov: float = 40,
        pattern: str = "fibonacci",
        seed: int = 0,
        elevation: Sequence[float] = (-90, 90),
        center: ArrayLike = (0, 0, 0),
        distance: float | None = None,
        radius: float = math.sqrt(3) / 2,
    ) -> "Cameras":
        """Cameras that look at `center` from around it, with +Y up.

        `pattern` is "fibonacci" (evenly spread), "random" (from `seed`) or "ring" (half way between the two
        elevations). Angles are in degrees. Without a `distance`, each is as near as it can be while it sees a whole
        ball of `radius`. The default ball holds any normalised scene.
        """
        return Cameras(
            _core.cameras_on_sphere(
                check.whole("count", count, 1, 1 << 20),
                check.text("pattern", pattern),
                check.whole("seed", seed, 0, (1 << 64) - 1),
                check.floats("elevation", elevation, (2,), low=-90, high=90).tolist(),
                check.triple("center", center),
                None if distance is None else check.number("distance", distance),
                check.number("radius", radius),
                check.frame_size(size),
                check.number("fov", fov),
            )
        )

    @staticmethod
    def load(path: check.Path, size: Sequence[int] | None = None) -> "Cameras":
        """Reads a transforms.json, or a COLMAP text model: its folder, its cameras.txt or its images.txt.

        A transforms.json that has no `w` and `h` takes `size`, or the size of its first image. The image counts first
        if the file's intrinsics are in pixels.
        """
        return Cameras(_core.load_poses(check.path("path", path), None if size is None else check.frame_size(size)))

    @staticmethod
    def from_scene(scene: Scene, size: Sequence[int]) -> "Cameras":
        """The cameras of the scene's file, with their clipping planes. There may be none."""
        return Cameras(
            _core.cameras_of_scene(check.instance_of("scene", scene, Scene)._still(), check.frame_size(size))
        )

    def resized(self, size: Sequence[int]) -> "Cameras":
        """The same views at another size, with their intrinsics scaled."""
        return Cameras(self._core.resized(check.frame_size(size)))

    @property
    def sizes(self) -> NDArray[np.int64]:
        """[B,2]: each camera's width and height."""
        return self._core.intrinsics()[:, :2].astype(np.int64)

    @property
    def K(self) -> NDArray[np.float64]:
        """[B,3,3]. An orthographic camera's fx and fy are in pixels for each unit of length."""
        matrices = np.tile(np.eye(3), (len(self), 1, 1))
        matrices[:, [0, 1, 0, 1], [0, 1, 2, 2]] = self._core.intrinsics()[:, 2:6]
        return matrices

    @property
    def orthographic(self) -> NDArray[np.bool_]:
        """[B]: whether each camera's rays are parallel."""
        return self._core.intrinsics()[:, 6] > 0

    @property
    def distortion(self) -> NDArray[np.float64]:
        """[B,8]: k1, k2, p1, p2, k3, k4, k5 and k6."""
        return self._core.intrinsics()[:, 7:]

    @property
    def names(self) -> tuple[str, ...]:
        """Of cameras from a pose file, each one's image."""
        return self._core.names()

    def world_to_camera(self, axes: str = "opencv") -> NDArray[np.float64]:
        """[B,4,4]."""
        return self._core.poses(False, check.text("axes", axes))

    def camera_to_world(self, axes: str = "opencv") -> NDArray[np.float64]:
        """[B,4,4]. With `axes="opengl"`, these are the `transform_matrix` of a transforms.json."""
        return self._core.poses(True, check.text("axes", axes))

    def __len__(self) -> int:
        return len(self._core)

    def __getitem__(self, index: int | slice | Sequence[int] | NDArray[Any]) -> "Cameras":
        """A batch, also for one index."""
        chosen = range(len(self))[index] if isinstance(index, int | slice) else np.arange(len(self))[index]
        return Cameras(self._core.select(np.array(chosen, np.int64).ravel()))

    def __add__(self, other: "Cameras") -> "Cameras":
        return Cameras(self._core.joined(check.instance_of("other", other, Cameras)._core))

    def __getstate__(self) -> dict[str, Any]:
        return {"cameras": self._core.state()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._core = _core.cameras_from_state(state["cameras"])

    def __repr__(self) -> str:
        return f"<warpath.Cameras of {len(self)} views>"


def unit(vectors: NDArray[Any], fault: str, least: float = 0) -> NDArray[Any]:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    if (lengths <= least).any():
        raise ValueError(f"{fault}, in camera {np.argmin(lengths)}")
    return np.asarray(vectors / lengths)


def calibrated(
    K: ArrayLike, pose_name: str, pose: ArrayLike, size: Sequence[int], distortion: ArrayLike | None, axes: str
) -> Cameras:
    given = np.atleast_2d(check.floats("distortion", () if distortion is None else distortion, ("N",), ("B", "N")))
    if len(given) > 1 and given.shape[1] == 1:  # OpenCV also writes one camera's coefficients as a column
        count = len(given)
        raise ValueError(
            f"distortion: [{count},1] is ambiguous; give [{count}] for one lens, or [{count},2] for {count}"
        )
    if given[:, 8:].any():
        raise ValueError("distortion: only k1, k2, p1, p2, k3, k4, k5 and k6 may differ from 0")
    coefficients = np.zeros((len(given), 8))
    coefficients[:, : given.shape[1]] = given[:, :8]
    batches = {"K": check.floats("K", K, (3, 3), ("B", 3, 3)).reshape(-1, 3, 3)}
    ks, poses, coefficients = check.same_count(
        **batches, **{pose_name: check.matrices(pose_name, pose)}, distortion=coefficients
    )
    to_world = pose_name == "camera_to_world"
    axes = check.text("axes", axes)
    return Cameras(_core.cameras_from_opencv(ks, poses, coefficients, check.frame_size(size), to_world, axes))
