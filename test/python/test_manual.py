"""The manual's examples. Those of a page run in their order, as one session."""

import json
import re

import numpy as np

import warpath as wp
from support import CHECKOUT, Case, optional, ring_glb

PAGES = [
    re.findall(r"^```python\n(.*?)^```", (CHECKOUT / "docs" / name).read_text(), re.DOTALL | re.MULTILINE)
    for name in ("python.md", "dataset.md", "media.md")
]


class Manual(Case):
    def run_examples(self, examples: list[str]) -> None:
        (self.folder / "models").mkdir(exist_ok=True)
        self.write("models/ring.glb", ring_glb())
        self.write("chair.glb", ring_glb())
        wp.write_exr(self.folder / "sky.exr", np.ones((8, 16, 3)))
        frames = [{"transform_matrix": pose.tolist()} for pose in wp.Cameras.sphere(2).camera_to_world("opengl")]
        frames = [frame | {"file_path": f"{index}.png"} for index, frame in enumerate(frames)]
        self.write("transforms.json", json.dumps({"camera_angle_x": 0.7, "w": 32, "h": 32, "frames": frames}))
        self.python("\n".join(examples))

    def test_the_examples_that_need_only_numpy(self) -> None:
        for page in PAGES:
            examples = [example for example in page if "torch" not in example]
            self.assertGreater(len(examples), 1)
            self.run_examples(examples)

    def test_all_the_examples(self) -> None:
        optional("torch")
        for page in PAGES:
            self.run_examples(page)
