"""CancerAlign on all 24 TCGA cohorts with the same defaults, beside its baselines.

    python -m benchmarks.mutations [cohorts | subtypes | small | panel | genes] [--jobs N] [--quick]

`cohorts` writes benchmarks/results/mutation_cohorts.tsv for the tutorial on the
cancerAlign paper.
"""

import argparse
import warnings
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.decomposition import NMF
from sklearn.metrics import adjusted_rand_score

import clusteralign as ca
from benchmarks.cohorts import data, tcga_sources
from benchmarks.common import show
from clusteralign.preprocess.stand_ins import read_network

RESULTS = Path(__file__).parent / "results"
COUNTS, N_SEEDS = range(2, 7), 2
METHODS = {  # with the number of seeds
    "CancerAlign": (ca.CancerAlign, N_SEEDS),
    "UnmappedDrivers": (ca.baselines.UnmappedDrivers, 1),
    "Unaligned": (ca.baselines.Unaligned, 1),
    "PanCancer": (ca.baselines.PanCancer, 1),
    "BurdenBins": (ca.baselines.BurdenBins, 1),
}


def known_subtypes(cohorts: dict[str, pd.DataFrame]) -> dict[str, pd.Series]:
    """The marker papers' subtypes, for the cohorts that have them: IDH and codeletion in LGG, else Subtype_Selected."""
    selected = ca.datasets.published_subtypes("pancancer")["Subtype_Selected"].dropna()
    selected = selected.groupby(selected.index.str[:12]).first()
    special = {"LGG": ca.datasets.published_subtypes("glioma")["IDH.codel.subtype"]}
    known = {name: special.get(name, selected).reindex(M.index).dropna() for name, M in cohorts.items()}
    return {name: labels for name, labels in known.items() if labels.nunique() > 1}


def recovery(known: pd.Series | None, runs: list[pd.Series]) -> float:
    return np.nan if known is None else np.mean([adjusted_rand_score(known, run[known.index]) for run in runs])


def agreement(runs: list[pd.Series]) -> float:
    return np.mean([adjusted_rand_score(*pair) for pair in combinations(runs, 2)]) if len(runs) > 1 else 1.0


def burden_share(M: pd.DataFrame, labels: pd.Series) -> float:
    """The share of the variance of log mutation count that lies between the subtypes."""
    burden = np.log1p(M.sum(axis=1))
    return burden.groupby(labels).transform("mean").var() / burden.var()


def judge(name: str, M: pd.DataFrame, models: list, known: pd.Series | None, genes: list[str] | None) -> dict:
    """One method on one cohort. Subtypes are judged at K = 3 over all seeds, survival and genes on the first seed."""
    at_three, candidates = [model.candidates_[3] for model in models], models[0].candidates_
    search = ca.logrank_best(candidates, ca.datasets.tcga_survival(name), max_permutations=5_000)
    asymptotic = search.table["p_asymptotic"]
    return {
        "ari": recovery(known, at_three),
        "seeds": agreement(at_three),
        "burden": np.mean([burden_share(M, labels) for labels in at_three]),
        "smallest": at_three[0].value_counts().min(),
        "chosen_k": models[0].n_clusters_,
        "best_k": asymptotic.idxmin(),
        "p_asymptotic": asymptotic.min(),
        "p_corrected": search.p_value,
        **{f"p_k{k}": p for k, p in asymptotic.items()},
        "chi_squared_auroc": ca.gene_auroc(ca.chi_squared_genes(M, candidates[2]), genes) if genes else np.nan,
    }


def cohorts(jobs: int, quick: bool) -> None:
    tcga, lists, rows = ca.datasets.tcga_mutations(), ca.datasets.known_cancer_genes(), {}
    known, targets = known_subtypes(tcga), ["DLBC", "KICH"] if quick else list(tcga)
    sources = tcga_sources()
    for method, (kind, n_seeds) in METHODS.items():
        fits = [
            ca.fit_targets(kind(3 if seed else COUNTS, random_state=seed), sources, targets=targets, n_jobs=jobs)
            for seed in range(1 if quick else n_seeds)
        ]
        for name in targets:
            rows[method, name] = judge(name, tcga[name], [fit[name] for fit in fits], known.get(name), lists.get(name))
        table = pd.DataFrame(rows.values(), pd.MultiIndex.from_tuples(rows, names=["method", "cohort"]))
        show(method, table.loc[method].loc[:, :"p_corrected"])
    if not quick:
        table.to_csv(RESULTS / "mutation_cohorts.tsv", sep="\t", float_format="%.4g")
    summary = table.groupby("method", sort=False).agg(
        mean_ari=("ari", "mean"),
        median_seeds=("seeds", "median"),
        median_burden=("burden", "median"),
        asymptotic_under_1_percent=("p_asymptotic", lambda p: (p < 0.01).sum()),
        corrected_under_1_percent=("p_corrected", lambda p: (p < 0.01).sum()),
        chi_squared_auroc=("chi_squared_auroc", "mean"),
    )
    show("All cohorts", summary)
    show("ARI against known subtypes, K = 3", table["ari"].unstack("method")[list(METHODS)].dropna())


def genes(jobs: int, quick: bool) -> None:
    tcga, rng, rows = ca.datasets.tcga_mutations(), np.random.default_rng(0), {}
    sources = tcga_sources()
    for name, known in list(ca.datasets.known_cancer_genes().items())[: 2 if quick else None]:
        M = tcga[name]
        rankings = {
            "rank_genes": ca.rank_genes(M, sources=sources),
            "frequency": M.mean().sort_values(ascending=False, kind="stable").to_frame("score"),
            "chi-squared, random labels": ca.chi_squared_genes(M, pd.Series(rng.integers(2, size=len(M)), M.index)),
        }
        for way, ranking in rankings.items():
            rows[way, name] = {
                "auroc": ca.gene_auroc(ranking, known),
                "known_in_top_20": ranking.index[:20].isin(known).sum(),
                "rank_of_TTN_or_MUC16": ranking.index.isin(["TTN", "MUC16"]).argmax() + 1,
            }
    table = pd.DataFrame(rows.values(), pd.MultiIndex.from_tuples(rows, names=["ranking", "cohort"]))
    if not quick:
        table.to_csv(RESULTS / "mutation_genes.tsv", sep="\t", float_format="%.4g")
    how = {"auroc": "mean", "known_in_top_20": "mean", "rank_of_TTN_or_MUC16": "min"}
    show("Known cancer genes: means, and the passengers' best rank", table.groupby("ranking", sort=False).agg(how))


FIVE = ["UCEC", "STES", "COAD", "BRCA", "LGG"]


def edges() -> pd.DataFrame:
    return pd.read_csv(data("evaluation/string_edges.tsv.gz"), sep="\t")


def stratified(M: pd.DataFrame, k: int) -> np.ndarray:
    """Network-based stratification (Hofree et al. 2013), in one run: propagate, normalise by quantiles, factorise."""
    graph = read_network(edges(), M.columns).astype(np.float32)
    walk, start = sparse.diags_array(1 / graph.sum(axis=1).clip(1)) @ graph, M.to_numpy(np.float32)
    smooth = start
    for _ in range(10):
        smooth = 0.7 * (smooth @ walk) + 0.3 * start
    normal = np.sort(smooth, axis=1).mean(axis=0)[smooth.argsort(axis=1).argsort(axis=1)]
    return NMF(k, init="nndsvda", max_iter=100, random_state=0).fit_transform(normal).argmax(axis=1)


def scored(M: pd.DataFrame, known: pd.Series, ways: list[str]) -> dict[str, float]:
    """The ARI of some ways to cluster `M`, with as many subtypes as are known unless the way says otherwise."""
    warnings.simplefilter("ignore")
    k, known, sources = known.nunique(), known[known.index.isin(M.index)], tcga_sources()
    labels = {
        "CancerAlign": lambda: ca.CancerAlign(k).fit(M, sources=sources).labels_,
        "K chosen": lambda: ca.CancerAlign().fit(M, sources=sources).labels_,
        "no alignment": lambda: ca.baselines.UnmappedDrivers(k).fit(M, sources=sources).labels_,
        "with network=": lambda: ca.CancerAlign(k, network=edges()).fit(M, sources=sources).labels_,
        "K-means": lambda: KMeans(k, n_init=10, random_state=0).fit_predict(M.loc[:, M.any()].to_numpy(np.float32)),
        "NBS": lambda: stratified(M, k),
    }
    return {way: recovery(known, [pd.Series(labels[way](), M.index)]) for way in ways}


def by_task(tasks: dict[tuple, pd.DataFrame], ways: list[str], jobs: int) -> pd.DataFrame:
    """Each key starts with the cohort's name."""
    known = known_subtypes(ca.datasets.tcga_mutations())
    rows = Parallel(jobs)(delayed(scored)(M, known[key[0]], ways) for key, M in tasks.items())
    return pd.DataFrame(rows, pd.MultiIndex.from_tuples(tasks))


def subtypes(jobs: int, quick: bool) -> None:
    tcga = ca.datasets.tcga_mutations()
    known, ways = known_subtypes(tcga), ["CancerAlign", "K chosen", "no alignment", "with network=", "K-means", "NBS"]
    table = by_task({(name,): tcga[name] for name in (FIVE if quick else known)}, ways, jobs)
    table.index = table.index.get_level_values(0)
    show(
        "Published subtypes", pd.concat([table, pd.DataFrame({"five": table.loc[FIVE].mean(), "all": table.mean()}).T])
    )
    changes = ca.read_copy_number(data("formats/misc/lgg_tcga_hg19.seg.gz"))
    found = ca.CancerAlign(3).fit(tcga["LGG"], copy_number=changes).assignments_["subtype"]
    print(f"\nLGG with copy number: {recovery(known['LGG'], [found]):.3f}")


def small(jobs: int, quick: bool) -> None:
    tcga = ca.datasets.tcga_mutations()
    known = known_subtypes(tcga)
    tasks = {
        (name, size, seed): tcga[name].loc[known[name].sample(size, random_state=100 + seed).index]
        for name in FIVE
        for size in (40, 80, 160)
        for seed in range(1 if quick else 3)
    }
    show("Subsamples", by_task(tasks, ["CancerAlign", "no alignment", "K-means"], jobs).groupby(level=1).mean())


def panel(jobs: int, quick: bool) -> None:
    """Cohorts cut down to a panel, against exome sources: listed cancer genes first, then the most often mutated."""
    tcga = ca.datasets.tcga_mutations()
    mutated = sum(M.sum() for M in tcga.values())
    listed = mutated.index.isin([gene for genes in ca.datasets.known_cancer_genes().values() for gene in genes])
    order = (mutated + listed * mutated.max()).sort_values(ascending=False).index
    tasks = {(name, size): tcga[name][order[:size]] for name in FIVE for size in ([170] if quick else (50, 170, 450))}
    table = by_task(tasks, ["CancerAlign", "K-means"], jobs)
    show("Panels", table.unstack(0).round(2).T)
    show("Panels: means", table.groupby(level=1).mean())


def main() -> None:
    parts = {part.__name__: part for part in (cohorts, subtypes, small, panel, genes)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", nargs="?", choices=parts)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--quick", action="store_true", help="a quick check, which stores nothing")
    options = parser.parse_args()
    warnings.simplefilter("ignore", ca.InputWarning)
    RESULTS.mkdir(exist_ok=True)
    for part in [parts[options.part]] if options.part else parts.values():
        part(options.jobs, options.quick)


if __name__ == "__main__":
    main()
