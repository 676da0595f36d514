"""The audit on planted faults, and `compare` on labels from several hands."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.decomposition import PCA

import clusteralign as ca
from benchmarks.audit import NULL, REAL, judged


def causes(audit):
    """The flags, less those that any labels without groups behind them get."""
    return [check for check in audit.flags if not check.startswith("split ")]


def statuses(audit):
    return audit.table.set_index("check")["status"]


@pytest.fixture(scope="module")
def planted():
    return ca.simulate.matrix(120, 200, 2)


@pytest.fixture(scope="module")
def coin(planted):
    return pd.Series(np.random.default_rng(1).integers(2, size=120), planted[1].index)


def test_labels_alone_are_never_called_real(planted):
    audit = ca.audit(planted[1])
    assert audit.supported is None and "not tested" in audit.verdict
    assert set(statuses(audit)[["batch", "survival"]]) == {"not checked"}


@pytest.mark.filterwarnings("ignore::clusteralign.InputWarning")
@pytest.mark.parametrize("kind", NULL)
def test_data_without_subtypes_are_not_called_distinct(kind):
    assert "distinct" not in [judged(NULL[kind], 100, seed, 2 + seed) for seed in range(2)]


@pytest.mark.filterwarnings("ignore::clusteralign.InputWarning")
@pytest.mark.parametrize("kind", REAL)
def test_planted_subtypes_are_called_distinct(kind):
    assert judged(REAL[kind][0], 100, 0, REAL[kind][1]) == "distinct"


def test_shuffled_labels_are_not_supported_even_by_a_good_model(planted, coin):
    model = ca.ClusterATAC(2).fit(planted[0])
    assert ca.audit(coin, planted[0]).level == ca.audit(coin, planted[0], model=model, n_resamples=2).level == "none"


def test_a_confounder_called_cohort_is_the_users_own(planted):
    audit = ca.audit(planted[1], planted[0], planted[1].to_frame("cohort"), confounders=["cohort"])
    assert audit.supported is False and audit.verdict.startswith("Explained by cohort")


def test_late_entry_makes_no_survival_difference():
    rng, late = np.random.default_rng(0), pd.Series(np.arange(400) % 2)
    clinical = pd.DataFrame({"time": 730 * late + rng.exponential(1000, 400), "event": 1, "entry_time": 730 * late})
    assert ca.audit(late, clinical=clinical).logrank.p_value > 0.05
    assert ca.audit(late, clinical=clinical.drop(columns="entry_time")).logrank.p_value < 0.001


def test_true_subtypes_split_by_batch_fail(planted, coin):
    X, truth = planted
    assert statuses(ca.audit(2 * truth + coin, X, pd.DataFrame({"Seq.Batch": coin})))["Seq.Batch"] == "fail"
    assert statuses(ca.audit(truth, X, pd.DataFrame({"Seq.Batch": coin})))["Seq.Batch"] == "pass"


def test_depth_is_flagged_in_counts_and_in_logs(planted, coin):
    X, truth = planted
    counts = ca.simulate.counts(X, np.where(coin, 300, 30))
    assert causes(ca.audit(coin, counts)) == causes(ca.audit(coin, counts.astype(pd.SparseDtype(int, 0)))) == ["depth"]
    assert causes(ca.audit(coin, np.log2(counts + 1))) == ["overall signal"]
    assert not ca.audit(truth, counts).flags


def test_depth_is_flagged_in_sparse_normalised_logs(planted, coin):
    counts = ca.simulate.counts(ca.simulate.matrix(120, 1000, 1)[0], np.where(coin, 1.0, 0.15))
    logs = sparse.csr_array(np.log1p(1e4 * counts.div(counts.sum(axis=1), axis=0)))
    assert causes(ca.audit(coin.reset_index(drop=True), logs)) == ["overall signal"]


def test_a_methylator_subtype_is_not_failed_as_depth(planted, coin):
    audit = ca.audit(coin, 1 / (1 + np.exp(-planted[0].add(2.0 * coin, axis=0))))
    assert audit.passed and "overall signal" in audit.verdict


def test_a_batch_that_is_unknown_for_a_subtype_is_not_passed(planted, coin):
    truth = planted[1]
    assert statuses(ca.audit(truth, None, pd.DataFrame({"batch": coin.where(truth == 0)})))["batch"] == "not checked"
    assert statuses(ca.audit(truth, None, pd.DataFrame({"batch": truth[:40]})))["batch"] == "fail"


def test_sex_is_seen_in_the_genes_when_no_column_gives_it(planted, coin):
    X = planted[0].assign(RPS4Y1=planted[0]["F1"] + 8 * coin)
    assert causes(ca.audit(coin, X)) == ["sex chromosomes"] and not ca.audit(planted[1], X).flags


def test_missingness_is_flagged(planted, coin):
    gaps = np.random.default_rng(0).random(planted[0].shape) < 0.02 + 0.2 * coin.to_numpy()[:, None]
    assert causes(ca.audit(coin, planted[0].mask(gaps))) == ["missing values"]


def test_a_missing_omics_block_is_flagged(planted, coin):
    assert causes(ca.audit(coin, {"rna": planted[0], "mirna": planted[0][coin == 1]})) == ["missing omics"]


def test_plates_and_normals_are_read_from_barcodes(planted, coin):
    barcodes = [f"TCGA-A2-{i:04d}-01A-11R-A00{plate}-07" for i, plate in enumerate(coin)]
    assert causes(ca.audit(coin.set_axis(barcodes))) == ["TCGA plate"]
    barcodes = [f"TCGA-A2-{i:04d}-{'11' if i < 30 else '01'}" for i in range(120)]
    labels = pd.Series(np.where(np.arange(120) < 30, 2, coin), barcodes)
    assert statuses(ca.audit(labels))["normal tissue"] == "fail"


def test_a_number_of_the_users_own_is_joined_by_name(planted, coin):
    purity = (coin + np.random.default_rng(0).normal(0, 0.2, 120)).rename("purity")[::-1]
    assert causes(ca.audit(coin, confounders=purity)) == ["purity"]
    assert not ca.audit(planted[1], confounders=purity).flags


def test_the_best_of_many_tries_is_caught(planted):
    tries = pd.DataFrame(np.random.default_rng(0).integers(2, size=(120, 40)), planted[1].index)
    clinical = ca.simulate.survival(planted[1])
    best = tries[ca.logrank_best(tries, clinical, max_permutations=1000).best]
    assert statuses(ca.audit(best, clinical=clinical))[["survival", "search"]].tolist() == ["pass", "not checked"]
    assert ca.audit(best, clinical=clinical, tried=tries).flags == ["search"]


def test_clusters_cut_from_one_cloud_are_not_supported():
    X, _ = ca.simulate.matrix(100, 100, 1, factors=[10])
    model = ca.ClusterATAC(n_clusters=2).fit(X)
    audit = ca.audit(model.assignments_["subtype"], X, model=model, n_null=19, n_resamples=2)
    assert audit.supported is False and audit.level in ("graded", "none")


@pytest.mark.parametrize(("column", "check"), [("gender:ch1", "sex"), ("sample_type", "sample type"), ("is_ffpe",) * 2])
def test_a_split_that_the_clinical_table_states_is_failed(column, check):
    X, truth = ca.simulate.matrix(60, 100, 2)
    table = ca.audit(truth, X, truth.map({0: "a", 1: "b"}).to_frame(column)).table
    assert table.set_index("check").loc[check, "status"] == "fail"


def test_shallow_libraries_make_no_subtypes():
    rng = np.random.default_rng(1)
    rates = rng.lognormal(2, 2, 1000) * np.resize([1, 0.1], (100, 1)) * rng.gamma(10, 0.1, (100, 1000))
    counts = rng.poisson(rates)
    X = pd.DataFrame(np.log2(counts / counts.sum(axis=1, keepdims=True) * 1e5 + 1))
    model = ca.ClusterATAC(3).fit(X)
    assert not ca.audit(model.assignments_["subtype"], X, model=model, n_null=19, n_resamples=5).supported


def test_the_audit_takes_the_values_as_the_model_did():
    X, truth = ca.simulate.matrix(60, 200, 2)
    X = (200 + 10 * X).round().mul(1 + truth, axis=0)
    model = ca.ClusterATAC(2, preprocess="none").fit(X)
    assert "depth" in ca.audit(truth, X).flags
    assert "depth" not in ca.audit(truth, X, model=model, n_null=19, n_resamples=2).flags


def test_a_gradient_cut_in_two_is_not_passed():
    (X, _), rng = ca.simulate.matrix(200, 200, 1), np.random.default_rng(0)
    X += np.outer(rng.random(200), rng.normal(0, 3, 200))
    model = ca.ClusterATAC(n_clusters=2).fit(X)
    audit = ca.audit(model.assignments_["subtype"], X, model=model, n_null=19, n_resamples=2)
    assert audit.supported is False and audit.verdict.startswith("Reproducible parts of a continuum")


def test_the_gap_that_a_model_finds_by_chance_does_not_count():
    real, rng = ca.datasets.brca_expression().query("ESR1 > ESR1.median()"), np.random.default_rng(0)
    clouds = [pd.DataFrame(rng.normal(0, 0.05, (100, len(real))) @ (real - real.mean()).to_numpy()) for _ in range(5)]
    assert sum(ca.audit(ca.ClusterATAC(2).fit(X).assignments_["subtype"], X).supported for X in clouds) <= 1


def test_basal_tumours_stand_apart_and_luminal_ones_do_not():
    distinct = ca.audit(ca.datasets.brca_clinical()["PAM50"], ca.datasets.brca_expression()).splits.query(
        "kind == 'distinct'"
    )
    assert len(distinct) == 1 and ("Basal",) in distinct[["left", "right"]].iloc[0].tolist()


def test_labels_stay_text_in_html(planted):
    labels = planted[1].map({0: "<script>", 1: "b"})
    labels.iloc[:3] = "<img>"
    for result in ca.audit(labels), ca.logrank(labels, ca.simulate.survival(labels)), ca.compare({"<img>": labels}):
        assert "&lt;img&gt;" in result._repr_html_() and "<img>" not in result._repr_html_()


def test_idh_groups_pass_and_burden_bins_fail(real_data):
    M, clinical = ca.datasets.tcga_mutations()["LGG"], ca.datasets.tcga_survival("LGG")
    idh = ca.datasets.published_subtypes("glioma")["IDH.codel.subtype"].reindex(M.index)
    assert not ca.audit(idh, M, clinical).flags
    assert causes(ca.audit(pd.qcut(M.sum(axis=1), 3), M, clinical)) == ["burden", "survival within burden"]


def test_compare_joins_labels_of_samples_and_of_patients(planted):
    patients = pd.Index([f"TCGA-AA-{i:04d}" for i in range(120)])
    truth = planted[1].set_axis(patients)
    methods = {"samples": truth.add_suffix("-01A")[:100], "patients": truth[:19:-1]}
    clinical = ca.simulate.survival(truth, {1: 2.0}).assign(known=truth)
    comparison = ca.compare(methods, clinical=clinical, reference="known", max_permutations=1000)
    assert len(comparison.labels) == 120 and (comparison.table[["samples", "patients"]] == 100).all(axis=None)
    assert np.allclose(comparison.variation_of_information, 0) and (comparison.table["ari"] == 1).all()
    assert comparison.table["p_asymptotic"].tolist() == pytest.approx(
        [ca.logrank(x, clinical).p_asymptotic for x in methods.values()]
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda X, y: ca.audit(y * 0), "fewer than two subtypes"),
        (lambda X, y: ca.audit(y, X, model=ca.ClusterATAC()), "not fitted"),
        (lambda X, y: ca.audit(y, X.reset_index(drop=True)), "in common"),
        (lambda X, y: ca.audit(y, X, confounders="purity"), "'purity' is no Series"),
        (lambda X, y: ca.structure_test(y, X), "must be a fitted"),
        (lambda X, y: ca.compare({"ours": ca.ClusterATAC()}), "Pass the data"),
        (lambda X, y: ca.compare({"ours": y.to_numpy()}), "Series of labels"),
        (lambda X, y: ca.compare({"ours": PCA()}, X), "must be a clusterer"),
        (lambda X, y: ca.compare({"a": y, "b": y.reset_index(drop=True)}), "'b' cannot be joined"),
    ],
)
def test_bad_input_is_named(planted, call, message):
    with pytest.raises(ca.InputError, match=message):
        call(*planted)
