"""Curves, Cox models and clinical features on real and awkward cohorts."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lifelines import KaplanMeierFitter
from lifelines.utils import restricted_mean_survival_time
from scipy import stats
from statsmodels.duration.hazard_regression import PHReg

import clusteralign as ca
from clusteralign.survival.covariates import clinical_features, tidy


@pytest.fixture(scope="module")
def brca():
    return ca.datasets.brca_clinical()


def test_hazard_ratios_are_those_of_statsmodels(brca):
    ours = ca.hazard_ratios(brca["PAM50"], brca, ["age", "stage"], reference="LumA").dropna(subset="lower")
    data = brca.assign(stage=tidy(brca["stage"])).dropna(subset=["time", "event", "age", "stage"])
    terms = pd.get_dummies(data[["PAM50", "age", "stage"]], prefix="", prefix_sep="", dtype=float)
    terms = terms.rename(columns={"age": "per unit"})[ours["level"]]
    theirs = PHReg(data["time"], terms, data["event"], ties="efron").fit(method="bfgs", maxiter=500)
    assert len(ours) == 8 and np.allclose(np.log(ours["hazard_ratio"]), theirs.params, atol=2e-3)
    assert np.allclose(ours["p_value"], theirs.pvalues, atol=2e-3)


def test_added_value_finds_age_and_stage(brca):
    added = ca.added_value(brca["PAM50"], brca)
    assert added.covariates == ["age", "stage"] and added.df == 4 and added.table["concordance"].min() > 0.65


def test_concordance_does_not_reward_random_labels(brca):
    noise = pd.Series(np.random.default_rng(0).integers(20, size=len(brca)), brca.index)
    before, after = ca.added_value(noise, brca).table["concordance"]
    assert after < before


def test_delayed_entry_in_cox_is_that_of_statsmodels():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"x": np.arange(150) % 2, "entry": rng.uniform(0, 2, 150), "event": 1})
    data["time"] = data["entry"] + rng.exponential(1 + data["x"])
    theirs = PHReg(data["time"], data[["x"]], data["event"], entry=data["entry"]).fit()
    assert np.log(ca.hazard_ratios(data["x"], data, entry="entry")["hazard_ratio"][1]) == pytest.approx(
        theirs.params[0], 1e-3
    )


def test_crossing_hazards_are_found_within_strata():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"x": np.arange(300) % 2, "site": np.arange(300) % 3, "event": 1})
    crossing, steady = (data.assign(time=rng.weibull(shape, 300) * (1 + data["x"])) for shape in (1 + 2 * data["x"], 1))
    assert ca.proportional_hazards(data["x"], crossing, strata="site")["p_value"][0] < 1e-4
    assert ca.proportional_hazards(data["x"], steady, strata="site")["p_value"][0] > 0.05


@given(st.integers(6, 40), st.integers(2, 6), st.integers(0, 10_000))
def test_small_cohorts_get_a_sane_number_or_a_statement(n, k, seed):
    rng = np.random.default_rng(seed)
    labels = pd.Series(rng.integers(k, size=n))
    clinical = pd.DataFrame({"time": rng.integers(0, 30, n), "event": [1, *(rng.random(n - 1) < 0.4)]})
    ratios = ca.hazard_ratios(labels, clinical.assign(age=rng.normal(60, 9, n)), "age")
    assert (ratios["hazard_ratio"].between(1e-4, 1e4) | (ratios["hazard_ratio"].isna() & (ratios["note"] != ""))).all()
    curves = ca.kaplan_meier(labels, clinical)
    assert (curves["events"] + curves["censored"]).sum() == n and (
        curves.groupby("subtype")["survival"].diff() > 0
    ).sum() == 0


def test_summary_is_that_of_lifelines(brca):
    ours = ca.survival_summary(brca["PAM50"], brca, horizon=1826).loc["LumB"]
    patients = brca.query("PAM50 == 'LumB'").dropna(subset="time")
    theirs = KaplanMeierFitter().fit(patients["time"], patients["event"])
    assert ours["median"] == theirs.median_survival_time_
    assert ours["restricted_mean"] == pytest.approx(restricted_mean_survival_time(theirs, 1826), rel=1e-3)


def test_small_cells_get_exact_or_permuted_tests():
    labels = pd.Series(list("AAAAAABBBBBB"))
    clinical = pd.DataFrame({"ER": list("+++++------+"), "size": [1, 2, 3, 4, 5, 9, 6, 7, 8, 10, 11, 12]})
    table = ca.clinical_enrichment(labels, clinical.replace({"+": "Positive", "-": "Negative"}))
    assert table.loc["ER", "p_value"] == pytest.approx(stats.fisher_exact([[5, 1], [1, 5]]).pvalue)
    exact = stats.mannwhitneyu(clinical["size"][:6], clinical["size"][6:], method="exact").pvalue
    assert table.loc["size", "p_value"] == pytest.approx(exact, rel=0.2)


def test_a_stray_patient_in_a_rare_category_is_no_discovery():
    labels = pd.Series(["A"] * 50 + ["B"] * 49 + ["C"])
    row = ca.clinical_enrichment(labels, pd.DataFrame({"sex": ["F"] * 99 + ["M"]})).loc["sex"]
    assert row["p_asymptotic"] < 1e-20 and row["p_value"] == pytest.approx(1 / 100, rel=0.3)


def test_survival_under_other_names_is_no_feature(brca):
    clinical = brca.assign(fu_m=(brca["time"] / 30.4).round(2), outcome=brca["event"].map({0: "L", 1: "D"}))
    assert set(clinical_features(clinical)[0]) == set(brca) - {"time", "event", "sex"}  # all are women


@given(st.integers(0, 10_000))
def test_order_of_rows_and_columns_changes_no_test(seed):
    brca = ca.datasets.brca_clinical().iloc[:80][["PAM50", "age", "stage", "ER"]]
    shuffled = brca.sample(frac=1, random_state=seed).sample(frac=1, axis=1, random_state=seed)
    first, second = (ca.clinical_enrichment(brca["PAM50"], table, max_permutations=200) for table in (brca, shuffled))
    pd.testing.assert_frame_equal(first.sort_index(), second.sort_index())


def test_a_table_with_no_features_gives_empty_results(brca):
    assert ca.clinical_enrichment(brca["PAM50"], brca[["time", "event"]]).empty
    assert ca.table_one(brca["PAM50"], brca[["time", "event"]])["all"].tolist() == ["769"]


def test_labels_may_mix_numbers_and_text(brca):
    mixed = ca.clinical_enrichment(brca["PAM50"].replace({"LumA": 1, "LumB": 2.5}), brca, ["age", "ER"])
    assert np.allclose(mixed["statistic"], ca.clinical_enrichment(brca["PAM50"], brca, ["age", "ER"])["statistic"])


def test_table_one_gives_a_bounded_p_a_bounded_fdr():
    labels = pd.Series(["A"] * 30 + ["B"] * 30 + ["C"] * 3)
    clinical = pd.DataFrame({"grade": labels.str.lower(), "age": np.arange(63) % 7})
    assert ca.table_one(labels, clinical).loc[("grade", "a"), ["p", "FDR"]].tolist() == ["< 0.0002", "< 0.0004"]
