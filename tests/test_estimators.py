"""The matrix estimators as scikit-learn estimators, on every kind of container, and as saved files."""

import json
import subprocess
import sys
import tracemalloc
import zipfile
from pathlib import Path

import dask.array as da
import numpy as np
import pandas as pd
import pytest
import zarr
from scipy import sparse
from sklearn.metrics import adjusted_rand_score as ari
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import clusteralign as ca

X, TRUTH = ca.simulate.matrix(60, 200, 3, separation=20)
FORMAT_1 = Path(__file__).parent / "fixtures" / "cluster_atac_format_1.zip"
EXCEPTIONS = {
    "check_dtype_object": "A cell that is no number raises InputError, a ValueError, which names the column. "
    "The check wants NumPy's TypeError."
}


@parametrize_with_checks([ca.ClusterATAC(3), ca.baselines.KMeans(3)], expected_failed_checks=lambda _: EXCEPTIONS)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_in_a_pipeline():
    assert ari(TRUTH, make_pipeline(StandardScaler(), ca.ClusterATAC(3)).fit(X).predict(X)) == 1


def memory_map(values, folder):
    np.save(folder / "values.npy", values)
    return np.load(folder / "values.npy", mmap_mode="r")


@pytest.mark.parametrize(
    "contain",
    [
        lambda values, _: values.astype(float),
        lambda values, _: sparse.csr_matrix(values),
        lambda values, _: pytest.importorskip("anndata").AnnData(sparse.csr_matrix(values)),
        lambda values, _: da.from_array(values, chunks=(25, 70)),
        lambda values, _: zarr.array(values, chunks=(25, 70)),
        memory_map,
    ],
    ids=["float64", "sparse", "AnnData", "Dask", "Zarr", "memory map"],
)
def test_every_container_gives_the_same_result(contain, tmp_path, monkeypatch):
    values = ca.simulate.counts(X, 20).to_numpy(dtype=np.float32)
    expected = ca.ClusterATAC(3).fit(values)
    monkeypatch.setattr("clusteralign.core.frames.BLOCK_CELLS", 60 * 64)
    found = ca.ClusterATAC(3).fit(contain(values, tmp_path))
    assert (found.labels_ == expected.labels_).all() and np.allclose(found.latent_, expected.latent_, atol=1e-3)


def test_many_sparse_cells_stay_sparse():
    rng, n, p = np.random.default_rng(0), 9000, 9000
    group = np.arange(n) % 3
    columns = np.where(
        rng.random((n, 40)) < 0.5, rng.integers(300, size=(n, 40)) + 300 * group[:, None], rng.integers(p, size=(n, 40))
    )
    cells = sparse.csr_array((np.ones(n * 40, "f4"), (np.repeat(np.arange(n), 40), columns.ravel())), shape=(n, p))
    ca.ClusterATAC(3).fit(X)  # so that imports are not counted
    tracemalloc.start()
    labels = ca.ClusterATAC(3).fit(cells).labels_
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert ari(group, labels) > 0.99 and peak < n * p * 4 / 2


@pytest.mark.parametrize(
    "model",
    [ca.ClusterATAC(range(2, 5)), ca.ClusterATAC.paper(3), ca.baselines.Spectral(3), ca.baselines.VAE(3, epochs=2)],
    ids=["default", "paper", "spectral", "VAE"],
)
def test_a_loaded_model_places_patients_as_before(model, tmp_path):
    model.fit(X.iloc[:45]).save(tmp_path / "model.zip")
    loaded = ca.load(tmp_path / "model.zip")
    assert loaded.assign(X).equals(model.assign(X)) and loaded.get_params() == model.get_params()
    assert loaded.k_scores_.equals(model.k_scores_) and loaded.describe() == model.describe()
    with pytest.raises(AttributeError, match="nothing per patient"):
        loaded.labels_  # noqa: B018


def test_a_saved_model_holds_nothing_per_patient(tmp_path):
    ca.ClusterATAC(3).fit({"a": X.iloc[:59], "b": X.iloc[6:59, :150]}).save(tmp_path / "model.zip")
    with zipfile.ZipFile(tmp_path / "model.zip") as archive:
        assert "S00" not in archive.read("model.json").decode()
        shapes = [np.load(archive.open(name)).shape for name in archive.namelist() if name.endswith(".npy")]
    assert {59, 53}.isdisjoint(size for shape in shapes for size in shape)
    assert max(shape[1] for shape in shapes if len(shape) == 2 and shape[0] >= 150) <= 59 // 3


def test_format_1_opens_and_predicts_without_torch():
    assert ari(TRUTH, ca.load(FORMAT_1).predict(X)) == 1
    script = f"import sys, clusteralign as ca; ca.load({str(FORMAT_1)!r}).predict(ca.simulate.matrix(9, 200)[0])"
    subprocess.run([sys.executable, "-c", script + "; assert 'torch' not in sys.modules"], check=True)


OLD = FORMAT_1.with_name("format_1")


def patients_of(model, table):
    if table.columns.nlevels == 1:
        return table
    omics = {"logs": table["logs"][5:], "counts": table["counts"][:25]}
    return {"ClusterATAC_omics": omics, "ClusterATAC_counts": table["counts"]}.get(model, table["logs"])


@pytest.mark.filterwarnings("ignore::clusteralign.InputWarning")
@pytest.mark.parametrize("kind", ["matrix", "mutation"])
def test_every_format_1_model_gives_the_calls_that_it_gave(kind, tmp_path):
    patients = pd.read_csv(OLD / f"{kind}_patients.csv.gz", index_col=0, header=[0, 1] if kind == "matrix" else 0)
    for name, then in pd.read_csv(OLD / f"{kind}_calls.csv", index_col="sample").groupby("model"):
        ca.load(OLD / f"{name}.zip").save(tmp_path / f"{name}.zip")
        model = ca.load(tmp_path / f"{name}.zip")
        now = model.assign(patients_of(name, patients)).loc[then.index]
        assert now[["subtype", "unlike"]].equals(then[["subtype", "unlike"]].set_axis(now.index)), name
        assert np.allclose(now["confidence"], then["confidence"], atol=0.005) and model.describe(), name


def rewritten(path, change):
    with zipfile.ZipFile(FORMAT_1) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name).decode()) if name == "model.json" else old.read(name))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: None, "no model file"),
        (lambda path: path.write_bytes(FORMAT_1.read_bytes()[:-999]), "damaged"),
        (lambda path: path.write_bytes(FORMAT_1.read_bytes().replace(b"\x93NUMPY", b"\x93NUMPI", 1)), "damaged"),
        (lambda path: rewritten(path, lambda text: json.dumps(json.loads(text) | {"version": 3})), "Upgrade"),
        (lambda path: rewritten(path, lambda text: text.replace('"Encoder"', '"Popen"')), "damaged"),
        (lambda path: rewritten(path, lambda text: text.replace('"ClusterATAC"', '"Other"')), "lacks"),
    ],
)
def test_a_bad_model_file_is_named(spoil, message, tmp_path):
    spoil(tmp_path / "model.zip")
    with pytest.raises(ca.InputError, match=message):
        ca.load(tmp_path / "model.zip")


def test_saving_overwrites_only_when_asked(tmp_path):
    (path := tmp_path / "model.zip").write_text("precious")
    with pytest.raises(ca.InputError, match="overwrite"):
        ca.load(FORMAT_1).save(path)
    assert path.read_text() == "precious"
    ca.load(FORMAT_1).save(path, overwrite=True)
    assert ca.load(path).n_clusters_ == 3
