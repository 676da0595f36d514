"""Workers, clusters and the cache change how long a fit takes, and nothing else."""

import joblib
import pandas as pd
import pytest

import clusteralign as ca
from clusteralign.cluster import pairs


@pytest.fixture(scope="module")
def cohorts():
    return ca.simulate.mutations(40, 1200, n_sources=4, source_size=40, burden=10)[2]


def assert_same(one, other):
    pd.testing.assert_frame_equal(one.assignments_, other.assignments_, atol=1e-4)
    pd.testing.assert_frame_equal(one.source_scores_, other.source_scores_, atol=1e-4)


def test_sources_shared_among_workers_give_the_same_result(cohorts):
    alone = ca.CancerAlign.paper(3, n_epochs=2, hidden=8).fit(cohorts["SOURCE1"], sources=cohorts)
    with joblib.parallel_config("threading"):
        assert_same(
            ca.CancerAlign.paper(3, n_epochs=2, hidden=8, n_jobs=2).fit(cohorts["SOURCE1"], sources=cohorts), alone
        )


def test_a_dask_cluster_gives_the_same_study(cohorts):
    distributed = pytest.importorskip("distributed")
    model = ca.CancerAlign(3)
    local = distributed.LocalCluster(n_workers=1, threads_per_worker=2, dashboard_address=None, host="127.0.0.1")
    with local as cluster, distributed.Client(cluster), joblib.parallel_config("dask"):
        remote = ca.fit_targets(model, cohorts, targets=["SOURCE1"], n_jobs=-1)
        with joblib.parallel_config(n_jobs=2):
            refitted = ca.ClusterATAC(3).fit(X := ca.simulate.matrix(60, 100)[0])
    pd.testing.assert_frame_equal(refitted.assignments_, ca.ClusterATAC(3).fit(X).assignments_, atol=1e-4)
    for name, here in ca.fit_targets(model, cohorts, targets=["SOURCE1"]).items():
        assert_same(remote[name], here)


def test_an_interrupted_fit_resumes_with_the_unfinished_sources(cohorts, tmp_path, monkeypatch):
    trained, train = [], pairs._train

    def interrupted_once(job, sources):
        trained.extend(sources)
        if len(trained) == 2:
            raise KeyboardInterrupt
        return train(job, sources)

    def fit(**changes):
        return ca.CancerAlign.paper(2, n_epochs=3, hidden=8, **changes).fit(cohorts["SOURCE1"], sources=cohorts)

    unbroken = fit()
    monkeypatch.setattr(pairs, "_train", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        fit(cache=tmp_path)
    assert [file.suffix for file in tmp_path.iterdir()] == [".npz"]
    assert_same(fit(cache=tmp_path), unbroken)
    assert trained == ["SOURCE2", "SOURCE3", "SOURCE3", "SOURCE4"]

    fit(cache=tmp_path, random_state=1)  # another seed must not be served from the cache
    assert len(trained) == 7
