"""The tools that users would run instead, on logs of the 2,000 most variable features."""

import shutil
import subprocess
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.cluster import AgglomerativeClustering, KMeans, SpectralClustering
from sklearn.decomposition import PCA


def logged(X: pd.DataFrame) -> pd.DataFrame:
    values = X.to_numpy()
    unlogged = (np.nanmax(values) > 50 and np.nanmean(values) > np.nanstd(values) / 20) or (
        values.round() == values
    ).all()
    return np.log2(X.clip(0) + 1) if unlogged else X


def variable(X: pd.DataFrame) -> np.ndarray:
    values = logged(X).to_numpy(float)
    values = values[:, np.argsort(-np.nanvar(values, axis=0), kind="stable")[:2000]]
    return np.where(np.isnan(values), np.nanmean(values, axis=0), values)


def in_python(X: pd.DataFrame, k: int) -> dict[str, np.ndarray]:
    values = variable(X)
    points = PCA(min(50, len(X) - 1, values.shape[1]), random_state=0).fit_transform(values)
    return {
        "K-means": KMeans(k, n_init=10, random_state=0).fit_predict(points),
        "Ward": AgglomerativeClustering(k).fit_predict(values),
        "spectral": SpectralClustering(k, affinity="nearest_neighbors", random_state=0).fit_predict(points),
    }


@cache
def has_r() -> bool:
    load = "invisible(lapply(c('ConsensusClusterPlus', 'NMF', 'sva'), loadNamespace))"
    if shutil.which("Rscript") and not subprocess.run(["Rscript", "-e", load], capture_output=True).returncode:
        return True
    print("Skipping the R packages: install r-bioc-consensusclusterplus, r-cran-nmf and r-bioc-sva.")
    return False


def in_r(method: str, values: np.ndarray, k: int = 2) -> tuple[np.ndarray, float]:
    """What `peers.R` makes of samples by features, and the seconds that the package itself took."""
    with TemporaryDirectory() as folder:
        np.savetxt(given := Path(folder, "in"), values.T, "%.5g", "\t")
        words = ["Rscript", Path(__file__).with_suffix(".R"), method, given, made := Path(folder, "out"), str(k)]
        said = subprocess.run(words, capture_output=True, text=True, check=True, cwd=folder).stdout
        return np.loadtxt(made, ndmin=2), float(said.split()[-1])


def consensus_and_nmf(X: pd.DataFrame, k: int) -> dict[str, np.ndarray]:
    values, found = variable(X), {}
    for method in "hc", "pam":
        found[f"CCP {method}"], found[f"CCP {method}, K by PAC"] = in_r(method, values, k)[0].T
    return found | {"NMF": in_r("nmf", values, k)[0][:, 0]}
