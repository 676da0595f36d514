"""ClusterATAC against planted truths: values of every kind, new patients, several omics and bad input."""

import warnings

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.metrics import adjusted_rand_score as ari

import clusteralign as ca

X, TRUTH = ca.simulate.matrix(120, 600, 3, separation=18)


@pytest.fixture(scope="module")
def model():
    return ca.ClusterATAC(3).fit(X.iloc[:90])


def counts(depth=40):
    return ca.simulate.counts(X, depth)


def shares():
    return counts(np.geomspace(10, 90, 120)).pipe(lambda it: it.div(it.sum(axis=1), axis=0))


def single_cells():
    cells, _ = ca.simulate.matrix(120, 600, 3, separation=60)
    return sparse.csr_array(ca.simulate.counts(cells, np.geomspace(0.15, 0.9, 120)).to_numpy())


@pytest.mark.parametrize(
    ("make", "kind"),
    [
        (lambda: counts(np.tile([8, 240], 60)), "counts"),
        (lambda: shares() * 1e6, "counts"),
        (shares, "counts"),
        (lambda: np.log2(counts(np.tile([20, 240], 60)) + 1), "log"),
        (lambda: 1 / (1 + np.exp(-X)), "fractions"),
        (single_cells, "sparse counts"),
        (lambda: X.mask(np.random.default_rng(0).random(X.shape) < np.tile([0.0, 0.4], 60)[:, None]), "log"),
    ],
    ids=["two depths", "TPM", "shares", "logs at two depths", "fractions", "single cells", "half have holes"],
)
def test_subtypes_are_found_in_values_of_every_kind(make, kind):
    fitted = ca.ClusterATAC(3).fit(make())
    assert fitted.reducer_.blocks[""].projection.preprocessor.kind == kind
    assert ari(TRUTH, fitted.labels_) > 0.9


def test_depth_alone_is_no_structure():
    flat = ca.simulate.counts(ca.simulate.matrix(120, 600, 1, separation=0)[0], np.tile([15, 200], 60))
    assert ari(np.arange(120) % 2, ca.ClusterATAC(2).fit(flat).labels_) < 0.1


def test_a_shift_of_all_centred_features_is_a_subtype():
    shifted = np.random.default_rng(0).normal(size=(60, 300)) + (np.arange(60) % 2)[:, None]
    assert ari(np.arange(60) % 2, ca.ClusterATAC(2).fit(shifted).labels_) == 1


@pytest.mark.parametrize("k", [2, 5, 9])
def test_auto_finds_the_planted_k_and_gives_what_that_k_gives(k):
    data, truth = ca.simulate.matrix(15 * k + 20, 300, k, separation=18, random_state=k)
    fitted = ca.ClusterATAC().fit(data)
    assert fitted.n_clusters_ == k and ari(truth, fitted.labels_) == 1
    assert fitted.assignments_.equals(ca.ClusterATAC(k).fit(data).assignments_)
    assert fitted.k_scores_["chosen"].sum() == 1 and list(fitted.candidates_) == list(fitted.k_scores_.index)


def test_structure_is_found_only_where_it_was_planted(model):
    assert ca.structure_test(model, X.iloc[:90], n_null=19).p_value == 0.05
    clouds = [ca.simulate.matrix(60, 100, 1, factors=[9, 4], random_state=seed)[0] for seed in range(8)]
    p_values = [ca.structure_test(ca.ClusterATAC(3, n_encoders=0).fit(it), it, n_null=19).p_value for it in clouds]
    assert np.median(p_values) > 0.2


def test_clusters_cut_from_wide_noise_do_not_survive_resampling():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 3000)))
    assert ca.stability(ca.ClusterATAC(3).fit(noise), noise, n_resamples=5).jaccard.max() < 0.7


def test_the_fit_repeats_and_changes_no_global_state_or_input(model):
    before, state = X.copy(), (np.random.get_state()[1].copy(), torch.get_rng_state(), torch.get_num_threads())
    assert ca.ClusterATAC(3).fit(X.iloc[:90]).assignments_.equals(model.assignments_)
    assert X.equals(before) and (np.random.get_state()[1] == state[0]).all()
    assert torch.equal(torch.get_rng_state(), state[1]) and torch.get_num_threads() == state[2]
    assert list(np.bincount(model.labels_)) == sorted(np.bincount(model.labels_), reverse=True)


@given(rows=st.lists(st.integers(0, 119), min_size=1, max_size=6, unique=True), seed=st.integers(0, 99))
@settings(max_examples=15)
def test_a_call_depends_on_neither_company_nor_feature_order(model, rows, seed):
    whole = model.assign(X).iloc[rows]
    alone = model.assign(X.iloc[rows].sample(frac=1, axis=1, random_state=seed).assign(extra=1.0))
    pd.testing.assert_frame_equal(alone, whole, atol=1e-4)


@given(scale=st.sampled_from([1e-4, 0.1, 7.0, 1e4]), shift=st.floats(-3, 3))
@settings(max_examples=4)
def test_units_do_not_matter(model, scale, shift):
    assert ari(ca.ClusterATAC(3).fit((X.iloc[:90] + shift) * scale).labels_, model.labels_) == 1


def test_new_patients_of_a_small_subtype_are_not_pulled_to_the_centre():
    rng, place = np.random.default_rng(0), np.tile([0, 0, 0, 1, 1, 2], 50)
    wide = rng.standard_normal((300, 9000), dtype=np.float32)
    wide[:, :900] += 0.5 * place[:, None]
    assert ari(place[150:], ca.ClusterATAC(3).fit(wide[:150]).predict(wide[150:])) > 0.95


def test_a_few_absent_features_are_filled_and_reported(model):
    with pytest.warns(ca.InputWarning, match="lack 30 of the 600"):
        table = model.assign(X.iloc[90:, 30:])
    assert ari(TRUTH.iloc[90:], table["subtype"]) == 1
    assert ca.intake(table).loc[0, ["action", "count"]].tolist() == ["imputed", 30]


def test_patients_of_an_unseen_kind_are_flagged(model):
    others, _ = ca.simulate.matrix(30, 600, 1, separation=25, random_state=5)
    with pytest.warns(ca.InputWarning, match="unlike the training cohort"):
        table = model.assign(others)
    assert table["unlike"].mean() > 0.9 and (table["confidence"][table["unlike"]] <= 1 / 3).all()
    assert model.assign(X.iloc[90:])["unlike"].mean() < 0.1


@pytest.mark.parametrize(
    ("new", "message"),
    [
        (X.iloc[:, 300:], "lack 300 of the 600"),
        (X.T, "samples are in the rows"),
        (X.to_numpy()[:, :5], "X has 5 features"),
        (counts(500), "same scale"),
        (X.iloc[:2] * np.nan, "almost no values"),
        ({"rna": X}, "takes one matrix"),
    ],
)
def test_new_data_that_cannot_be_placed(model, new, message):
    with pytest.raises(ca.InputError, match=message):
        model.predict(new)


def test_several_omics_each_add_their_own_split():
    rng, group = np.random.default_rng(0), np.arange(160) % 4
    names = [f"P{i}" for i in range(160)]
    wide = pd.DataFrame(rng.normal(size=(160, 4000)) + np.outer(group // 2, rng.normal(size=4000)), names) * 3
    narrow = pd.DataFrame(rng.normal(size=(160, 40)) + np.outer(group % 2, 3 * rng.normal(size=40)), names)
    noise = pd.DataFrame(rng.normal(size=(160, 500)), names)
    fitted = ca.ClusterATAC(4).fit({"wide": wide, "narrow": narrow.iloc[:9:-1], "noise": noise})
    assert list(fitted.assignments_.index) == names and ari(group[10:], fitted.labels_[10:]) == 1
    same_half = pd.Series(group[10:] // 2).groupby(fitted.labels_[10:]).first()
    assert (same_half[fitted.labels_[:10]].to_numpy() == group[:10] // 2).all()
    assert fitted.assignments_["confidence"].iloc[:10].mean() < 0.85
    assert (
        fitted.predict({"noise": noise.iloc[[20]], "narrow": narrow.iloc[[20]], "wide": wide.iloc[[20]]})
        == (fitted.labels_[20])
    )
    assert ca.intake(fitted).query("what == 'samples'")["count"].tolist() == [10]


@pytest.mark.parametrize(
    ("estimator", "data", "message"),
    [
        (ca.ClusterATAC(5), X.iloc[:4], "more samples than clusters"),
        (ca.ClusterATAC("many"), X, "n_clusters"),
        (ca.ClusterATAC(3, preprocess="tpm"), X, "preprocess must be"),
        (ca.ClusterATAC(3, device="abacus"), X, "device"),
        (ca.ClusterATAC(3, n_encoders=-1), X, "n_encoders"),
        (ca.ClusterATAC(3, random_state=-1), X, "random_state"),
        (ca.ClusterATAC(3), X.assign(F2="high"), "holds text"),
        (ca.ClusterATAC(3), X.assign(F2=-np.inf), "infinite"),
        (ca.ClusterATAC(3), X.mask(X > 3.5, -999), "-999 is repeated"),
        (ca.ClusterATAC(3), X * 0, "constant"),
        (ca.ClusterATAC(3), X.to_numpy()[[0, 1] * 20], "too alike"),
        (ca.ClusterATAC(3), {"a": X, "b": X.rename(index=str.lower)}, "same name in every matrix"),
        (ca.ClusterATAC.paper(3), {"a": X, "b": X}, "need a projection"),
    ],
)
def test_bad_input_is_named(estimator, data, message):
    with pytest.raises(ca.InputError, match=message):
        estimator.fit(data)
    assert not hasattr(estimator, "labels_")


@given(n=st.integers(4, 14), p=st.integers(1, 30), seed=st.integers(0, 99), auto=st.booleans())
@settings(max_examples=15, phases=["generate"])
def test_tiny_matrices_fit_quietly(n, p, seed, auto):
    data = np.random.default_rng(seed).normal(size=(n, p))
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        fitted = ca.ClusterATAC("auto" if auto else 3).fit(data)
    assert set(fitted.labels_) == set(range(fitted.n_clusters_)) and (fitted.predict(data) == fitted.labels_).all()
    assert fitted.assignments_["confidence"].between(0, 1).all()


def test_normal_tissue_is_kept_with_a_warning():
    named = X.iloc[:30].set_axis([f"TCGA-AA-{i:04d}-{'11' if i < 2 else '01'}A" for i in range(30)])
    with pytest.warns(ca.InputWarning, match="2 rows are normal"):
        assert len(ca.ClusterATAC(3).fit(named).labels_) == 30


def test_the_paper_trains_at_full_width_and_chooses_by_davies_bouldin():
    from sklearn.metrics import davies_bouldin_score

    fitted = ca.ClusterATAC.paper(range(2, 6)).fit(X)
    assert fitted.encoder_.weights[0].shape == (600, 200) and len(fitted.losses_) == 30
    expected = {k: davies_bouldin_score(fitted.latent_, labels) for k, labels in fitted.candidates_.items()}
    assert np.allclose(fitted.k_scores_["davies_bouldin"], list(expected.values()))
    assert fitted.n_clusters_ == min(expected, key=expected.get) and (fitted.predict(X) == fitted.labels_).all()


def test_pan_cancer_atac(real_data):
    fitted = ca.ClusterATAC(22).fit(pcs := ca.datasets.pancancer_atac_pcs())
    assert ari(ca.datasets.paper_clinical("pancancer")["acronym"][pcs.index], fitted.labels_) >= 0.68


def test_z_scores_given_to_a_model_of_log_values_are_flagged():
    logs = np.log2(counts() + 1)
    with pytest.warns(ca.InputWarning, match="120 of 120"):
        ca.ClusterATAC(3).fit(logs).predict((logs - logs.mean()) / logs.std())


@pytest.mark.parametrize("estimator", [ca.ClusterATAC(3), ca.baselines.KMeans(3)])
def test_real_patients_held_out_from_a_small_cohort_are_not_flagged(estimator):
    tumours = ca.datasets.brca_expression().sample(frac=1, random_state=0)
    assert estimator.fit(tumours.iloc[:150]).assign(tumours.iloc[150:])["unlike"].mean() < 0.05


def test_replicates_are_named_and_make_no_structure():
    rng = np.random.default_rng(2)
    patients = rng.normal(size=(60, 1000))
    X = pd.DataFrame(np.vstack([patients, patients[:8]]) + rng.normal(0, 0.3, (68, 1000)))
    with pytest.warns(ca.InputWarning, match="8 pair.*replicates .'0 and 60'"):
        model = ca.ClusterATAC(8).fit(X)
    assert not ca.structure_test(model, X, n_null=19).supported


@pytest.mark.parametrize("spoil", [lambda X: X / np.log2(10), lambda X: X.iloc[:, :150].reindex(columns=X.columns)])
def test_new_samples_in_log10_or_mostly_missing_are_unlike(spoil):
    X = ca.datasets.brca_expression()
    model = ca.ClusterATAC(3).fit(X.iloc[:200])
    with pytest.warns(ca.InputWarning, match="unlike the training cohort"):
        assert model.assign(spoil(X.iloc[200:240]))["unlike"].all()


def test_values_missing_in_new_samples_are_listed():
    X, _ = ca.simulate.matrix(40, 100, 2)
    new = X.iloc[:3].copy()
    new.iloc[:, :7] = np.nan
    assert ca.intake(ca.ClusterATAC(2).fit(X).assign(new))[["action", "count"]].to_numpy().tolist() == [["imputed", 21]]


def test_whole_percentages_are_not_scaled_as_counts():
    percent = pd.DataFrame((100 * np.random.default_rng(0).beta(0.5, 0.8, (40, 200))).round())
    assert "used as they are" in ca.ClusterATAC(2).fit(percent).describe()


def test_omics_are_joined_by_tumour_whatever_their_aliquots():
    omics = {name: X.iloc[:60] for name, X in ca.datasets.brca_omics().items() if name != "mirna"}
    tails = {"rna": "-01A-11R-A41B-07", "methylation": "-01B-11D-A41Q-05"}
    aliquots = {name: X.set_axis(X.index + tails[name]) for name, X in omics.items()}
    study = ca.analyze(ca.ClusterATAC(2), aliquots, n_null=19, n_resamples=2, embedding="pca", progress=False)
    assert study.subtypes.tolist() == ca.ClusterATAC(2).fit(omics).assignments_["subtype"].tolist()
    assert study.tables["marker_values"].index.equals(aliquots["rna"].index)
