"""The log-rank test against published values, lifelines, enumeration and its own promises."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from lifelines import CoxPHFitter
from lifelines.statistics import multivariate_logrank_test

import clusteralign as ca
from clusteralign.survival.logrank import NothingToCompare

PUBLISHED = {
    "pancancer": {
        "clusteratac22": 6.115e-17,
        "clusteratac18": 6.706e-14,
        "vae": 1.0627e-9,
        "spectral": 3.9032e-9,
        "kmeans": 2.7634e-8,
        "density": 4.8811e-8,
        "ae": 4.9111e-8,
    },
    "brca": {"clusteratac": 4.3123e-4, "ae": 1.8697e-2, "kmeans": 2.5094e-2, "spectral": 0.12953, "vae": 0.30953},
}


def cohort(n=60, k=3, seed=0):
    rng = np.random.default_rng(seed)
    ids = [f"P{i}" for i in range(n)]
    clinical = pd.DataFrame({"time": rng.integers(0, 15, n), "event": rng.integers(0, 2, n)}, index=ids)
    return pd.Series(rng.permutation(np.arange(n) % k), index=ids), clinical


@pytest.mark.parametrize("data", PUBLISHED)
def test_published_asymptotic_p_values(real_data, data):
    labels, clinical = ca.datasets.paper_labels(data), ca.datasets.paper_clinical(data)
    for method, published in PUBLISHED[data].items():
        assert ca.logrank(labels[method], clinical, max_permutations=1).p_asymptotic == pytest.approx(
            published, 1e-4, 0
        )


@given(st.integers(12, 80), st.integers(2, 6), st.integers(0, 10_000))
def test_statistic_is_that_of_lifelines_with_ties(n, k, seed):
    labels, clinical = cohort(n, k, seed)
    assume(clinical.query("time < 10")["event"].sum() > 2)
    ours = ca.logrank(labels, clinical, max_permutations=1)
    theirs = multivariate_logrank_test(clinical["time"], labels, clinical["event"])
    assert ours.statistic == pytest.approx(theirs.test_statistic, abs=1e-6)
    if ours.df == k - 1:
        assert ours.p_asymptotic == pytest.approx(theirs.p_value, abs=1e-6)


@given(st.integers(0, 10_000))
def test_row_order_and_label_names_change_nothing(seed):
    labels, clinical = cohort()
    before = labels.copy(), clinical.copy()
    renamed = labels.map({0: "z", 1: "C10", 2: "C2"}).sample(frac=1, random_state=seed)
    shuffled = ca.logrank(renamed, clinical.sample(frac=1, random_state=seed + 1), max_permutations=200)
    assert shuffled.p_value == ca.logrank(labels, clinical, max_permutations=200).p_value
    assert labels.equals(before[0]) and clinical.equals(before[1]) and not clinical.attrs


def test_strata_and_delayed_entry_give_the_cox_score_test():
    """With no tied times, the log-rank statistic is twice the gain of the first Newton step of a Cox fit."""
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"entry": rng.uniform(0, 1, 120), "site": rng.integers(3, size=120), "x": np.arange(120) % 2})
    data = data.assign(time=data["entry"] + rng.exponential(1 + data["x"] + data["site"]), event=rng.random(120) < 0.8)

    def log_likelihood(beta):
        fitter = CoxPHFitter()
        options = {"initial_point": np.array([beta * data["x"].std()]), "fit_options": {"precision": np.inf}}
        with pytest.warns(Warning):
            return fitter.fit(data, "time", "event", entry_col="entry", strata="site", **options).log_likelihood_

    low, middle, high = map(log_likelihood, (-0.01, 0, 0.01))
    score = ((high - low) / 2) ** 2 / (2 * middle - low - high)
    assert ca.logrank(data["x"], data, strata="site", entry="entry").statistic == pytest.approx(score, rel=1e-3)


def test_permutation_p_is_that_of_enumeration():
    labels, clinical = cohort(9, 3, seed=3)
    chosen = pd.Series(clinical.index.isin(clinical.query("event == 1").nsmallest(3, "time").index), clinical.index)
    observed, *every = (
        multivariate_logrank_test(clinical["time"], group, clinical["event"]).test_statistic
        for group in [chosen, *(labels.index.isin(three) for three in combinations(labels.index, 3))]
    )
    low, high = ca.logrank(chosen, clinical).interval
    assert low < np.mean(np.array(every) >= observed - 1e-9) < high


def test_reused_shuffles_have_the_binomial_error():
    labels, clinical = cohort(300, seed=1)
    tests = [ca.logrank(labels, clinical, max_permutations=800, random_state=seed) for seed in range(100)]
    p = np.array([test.p_value for test in tests])
    assert 0.8 < p.std() / np.sqrt(p.mean() * (1 - p.mean()) / tests[0].n_permutations) < 1.25


def test_shuffling_stays_within_strata():
    site = pd.Series(np.repeat([0, 1], 100), [f"P{i}" for i in range(200)])
    clinical, labels = ca.simulate.survival(site, {1: 8.0}), site ^ (np.arange(200) % 10 == 0)
    assert ca.logrank(labels, clinical, max_permutations=2000).p_text.startswith("p <")
    assert ca.logrank(labels, clinical, strata=site[::-1]).p_value > 0.05


def test_a_patient_counts_once():
    labels, clinical = cohort(40)
    patients = [f"TCGA-AA-{i:04d}" for i in range(40)]
    labels, clinical = labels.set_axis(patients), clinical.set_axis(patients)
    samples = pd.concat([labels.add_suffix("-01A"), (labels * 0).add_suffix("-06A"), (labels * 0).add_suffix("-11A")])
    test = ca.logrank(samples, pd.concat([clinical, clinical]))
    assert test.n_patients == 40 and test.statistic == ca.logrank(labels, clinical).statistic
    assert ca.intake(test)["count"].sum() == 80


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda c: c.assign(event=c["event"] + 1), "1 for an event and 0 for censored"),
        (lambda c: c.assign(event="Dead"), "'event' holds text"),
        (lambda c: c.assign(time="[Not Available]"), "'time' holds text"),
        (lambda c: c.assign(time=pd.Timestamp("2020-01-01")), "holds dates"),
        (lambda c: c.rename(columns={"time": "OS.time"}), "needs the columns 'time' and 'event'"),
        (lambda c: c.reset_index(), "in common"),
        (lambda c: c.assign(time=np.nan), "No patient is left"),
        (lambda c: c.assign(event=0), "none of the 60 patients had an event"),
        (lambda c: pd.concat([c, c.assign(time=99)]), "disagree"),
    ],
)
def test_bad_clinical_tables_are_named(change, message):
    labels, clinical = cohort()
    with pytest.raises(ca.InputError, match=message):
        ca.logrank(labels, change(clinical))


def test_other_types_of_time_and_event_give_the_same():
    labels, clinical = cohort()
    expected = ca.logrank(labels, clinical).statistic
    for other in (
        clinical.astype("Int64"),
        clinical.astype(str),
        clinical.assign(time=pd.to_timedelta(clinical["time"], "D"), event=clinical["event"].astype("boolean")),
    ):
        assert ca.logrank(labels.astype(pd.CategoricalDtype(range(9))), other).statistic == expected


def test_negative_times_are_left_out_and_listed():
    labels, clinical = cohort()
    clinical.loc["P7", "time"] = -3
    with pytest.warns(ca.InputWarning, match="'P7'"):
        assert ca.intake(ca.logrank(labels, clinical))["names"].tolist() == ["P7"]


def test_labels_that_allow_no_test():
    labels, clinical = cohort()
    with pytest.raises(ca.InputError, match="joined by name"):
        ca.logrank(labels.to_numpy(), clinical)
    with pytest.raises(NothingToCompare, match="one subtype"):
        ca.logrank(labels * 0, clinical)
    with pytest.raises(NothingToCompare, match="one stratum"):
        ca.logrank(labels, clinical, strata=labels)


def test_a_singleton_does_not_win_a_search():
    labels, _ = cohort(200, 2)
    clinical = ca.simulate.survival(labels, {1: 2.0})
    stray = pd.Series(labels.index == clinical.query("event == 1")["time"].idxmin(), labels.index)
    search = ca.logrank_best({"stray": stray, "true": labels}, clinical, max_permutations=5000)
    assert search.table["p_asymptotic"].idxmin() == "stray" and search.best == "true"
