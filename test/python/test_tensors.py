"""Sharing frames with numpy, PyTorch, JAX and CuPy."""

import gc
import os
import unittest
from collections.abc import Callable
from typing import Any

import numpy as np

import warpath as wp
from support import DEVICE, FRONT, HAS_GPU, Case, optional, renderer_of, square

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # else JAX takes most of the GPU

needs_gpu = unittest.skipUnless(HAS_GPU, "there is no GPU")
LARGE = FRONT.resized((256, 256))[[0] * 8]
HALF_A_SECOND = 1_000_000_000  # cycles, about


def address_of(tensor: wp.Tensor) -> int:
    return tensor._core.address()


class Sharing(Case):
    def check(
        self,
        take: Callable[[Any], Any],
        address: Callable[[Any], int],
        to_host: Callable[[Any], Any],
        device: str = DEVICE,
    ) -> None:
        """Each type is shared with no copy, and outlives later renders, its tensor and its renderer."""
        renderer = wp.Renderer(square(), device)
        frames = renderer.render(FRONT + FRONT, gbuffer=["depth", "triangle"])
        expected = {name: np.array(tensor) for name, tensor in frames.items()}
        taken = {name: take(tensor) for name, tensor in frames.items()}
        self.assertEqual([address(each) for each in taken.values()], [address_of(each) for each in frames.values()])
        del frames
        other = wp.Cameras.look_at((1, 1, 1), size=(16, 16))[[0, 0]]
        renderer.render(other, gbuffer=["depth", "triangle"])
        del renderer
        gc.collect()
        wp.Renderer(square(), device).render(other, gbuffer=["depth", "triangle"])
        for name, array in taken.items():
            self.assertEqual(to_host(array).dtype, expected[name].dtype)
            self.assert_same(to_host(array), expected[name])

    def test_numpy_on_the_cpu(self) -> None:
        for take in (np.from_dlpack, np.asarray):
            self.check(take, lambda array: array.ctypes.data, np.asarray, "cpu")

    def test_pytorch(self) -> None:
        torch = optional("torch")
        self.check(torch.from_dlpack, lambda tensor: tensor.data_ptr(), lambda tensor: tensor.cpu().numpy())
        self.assertEqual(str(torch.from_dlpack(renderer_of(square()).render(FRONT)["rgba"]).device), DEVICE)

    def test_jax(self) -> None:
        jax = optional("jax")
        self.check(jax.numpy.from_dlpack, lambda array: array.unsafe_buffer_pointer(), np.asarray)

    @needs_gpu
    def test_cupy(self) -> None:
        cupy = optional("cupy")
        for take in (cupy.from_dlpack, cupy.asarray):
            self.check(take, lambda array: array.data.ptr, cupy.asnumpy)

    def test_both_versions_of_dlpack_and_a_copy_are_given(self) -> None:
        tensor = renderer_of(square()).render(FRONT)["radiance"]
        self.assertIn('"dltensor"', repr(tensor.__dlpack__()))
        self.assertIn('"dltensor_versioned"', repr(tensor.__dlpack__(max_version=(1, 1))))
        self.assertIn("dltensor", repr(tensor.__dlpack__(dl_device=(1, 0), copy=True)))
        self.assertNotEqual(np.array(tensor).ctypes.data, address_of(tensor))
        self.assertRaises(BufferError, tensor.__dlpack__, dl_device=(2, 99))

    def test_dropped_frames_give_their_memory_back(self) -> None:
        renderer = renderer_of(square(), max_memory=200_000_000)
        for _ in range(30):  # 250 MB in all
            renderer.render(LARGE, 1, max_bounces=0)["radiance"].__dlpack__()

    def test_pytorchs_tensors_serve_as_arguments(self) -> None:
        torch = optional("torch")
        poses = torch.tensor(FRONT.world_to_camera(), device=DEVICE, requires_grad=True)
        self.assert_near(wp.Cameras.opencv(torch.eye(3), poses, (4, 4)).world_to_camera(), FRONT.world_to_camera())
        self.assert_same(wp.Texture(torch.full((1, 1), 0.5, dtype=torch.bfloat16)).image, [[[0.5, 0.5, 0.5, 1]]])

    def test_jaxs_arrays_serve_as_arguments(self) -> None:
        jnp = optional("jax").numpy
        self.assert_same(wp.Texture(jnp.full((1, 1), 0.5, jnp.bfloat16)).image, [[[0.5, 0.5, 0.5, 1]]])

    @needs_gpu
    def test_cupys_arrays_serve_as_arguments(self) -> None:
        self.assert_same(wp.Texture(optional("cupy").full((1, 1), 0.5)).image, [[[0.5, 0.5, 0.5, 1]]])


class Filling(Case):
    def test_the_callers_array_is_filled(self) -> None:
        renderer = wp.Renderer(square(), "cpu")
        buffer = np.full((3, 16, 16), -1, np.float32)
        frames = renderer.render(FRONT, gbuffer="depth", out={"depth": buffer[1:2]})
        self.assertEqual(set(frames), {"radiance", "rgba"})
        self.assert_same(buffer[1:2], renderer.render(FRONT, gbuffer="depth")["depth"])
        self.assert_same(buffer[::2], -1)

        def fill(array: Any, name: str = "depth") -> Callable[[], object]:
            return lambda: renderer.render(FRONT, gbuffer="depth", out={name: array})

        self.assert_refused(
            {
                "depth": fill(buffer),
                "float32": fill(np.zeros((1, 16, 16))),
                "not contiguous": fill(buffer[:1].transpose(0, 2, 1)),
                "writable": fill(np.broadcast_to(buffer[:1], (1, 16, 16))),
                "'normal' is none of": fill(buffer[:1], "normal"),
                "out: give a dictionary": lambda: renderer.render(FRONT, out=buffer),  # type: ignore[arg-type]
            }
        )


@needs_gpu
class Streams(Case):
    def test_a_frame_is_complete_on_any_stream(self) -> None:
        torch = optional("torch")
        renderer = renderer_of(square())
        with torch.cuda.stream(torch.cuda.Stream()):
            for seed in range(10):
                tensor = renderer.render(LARGE, 8, seed)["radiance"]
                at_once = torch.from_dlpack(tensor).clone()
                torch.cuda.synchronize()
                self.assert_same(at_once.cpu().numpy(), tensor.numpy())

    def test_a_dropped_frame_is_not_reused_under_a_queued_kernel(self) -> None:
        torch = optional("torch")
        renderer = renderer_of(square())
        expected = renderer.render(LARGE, 1)["radiance"].numpy()
        for stream in (torch.cuda.default_stream(), torch.cuda.Stream()):
            with torch.cuda.stream(stream):
                frame = torch.from_dlpack(renderer.render(LARGE, 1)["radiance"])
                late = frame.clone()
                torch.cuda._sleep(HALF_A_SECOND)
                late.copy_(frame)
                del frame
                for seed in range(1, 4):
                    renderer.render(LARGE, 1, 100 * seed)
                self.assert_same(late.cpu().numpy(), expected)

    def test_the_callers_tensor_is_filled_after_its_queued_work(self) -> None:
        torch = optional("torch")
        renderer = renderer_of(square())
        expected = renderer.render(LARGE, 1)["radiance"].numpy()
        for stream in (torch.cuda.default_stream(), torch.cuda.Stream()):
            with torch.cuda.stream(stream):
                own = torch.zeros(expected.shape, device=DEVICE)
                torch.cuda._sleep(HALF_A_SECOND)
                own.fill_(-1)
                renderer.render(LARGE, 1, out={"radiance": own})
                self.assert_same(own.cpu().numpy(), expected)
        self.assertRaises(ValueError, renderer.render, LARGE, 1, out={"radiance": expected})

    def test_a_gpu_that_pytorch_has_filled_is_an_error_until_it_is_freed(self) -> None:
        torch = optional("torch")
        renderer = renderer_of(square())
        cameras = wp.Cameras.sphere(64, (1024, 1024))
        hoard = torch.empty(torch.cuda.mem_get_info()[0] - 2**28, dtype=torch.uint8, device=DEVICE)
        try:
            self.assertRaisesRegex(wp.Error, "bytes", renderer.render, cameras, 1)
        finally:
            del hoard
            torch.cuda.empty_cache()
        self.assertEqual(len(renderer.render(cameras[:2], 1)["radiance"]), 2)
