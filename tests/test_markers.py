import tracemalloc

import dask.array
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.metrics import roc_auc_score

import clusteralign as ca
from clusteralign.core import frames


def planted(n_samples=90, n_features=400, seed=0):
    """Noise, in which g0 to g2 are up in group 0 to 2, and g3 is down in group 0."""
    rng = np.random.default_rng(seed)
    labels = pd.Series(np.arange(n_samples) % 3, index=[f"S{i}" for i in range(n_samples)])
    values = rng.normal(size=(n_samples, n_features))
    values[:, :4] += 3 * np.array([[1, 0, 0, -1], [0, 1, 0, 0], [0, 0, 1, 0]])[labels]
    return pd.DataFrame(values, index=labels.index).add_prefix("g"), labels


X, LABELS = planted()
MARKERS = ca.find_markers(X, LABELS)


@pytest.mark.parametrize("method", ["screened", "paper"])
def test_planted_markers_lead(method):
    markers = ca.find_markers(X.iloc[:, :100], LABELS, method=method)
    best = markers[markers["rank"] <= markers["subtype"].map({0: 2, 1: 1, 2: 1})]
    found = set(zip(best["subtype"], best["feature"], best["direction"], strict=True))
    assert found == {(0, "g0", "up"), (0, "g3", "down"), (1, "g1", "up"), (2, "g2", "up")}


def test_the_statistics_are_the_textbook_ones():
    for row in MARKERS.groupby("subtype").head(4).itertuples():
        member = LABELS.eq(row.subtype)
        inside, rest = X.loc[member, row.feature], X.loc[~member, row.feature]
        pooled = np.sqrt((29 * inside.var() + 59 * rest.var()) / 88)
        assert row.effect == pytest.approx((inside.mean() - rest.mean()) / pooled, rel=1e-4)
        assert (row.mean, row.mean_rest) == pytest.approx((inside.mean(), rest.mean()), abs=1e-5)
        assert row.auc == pytest.approx(roc_auc_score(member, X[row.feature]))


@given(st.integers(0, 2**16))
def test_the_order_of_rows_and_columns_plays_no_part(seed):
    small = X.iloc[:30, :12]
    shuffled = small.sample(frac=1, random_state=seed).sample(frac=1, axis=1, random_state=seed)
    expected = ca.find_markers(small, LABELS)
    found = ca.find_markers(shuffled, LABELS.sample(frac=1, random_state=seed + 1))
    pd.testing.assert_frame_equal(found, expected, rtol=1e-4)


def test_blocks_and_stores_give_the_same_markers(monkeypatch, tmp_path):
    monkeypatch.setattr(frames, "BLOCK_CELLS", 1)
    np.save(tmp_path / "X.npy", X.to_numpy())
    by_position = LABELS.reset_index(drop=True)
    expected = ca.find_markers(X.to_numpy(), by_position)
    pd.testing.assert_frame_equal(ca.find_markers(X, LABELS), MARKERS, rtol=1e-4)
    for store in np.load(tmp_path / "X.npy", mmap_mode="r"), dask.array.from_array(X.to_numpy(), chunks=(90, 100)):
        pd.testing.assert_frame_equal(ca.find_markers(store, by_position), expected, rtol=1e-4)


def test_sparse_counts_give_the_markers_of_dense_ones():
    counts = ca.simulate.counts(X, depth=0.5)
    data = pytest.importorskip("anndata").AnnData(sparse.csr_matrix(counts), obs=counts[[]], var=counts.T[[]])
    found, expected = (ca.find_markers(it, LABELS, n_markers=5) for it in (data, counts))
    pd.testing.assert_frame_equal(found, expected, rtol=1e-2)  # rounding can reorder two splits of equal gain


@pytest.mark.parametrize("method", ["screened", "paper"])
def test_sparse_values_with_gaps_and_constants_give_the_markers_of_dense_ones(method, monkeypatch):
    monkeypatch.setattr("clusteralign.markers.effects.BLOCK_CELLS", 500)
    values, labels = X.iloc[:, :30].clip(lower=0).assign(flat=0.1, empty=0).to_numpy(), LABELS.reset_index(drop=True)
    for data in values, np.where(values > 4.5, np.nan, values):
        found, expected = (
            ca.find_markers(it, labels, method=method, n_markers=2) for it in (sparse.csr_array(data), data)
        )
        pd.testing.assert_frame_equal(found, expected, rtol=1e-3)


def test_sparse_input_stays_sparse():
    n_cells, n_peaks = 3000, 100_000
    rng, labels = np.random.default_rng(0), pd.Series(np.arange(n_cells) % 2)
    peaks = np.column_stack([rng.integers(2, n_peaks, (n_cells, 50)), labels])
    counts = sparse.csr_array((np.ones(peaks.size), (np.arange(n_cells).repeat(51), peaks.ravel())))
    tracemalloc.start()
    markers = ca.find_markers(counts, labels, direction="up", n_markers=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert markers[["feature", "auc"]].to_numpy().tolist() == [[0, 1], [1, 1]]
    assert peak < 4 * n_cells * n_peaks / 10


def test_depth_makes_no_markers():
    noise = X.iloc[:, 4:]
    counts = ca.simulate.counts(noise, depth=np.where(LABELS == 0, 1000, 200))
    assert ca.find_markers(counts, LABELS)["effect"].abs().max() < 1.2


def test_a_trace_does_not_outrank_a_marker():
    trace = (LABELS == 1) * np.linspace(0.001, 0.002, 90)
    markers = ca.find_markers(X.iloc[:, :20].assign(trace=trace, flat=7.3), LABELS).query("subtype == 1")
    assert markers["feature"].iloc[0] == "g1"
    assert markers.set_index("feature").loc["trace", "effect"] < 0.05
    assert "flat" not in set(markers["feature"])


def test_missing_values_and_unlabelled_samples_are_handled():
    holed = X.mask(np.random.default_rng(0).random(X.shape) < 0.05).drop(columns="g3")
    before = holed.copy()
    markers = ca.find_markers(holed, LABELS.map({0: "C10", 1: "C2"}), n_markers=1, direction="up")
    assert markers[["subtype", "feature"]].to_numpy().tolist() == [["C2", "g1"], ["C10", "g0"]]
    assert ca.intake(markers).iloc[0][["count", "reason"]].tolist() == [30, "no label"]
    pd.testing.assert_frame_equal(holed, before)


def test_a_patient_may_lack_an_omics_block():
    blocks = {"rna": X.iloc[:, 1:], "protein": X.iloc[20:, [0, 9, 10]]}
    markers = ca.find_markers(blocks, LABELS, n_markers=1).query("subtype == 0")
    assert dict(zip(markers["omics"], markers["feature"], strict=True)) == {"rna": "g3", "protein": "g0"}


def test_a_tiny_subtype_gets_a_warning_and_no_markers():
    with pytest.warns(ca.InputWarning, match="No markers for '7'"):
        markers = ca.find_markers(X, LABELS.mask(LABELS.index == "S0", 7))
    assert set(markers["subtype"]) == {0, 1, 2}


def test_a_subtype_with_no_marker_in_one_direction_has_no_rows():
    markers = ca.find_markers(X[["g1"]], (LABELS == 1).astype("category"), direction="up")
    assert markers[["subtype", "feature"]].to_numpy().tolist() == [[True, "g1"]]


@pytest.mark.parametrize(
    ("data", "labels", "options", "message"),
    [
        (X, LABELS * 0, {}, "two subtypes or more"),
        (X, LABELS.add_prefix("other"), {}, "no tumour ids in common"),
        (X, LABELS.to_numpy(), {}, "must be a Series"),
        (X, LABELS.to_frame(), {}, "must be a Series"),
        (X * 0 - 1, LABELS, {}, "constant"),
        ({"rna": X, "atac": X.iloc[::3]}, LABELS, {}, "In the block 'atac'"),
        (X, LABELS, {"n_markers": 0}, "n_markers"),
        (X, LABELS, {"method": "forest"}, "'screened' or 'paper'"),
        (X, LABELS, {"direction": "high"}, "'up' or 'down'"),
    ],
)
def test_bad_input_is_named(data, labels, options, message):
    with pytest.raises(ca.InputError, match=message):
        ca.find_markers(data, labels, **options)
