"""The batch SOM against XPySom and MiniSom, with the same epochs and neighbourhood radii."""

import numpy as np
from minisom import MiniSom
from xpysom import XPySom

from shapescope.core.algorithms.som.grid import Grid
from shapescope.core.algorithms.som.training import EPOCHS, FINAL_RADIUS, Training, place

from ..harness import Bench, seconds, table


def contest(name: str, points: np.ndarray, grid: Grid, make, train, repeats: int) -> list[object]:
    ours = Training(points).prototypes(grid)
    our_time = seconds(lambda: Training(points).prototypes(grid), 7)
    peers = []
    their_time = seconds(lambda: peers.append(peer := make()) or train(peer), repeats)
    theirs = np.float32(peers[-1].get_weights()).reshape(grid.size, -1)
    errors = [place(points, grid, prototypes).quantisation_error for prototypes in (ours, theirs)]
    return [
        name,
        f"{their_time / our_time:.1f}x",
        f"{our_time:.3f} / {their_time:.2f}",
        errors[0] / errors[1],
    ]


def run(bench: Bench) -> None:
    large, small = bench.stretched_sprh(10_908)[:10_000], bench.study("train").space("sprh").vectors

    def xpysom() -> XPySom:
        # Its Gaussian has the deviation std_coeff * sigma, and its radius decays exponentially.
        peer = XPySom(20, 30, 625, sigma=15, sigmaN=FINAL_RADIUS, std_coeff=1, random_seed=0, xp=np)
        peer.random_weights_init(large)
        return peer

    def minisom() -> MiniSom:
        peer = MiniSom(
            9, 12, 625, sigma=6, sigma_decay_function="inverse_decay_to_one", random_seed=0
        )
        peer.random_weights_init(small)
        return peer

    table(
        ["Peer", "Speed-up", "Seconds", "Our quantisation error over theirs"],
        [
            contest(
                "XPySom, 10,000 x 625 on 30 x 20",
                large,
                Grid(30, 20),
                xpysom,
                lambda peer: peer.train(large, EPOCHS),
                3,
            ),
            contest(
                "MiniSom batch, 904 x 625 on 12 x 9",
                small,
                Grid(),
                minisom,
                lambda peer: peer.train_batch_offline(small, EPOCHS),
                1,
            ),
        ],
    )
