"""Can ClusterATAC's answers be trusted? The choice of K, the null test, confidence and the flag for unlike patients."""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

import clusteralign as ca
from benchmarks.cohorts import cohort, panel
from benchmarks.common import show
from clusteralign.plots.style import canvas, off_screen


def planted_k(repeats: int) -> pd.DataFrame:
    rows = []
    for seed in range(repeats):
        for k in range(2, 11):
            shares = np.random.default_rng([seed, k]).uniform(1, 1 + 2 * (seed % 2), k)
            factors = [4] * (seed % 3)
            X, _ = ca.simulate.matrix(
                30 * k + 40, 800, k, separation=16, shares=shares, factors=factors, random_state=seed
            )
            rows.append({"planted K": k, "found": ca.ClusterATAC(random_state=seed).fit(X).n_clusters_ == k})
    table = pd.DataFrame(rows).groupby("planted K")["found"].agg(["sum", "count"]).T
    return table.assign(all=table.sum(axis=1)).set_axis(["found", "of"])


def _one_cluster(kind: str, seed: int) -> pd.DataFrame:
    factors = {"correlated": [12, 8, 5], "slowly falling spectrum": 15 / np.arange(1, 40)}.get(kind, [])
    X, _ = ca.simulate.matrix(80, 400, 1, separation=0, factors=factors, random_state=seed)
    rng = np.random.default_rng(seed)
    if kind == "heavy tails":
        return X / np.sqrt(rng.chisquare(5, (80, 1)) / 5)
    return ca.simulate.counts(X, 30 * rng.lognormal(0, 0.6, 80), random_state=seed) if kind == "counts" else X


def null_test(repeats: int) -> pd.DataFrame:
    def claims(X: pd.DataFrame, seed: int) -> bool:
        model = ca.ClusterATAC([2, 3, 4, range(2, 6)][seed % 4], random_state=seed).fit(X)
        return ca.structure_test(model, X, n_null=19, random_state=seed).p_value <= 0.05

    kinds = ["independent", "correlated", "slowly falling spectrum", "heavy tails", "counts"]
    found = {f"one cluster, {kind}": [claims(_one_cluster(kind, s), s) for s in range(repeats)] for kind in kinds}
    found["one cluster, all"] = [claim for listed in found.values() for claim in listed]
    found["three planted groups"] = [
        claims(ca.simulate.matrix(80, 400, 3, separation=10, random_state=s)[0], s) for s in range(repeats)
    ]
    return pd.DataFrame({name: {"claims": sum(it), "of": len(it)} for name, it in found.items()}).T


def confidence(repeats: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    calls = []
    for seed in range(repeats):
        for n, p, k, separation in [(200, 100, 3, 4), (300, 1000, 3, 5.5), (400, 30, 2, 2.6), (150, 3000, 4, 10)]:
            X, truth = ca.simulate.matrix(2 * n, p, k, separation=separation, random_state=seed)
            model = ca.ClusterATAC(k, random_state=seed).fit(X.iloc[:n])
            table = pd.concat({"training": model.assignments_, "new": model.assign(X.iloc[n:])}, names=["patients"])
            crossed = pd.crosstab(table["subtype"].to_numpy(), truth.to_numpy())
            matched = dict(zip(crossed.index, linear_sum_assignment(-crossed)[1], strict=True))
            calls.append(table.assign(right=table["subtype"].map(matched) == truth.to_numpy()).reset_index("patients"))
    calls = pd.concat(calls)
    calls["stated"] = pd.cut(calls["confidence"], [0, 0.6, 0.75, 0.85, 0.95, 1.0])
    right = calls.groupby(["stated", "patients"], observed=True)["right"].mean().unstack()
    return right.assign(calls=calls["stated"].value_counts()), calls.groupby("patients")[["unlike"]].mean()


def calibration() -> pd.DataFrame:
    """Fit on half of each real cohort. A call holds if a model of the other half gives the matching subtype."""
    calls = []
    for name in panel().index:
        X = cohort(name)[0]
        for seed in range(2 * (len(X) >= 80)):
            X = X.sample(frac=1, random_state=seed)
            model = ca.ClusterATAC().fit(X[::2])
            other = ca.ClusterATAC(model.n_clusters_).fit(X[1::2])
            ours, theirs = model.assign(X), other.predict(X)
            crossed = pd.crosstab(ours["subtype"].to_numpy(), theirs)
            rows, columns = linear_sum_assignment(-crossed)
            matched = dict(zip(crossed.index[rows], crossed.columns[columns], strict=True))
            calls.append(ours.assign(holds=ours["subtype"].map(matched) == theirs, weight=1 / len(X)))
    table = pd.concat(calls, ignore_index=True)
    bins = pd.cut(table["confidence"], [0, 0.5, 0.7, 0.85, 0.95, 1.01])
    sums = table[["confidence", "holds"]].mul(table["weight"], axis=0).assign(share=table["weight"]).groupby(bins).sum()
    return sums.div(sums["share"], axis=0).assign(share=sums["share"] / sums["share"].sum())


def draw(curve: pd.DataFrame) -> None:
    with off_screen(), canvas(None, 2.8, 2.8) as ax:
        ax.plot([0, 1], [0, 1], color="lightgrey", linestyle="--")
        ax.plot(curve["confidence"], curve["holds"], "o-", clip_on=False)
        ax.set(xlim=(0, 1), ylim=(0, 1), xlabel="Stated confidence", ylabel="Share of calls that hold")
    ca.plots.save(ax, Path(__file__).parents[1] / "nbs" / "images" / "calibration.png", dpi=150, overwrite=True)


def main() -> None:
    warnings.simplefilter("ignore", ca.InputWarning)
    show("Real cohorts: the share of calls that hold, by stated confidence", curve := calibration())
    draw(curve)
    show('K found by "auto"', planted_k(3))
    show("structure_test at 0.05", null_test(8))
    right, unlike = confidence(4)
    show("Share of calls that are right, by stated confidence", right)
    show("Share flagged as unlike the cohort, when none is", unlike)


if __name__ == "__main__":
    main()
