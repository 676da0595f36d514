"""How often the audit says "distinct subtypes" of data that have none, and of data that have them.

python -m benchmarks.audit [--seeds 20] [--model]
"""

import os
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd
from sklearn.cluster import KMeans

import clusteralign as ca
from benchmarks.common import show
from clusteralign.core.features import gene_table
from clusteralign.validation.audit import as_data

SIZES, P = (60, 150, 400), 1000
COHORTS = Path(os.environ.get("CLUSTERALIGN_DATA", "."), "cohorts")
type Case = Callable[[int, np.random.Generator], Any]  # Gives the data, or the data and a clinical table


def frame(values: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(values, [f"S{i:03}" for i in range(len(values))], [f"G{j}" for j in range(values.shape[1])])


def cloud(n: int, rng: np.random.Generator, loading: float = 0.1, factors: Any = None) -> pd.DataFrame:
    """One population: log values with five shared factors."""
    factors = rng.normal(size=(n, 5)) if factors is None else factors
    return frame(
        rng.normal(7, 2, P) + factors @ rng.normal(0, loading, (factors.shape[1], P)) + rng.normal(0, 0.6, (n, P))
    )


def shift(where: Any, rng: np.random.Generator, size: float = 0.5) -> np.ndarray:
    return np.outer(where, rng.normal(0, size, P))


def mixed(n: int, rng: np.random.Generator) -> pd.DataFrame:
    """Tumour and normal tissue mixed before the logarithm, which bends the gradient."""
    purity, (tumour, normal) = rng.uniform(0.1, 1, (n, 1)), np.exp2(rng.normal(0, 1.5, (2, P)))
    return cloud(n, rng) + np.log2(purity * tumour + (1 - purity) * normal)


def trajectory(n: int, rng: np.random.Generator) -> pd.DataFrame:
    """Each gene peaks at its own stage."""
    return cloud(n, rng) + 2 * np.exp(-(((rng.random((n, 1)) - rng.random(P)) / 0.3) ** 2))


def sex(n: int, rng: np.random.Generator) -> pd.DataFrame:
    X, male = cloud(n, rng, 0.03), rng.random((n, 1)) < 0.5
    X.iloc[:, :11] += 8 * np.c_[male.repeat(10, axis=1), ~male]
    genes = ["RPS4Y1", "DDX3Y", "KDM5D", "EIF1AY", "UTY", "USP9Y", "ZFY", "NLGN4Y", "TMSB4Y", "PRKY", "XIST"]
    return X.set_axis([*gene_table().loc[genes, "ensembl"] + ".16", *X.columns[11:]], axis=1)


def deletion(n: int, rng: np.random.Generator) -> pd.DataFrame:
    X = cloud(n, rng, 0.03)
    return X.assign(G0=X["G0"] + 12 * (rng.random(n) < 0.5))


def normals(n: int, rng: np.random.Generator) -> pd.DataFrame:
    normal = np.arange(n) < n / 5
    return (cloud(n, rng) + shift(normal, rng)).set_axis(
        [f"P{i:03}_{'Normal' if it else 'Tumor'}" for i, it in enumerate(normal)]
    )


def batch(n: int, rng: np.random.Generator) -> tuple[pd.DataFrame, pd.DataFrame]:
    second, name = rng.random(n) < 0.4, rng.choice(["Study_ID", "seq_date", "instrument", "freezer"])
    X = cloud(n, rng) + shift(second, rng)
    return X, pd.DataFrame({name: np.where(second, "2021-03-04", "2022-06-07")}, X.index)


def called_apart(n: int, rng: np.random.Generator) -> pd.DataFrame:
    return cloud(n, rng).clip(0.1).mask(np.arange(P) % 3 == rng.integers(2, size=(n, 1)), 0)


def regions(n: int, rng: np.random.Generator) -> pd.DataFrame:
    return frame(cloud(n // 6, rng).to_numpy().repeat(6, axis=0) + rng.normal(0, 0.4, (n // 6 * 6, P)))


def depth(n: int, rng: np.random.Generator) -> pd.DataFrame:
    return ca.simulate.counts(cloud(n, rng) - 7, rng.choice([3, 60], n), random_state=rng.integers(1e9))


def passengers(n: int, rng: np.random.Generator) -> pd.DataFrame:
    """Independent genes at the frequencies of head and neck tumours, under a varying burden."""
    rates = ca.datasets.tcga_mutations()["HNSC"].mean().astype(float).nlargest(3000)
    return pd.DataFrame(
        rng.random((n, len(rates))) > (1 - rates.to_numpy()) ** rng.lognormal(0, 0.6, (n, 1)), columns=rates.index
    )


def miscalled(n: int, rng: np.random.Generator) -> pd.DataFrame:
    M = passengers(n, rng)
    M.iloc[: n // 3, rng.choice(range(500, 3000), 8, replace=False)] |= rng.random((n // 3, 8)) < 0.6
    return M


NULL: dict[str, Case] = {
    "noise": lambda n, rng: cloud(n, rng, 0),
    "faint factors": lambda n, rng: cloud(n, rng),
    "strong factors": lambda n, rng: cloud(n, rng, 0.25),
    "skewed factors": lambda n, rng: cloud(n, rng, 0.15, rng.lognormal(0, 0.8, (n, 5))),
    "heavy tails": lambda n, rng: cloud(n, rng, 0.15, rng.normal(size=(n, 5)) / np.sqrt(rng.chisquare(3, (n, 1)) / 3)),
    "flat gradient": lambda n, rng: cloud(n, rng) + shift(rng.random(n), rng, 1.5),
    "purity, mixed before the log": mixed,
    "curved trajectory": trajectory,
    "three cell types mixed": lambda n, rng: cloud(n, rng, 1, rng.dirichlet([1, 1, 1], n)),
    "four noisy samples": lambda n, rng: cloud(n, rng) + rng.normal(0, 2, (n, P)) * (np.arange(n) < 4)[:, None],
    "sex, by Ensembl ids": sex,
    "one deleted gene": deletion,
    "normal tissue": normals,
    "a recorded batch": batch,
    "peaks called apart": called_apart,
    "six regions a patient": regions,
    "two sequencing depths": depth,
    "missing values in a batch": lambda n, rng: cloud(n, rng).mask(
        rng.random((n, P)) < 0.4 * (np.arange(n) % 2)[:, None]
    ),
    "independent mutations": passengers,
    "a caller's artefacts": miscalled,
}


def planted(shares: list[float], size: float = 0.4, loading: float = 0.1, after: Any = lambda X, rng: X) -> Case:
    def case(n: int, rng: np.random.Generator) -> pd.DataFrame:
        groups = np.searchsorted(np.cumsum(shares) / sum(shares), (np.arange(n) + 0.5) / n)
        return after(cloud(n, rng, loading) + rng.normal(0, size, (len(shares), P))[groups], rng)

    return case


REAL: dict[str, tuple[Case, int]] = {
    "two groups": (planted([1, 1]), 2),
    "one group of a fifth": (planted([4, 1]), 2),
    "three groups, strong factors": (planted([3, 2, 2], 0.5, 0.25), 3),
    "five groups": (planted([1] * 5), 5),
    "groups under a purity gradient": (
        planted([1, 1, 1], after=lambda X, rng: X + shift(rng.random(len(X)), rng, 0.8)),
        3,
    ),
    "counts": (planted([1, 1, 1], after=lambda X, rng: ca.simulate.counts(X - 7, rng.lognormal(4, 0.4, len(X)))), 3),
    "methylation fractions": (planted([1, 1, 1], after=lambda X, rng: 1 / (1 + np.exp(7 - X))), 3),
    "40 marker genes": (lambda n, rng: cloud(n, rng, 0.03) + 2 * np.outer(np.arange(n) % 2, np.arange(P) < 40), 2),
    "mutation programmes": (
        lambda n, rng: ca.simulate.mutations(n, P, n_sources=0, random_state=rng.integers(1e9))[0],
        3,
    ),
}
PATHOLOGY = ["armstrong", "garber", "tomlins", "yeoh", "chowdary", "nakayama", "shipp", "all_chiaretti", "khan"]
PATHOLOGY += ["leukemia_mile", "christensen", "su", "glioma_tcga_beta"]


def judged(case: Case, n: int, seed: int, k: int, by_model: bool = False) -> str:
    """The level of the clusters of K-means, or of the default model, which chooses K."""
    X, clinical = made if isinstance(made := case(n, np.random.default_rng([seed, n])), tuple) else (made, None)
    data = as_data(X)
    mutations = not hasattr(data, "points")
    if by_model:
        labels = (ca.CancerAlign(progress=False) if mutations else ca.ClusterATAC()).fit(data).assignments_["subtype"]
    else:
        points = X[X.mean().nlargest(20).index] if mutations else data.points
        labels = pd.Series(KMeans(k, n_init=3, random_state=seed).fit_predict(points), X.index)
    return ca.audit(labels, data, clinical, n_null=39).level if labels.nunique() > 1 else "none"


def tally(levels: dict[int, list[str]]) -> dict[str, Any]:
    counts = pd.Series(np.concatenate(list(levels.values()))).value_counts()
    row = {f"distinct, n = {n}": f"{found.count('distinct')}/{len(found)}" for n, found in levels.items()}
    return row | {level: counts.get(level, 0) for level in ("graded", "explained", "none")}


def pathology(seeds: int) -> pd.DataFrame:
    """The published classes on all samples and on random subsets; and shuffled."""
    rows = {}
    for name in PATHOLOGY:
        X = pd.read_csv(COHORTS / f"{name}.tsv.gz", sep="\t", index_col=0).T
        labels = pd.read_csv(COHORTS / f"{name}.samples.tsv", sep="\t", index_col=0)["label"].dropna()
        data = as_data(X)
        subsets = (labels.sample(frac=0.8, random_state=seed) for seed in range(seeds))
        shuffled = (labels.set_axis(labels.sample(frac=1, random_state=seed).index) for seed in range(seeds))
        whole = ca.audit(labels, data)
        rows[name] = {
            "samples": len(X),
            "level": whole.level,
            "distinct splits": f"{(whole.splits['kind'] == 'distinct').sum()}/{len(whole.splits)}",
            "distinct on 80%": sum(ca.audit(part, X.loc[part.index]).supported for part in subsets),
            "shuffled: supported": sum(ca.audit(other, data).supported for other in shuffled),
        }
    return pd.DataFrame.from_dict(rows, orient="index")


@click.command(help=__doc__)
@click.option("--seeds", default=20)
@click.option("--model", is_flag=True, help="Take the labels from the default model, and not from K-means.")
@click.option("--only", default="", help="Run the cases whose name has this text, or 'pathology'.")
def main(seeds: int, model: bool, only: str) -> None:
    warnings.simplefilter("ignore", ca.InputWarning)
    for title, cases in ("No subtypes", {name: (case, 0) for name, case in NULL.items()}), ("Planted subtypes", REAL):
        rows = {
            name: tally({n: [judged(case, n, seed, k or 2 + seed % 4, model) for seed in range(seeds)] for n in SIZES})
            for name, (case, k) in cases.items()
            if only in name
        }
        if rows:
            show(title, pd.DataFrame.from_dict(rows, orient="index"))
    if only in "pathology" and not model:
        show(f"Pathology classes; counts are of {seeds}", pathology(seeds))


if __name__ == "__main__":
    main()
