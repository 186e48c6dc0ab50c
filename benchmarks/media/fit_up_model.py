"""Fit the network that scores up directions: `python -m benchmarks.media.fit_up_model`.

It overwrites resources/up_model.txt. The examples are generated meshes, whose ups are known, and
the `train-a` classes of the Princeton Shape Benchmark (PSB), whose ups are not labelled. Most PSB
files have y up and some z, so the fit maximises the likelihood under that mixture of axes.
"""

import os
import sys
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.spatial.transform import Rotation
from threadpoolctl import threadpool_limits

from shapescope.core.arrays import unit_rows
from shapescope.core.media.mesh.mesh import Mesh
from shapescope.core.media.mesh.orientation.up_cues import up_cues
from shapescope.core.media.mesh.orientation.up_model import SIGNS, WEIGHTS_FILE
from shapescope.core.media.mesh.orientation.upright import AXES, candidate_ups, surface_sample
from shapescope.core.media.mesh.specks import without_specks

from .upright import demo, psb_meshes

PSB_COPIES = 6  # of each mesh; more teach more proportions, and take longer
GENERATED_COPIES = 2  # more would favour the generator's 20 classes over real meshes
GENERATED_SEED = 100  # neither the demo nor the benchmark uses it
PSB_PRIOR = np.array([0.01, 0.8, 0.15, 0.01, 0.002, 0.03])  # a guess at how often each axis is up
DECAY = 0.05  # less makes the network so sure that it overturns meshes which stood rightly
STEPS = 400

Example = tuple[np.ndarray, np.ndarray]  # the cues (K, C) of directions, and the prior (K,) of each


def example(mesh: Mesh, ups: np.ndarray, prior: np.ndarray, rng: np.random.Generator) -> Example:
    """Return the possible `ups` and the wrong candidates of a stretched and turned copy."""
    stretch = rng.uniform(0.75, 1.33, 3)
    turn = Rotation.random(rng=rng)
    sample, _ = surface_sample(turn.apply(mesh.vertices * stretch), mesh.faces)
    ups = turn.apply(unit_rows(ups / stretch))  # an up is the normal of the ground
    wrong = candidate_ups(sample)
    wrong = wrong[(wrong @ ups.T).max(axis=1) < np.cos(np.radians(10))]
    return up_cues(np.vstack([ups, wrong]), sample), np.append(prior, np.zeros(len(wrong)))


def fit(examples: list[Example], rng: np.random.Generator) -> np.ndarray:
    """Return weights (C + 1, H): a column for each hidden unit, with its bias last."""
    cues = np.vstack([cues for cues, _ in examples]).astype(float)
    mean, deviation = cues.mean(axis=0), cues.std(axis=0)
    inputs = np.column_stack([(cues - mean) / deviation, np.ones(len(cues))])
    priors = np.concatenate([prior for _, prior in examples])
    owners = np.repeat(np.arange(len(examples)), [len(prior) for _, prior in examples])

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        units = np.maximum(inputs @ flat.reshape(-1, len(SIGNS)), 0)
        odds = np.exp(units @ SIGNS)
        total = np.bincount(owners, odds)
        right = np.bincount(owners, odds * priors)
        slopes = odds * (1 / total[owners] - priors / right[owners]) / len(examples)
        gradient = inputs.T @ ((units > 0) * slopes[:, None] * SIGNS)
        value = np.log(total / right).mean() + DECAY * flat @ flat
        return value, gradient.ravel() + 2 * DECAY * flat

    start = rng.normal(0, 0.05, inputs.shape[1] * len(SIGNS))
    result = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": STEPS})
    weights = result.x.reshape(-1, len(SIGNS))
    scaled = weights[:-1] / deviation[:, None]
    return np.vstack([scaled, weights[-1] - mean @ scaled])


def main() -> None:
    if "SHAPESCOPE_DATA" not in os.environ:
        sys.exit("Set SHAPESCOPE_DATA to the folder that holds psb-train.")
    rng = np.random.default_rng(0)
    examples = []
    for mesh in psb_meshes(Path(os.environ["SHAPESCOPE_DATA"], "psb-train"), "train-a"):
        body = without_specks(mesh)
        examples += [example(body, AXES, PSB_PRIOR, rng) for _ in range(PSB_COPIES)]
    for mesh, up in demo(GENERATED_SEED):
        examples += [example(mesh, up[None], np.ones(1), rng) for _ in range(GENERATED_COPIES)]
    header = "Written by benchmarks/media/fit_up_model.py."
    np.savetxt(str(WEIGHTS_FILE), fit(examples, rng), fmt="%.4f", header=header)


if __name__ == "__main__":
    with threadpool_limits(1):  # the order of sums, and so the weights, depend on the threads
        main()
