"""What a sample-reduction experiment found, in words."""

from typing import NamedTuple

from ...evaluation.intervals import student_margin
from ...model.study import Study
from ...model.sweep import Sweep, fingerprint
from ...wording import counted

_CLUSTERINGS = "the ERC tree", "k-means"  # in the order of a sweep's arrays; quasi-random is last


class Finding(NamedTuple):
    """The `title` tells a study's experiments apart. The `headline` says if one is out of date."""

    title: str
    headline: str
    line: str


def setup_words(sweep: Sweep) -> str:
    method = "LLE" if sweep.embedding == "lle" else "diffusion map"
    return f"{method} of {sweep.corpus or 'its own items'}"


def finding(study: Study, sweep: Sweep) -> Finding:
    """Return whether clustering beats quasi-random samples, over all the sweep's sizes."""
    by_trial = sweep.quality.mean(axis=1)
    leads = dict(zip(_CLUSTERINGS, by_trial[:-1] - by_trial[-1]))
    trials = by_trial.shape[1]
    ahead = [name for name, lead in leads.items() if lead.mean() > student_margin(lead)]
    behind = [name for name, lead in leads.items() if -lead.mean() > student_margin(lead)]
    headline = f"For {sweep.space}, clustering is not clearly better than quasi-random samples."
    if ahead:
        winner = "clustering" if len(ahead) == len(leads) else ahead[0]
        headline = f"For {sweep.space}, {winner} beats quasi-random samples."
    elif behind:
        loser = "clustering" if len(behind) == len(leads) else behind[0]
        headline = f"For {sweep.space}, quasi-random samples beat {loser}."

    figures = []
    for name, lead in leads.items():
        margin = f" ± {student_margin(lead):.3f}" if trials > 1 else ""
        figures.append(f"{lead.mean():+.3f}{margin} with {name}".replace("-0.", "−0."))
    measure = "MAP (higher is better)" if sweep.labelled else "the share of neighbours kept"
    line = (
        f"Against them, {measure} changes by {' and '.join(figures)}, "
        f"in {counted(trials, 'trial')} on {counted(sweep.items, 'item')}."
    )
    if sweep.fingerprint != fingerprint(study.space(sweep.space), study.collection):
        headline = f"This experiment is out of date: {sweep.space} or the labels have changed."
    return Finding(f"{sweep.space} ({setup_words(sweep)})", headline, line)
