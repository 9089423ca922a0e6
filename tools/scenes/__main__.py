"""Writes the scenes of assets/ again: `./run exec python -m tools.scenes`."""

from pathlib import Path

from .cornell_box import cornell_box
from .still_life import still_life

assets = Path(__file__).parents[2] / "assets"
cornell_box().write(assets / "cornell-box.gltf")
still_life().write(assets / "still-life.gltf", embed=False)
