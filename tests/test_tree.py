"""K untold: the tree, its cuts and names, outliers, batches and blocks of events."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score as ari

import clusteralign as ca
from clusteralign.cluster.tree import Tree, ancestors, pruned

QUICK = {"n_resamples": 2, "embedding": "pca", "progress": False}


def one_population(seed, loading=0.25):
    rng = np.random.default_rng(seed)
    factors = rng.normal(size=(120, 5)) @ rng.normal(0, loading, (5, 1000))
    X = pd.DataFrame(rng.normal(7, 2, 1000) + factors + rng.normal(0, 0.6, (120, 1000)))
    return X.rename(index="S{}".format, columns="G{}".format), rng


@pytest.mark.parametrize("seed", range(10, 14))
def test_two_groups_under_strong_factors_are_two_distinct_subtypes(seed):
    X, rng = one_population(seed)
    X.iloc[:50] += rng.normal(0, 0.5, 1000)
    model = ca.ClusterATAC().fit(X)
    assert ari(np.arange(120) < 50, model.labels_) == 1 and model.tree_["kind"][0] == "distinct"
    assert ca.audit(model.assignments_["subtype"], X).supported


def test_noisy_samples_are_unlike_and_form_no_subtype():
    X, rng = one_population(0)
    X.iloc[:4] += rng.normal(0, 2, (4, 1000))
    model = ca.ClusterATAC().fit(X)
    assert model.assignments_["unlike"][:4].all() and model.assignments_["unlike"][4:].mean() < 0.05
    assert np.bincount(model.labels_).min() > 4 and not ca.audit(model.assignments_["subtype"], X).supported


@pytest.fixture(scope="module")
def fitted():
    X, truth = ca.simulate.matrix(120, 300, 4, separation=20)
    return X, truth, ca.ClusterATAC(random_state=None).fit(X)


def test_cuts_are_nested_and_place_patients_after_loading(fitted, tmp_path):
    X, truth, model = fitted
    assert ari(truth, model.labels_) == 1 and model.tree_.query("used")["kind"].tolist() == ["distinct"] * 3
    assert (pd.crosstab(model.cut(5).labels_, model.cut(3).labels_) > 0).sum(axis=1).eq(1).all()
    model.save(tmp_path / "model.zip")
    assert ca.load(tmp_path / "model.zip").cut(2).assign(X).equals(model.cut(2).assignments_)
    with pytest.raises(ca.InputError, match="n_clusters=50"):
        model.cut(50)


def test_names_carry_through_to_the_report_the_file_and_new_calls(fitted, tmp_path):
    X, _, model = fitted
    named = model.rename({"C1": "Luminal"})
    study = ca.analyze(named, X, **QUICK)
    assert "Luminal" in study.tables["subtypes"].index and "Luminal" in set(study.tables["markers"]["subtype"])
    named.save(tmp_path / "model.zip")
    assert (
        ca.load(tmp_path / "model.zip")
        .assign(X)["subtype"]
        .equals(model.assignments_["subtype"].replace("C1", "Luminal"))
    )


def test_compare_and_the_null_test_use_the_data_that_they_are_given(fitted, tmp_path):
    X, truth, model = fitted
    model.save(tmp_path / "model.zip")
    both = {"fitted": model, "loaded": ca.load(tmp_path / "model.zip")}
    assert ca.compare(both, X[:40], reference=truth).table["samples"].tolist() == [40, 40]
    noise = ca.simulate.matrix(50, 300, 1)[0]
    one, other = (ca.structure_test(it, noise, n_null=19) for it in both.values())
    assert one.observed == other.observed and not one.supported


def test_refits_train_the_network_again(fitted, monkeypatch):
    from clusteralign.embed import encoder_gan

    sizes, train = [], encoder_gan.train_encoder_gans
    monkeypatch.setattr(encoder_gan, "train_encoder_gans", lambda x, *a, **k: sizes.append(len(x)) or train(x, *a, **k))
    ca.ClusterATAC(4, n_encoders=1, n_steps=2).fit(fitted[0])
    assert sizes == [120] + [60] * 10


def test_no_preprocessing_drops_no_feature(fitted):
    model = ca.ClusterATAC(4, preprocess="none").fit(fitted[0].assign(flat=1.0))
    assert "dropped" not in set(ca.intake(model)["action"])


def test_the_paper_asks_for_k(fitted):
    with pytest.raises(ca.InputError, match="a number or a range"):
        ca.ClusterATAC.paper().fit(fitted[0])


def test_batches_are_removed_and_a_subtype_of_one_batch_survives(tmp_path):
    X, truth = ca.simulate.matrix(240, 400, 3, separation=18)
    rng = np.random.default_rng(0)
    batch = pd.Series(rng.choice(["a", "b", "new"], 240), X.index).mask(truth == 2, "a")
    X += pd.DataFrame(rng.normal(0, 2, (3, 400)), ["a", "b", "new"]).loc[batch].to_numpy()
    old = batch != "new"
    model = ca.ClusterATAC().fit(X[old], batch=batch)
    assert ari(truth[old], model.labels_) > 0.95 and ca.analyze(model, X[old], **QUICK).audit.supported
    model.save(tmp_path / "model.zip")
    calls = ca.load(tmp_path / "model.zip").predict(X, batch=batch)
    assert ari(truth, calls) > 0.95


def test_one_subtype_centred_on_itself_gets_no_confident_call():
    X, basal = ca.datasets.brca_expression(), ca.datasets.brca_clinical()["PAM50"] == "Basal"
    model, few = ca.ClusterATAC(3).fit((X - X.mean()) / X.std()), X[basal[X.index]][:60]
    with pytest.warns(ca.InputWarning) as said:
        calls = model.assign((few - few.mean()) / few.std())
    assert calls["unlike"].all() and "centred among themselves" in str(said[0].message)


def test_unlogged_values_with_negatives_do_not_follow_their_batch():
    logs, truth = ca.simulate.matrix(120, 1000, 2, separation=20)
    rng = np.random.default_rng(0)
    X = 2 ** (logs / 2 + rng.normal(5, 2.5, 1000)) + rng.normal(0, np.resize([20, 60], (120, 1)), logs.shape)
    assert (X < 0).mean(axis=None) > 0.15 and ari(truth, ca.ClusterATAC(2).fit_predict(X)) > 0.9


def test_abundances_that_were_adjusted_without_logs_are_refused():
    rng, batch = np.random.default_rng(0), np.arange(60) % 2
    X = 2 ** (ca.simulate.matrix(60, 500, 2)[0] + rng.normal(5, 2, 500) + np.outer(batch, rng.normal(0, 2, 500)))
    with pytest.raises(ca.InputError, match="batch adjustment"):
        ca.ClusterATAC().fit(X - X.groupby(batch).transform("mean") + X.mean())


def test_mutations_and_copy_number_are_blocks_of_their_own_kind(tmp_path):
    M, truth, _ = ca.simulate.mutations(90, 400, n_sources=0, burden=10)
    rng = np.random.default_rng(0)
    rna = pd.DataFrame(rng.normal(size=(90, 200)) + rng.normal(0, 0.6, (3, 200))[truth], M.index)
    C = pd.DataFrame(rng.choice([-1, 0, 0, 1], (90, 4)), M.index, ["1p", "8q", "17p", "20q"])
    omics = {"rna": rna, "mutations": M, "copy_number": C}
    study = ca.analyze(ca.ClusterATAC(), omics, **QUICK)
    assert ari(truth, study.subtypes) == 1 and study.audit.supported and "depth" not in study.model.describe()
    study.model.save(tmp_path / "model.zip")
    assert ca.load(tmp_path / "model.zip").assign(omics)["subtype"].equals(study.subtypes)


@given(st.lists(st.integers(0, 99), min_size=1, max_size=12), st.data())
@settings(max_examples=50)
def test_pruning_keeps_every_cut_of_the_leaves_in_use(draws, data):
    parents = np.array([draw % (split + 1) for split, draw in enumerate(draws)])
    leaves = np.arange(len(parents) + 1)
    used = np.array(sorted(data.draw(st.sets(st.sampled_from(leaves.tolist()), min_size=1))))
    less = pruned(Tree(leaves, parents, parents * 0, parents * 0), used)

    def cuts(parents, leaves):
        return {tuple(pd.factorize(ancestors(parents, k)[leaves])[0]) for k in range(1, len(parents) + 2)}

    assert len(less.parents) == len(used) - 1 and cuts(less.parents, less.leaves[used]) == cuts(parents, used)
