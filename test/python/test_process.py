"""Threads, signals, fork and exit."""

import textwrap
import unittest
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import warpath as wp
from support import FRONT, HAS_GPU, Case, optional, renderer_of, ring_glb

SETUP = """
import os, signal, threading
from support import *
warnings.simplefilter("ignore")

def in_child(work):
    sys.stdout.flush()
    if os.fork() == 0:
        signal.alarm(60)
        try:
            print(work())
        except wp.Error as error:
            print(error)
        sys.exit()  # with every destructor
    assert os.wait()[1] == 0

def endless(renderer):
    renderer.render(FRONT.resized((1024, 1024)), spp=2**31)

def hash_of(renderer):
    return renderer.render_images(FRONT.resized((64, 64)), 4)[0].pixel_hash
"""


class Process(Case):
    def lines(self, code: str) -> list[str]:
        return self.python(SETUP + textwrap.dedent(code)).splitlines()

    def test_another_thread_runs_during_a_render_and_ctrl_c_stops_it(self) -> None:
        before, stopped, after = self.lines("""
            renderer = renderer_of(square())
            print(hash_of(renderer))
            signal.signal(signal.SIGINT, signal.default_int_handler)
            threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
            try:
                endless(renderer)
            except KeyboardInterrupt:
                print("stopped")
            print(hash_of(renderer))
        """)
        self.assertEqual((stopped, after), ("stopped", before))

    def test_a_signal_handler_may_drop_a_renderer_but_not_render(self) -> None:
        (message,) = self.lines("""
            renderers = [renderer_of(square()) for _ in range(2)]
            hash_of(renderers[1])
            def handle(*_):
                del renderers[1]
                hash_of(renderers[0])
            signal.signal(signal.SIGALRM, handle)
            signal.setitimer(signal.ITIMER_REAL, 0.5)
            try:
                endless(renderers[0])
            except wp.Error as error:
                print(error)
        """)
        self.assertIn("signal handler", message)

    def test_threads_share_a_device(self) -> None:
        data = ring_glb()
        shared = renderer_of(wp.load(data).normalized())

        def work(seed: int) -> Any:
            renderer = shared if seed % 2 else renderer_of(wp.load(data).normalized())
            return renderer.render(FRONT, 8, seed)["radiance"].numpy()[0]

        with ThreadPoolExecutor(4) as threads:
            self.assert_same(list(threads.map(work, range(24))), shared.render(FRONT[[0] * 24], 8)["radiance"])

    def test_the_interpreter_exits_while_daemon_threads_work(self) -> None:
        lines = self.lines("""
            def load_forever():
                while True:
                    wp.load(CORNELL_BOX)
            renderer = renderer_of(square())
            kept = renderer.render(FRONT)["radiance"].__dlpack__()
            for work in (lambda: endless(renderer), lambda: endless(renderer), load_forever):
                threading.Thread(target=work, daemon=True).start()
            threading.Event().wait(0.3)
            print("done")
        """)
        self.assertEqual(lines, ["done"])

    def test_a_forked_child_renders_on_the_cpu_with_a_renderer_of_its_own(self) -> None:
        parent, inherited, own, after = self.lines("""
            renderer = wp.Renderer(wp.load(STILL_LIFE), "cpu")
            print(hash_of(renderer))
            in_child(lambda: hash_of(renderer))
            in_child(lambda: hash_of(wp.Renderer(wp.load(STILL_LIFE), "cpu")))
            print(hash_of(renderer))
        """)
        self.assertIn("before a fork", inherited)
        self.assertEqual([own, after], [parent, parent])

    @unittest.skipUnless(HAS_GPU, "there is no GPU")
    def test_cuda_after_fork_is_an_error(self) -> None:
        *messages, depth = self.lines("""
            renderer = renderer_of(square())
            frames = renderer.render(FRONT, gbuffer="depth")
            in_child(lambda: hash_of(renderer))
            in_child(lambda: wp.Renderer(square()))
            in_child(frames["depth"].numpy)
            in_child(frames["depth"].__dlpack__)
            print(frames["depth"].numpy().max().round(3))
        """)
        self.assertEqual(["after fork" in message for message in messages], [True] * 4)
        self.assertEqual(depth, "2.0")

    @unittest.skipUnless(HAS_GPU, "there is no GPU")
    def test_cuda_after_pytorch_used_it_and_forked_is_an_error(self) -> None:
        optional("torch")
        message = self.python("""
            import os, torch, warpath as wp
            scene = wp.Scene.from_arrays(torch.eye(3, device="cuda"), [[0, 1, 2]])
            if os.fork() == 0:
                try:
                    wp.Renderer(scene)
                except wp.Error as error:
                    print(error, flush=True)
                os._exit(0)
            os.wait()
        """)
        self.assertIn("after fork", message)

    @unittest.skipIf(HAS_GPU, "there is a GPU")
    def test_taking_the_cpu_unasked_is_a_warning(self) -> None:
        with self.assertWarnsRegex(RuntimeWarning, "rendering on the CPU"):
            wp.Renderer(wp.load(ring_glb()), threads=1)
