"""The generated files that the manual's examples and pictures use."""

import csv
import shutil
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from parts import write_parts

from shapescope.core.media.mesh.demo.synthetic import write_collection


class Fault(NamedTuple):
    """A help page's subject. `{0}` stands for the appliance."""

    title: str
    advice: str
    question: str


APPLIANCES = {
    "dishwasher": "Take out both baskets first, and check that the spray arms turn freely.",
    "washing machine": "Empty the drum first, and shut the tap behind the machine.",
    "coffee maker": "Remove the jug first, and let the brewing unit cool down.",
    "freezer": "Move the frozen food to a cool box first, and pull out the drawers.",
    "steam oven": "Let the oven cool first, and take out the trays and racks.",
    "tumble dryer": "Take out the laundry first, and clear the fluff from the door.",
}
FAULTS = {
    "leak": Fault(
        "The {0} leaks",
        "Water under the {0} usually comes from a worn seal or a loose hose. Dry the floor, "
        "tighten the hose clip, and replace the seal if it is cracked.",
        "Why is there water on the floor by my {0}?",
    ),
    "noise": Fault(
        "The {0} rattles or hums",
        "A loud rattle means that the {0} does not stand level, or that a panel is loose. Turn "
        "the feet until it stands firmly, and keep it clear of the wall.",
        "My {0} keeps rattling loudly",
    ),
    "power": Fault(
        "The {0} does not start",
        "If the display stays dark, check the plug and the fuse. The {0} also refuses to start "
        "while the child lock is on. Hold the start button for five seconds to release it.",
        "Nothing happens when I press the button on the {0}",
    ),
    "smell": Fault(
        "The {0} smells",
        "A musty smell comes from damp residue. Wipe the inside of the {0} with diluted vinegar, "
        "rinse the filter, and leave it open overnight.",
        "How do I get rid of a bad odour in the {0}?",
    ),
    "moving": Fault(
        "Moving the {0}",
        "Drain the {0} and tape down all loose parts before transport. Carry it upright, and "
        "wait four hours before you plug it in at the new place.",
        "Can I transport the {0} on its side?",
    ),
    "warranty": Fault(
        "The warranty on your {0}",
        "Repairs to the {0} are free for two years from the day of purchase. Keep the receipt, "
        "and quote the serial number when you book a technician.",
        "Who pays for repairing a {0} that I purchased last year?",
    ),
    "energy": Fault(
        "Saving energy with the {0}",
        "The eco setting lowers the consumption of the {0} by about a fifth. Keep the vents "
        "free of dust, and do not stand it beside a radiator.",
        "How can my {0} consume less electricity?",
    ),
    "error": Fault(
        "Error codes of the {0}",
        "A blinking code from E1 to E9 points to a faulty sensor. Unplug the {0} for a minute "
        "to reset it. If the code returns, note it down and call the service desk.",
        "What does E4 on the display of the {0} mean?",
    ),
}


def write_documents(folder: Path) -> None:
    """Write 48 help pages to `documents`, with a question for each and the right answers."""
    (folder / "documents").mkdir(parents=True)
    answers = {}
    for (appliance, first_step), (subject, fault) in product(APPLIANCES.items(), FAULTS.items()):
        name = f"{appliance.replace(' ', '-')}-{subject}.txt"
        page = f"{fault.title}\n\n{fault.advice} {first_step}\n".format(appliance)
        (folder / "documents" / name).write_text(page, "utf-8")
        answers[fault.question.format(appliance)] = name
    (folder / "questions.txt").write_text("\n".join(answers) + "\n", "utf-8")
    with (folder / "answers.csv").open("w", newline="", encoding="utf-8") as table:
        csv.writer(table).writerows([("question", "item"), *answers.items()])


def write_meshes(folder: Path) -> None:
    """Write 60 `meshes` in 20 classes, one more to query by, and a table of their vectors.

    The vectors stand in for a network's: they are random points around a centre for each class.
    """
    meshes = folder / "meshes"
    write_collection(meshes, per_class=3)
    shutil.copy(meshes / "mug/mug-01.ply", folder / "my-mug.ply")
    paths = sorted(meshes.glob("*/*.ply"))
    classes, labels = np.unique([path.parent.name for path in paths], return_inverse=True)
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(len(classes), 24))[labels] + rng.normal(size=(len(paths), 24))
    ids = [path.relative_to(meshes).as_posix() for path in paths]
    np.savez(folder / "resnet.npz", ids=ids, vectors=vectors.astype(np.float32))


def write_samples(folder: Path) -> None:
    """Write every file that an example in the manual reads."""
    write_documents(folder)
    write_meshes(folder)
    write_parts(folder / "parts")
