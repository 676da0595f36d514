"""Time and peak memory of every public function, on a small and a large cohort and on awkward inputs.

python -m benchmarks.speed            the functions, then the awkward inputs
python -m benchmarks.speed --small    the same on small inputs only
python -m benchmarks.speed --all      and then umap, the commands, and every other timing benchmark
"""

import argparse
import subprocess
import sys
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score

import clusteralign as ca
from benchmarks.common import measure, show
from clusteralign.cluster.consensus import consensus_matrix

K = 5
SIZES = {"small": (150, 1000), "large": (1000, 20_000)}
AWKWARD = 1000, 10_000
OTHERS = ["commands", "fitting", "reading", "alignment_speed", "markers speed", "survival speed", "scale"]
Timer = Callable[[str, Callable[[], Any]], Any]


def cohort(n: int, p: int) -> tuple[pd.DataFrame, pd.Series, pd.DataFrame]:
    """Peaks, subtypes and a clinical table. Survival differs clearly, so each permutation test runs to its limit."""
    (X, truth), rng = ca.simulate.matrix(n, p, K, separation=25), np.random.default_rng(0)
    X.columns = [f"chr{1 + j % 22}:{1000 * j + 1}-{1000 * j + 501}" for j in range(p)]
    clinical = ca.simulate.survival(truth, dict(enumerate(np.geomspace(0.1, 1.5, K)))).assign(
        age=rng.normal(60, 10, n).round(),
        stage=rng.choice(["Stage I", "Stage II", "Stage III"], n),
        sex=rng.choice(["female", "male"], n),
        batch=rng.integers(8, size=n),
    )
    return X, truth, clinical


def drawn(timed: Timer, folder: Path, figures: dict[str, tuple[Any, ...]]) -> None:
    """A figure costs little until it is rendered, so each is also saved."""
    for name, arguments in figures.items():
        draw, path = getattr(ca.plots, name), folder / f"{name}.png"
        timed(f"plots.{name}", lambda: ca.plots.save(draw(*arguments), path, dpi=150))  # noqa: B023
        plt.close("all")


def survival_jobs(timed: Timer, folder: Path, n: int, p: int) -> None:
    _, labels, clinical = cohort(n, K * 10)
    clinical.rename_axis("patient").rename(columns={"time": "time_days"}).to_csv(path := folder / "clinical.csv")
    timed("read_clinical", lambda: ca.read_clinical(path, time="time_days", event="event", unit="days"))
    made = {}
    for name in "logrank", "pairwise_logrank", "kaplan_meier", "survival_summary", "added_value", "table_one":
        made[name] = timed(name, lambda: getattr(ca, name)(labels, clinical))  # noqa: B023
    timed("clinical_enrichment", lambda: ca.clinical_enrichment(labels, clinical))
    timed("proportional_hazards", lambda: ca.proportional_hazards(labels, clinical, ["age", "stage"]))
    ratios = timed("hazard_ratios", lambda: ca.hazard_ratios(labels, clinical, ["age", "stage"]))
    tries = {f"K = {k}": labels % k for k in range(2, K + 1)}
    timed("logrank_best", lambda: ca.logrank_best(tries, clinical))
    compared = timed("compare", lambda: ca.compare(tries, reference=labels))
    figures = {
        "kaplan_meier": (made["kaplan_meier"], made["logrank"]),
        "forest": (ratios,),
        "methods": (made["pairwise_logrank"]["p_value"],),
        "residence": (compared.residence("K = 3"),),
        "variation_of_information": (compared.variation_of_information,),
    }
    drawn(timed, folder, figures)


def matrix_jobs(timed: Timer, folder: Path, n: int, p: int) -> None:
    X, labels, clinical = cohort(n, p)
    model = timed("ClusterATAC.fit", lambda: ca.ClusterATAC(n_clusters=K).fit(X))
    chosen = timed("ClusterATAC.fit, choosing K", lambda: ca.ClusterATAC().fit(X))
    for name in "KMeans", "Spectral", "DensityPeaks":
        timed(f"baselines.{name}.fit", lambda: getattr(ca.baselines, name)(n_clusters=K).fit(X))  # noqa: B023
    for name in "AE", "VAE":
        baseline = getattr(ca.baselines, name)(n_clusters=K)
        timed(f"baselines.{name}.fit, a fifth of each side", lambda: baseline.fit(X.iloc[: n // 5, : p // 5]))  # noqa: B023
    timed("ClusterATAC.predict", lambda: model.predict(X))
    timed("ClusterATAC.save", lambda: model.save(folder / "model.zip"))
    timed("load", lambda: ca.load(folder / "model.zip"))
    structure = timed("structure_test", lambda: ca.structure_test(model, X))
    steady = timed("stability", lambda: ca.stability(model, X))
    timed("audit, with no model", lambda: ca.audit(labels, X, clinical))
    markers = timed("find_markers", lambda: ca.find_markers(X, labels))
    study = timed("analyze", lambda: ca.analyze(model, X, clinical, progress=False))
    timed("Study.save", lambda: study.save(folder / "results", progress=False))
    signature = timed("signature", lambda: ca.signature(X, labels))
    timed("Signature.assign", lambda: signature.assign(X))
    timed("validate", lambda: ca.validate(X[::2], labels, X[1::2]))
    timed("feature_effects", lambda: ca.feature_effects(X, labels))
    timed("intake", lambda: ca.intake(model))
    data = import_module("anndata").AnnData(X)
    timed("annotate_anndata", lambda: ca.annotate_anndata(data, model))
    figures = {
        "tsne": (model.latent_, labels),
        "similarity": (model.latent_, labels),
        "consensus": (consensus_matrix(steady.resampled), labels),
        "marker_heatmap": (X, labels, markers),
        "tree": (model.tree_,),
        "k_choice": (chosen.k_scores_,),
        "stability": (steady.jaccard,),
        "null_test": (structure,),
    }
    drawn(timed, folder, figures)


def umap_times() -> pd.DataFrame:
    """umap compiles itself in every new process."""
    X, labels, _ = cohort(SIZES["large"][0], 50)
    runs = {call: measure(lambda: ca.plots.umap(X, labels)) for call in ("first call", "second call")}
    return pd.DataFrame({call: {"s": run.seconds, "MB": round(run.peak_mb)} for call, run in runs.items()}).T


def peak_jobs(timed: Timer, folder: Path, n: int, p: int) -> None:
    """A gene at every peak, and sets of 50 of them."""
    X, labels, _ = cohort(n, p)
    markers, rng = ca.find_markers(X, labels), np.random.default_rng(0)
    X.T.round(3).rename_axis("peak").iloc[: p // 4].to_csv(
        matrix := folder / "matrix.tsv.gz", sep="\t", compression={"method": "gzip", "compresslevel": 1}
    )
    timed("read_matrix, a quarter of the features, gzipped", lambda: ca.read_matrix(matrix))
    places = timed("locate_peaks", lambda: ca.locate_peaks(X.columns, build="hg38", one_based=True))
    timed("write_bed", lambda: ca.write_bed(places, folder / "peaks.bed"))
    genes = places[["chrom", "start", "end"]].assign(gene=[f"G{j}" for j in range(p)])
    genes.to_csv(path := folder / "links.tsv", sep="\t", index=False)
    timed("read_peak_links", lambda: ca.read_peak_links(path))
    timed("annotate_peaks", lambda: ca.annotate_peaks(markers, build="hg38", one_based=True))
    sets = ("\t".join([f"set {i}", "", *rng.choice(X.columns, 50, replace=False)]) for i in range(p // 10))
    (folder / "sets.gmt").write_text("\n".join(sets), encoding="utf-8")
    gene_sets = timed("read_gmt", lambda: ca.read_gmt(folder / "sets.gmt"))
    timed("pathways", lambda: ca.pathways(X, labels, gene_sets))
    genome, rna = {"build": "hg38", "one_based": True}, X.iloc[:, ::10].set_axis(genes["gene"][::10], axis=1)
    timed("link_peaks", lambda: ca.link_peaks(X, rna, genes=genes.assign(strand="+"), **genome))
    timed("region_enrichment", lambda: ca.region_enrichment(markers, {"some": places[::7]}, X, **genome))
    timed("gene_set_enrichment", lambda: ca.gene_set_enrichment(markers, gene_sets, X.columns))


def mutation_jobs(timed: Timer, folder: Path, n: int, p: int) -> None:
    M, labels, sources = ca.simulate.mutations(n, p, 3, source_size=n // 2)
    tumour, gene = np.nonzero(M.to_numpy())
    calls = {"Hugo_Symbol": M.columns[gene], "Tumor_Sample_Barcode": M.index[tumour]}
    pd.DataFrame(calls).assign(Variant_Classification="Missense_Mutation").to_csv(
        maf := folder / "calls.maf", sep="\t", index=False
    )
    timed("read_mutations", lambda: ca.read_mutations(maf))
    segments = pd.MultiIndex.from_product([M.index, range(1, 23)], names=["ID", "chrom"]).to_frame(index=False)
    segments = segments.assign(start=1, end=4 * 10**7, **{"seg.mean": np.resize([0, 0, -0.6, 0, 0.5], len(segments))})
    timed("read_copy_number", lambda: ca.read_copy_number(segments, build="hg38"))
    unfitted = ca.CancerAlign(n_clusters=3, progress=False)
    model = timed("CancerAlign.fit", lambda: clone(unfitted).fit(M, sources=sources))
    for name in "Unaligned", "PanCancer", "BurdenBins", "UnmappedDrivers":
        baseline = getattr(ca.baselines, name)(n_clusters=3)
        timed(f"baselines.{name}.fit", lambda: baseline.fit(M, sources=sources))  # noqa: B023
    timed("CancerAlign.predict", lambda: model.predict(M))
    timed("audit, of CancerAlign", lambda: ca.audit(labels, M, model=model))
    ranking = timed("rank_genes", lambda: ca.rank_genes(M, labels, sources=sources))
    for name in "chi_squared_genes", "enriched_genes":
        timed(name, lambda: getattr(ca, name)(M, labels))  # noqa: B023
    timed("cooccurrence", lambda: ca.cooccurrence(M))
    made = {}
    for name in "gene_auroc", "gene_roc", "novel_genes":
        made[name] = timed(name, lambda: getattr(ca, name)(ranking, M.columns[:12]))  # noqa: B023
    models = timed("fit_targets, four", lambda: ca.fit_targets(unfitted, sources, progress=False))
    scores = timed("transfer_scores", lambda: ca.transfer_scores(models))
    routes = timed("transfer_labels", lambda: ca.transfer_labels(unfitted, M, list(sources), sources=sources))
    timed("rank_routes", lambda: ca.rank_routes(routes, ca.simulate.survival(labels, {0: 3.0})))
    figures = {
        "oncoplot": (M, labels),
        "source_scores": (model.source_scores_,),
        "transfer_map": (scores,),
        "roc": (made["gene_roc"].assign(ranking="rank_genes"),),
    }
    drawn(timed, folder, figures)


def functions(sizes: dict[str, tuple[int, int]]) -> pd.DataFrame:
    """A first call includes what it imports or compiles; the small cohort comes first, and so pays for that."""
    rows: dict[str, dict[str, float]] = {}
    for size, (n, p) in sizes.items():

        def timed(name: str, work: Callable[[], Any], size: str = size) -> Any:
            run = measure(work)
            rows.setdefault(name, {}).update({f"{size}: s": run.seconds, f"{size}: MB": round(run.peak_mb)})
            return run.result

        for jobs in survival_jobs, matrix_jobs, peak_jobs, mutation_jobs:
            with TemporaryDirectory() as folder:
                jobs(timed, Path(folder), n, p)
    return pd.DataFrame.from_dict(rows, orient="index")


def awkward_inputs(n: int, p: int) -> Iterator[tuple[str, Any, pd.Series]]:
    (X, truth), rng = ca.simulate.matrix(n, p, K, separation=25), np.random.default_rng(0)
    yield "float32", X, truth
    yield "float64, column order", pd.DataFrame(np.asfortranarray(X, float), X.index, X.columns, copy=False), truth
    yield "a tenth missing", X.mask(rng.random(X.shape, np.float32) < 0.1), truth
    yield "counts, depths spread tenfold", ca.simulate.counts(X, rng.uniform(20, 200, n)), truth
    X, truth = ca.simulate.matrix(10 * n, p // 10, K, separation=25)
    yield "tall", X, truth
    yield "tall sparse counts", sparse.csr_array(ca.simulate.counts(X, 0.2).to_numpy()), truth.reset_index(drop=True)


def peer(X: Any) -> np.ndarray:
    """What a scikit-learn user would write: mean imputation, log counts per 10,000, 50 components, K-means."""
    values = X if sparse.issparse(X) else X.to_numpy()
    if values.dtype.kind == "f" and np.isnan(values).any():
        values = np.where(np.isnan(values), np.nanmean(values, axis=0), values)
    if values.dtype.kind == "i":
        values = np.log1p(values * (1e4 / values.sum(axis=1))[:, None]).astype(np.float32)
    return KMeans(K, n_init=10, random_state=0).fit_predict(PCA(50, random_state=0).fit_transform(values))


def awkward_row(X: Any, truth: pd.Series) -> dict[str, float]:
    fit, theirs = measure(lambda: ca.ClusterATAC(n_clusters=K).fit(X)), measure(lambda: peer(X))
    return {
        "fit: s": fit.seconds,
        "MB": round(fit.peak_mb),
        "ARI": adjusted_rand_score(truth, fit.result.labels_),
        "PCA and K-means: s": theirs.seconds,
        "their MB": round(theirs.peak_mb),
        "their ARI": adjusted_rand_score(truth, theirs.result),
        "audit, no model: s": measure(lambda: ca.audit(truth, X)).seconds,
        "find_markers: s": measure(lambda: ca.find_markers(X, truth)).seconds,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    extent = parser.add_mutually_exclusive_group()
    extent.add_argument("--small", action="store_true")
    extent.add_argument("--all", action="store_true")
    options = parser.parse_args()
    plt.switch_backend("agg")
    sizes = {"small": SIZES["small"]} if options.small else SIZES
    table = functions(sizes)
    shapes = " and ".join(f"{n:,} x {p:,}" for n, p in sizes.values())
    show(f"Seconds and extra peak memory at {shapes}", table)
    public = {name for name in ca.__all__ if callable(getattr(ca, name))} - {"InputError", "InputWarning"}
    if untimed := public - set(table.index.str.split(r"[.,]").str[0]):
        sys.exit(f"Public functions that are not timed: {sorted(untimed)}")
    inputs = awkward_inputs(*(SIZES["small"] if options.small else AWKWARD))
    rows = {f"{name}, {X.shape[0]:,} x {X.shape[1]:,}": awkward_row(X, truth) for name, X, truth in inputs}
    show("Awkward inputs", pd.DataFrame.from_dict(rows, orient="index"))
    if options.all:
        show("plots.umap", umap_times())
        for other in OTHERS:
            subprocess.run([sys.executable, "-m", *f"benchmarks.{other}".split()], check=True)
