"""How often labels that have nothing to do with survival reach p < 0.05, on real survival times."""

import numpy as np
import pandas as pd

import clusteralign as ca
from benchmarks.common import show
from clusteralign.survival.logrank import LogRank

DRAWS = 1000


def rejections(tests: list[LogRank]) -> dict[str, float]:
    return {
        "asymptotic": np.mean([test.p_asymptotic < 0.05 for test in tests]),
        "permutation": np.mean([test.p_value < 0.05 for test in tests]),
    }


def shuffled(cohort: str, sizes: list[int], rng: np.random.Generator) -> dict[str, float]:
    """Groups of these sizes, and one more with all the other patients."""
    clinical = ca.datasets.tcga_survival(cohort).dropna()
    labels = np.repeat(np.arange(len(sizes) + 1), [*sizes, len(clinical) - sum(sizes)])
    tests = [
        ca.logrank(pd.Series(rng.permutation(labels), clinical.index), clinical, random_state=draw)
        for draw in range(DRAWS)
    ]
    return rejections(tests)


def unequal_follow_up(cohort: str, size: int, rng: np.random.Generator) -> dict[str, float]:
    """One random group is followed for at most two years. Labels are then not exchangeable, as shuffling assumes."""
    clinical, tests = ca.datasets.tcga_survival(cohort).dropna(), []
    for draw in range(DRAWS):
        short = pd.Series(rng.permutation(len(clinical)) < size, clinical.index)
        cut = short & (clinical["time"] > 730)
        seen = pd.DataFrame({"time": clinical["time"].mask(cut, 730), "event": clinical["event"].mask(cut, 0)})
        tests.append(ca.logrank(short, seen, random_state=draw))
    return rejections(tests)


def best_of_k(cohort: str, singletons: int, rng: np.random.Generator) -> dict[str, float]:
    """Equal bins of one random score, for K = 2 to 6. In the last, some patients are put on their own."""
    clinical = ca.datasets.tcga_survival(cohort).dropna()
    searches = []
    for draw in range(DRAWS):
        rank = pd.Series(rng.permutation(len(clinical)), clinical.index)
        tries = {k: rank * k // len(rank) for k in range(2, 7)}
        tries[6] = tries[6].mask(rank < singletons, -1 - rank)
        searches.append(ca.logrank_best(tries, clinical, max_permutations=2000, random_state=draw))
    return {
        "asymptotic": np.mean([search.table["p_asymptotic"].min() < 0.05 for search in searches]),
        "permutation": np.mean([search.table["p_value"].min() < 0.05 for search in searches]),
        "corrected": np.mean([search.p_value < 0.05 for search in searches]),
    }


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    rows = {
        "KIRC, three equal groups": shuffled("KIRC", [138, 138], rng),
        "KIRC, five singletons": shuffled("KIRC", [1] * 5, rng),
        "BRCA, five singletons": shuffled("BRCA", [1] * 5, rng),
        "KIRC, 95/5 split": shuffled("KIRC", [21], rng),
        "KIRC, best of K = 2 to 6": best_of_k("KIRC", 0, rng),
        "KIRC, best of K = 2 to 6, five singletons": best_of_k("KIRC", 5, rng),
        "KIRC, a tenth followed for two years only": unequal_follow_up("KIRC", 41, rng),
    }
    show(f"Percentage of {DRAWS:,} draws with p < 0.05", 100 * pd.DataFrame.from_dict(rows, orient="index"))
