"""`viewer_test.py PROGRAM [SUITE]` tests `warpath view`: its server over HTTP, and its page in Chromium."""

import base64
import http.client
import json
import math
import os
import shlex
import shutil
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from chromium import Tab, open_tab

PROGRAM = Path(sys.argv.pop(1)).resolve()
CORNELL_BOX = Path(__file__).resolve().parents[2] / "assets/cornell-box.gltf"
ODD_NAME = "<b>it's $HOME.gltf"


def sliding(kind: str, start: tuple[float, ...], end: tuple[float, ...]) -> str:
    """The Cornell box, whose first node with a "mesh" or a "camera" moves for two seconds."""
    gltf = json.loads(CORNELL_BOX.read_text())
    node = next(index for index, each in enumerate(gltf["nodes"]) if kind in each)
    keys = base64.b64encode(struct.pack("<8f", 0, 2, *start, *end)).decode()
    view = {"bufferView": len(gltf["bufferViews"]), "componentType": 5126, "count": 2}
    sampler = {"input": len(gltf["accessors"]), "output": len(gltf["accessors"]) + 1}
    gltf["accessors"] += [view | {"type": "SCALAR"}, view | {"type": "VEC3", "byteOffset": 8}]
    gltf["bufferViews"].append({"buffer": len(gltf["buffers"]), "byteLength": 32})
    gltf["buffers"].append({"byteLength": 32, "uri": f"data:;base64,{keys}"})
    channel = {"sampler": 0, "target": {"node": node, "path": "translation"}}
    gltf["animations"] = [{"samplers": [sampler], "channels": [channel]}]
    return json.dumps(gltf)


class Case(unittest.TestCase):
    def start(self, *options: str, model: str = "") -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / ODD_NAME).write_text(model or CORNELL_BOX.read_text())
        command = [str(PROGRAM), "view", ODD_NAME, "--port=0", "--json", "--size=64x48", *options]
        pipe = subprocess.PIPE
        self.server = self.enterContext(subprocess.Popen(command, cwd=self.folder, stdout=pipe, stderr=pipe))
        self.addCleanup(self.server.terminate)
        assert self.server.stdout
        self.url: str = json.loads(self.server.stdout.readline())["url"]
        self.address = urlsplit(self.url)

    def send(self, target: str, body: str | None = None, **headers: str) -> tuple[int, bytes, Any]:
        """Returns the status, the body and any frame's report."""
        connection = http.client.HTTPConnection(self.address.netloc, timeout=120)
        self.addCleanup(connection.close)
        connection.request("GET" if body is None else "POST", target, body, {"Connection": "close", **headers})
        response = connection.getresponse()
        return response.status, response.read(), json.loads(response.getheader("Warpath-Report", "null"))

    def post(self, path: str, body: object) -> tuple[int, bytes, Any]:
        return self.send(f"{path}?{self.address.query}", json.dumps(body))

    def first_state(self) -> dict[str, Any]:
        return dict(json.loads(self.post("/scene", {})[1])["state"])

    def run_command(self, line: str) -> None:
        environment = os.environ | {"PATH": f"{PROGRAM.parent}:{os.environ['PATH']}"}
        done = subprocess.run(line, shell=True, cwd=self.folder, env=environment, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, line + done.stderr)


class Server(Case):
    def test_a_request_needs_the_token_and_this_machines_name(self) -> None:
        self.start()
        page = f"/?{self.address.query}"
        self.assertEqual(self.address.hostname, "127.0.0.1")
        for host in (self.address.netloc, "localhost:9000", "[::1]:9000", "localhost"):
            self.assertEqual(self.send(page, Host=host, Origin=f"http://{host}")[0], 200)
        for target in ("/", "/?token=", page[:-1], page[:-1] + "x", page + "0", "/absent"):
            self.assertEqual(self.send(target)[0], 403, target)
        for path in ("/scene", "/frame", "/pick", "/command"):
            self.assertEqual(self.send(path, "{}")[0], 403)
        for host in ("example.invalid", "localhost.example.invalid:80", "localhost:80@example.invalid"):
            self.assertEqual(self.send(page, Host=host)[0], 403)
        for origin in ("http://example.invalid", "null", "http://127.0.0.1:1"):
            self.assertEqual(self.send(f"/scene?{self.address.query}", "{}", Origin=origin)[0], 403)

    def test_it_listens_on_the_loopback_address_alone_and_serves_no_file(self) -> None:
        self.start()
        sockets = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
        listening = [each[1] for each in sockets if each[3] == "0A" and each[1].endswith(f":{self.address.port:04X}")]
        self.assertEqual([each[:8] for each in listening], ["0100007F"])
        (self.folder / "notes.txt").write_text("private")
        for path in ("/notes.txt", f"/../{self.folder.name}/notes.txt", f"{self.folder}/notes.txt"):
            self.assertEqual(self.send(f"{path}?{self.address.query}")[0], 404)

    def test_a_port_that_is_in_use_is_refused(self) -> None:
        self.start()
        second = subprocess.run(
            [PROGRAM, "view", CORNELL_BOX, f"--port={self.address.port}"], capture_output=True, timeout=120
        )
        self.assertEqual(second.returncode, 3)
        self.assertIn(f"--port {self.address.port}: it is in use".encode(), second.stderr)

    def test_a_wrong_request_is_refused_and_the_next_is_served(self) -> None:
        self.start()
        state = self.first_state()
        pose = {"eye": [0, 0, 0], "target": [0, 0, 0], "up": [0, 1, 0], "fov": 40, "orthographic_height": 0}
        changes: dict[str, Any] = {"camera": -1, "sky": "sky.exr", "aperture": -1, "layer": "?", "pose": pose}
        for key, value in (changes | {"denoise": "x", "sky_rotation": 1e300, "exposure": 1e300}).items():
            self.assertEqual(self.post("/frame", state | {key: value})[0], 400, key)
        self.assertEqual(self.post("/pick", state | {"x": 1, "y": 0})[0], 400)
        self.assertEqual(self.send(f"/frame?{self.address.query}", "[" * 4000)[0], 400)
        self.assertEqual(self.post("/frame", state | {"sky": "x" * 5000})[0], 413)
        self.assertEqual(self.post("/frame", state)[1][:2], b"\xff\xd8")

    def test_a_picture_refines_to_its_samples_and_keeps_them_under_another_exposure(self) -> None:
        self.start("--spp=37")
        state = self.first_state() | {"exposure": 0}
        samples = [self.post("/frame", state)[2]["samples"] for _ in range(39)]
        self.assertEqual((samples[0], samples[-1], sorted(samples)), (0, 37, samples))
        _, brighter, report = self.post("/frame", state | {"exposure": 1, "focus_distance": 7})
        self.assertEqual((report["samples"], report["is_finished"]), (37, True))
        self.assertNotEqual(brighter, self.post("/frame", state)[1])
        self.assertEqual(self.post("/frame", state | {"camera": 0, "sky": "studio"})[2]["samples"], 0)

    def test_every_layer_has_a_picture(self) -> None:
        self.start("--transparent")
        scene = json.loads(self.post("/scene", {})[1])
        for layer in scene["layers"]:
            replies = [self.post("/frame", scene["state"] | {"layer": layer}) for _ in range(2)]
            self.assertEqual([status for status, _, _ in replies], [200, 200], replies)
            self.assertTrue(replies[1][2]["is_finished"])

    def test_a_layer_is_the_g_buffers_also_while_denoising_is_on(self) -> None:
        self.start()
        for layer in ("albedo", "normal"):
            states = [self.first_state() | {"layer": layer, "denoise": denoise} for denoise in (False, True)]
            plain, denoising = ([self.post("/frame", state)[1] for _ in range(2)][1] for state in states)
            self.assertEqual(plain, denoising, layer)

    def test_denoising_without_its_library_is_refused_at_the_start(self) -> None:
        command = [str(PROGRAM), "view", str(CORNELL_BOX), "--port=0", "--denoise"]
        environment = os.environ | {"WARPATH_DENOISER": "/no/such/library.so"}
        done = subprocess.run(command, env=environment, capture_output=True, timeout=120)
        self.assertEqual((done.returncode, done.stdout), (2, b""))

    def test_the_command_of_a_layer_leaves_out_the_display(self) -> None:
        self.start("--spp=1", "--white-balance=4000", "--tonemap=agx", "--exposure=1")
        self.assertIn("--white-balance 4000", json.loads(self.post("/command", self.first_state())[1]))
        self.run_command(json.loads(self.post("/command", self.first_state() | {"layer": "depth"})[1]))

    def test_a_shadow_catcher_counts_as_ground(self) -> None:
        self.start("--shadow-catcher")
        self.assertTrue(json.loads(self.post("/scene", {})[1])["has_ground"])

    def test_an_animated_scene_is_shown_at_the_states_time(self) -> None:
        self.start("--time=0.5", model=sliding("mesh", (0, 0, 0), (0.3, 0, 0)))
        scene = json.loads(self.post("/scene", {})[1])
        self.assertEqual((scene["duration"], scene["state"]["time"]), (2, 0.5))
        states = [scene["state"] | {"layer": "instance", "time": time} for time in (0, 2, 0)]
        first, last, again = ([self.post("/frame", state)[1] for _ in range(2)][1] for state in states)
        self.assertEqual((first == last, first == again), (False, True))
        self.assertRegex(json.loads(self.post("/command", states[1])[1]), "--time[ =]2( |$)")

    def test_a_frame_reports_where_an_animated_camera_stands(self) -> None:
        self.start("--time=0", model=sliding("camera", (0, 1, 4), (1, 1, 4)))
        state = self.first_state() | {"time": 1}
        pose = self.post("/frame", state)[2]["pose"]
        self.assertEqual(pose["eye"], [0.5, 1, 4])
        self.assertNotIn("pose", self.post("/frame", state | {"pose": pose})[2])

    def test_a_camera_whose_index_is_another_cameras_name_is_called_by_its_own(self) -> None:
        gltf = json.loads(CORNELL_BOX.read_text())
        [node] = [each for each in gltf["nodes"] if "camera" in each]
        gltf["scenes"][0]["nodes"].append(len(gltf["nodes"]))
        gltf["nodes"].append(node | {"name": "it's 2", "camera": 1})
        gltf["cameras"] = [gltf["cameras"][0] | {"name": name} for name in ("1", "it's 2")]
        node["name"] = "1"
        self.start("--spp=1", model=json.dumps(gltf))
        command = json.loads(self.post("/command", self.first_state() | {"camera": 1})[1])
        self.assertIn("it's 2", shlex.split(command))
        self.run_command(command)


@unittest.skipUnless(shutil.which("chromium"), "Chromium is not installed")
class Page(Case):
    def settle(self, tab: Tab) -> dict[str, Any]:
        """Waits for the finished picture, and returns the camera."""
        tab.wait_until("state.exposure !== null && settled === JSON.stringify(state)")
        self.assertEqual(tab.evaluate("element('error').textContent"), "")
        return dict(tab.evaluate("currentPose()"))

    def choose(self, tab: Tab, **values: object) -> None:
        for name, value in values.items():
            control = f"element('{name}')"
            tab.evaluate(f"{control}.{'checked' if value is True else 'value'} = {json.dumps(value)}")
            tab.evaluate(f"for (const kind of ['input', 'change']) {control}.dispatchEvent(new Event(kind))")

    def drag(self, tab: Tab, dx: int, dy: int, button: str = "left", modifiers: int = 0) -> None:
        held = {"button": button, "buttons": 1 if button == "left" else 2, "modifiers": modifiers}
        tab.mouse("Pressed", 400, 300, clickCount=1, **held)
        tab.mouse("Moved", 400 + dx, 300 + dy, **held)
        tab.mouse("Released", 400 + dx, 300 + dy, clickCount=1, button=button)

    def assert_command_gives_the_picture(self, tab: Tab, max_bias: float = 4) -> None:
        """The mean difference is that of the JPEG, in 8-bit codes. The page shows grey behind what is transparent."""
        self.settle(tab)
        tab.evaluate("showCommand()")
        self.run_command(tab.evaluate("element('command').value"))
        png = base64.b64encode((self.folder / "view.png").read_bytes()).decode()
        difference, bias = tab.evaluate(f"""(async () => {{
            const other = new OffscreenCanvas(64, 48).getContext('2d');
            const bytes = Uint8Array.from(atob('{png}'), letter => letter.charCodeAt(0));
            other.fillStyle = '#808080';
            other.fillRect(0, 0, 64, 48);
            other.drawImage(await createImageBitmap(new Blob([bytes])), 0, 0);
            const [a, b] = [other, picture.getContext('2d')].map(each => each.getImageData(0, 0, 64, 48).data);
            const mean = of => a.reduce((sum, value, i) => sum + of(value - b[i]), 0) / (64 * 48 * 3);
            return [mean(Math.abs), mean(Number)];
        }})()""")
        self.assertLess(difference, 4)
        self.assertLess(abs(bias), max_bias)

    def test_the_camera_follows_the_mouse_and_the_keys(self) -> None:
        self.start("--spp=2")
        tab = self.enterContext(open_tab(self.url))
        first = self.settle(tab)
        self.assertEqual(tab.evaluate("element('name').textContent"), ODD_NAME)
        self.assertRegex(tab.evaluate("element('status').textContent"), r"^2 spp, finished; [\d.]+ Mrays/s on ")
        reach = math.dist(first["eye"], first["target"])

        box = tab.evaluate("picture.getBoundingClientRect().toJSON()")
        on_back_wall = box["x"] + 0.6 * box["width"], box["y"] + 0.35 * box["height"]
        for kind in ("Pressed", "Released"):
            tab.mouse(kind, *on_back_wall, button="left", clickCount=1)
        tab.wait_until("state.focus_distance !== scene.state.focus_distance")
        self.assertAlmostEqual(tab.evaluate("state.focus_distance"), first["eye"][2] + 1, places=3)

        self.drag(tab, 40, 20)
        orbited = self.settle(tab)
        self.assertAlmostEqual(math.dist(orbited["eye"], first["target"]), reach, places=2)
        self.assertTrue(orbited["eye"][0] < first["eye"][0] and orbited["eye"][1] > first["eye"][1])

        self.drag(tab, 40, 0, "right")
        panned = self.settle(tab)
        self.assertLess(panned["target"][0], orbited["target"][0] - 0.01)

        self.drag(tab, 40, 0, modifiers=2)
        looked = self.settle(tab)
        self.assertTrue(looked["eye"] == panned["eye"] and looked["target"] != panned["target"])

        tab.mouse("Wheel", 400, 300, deltaX=0, deltaY=-120)
        tab.wait_until(f"JSON.stringify(state.pose.eye) !== JSON.stringify({looked['eye']})")
        zoomed = self.settle(tab)
        self.assertLess(math.dist(zoomed["eye"], zoomed["target"]), 0.9 * reach)

        for kind in ("keyDown", "keyUp"):
            tab.call("Input.dispatchKeyEvent", type=kind, code="KeyE")
        self.assertGreater(self.settle(tab)["target"][1], zoomed["target"][1])

        self.choose(tab, camera="")
        self.assertEqual(self.settle(tab), first)
        for kind in ("Pressed", "Released"):
            tab.mouse(kind, *on_back_wall, button="left", clickCount=2)
        tab.wait_until("state.pose")
        x, y, z = self.settle(tab)["target"]
        self.assertTrue(x > 0 and y > first["target"][1] and abs(z + 1) < 1e-3, (x, y, z))

    def test_a_movement_starts_where_the_slider_has_put_an_animated_camera(self) -> None:
        self.start("--spp=1", "--time=0", model=sliding("camera", (0, 1, 4), (1, 1, 4)))
        tab = self.enterContext(open_tab(self.url))
        self.settle(tab)
        self.choose(tab, time=2)
        self.settle(tab)
        self.drag(tab, 40, 0, modifiers=2)
        tab.wait_until("state.pose")
        self.assertEqual(self.settle(tab)["eye"], [1, 1, 4])

    def test_a_view_from_above_orbits_about_the_vertical_and_clears_the_ground(self) -> None:
        self.start("--spp=1", "--orbit=0,90", "--orthographic=30", "--ground")
        tab = self.enterContext(open_tab(self.url))
        self.settle(tab)
        self.drag(tab, 50, -200)
        pose = self.settle(tab)
        self.assertEqual(pose["up"], [0, 1, 0])
        self.assertGreater(pose["eye"][1] - pose["target"][1], 14.9)

    def test_the_controls_start_as_the_options_say(self) -> None:
        self.start("--spp=1", "--denoise", "--tonemap=agx")
        tab = self.enterContext(open_tab(self.url))
        self.settle(tab)
        self.assertEqual(tab.evaluate("[element('denoise').checked, element('tone_map').value]"), [True, "agx"])

    def test_a_caught_shadow_does_not_depend_on_the_steps_that_made_it(self) -> None:
        self.start("--spp=7", "--shadow-catcher", "--env=studio", "--orbit=150,50", "--zoom=0.6", "--exposure=0")
        self.assert_command_gives_the_picture(self.enterContext(open_tab(self.url)), max_bias=0.5)

    def test_the_command_renders_what_the_page_shows(self) -> None:
        lights = ["--light=point:position=0,1,1:intensity=0.3", "--light=sun:direction=0,-1,-2"]
        self.start("--spp=6", "--orbit=10,5", "--seed=3", "--single-scatter", *lights)
        tab = self.enterContext(open_tab(self.url))
        self.assert_command_gives_the_picture(tab)
        self.choose(tab, camera=0, sky="studio", sky_rotation=70, tone_map="aces")
        self.assert_command_gives_the_picture(tab)
        self.drag(tab, -60, 10)
        self.choose(tab, fov=55, aperture=0.05, exposure=-1, denoise=True)
        self.assert_command_gives_the_picture(tab)

        self.choose(tab, layer="normal")
        self.assert_command_gives_the_picture(tab)

        self.choose(tab, aperture=-1)
        tab.wait_until("element('error').textContent.includes('aperture')")
        self.server.terminate()
        self.server.wait()
        self.choose(tab, aperture=0)
        tab.wait_until("element('error').textContent.includes('does not answer')")


if __name__ == "__main__":
    unittest.main()
