"""ClusterATAC at ten times the usual size, and from disk under a memory cap. It writes 9 GB of scratch files.

`--small` tries the script on a tenth of the samples.
"""

import multiprocessing
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import psutil
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

import clusteralign as ca
from benchmarks.common import measure, show

K, SPARE_BYTES = 10, 700_000_000


def planted(path: Path, n: int, p: int) -> np.ndarray:
    """A matrix on disk, in which sample i belongs to group i % K. Each feature's values lie together."""
    rng = np.random.default_rng(0)
    values = np.lib.format.open_memmap(path, "w+", np.float32, (n, p), fortran_order=True)
    for at in range(0, p, 2000):
        block = rng.standard_normal((min(2000, p - at), n), dtype=np.float32)
        block[::20] += rng.standard_normal((len(block[::20]), K), dtype=np.float32)[:, np.arange(n) % K]
        values[:, at : at + 2000] = block.T
    values.flush()
    return np.load(path, mmap_mode="r")


def cells(n: int, p: int = 100_000, reads: int = 1000) -> sparse.csr_array:
    """Single cells: a third of each one's reads fall in its group's own peaks."""
    rng, shape = np.random.default_rng(0), (n, reads)
    own = (
        rng.integers(p // 50, size=shape, dtype=np.int32)
        + np.int32(p // 50) * (np.arange(n, dtype=np.int32) % K)[:, None]
    )
    columns = np.where(rng.random(shape, dtype=np.float32) < 1 / 3, own, rng.integers(p, size=shape, dtype=np.int32))
    counts = sparse.csr_array(
        (np.ones(n * reads, "f4"), columns.ravel(), np.arange(n + 1, dtype=np.int32) * reads), (n, p)
    )
    counts.sum_duplicates()
    return counts


def row(X: object) -> dict[str, float]:
    run = measure(lambda: ca.ClusterATAC(K).fit(X).labels_)
    truth = np.arange(len(run.result)) % K
    return {"seconds": run.seconds, "GB": run.peak_mb / 1e3, "ARI": adjusted_rand_score(truth, run.result)}


def stages(n: int) -> dict[str, float]:
    """Seconds and GB of the later steps, at n x 20,000."""
    X, truth = ca.simulate.matrix(n, 20_000, 5, separation=25)
    work = {
        "fit with batch=": lambda: ca.ClusterATAC(5).fit(X, batch=np.arange(n) % 3),
        "audit": lambda: ca.audit(truth, X),
        "validate": lambda: ca.validate(X[::2], truth, X[1::2]),
    }
    runs = {name: measure(step) for name, step in work.items()}
    return {
        f"{name}: {unit}": it
        for name, run in runs.items()
        for unit, it in [("s", run.seconds), ("GB", run.peak_mb / 1e3)]
    }


def capped(path: Path) -> np.ndarray:
    """Fit from a memory map in a process that may allocate only `SPARE_BYTES` more. Linux only."""
    import resource

    ca.ClusterATAC(2).fit(ca.simulate.matrix(30, 50)[0])
    resource.setrlimit(resource.RLIMIT_DATA, (psutil.Process().memory_info().data + SPARE_BYTES,) * 2)
    return ca.ClusterATAC(K).fit(np.load(path, mmap_mode="r")).labels_


def from_disk(folder: Path, n: int) -> pd.DataFrame:
    import dask.array as da
    import zarr
    from dask.distributed import Client, LocalCluster

    values = planted(folder / "disk.npy", n, 562_709)
    stored = zarr.create(values.shape, chunks=(n, 10_000), dtype="f4", store=str(folder / "disk.zarr"))
    stored[:] = values
    loaded = np.array(values)
    runs = {"in memory": measure(lambda X=loaded: ca.ClusterATAC(K).fit(X).labels_)}
    del loaded
    if sys.platform == "linux":
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            name = f"memory map, capped at {SPARE_BYTES / 1e9} GB; with start-up"
            runs[name] = measure(lambda: pool.apply(capped, [folder / "disk.npy"]))
    runs["Zarr"] = measure(lambda: ca.ClusterATAC(K).fit(stored).labels_)
    with LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as cluster, Client(cluster):
        runs["Dask LocalCluster"] = measure(lambda: ca.ClusterATAC(K).fit(da.from_zarr(stored)).labels_)
    same = {name: bool((run.result == runs["in memory"].result).all()) for name, run in runs.items()}
    return pd.DataFrame({"seconds": {name: run.seconds for name, run in runs.items()}, "same labels": same})


def main(share: float) -> None:
    ca.ClusterATAC(2).fit(ca.simulate.matrix(30, 50)[0])  # imports are not timed
    rows = {}
    with TemporaryDirectory() as name:
        for n, p in (400, 562_709), (4000, 562_709), (1100, 20_000), (11_000, 20_000):
            n = int(n * share)
            rows[f"{n:,} x {p:,}"] = row(np.array(planted(Path(name, "values.npy"), n, p)))
        Path(name, "values.npy").unlink()
        for n in int(5000 * share), int(50_000 * share):
            rows[f"{n:,} sparse cells x 100,000"] = row(cells(n))
        show(f"One fit at K = {K}; memory beyond the matrix", pd.DataFrame(rows).T)
        show("Later steps", pd.DataFrame({n: stages(int(n * share)) for n in (1100, 11_000)}))
        show(f"{int(500 * share)} x 562,709 from disk", from_disk(Path(name), int(500 * share)))


if __name__ == "__main__":
    main(0.1 if "--small" in sys.argv else 1)
