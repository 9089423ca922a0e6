"""Renders a data set on a Ray cluster whose machines share the two folders, and all have warpath's wheel."""

import argparse
from pathlib import Path

import ray  # type: ignore[import-not-found]

import warpath as wp


# If a worker dies, Ray runs its shard again, which skips the assets that are finished.
@ray.remote(max_retries=5)  # type: ignore[untyped-decorator]
def render_shard(models: Path, output: Path, shard: tuple[int, int], options: dict[str, object]) -> wp.DatasetResult:
    return wp.dataset(models, output, shard=shard, progress=False, **options)


def render_dataset(models: Path, output: Path, shards: int, **options: object) -> list[wp.DatasetResult]:
    """Each shard takes one GPU and its share of the cores, or one core if the cluster has no GPU."""
    cluster = ray.cluster_resources()
    gpus = int(cluster.get("GPU", 0))
    cores = max(int(cluster["CPU"]) // gpus, 1) if gpus else 1
    task = render_shard.options(num_gpus=min(gpus, 1), num_cpus=cores)
    options = {"device": "cuda" if gpus else "cpu", "threads": cores, **options}
    return list(ray.get([task.remote(models.resolve(), output.resolve(), (i, shards), options) for i in range(shards)]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--shards", type=int, default=32)
    arguments = parser.parse_args()
    ray.init()
    results = render_dataset(arguments.models, arguments.output, arguments.shards, gbuffer=["depth"])
    print(sum(result.failed for result in results), "assets failed; see", results[0].contact_sheet)
