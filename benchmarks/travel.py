"""Subtypes in a second cohort: signatures, validation, batch correction, and what a saved file gives away.

python -m benchmarks.travel [placing | replication | batches | membership]
"""

import sys
import warnings
from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

import clusteralign as ca
from benchmarks import peers
from benchmarks.cohorts import Cohort, about, agreement, cohort, data
from benchmarks.common import show
from clusteralign.validation.signature import similarity


def pairs() -> Iterator[tuple[str, Cohort, Cohort]]:
    """Each pair of cohorts in both directions, with the classes that they share."""
    for row in pd.read_csv(data("cohorts/pairs.tsv"), sep="\t").itertuples():
        both = {}
        for name in row.discovery, row.validation:
            X, truth = cohort(name)
            kept = truth.isin(row.shared_labels.split(";"))
            both[name] = X[kept], truth[kept]
        for first, second in list(both), list(both)[::-1]:
            yield f"{first} to {second}", both[first], both[second]


def skewed(truth: pd.Series, main: str) -> pd.Index:
    """The samples of one class, and a ninth as many of the others."""
    own, others = truth.index[truth == main], truth[truth != main]
    return own.append(others.sample(min(len(others), max(round(len(own) / 9), 1)), random_state=0).index)


def placing() -> pd.DataFrame:
    rows = {}
    for name, (X, labels), (new, truth) in pairs():

        def recovered(samples: pd.Index) -> float:
            return (ca.validate(X, labels, new.loc[samples]).assignments["subtype"] == truth[samples]).mean()  # noqa: B023

        signature = ca.signature(X, labels, features=new.columns)
        calls = signature.assign(new)
        right = calls["subtype"] == truth
        rows[name] = {
            "signature": right.mean(),
            "its mean confidence": calls["confidence"].mean(),
            "validate": recovered(new.index),
            "validate, 90% of one": np.mean(
                [recovered(skewed(truth, main)) for main, n in truth.value_counts().items() if n >= 12]
            ),
        }
    return with_mean(rows)


def with_mean(rows: dict[str, dict[str, float]]) -> pd.DataFrame:
    table = pd.DataFrame.from_dict(rows, orient="index")
    return pd.concat([table, table.mean().to_frame("mean").T])


OTHER_CANCERS = ["gbm_freije", "gbm_walsh", "crc_tcga", "brca_tcga_counts", "brca_er_expo", "crc_nanostring"]


def replication() -> pd.DataFrame:
    """The share of subtypes that replicate: real ones, shuffled ones, and in another cancer."""
    rows = {}
    for name, (X, labels), (new, _) in pairs():
        shuffled = [labels.set_axis(labels.sample(frac=1, random_state=seed).index) for seed in range(5)]
        others = [cohort(other)[0] for other in OTHER_CANCERS if other[:3] != name[:3]]
        others = [other for other in others if other.columns.isin(X.columns).sum() >= 50]
        rows[name] = {
            "real": ca.validate(X, labels, new).replicated.mean(),
            "shuffled": np.mean([ca.validate(X, it, new).replicated.mean() for it in shuffled]),
            "another cancer": np.mean([ca.validate(X, labels, other).replicated.mean() for other in others]),
        }
    return with_mean(rows)


def pooled() -> Iterator[tuple[str, pd.DataFrame, pd.Series, pd.Series]]:
    for name, *both in list(pairs())[::2]:
        X = pd.concat([peers.logged(X) for X, _ in both], keys=[0, 1], join="inner")
        batch = pd.Series(X.index.get_level_values(0))
        yield (
            name.replace(" to ", " and "),
            X.reset_index(drop=True),
            pd.concat([it for _, it in both], ignore_index=True),
            batch,
        )
    for name in "ov_15studies", "bladderbatch":
        yield name, *cohort(name), about(name)["batch"]


def adversarial(X: pd.DataFrame, batch: pd.Series) -> pd.DataFrame:
    """Standardise each batch, then learn a shift and scale for each that a classifier of batches cannot see through."""
    import torch

    torch.manual_seed(0)
    X, codes = X[X.var().nlargest(2000).index], torch.tensor(pd.factorize(batch)[0])
    centred = X - X.groupby(batch).transform("mean")
    x = torch.tensor((centred / X.groupby(batch).transform("std")).to_numpy(np.float32))
    change = torch.zeros(2, batch.nunique(), X.shape[1], requires_grad=True)
    judge = torch.nn.Sequential(torch.nn.Linear(X.shape[1], 32), torch.nn.ReLU(), torch.nn.Linear(32, batch.nunique()))
    judging, mapping = torch.optim.Adam(judge.parameters(), 1e-3), torch.optim.Adam([change], 3e-3)
    for _ in range(300):
        mapped = x * change[0, codes].exp() + change[1, codes]
        judging.zero_grad()
        torch.nn.functional.cross_entropy(judge(mapped.detach()), codes).backward()
        judging.step()
        mapping.zero_grad()
        (change.square().mean() - judge(mapped).log_softmax(1).mean()).backward()
        mapping.step()
    return pd.DataFrame(mapped.detach().numpy(), X.index, X.columns) * centred.std()


def batches() -> pd.DataFrame:
    """The same clustering after each correction, with K given: its ARI with subtype, and with batch."""
    rows = {}
    for name, X, truth, batch in pooled():
        X, model = X.dropna(axis=1), ca.ClusterATAC(truth.nunique())
        X = X.loc[:, X.groupby(batch).std().min() > 0]
        found = {"none": model.fit_predict(X), "batch=": model.fit(X, batch=batch).labels_}
        found["adversarial"] = model.fit_predict(adversarial(X, batch))
        if peers.has_r():
            found["ComBat"] = model.fit_predict(peers.in_r("combat", np.c_[pd.factorize(batch)[0], X])[0])
        rows[name] = {
            f"{method}: {what}": agreement(known, labels)
            for what, known in {"subtype": truth, "batch": batch}.items()
            for method, labels in found.items()
        }
    return with_mean(rows)


def membership() -> pd.DataFrame:
    """The AUC of telling 150 training patients from others, given their profiles and a saved file."""
    X, rows = ca.datasets.brca_expression(), {}
    for seed in range(5):
        X = X.sample(frac=1, random_state=seed)
        model, tested, public = ca.ClusterATAC().fit(X[:150]), X[:300], X[300:]
        projection, inside = model.reducer_.blocks[""].projection, np.arange(300) < 150
        centred = (tested - public.mean()).to_numpy()[:, projection.columns]
        axes = np.linalg.svd((public - public.mean()).to_numpy()[:, projection.columns], full_matrices=False)[2][:100]
        private = centred - centred @ axes.T @ axes  # What other patients do not explain
        signature = ca.signature(X[:150], model.assignments_["subtype"])
        twin = ca.signature(
            public, model.assign(public)["subtype"], features=signature.features, n_features=len(signature.features)
        )
        near = [
            similarity(tested[it.features].to_numpy(), it.table.to_numpy(float)).max(axis=1) for it in (signature, twin)
        ]
        scores = {
            "model: loadings": np.square(private @ projection.loadings).sum(axis=1) / np.square(private).sum(axis=1),
            "model: means": private @ (projection.preprocessor.mean - public.mean().to_numpy())[projection.columns],
            "signature": near[0] - near[1],
        }
        rows[f"seed {seed}"] = {name: roc_auc_score(inside, score) for name, score in scores.items()}
    return with_mean(rows)


if __name__ == "__main__":
    warnings.simplefilter("ignore", ca.InputWarning)
    for part in placing, replication, batches, membership:
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            show(part.__name__.capitalize(), part().round(3))
