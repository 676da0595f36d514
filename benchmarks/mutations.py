"""CancerAlign on all 24 TCGA cohorts with the same defaults, beside the four baselines.

    python -m benchmarks.mutations [cohorts | genes | panel | simulated] [--jobs N] [--small]

`cohorts` takes about 9 core-minutes, and writes benchmarks/results/mutation_cohorts.tsv for the tutorial on the
cancerAlign paper. The other parts take about a minute each.
"""

import argparse
import warnings
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

import clusteralign as ca
from benchmarks.common import show
from clusteralign.core.frames import as_mutations

RESULTS = Path(__file__).parent / "results"
COUNTS, N_SEEDS = range(2, 7), 5
METHODS = {  # with the number of seeds
    "CancerAlign": (ca.CancerAlign, N_SEEDS),
    "UnmappedDrivers": (ca.baselines.UnmappedDrivers, 2),
    "Unaligned": (ca.baselines.Unaligned, 2),
    "PanCancer": (ca.baselines.PanCancer, 2),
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


def cohorts(jobs: int, small: bool) -> None:
    tcga, lists, rows = ca.datasets.tcga_mutations(), ca.datasets.known_cancer_genes(), {}
    known, targets = known_subtypes(tcga), ["DLBC", "KICH"] if small else list(tcga)
    sources = {name: as_mutations(M) for name, M in tcga.items()}
    for method, (kind, n_seeds) in METHODS.items():
        fits = [
            ca.fit_targets(kind(3 if seed else COUNTS, random_state=seed), sources, targets=targets, n_jobs=jobs)
            for seed in range(1 if small else n_seeds)
        ]
        for name in targets:
            rows[method, name] = judge(name, tcga[name], [fit[name] for fit in fits], known.get(name), lists.get(name))
        table = pd.DataFrame(rows.values(), pd.MultiIndex.from_tuples(rows, names=["method", "cohort"]))
        show(method, table.loc[method].loc[:, :"p_corrected"])
    if not small:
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


def genes(jobs: int, small: bool) -> None:
    tcga, rng, rows = ca.datasets.tcga_mutations(), np.random.default_rng(0), {}
    sources = {name: as_mutations(M) for name, M in tcga.items()}
    for name, known in list(ca.datasets.known_cancer_genes().items())[: 2 if small else None]:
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
    if not small:
        table.to_csv(RESULTS / "mutation_genes.tsv", sep="\t", float_format="%.4g")
    how = {"auroc": "mean", "known_in_top_20": "mean", "rank_of_TTN_or_MUC16": "min"}
    show("Known cancer genes: means, and the passengers' best rank", table.groupby("ranking", sort=False).agg(how))


def panel(jobs: int, small: bool) -> None:
    """Cohorts cut down to 170 genes, against exome sources: every listed cancer gene, then the most often mutated."""
    tcga, rows = ca.datasets.tcga_mutations(), {}
    sources, known = {name: as_mutations(M) for name, M in tcga.items()}, known_subtypes(tcga)
    mutated = sum(M.sum() for M in tcga.values())
    listed = mutated.index.isin([gene for genes in ca.datasets.known_cancer_genes().values() for gene in genes])
    chosen = mutated.mask(listed, mutated.max() + 1).nlargest(170).index
    hypermutated = {}
    for name in ["BRCA"] if small else ["BRCA", "LGG", "STES", "UCEC"]:
        M, seeds = tcga[name][chosen], range(2 if small else N_SEEDS)
        ours = [ca.CancerAlign(random_state=seed).fit(M, sources=sources) for seed in seeds]
        exome = ca.baselines.UnmappedDrivers(2).fit(sources[name], sources=sources)
        whole, part = (model.assignments_["hypermutated"] for model in (exome, ours[0]))
        hypermutated[name] = {"on the exome": whole.sum(), "on the panel": part.sum(), "on both": (whole & part).sum()}
        for k in COUNTS:
            runs = [model.candidates_[k] for model in ours]
            plain = [pd.Series(KMeans(k, n_init=10, random_state=seed).fit_predict(M), M.index) for seed in seeds]
            rows[f"{name}, K = {k}"] = {
                "seeds that chose it": sum(model.n_clusters_ == k for model in ours),
                "ARI": recovery(known[name], runs),
                "K-means ARI": recovery(known[name], plain),
                "seeds": agreement(runs),
                "K-means seeds": agreement(plain),
            }
    show(f"Panels of {len(chosen)} genes", pd.DataFrame(rows).T)
    show("Tumours called hypermutated", pd.DataFrame(hypermutated).T)


def simulated(jobs: int, small: bool) -> None:
    """Three programs of eight drivers, each mutated in 35% of its tumours, shared with five sources of 200."""
    rows = {}
    for size in [35] if small else [20, 35, 150]:
        scores = []
        for seed in range(3 if small else 20):
            M, truth, sources = ca.simulate.mutations(
                size, 1000, n_sources=5, drivers=8, penetrance=0.35, random_state=100 + seed
            )
            fits = {name: kind(3).fit(M, sources=sources) for name, (kind, _) in list(METHODS.items())[:3]}
            scores.append({name: adjusted_rand_score(truth, model.labels_) for name, model in fits.items()})
        table = pd.DataFrame(scores)
        gain = table["CancerAlign"] - table["UnmappedDrivers"]
        rows[f"{size} tumours"] = {**table.mean(), "gain from mapping": gain.mean(), "its standard error": gain.sem()}
    show("Simulated cohorts: mean ARI against the planted programs", pd.DataFrame(rows).T)


def main() -> None:
    parts = {part.__name__: part for part in (cohorts, genes, panel, simulated)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", nargs="?", choices=parts)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--small", action="store_true", help="a quick check, which stores nothing")
    options = parser.parse_args()
    warnings.simplefilter("ignore", ca.InputWarning)
    RESULTS.mkdir(exist_ok=True)
    for part in [parts[options.part]] if options.part else parts.values():
        part(options.jobs, options.small)


if __name__ == "__main__":
    main()
