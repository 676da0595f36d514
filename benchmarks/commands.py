"""Each command from start to exit, with its peak memory, and what drawing and saving the figures costs.

`--small` shrinks the inputs. `--matrix` names a copy of the 1.9 GB file that `benchmarks.reading --folder` kept.
"""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import clusteralign as ca
from benchmarks.common import measure, show
from benchmarks.reading import N_PEAKS, N_SAMPLES, N_SUBTYPES, barcodes, run, write_matrix
from clusteralign.plots.style import render


def command(*words: object, repeats: int = 1) -> dict[str, float]:
    """The median of some runs."""
    runs = pd.DataFrame([run("-m", "clusteralign", *words)[:2] for _ in range(repeats)], columns=["s", "peak GB"])
    return runs.median().to_dict()


def commands(folder: Path, matrix: Path | None, small: bool) -> pd.DataFrame:
    rows = {"--help": command("--help", repeats=5)}

    X, truth = ca.simulate.matrix(60 if small else 1000, 20_000, 5, separation=40)
    ca.ClusterATAC(5).fit(X).save(model := folder / "model.zip")
    X.head(1).T.rename_axis("gene").to_csv(one := folder / "one.tsv", sep="\t")
    words = "predict", model, one, "-qo", folder / "calls.tsv", "--overwrite"
    rows["predict, one patient, 20,000 features"] = command(*words, repeats=3)

    ca.signature(X, truth).save(table := folder / "signature.tsv")
    rows["the same, with a signature"] = command("predict", table, *words[2:], repeats=3)

    if matrix is None:
        write_matrix(matrix := folder / "peaks.tsv", N_PEAKS // 100 if small else N_PEAKS, N_SAMPLES)
    clinical = ca.simulate.survival(pd.Series(0, barcodes(N_SAMPLES))).set_axis(["OS.time", "OS"], axis=1)
    clinical.rename_axis("sample").to_csv(table := folder / "clinical.tsv", sep="\t")
    words = "cluster", matrix, "--clinical", table, "-k", N_SUBTYPES, "-qo", folder / "cluster"
    rows[f"cluster, {matrix.stat().st_size / 1e9:.2g} GB of text, K = {N_SUBTYPES}"] = command(*words)

    if not small:
        cells = ca.datasets.tcga_mutations()["KIRC"].stack()
        cells[cells].index.to_frame().to_csv(calls := folder / "kirc.tsv", sep="\t", index=False)
        rows["align, KIRC against 23 sources"] = command("align", calls, "-qo", folder / "align")
        rows["demo"] = command("demo", "-qo", folder / "demo")
    return pd.DataFrame.from_dict(rows, orient="index")


def figures(folder: Path, small: bool) -> pd.DataFrame:
    X, truth = ca.simulate.matrix(120 if small else 1031, 500, N_SUBTYPES, separation=20)
    study = ca.analyze(ca.ClusterATAC(N_SUBTYPES), X, ca.simulate.survival(truth), n_null=19, n_resamples=2)
    drawn = measure(lambda: study.figures)
    seconds = {f"draw all {len(drawn.result)}": drawn.seconds}
    for ending in "png", "pdf":
        start = time.perf_counter()
        for figure in drawn.result.values():
            render(figure.axes[0], ending)
        seconds[f"encode them as {ending.upper()}"] = time.perf_counter() - start
    seconds["show the study in a notebook"] = measure(study._repr_html_).seconds
    seconds["save the study"] = measure(lambda: study.save(folder / "study", progress=False)).seconds
    return pd.DataFrame({"s": seconds})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", action="store_true")
    parser.add_argument("--matrix", type=Path)
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        show("Commands", commands(Path(scratch), options.matrix, options.small))
        show("Figures of 1,031 patients in 22 subtypes", figures(Path(scratch), options.small))


if __name__ == "__main__":
    main()
