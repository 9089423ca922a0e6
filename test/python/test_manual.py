"""The examples of docs/python.md, in their order, as one session."""

import json
import re

import numpy as np

import warpath as wp
from support import CHECKOUT, Case, optional, ring_glb

EXAMPLES = re.findall(r"^```python\n(.*?)^```", (CHECKOUT / "docs/python.md").read_text(), re.DOTALL | re.MULTILINE)


class Manual(Case):
    def run_examples(self, examples: list[str]) -> None:
        self.write("chair.glb", ring_glb())
        wp.write_exr(self.folder / "sky.exr", np.ones((8, 16, 3)))
        frames = [{"transform_matrix": pose.tolist()} for pose in wp.Cameras.sphere(2).camera_to_world("opengl")]
        frames = [frame | {"file_path": f"{index}.png"} for index, frame in enumerate(frames)]
        self.write("transforms.json", json.dumps({"camera_angle_x": 0.7, "w": 32, "h": 32, "frames": frames}))
        self.python("\n".join(examples))

    def test_the_examples_that_need_only_numpy(self) -> None:
        examples = [example for example in EXAMPLES if "torch" not in example]
        self.assertGreater(len(examples), 5)
        self.run_examples(examples)

    def test_all_the_examples(self) -> None:
        optional("torch")
        self.run_examples(EXAMPLES)
