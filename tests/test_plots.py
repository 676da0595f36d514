"""Every figure at the extremes: no text is clipped, none overlaps, and labels stay literal."""

from itertools import combinations
from types import SimpleNamespace
from unittest.mock import patch

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.colors import same_color
from matplotlib.text import Text

import clusteralign as ca
from clusteralign import plots
from clusteralign.cluster.agreement import residence
from clusteralign.plots.scatter import thin
from clusteralign.plots.style import off_screen, render

ODD = ["$<5%$", "C2", "C10", "_low"]  # in natural order
LONG = "Poorly differentiated carcinoma with basal-like features and immune exclusion, group {}"
CASES = {
    "2 subtypes, 35 patients": (["C1", "C2"], 35),
    "22 subtypes, 1031 patients": ([f"C{i}" for i in range(1, 23)], 1031),
    "22 long names, 35 patients": ([LONG.format(i) for i in range(22)], 35),
    "odd labels": (ODD, 120),
}


def cohort(names, n):
    X, truth = ca.simulate.matrix(n, 60, len(names))
    labels = truth.map(dict(enumerate(names))).rename("subtype")
    clinical = ca.simulate.survival(labels, dict(zip(names, np.geomspace(0.3, 4, len(names)), strict=True)))
    return X, labels, clinical


def figures(names, n):
    """A way to draw each kind of figure for one cohort."""
    X, labels, clinical = cohort(names, n)
    rng, k = np.random.default_rng(0), len(names)
    X.columns = [f"{names[j % k]} {j}" for j in range(X.shape[1])]
    other = pd.Series(rng.choice(names, n), X.index, name=names[0])
    notes = pd.DataFrame({names[0]: other, "age": rng.integers(20, 90, n)})
    points = plots.coordinates(X, "pca")
    square = pd.DataFrame(rng.random((k, k)), names, names)
    markers = pd.DataFrame({"subtype": np.resize(names, X.shape[1]), "feature": X.columns})
    scores = pd.DataFrame(rng.random((k, 4)), range(2, k + 2), ["stability", "pac", "silhouette", "davies_bouldin"])
    scores["chosen"] = scores.index == 2
    curves = pd.concat(
        pd.DataFrame({"ranking": name, "fpr": [0, 0.2, 1], "tpr": [0, rng.random(), 1]}) for name in names
    )
    test = ca.logrank(labels, clinical, max_permutations=500)
    return {
        "embedding": lambda: plots.embedding(points, labels),
        "alignment": lambda: plots.alignment(points, pd.Series(np.resize(names[:3], n), X.index)),
        "similarity": lambda: plots.similarity(X, labels, annotations=notes),
        "consensus": lambda: plots.consensus(X.T.corr(), labels, max_samples=100),
        "residence": lambda: plots.residence(residence(labels, other)),
        "variation": lambda: plots.variation_of_information(square),
        "markers": lambda: plots.marker_heatmap(X, labels, markers),
        "kaplan_meier": lambda: plots.kaplan_meier(ca.kaplan_meier(labels, clinical), test),
        "forest": lambda: plots.forest(ca.hazard_ratios(labels, clinical)),
        "methods": lambda: plots.methods(square.iloc[:, :2] ** 9),
        "oncoplot": lambda: plots.oncoplot(X > 1, labels, annotations=other),
        "sources": lambda: plots.source_scores(square.iloc[:, :2].set_axis(["score", "weight"], axis=1)),
        "roc": lambda: plots.roc(curves),
        "losses": lambda: plots.losses(pd.DataFrame(rng.random((n, 2)), columns=["reconstruction", "discriminator"])),
        "k_choice": lambda: plots.k_choice(scores),
        "stability": lambda: plots.stability(square.iloc[0]),
        "null": lambda: plots.null_test(
            SimpleNamespace(observed=0.41, null=rng.normal(0.4, 0.001, n), p_text="p = 0.01")
        ),
    }


def drawn_texts(figure):
    """The text that is really drawn, with its box in pixels."""
    found, draw = {}, Text.draw

    def spy(text, renderer):
        draw(text, renderer)
        if text.get_visible() and text.get_text().strip():
            found[id(text)] = (text, Text.get_window_extent(text, renderer))

    with patch.object(Text, "draw", spy):
        figure.canvas.draw()
    return list(found.values())


def faults(figure):
    texts, page = drawn_texts(figure), figure.bbox
    found = [f"clipped: {t.get_text()}" for t, box in texts if (box.min < 0).any() or (box.max > page.max).any()]
    found += [f"mathematics: {t.get_text()}" for t, _ in texts if "$" in t.get_text() and t.get_parse_math()]
    boxes = [(text.get_text(), *box.padded(-0.5).extents) for text, box in texts]
    for (a, ax0, ay0, ax1, ay1), (b, bx0, by0, bx1, by1) in combinations(boxes, 2):
        if ax0 < bx1 and bx0 < ax1 and ay0 < by1 and by0 < ay1:
            found.append(f"overlap: {a} / {b}")
    return found


@pytest.mark.parametrize("case", CASES)
def test_no_text_is_clipped_or_overlaps(case):
    with off_screen():
        found = {name: faults(draw().figure) for name, draw in figures(*CASES[case]).items()}
    assert {name: problems for name, problems in found.items() if problems} == {}


def test_the_check_sees_faults():
    with off_screen():
        ax = plots.stability(pd.Series({"C1": 0.9}))
    for x, text in [(0.3, "one"), (0.3, "two"), (9, "far")]:
        ax.text(x, 0, text)
    assert faults(ax.figure) == ["clipped: far", "overlap: one / two"]


def test_odd_labels_are_literal_in_order_and_on_their_own_curves():
    from lifelines import KaplanMeierFitter

    _, labels, clinical = cohort(ODD, 120)
    with off_screen():
        ax = plots.kaplan_meier(ca.kaplan_meier(labels, clinical), unit="days")
    assert [text.get_text() for text in ax.child_axes[0].get_yticklabels()] == ODD
    assert b">$&lt;5%$</text>" in render(ax, "svg")
    for name, line, tag in zip(ODD, ax.lines, ax.texts, strict=True):
        expected = KaplanMeierFitter().fit(*clinical[labels == name].to_numpy().T)
        assert np.allclose(line.get_ydata()[1:], expected.predict(line.get_xdata()[1:]))
        assert tag.get_text() == name and np.allclose(tag.xy, line.get_xydata()[-1])
        assert same_color(line.get_color(), tag.get_bbox_patch().get_edgecolor())


def test_a_subtype_keeps_its_colour_when_others_are_absent():
    X, labels, clinical = cohort(["C1", "C2", "C3"], 60)
    with off_screen():
        dots = plots.embedding(plots.coordinates(X, "pca"), labels).collections[2]
        curve = plots.kaplan_meier(ca.kaplan_meier(labels[labels != "C2"], clinical)).lines[1]
    assert same_color(dots.get_facecolor()[0, :3], curve.get_color())


def test_plots_draw_on_given_axes_and_change_no_setting(tmp_path):
    X, labels, _ = cohort(ODD, 40)
    figure, (left, right) = plt.subplots(1, 2, figsize=(11, 4), layout="constrained")
    before = dict(mpl.rcParams)
    assert plots.embedding(plots.coordinates(X, "pca"), labels, ax=left) is left
    assert plots.similarity(X, labels, ax=right) is right
    plots.save(left, tmp_path / "both.pdf")
    assert faults(figure) == [] and tuple(figure.get_size_inches()) == (11, 4)
    assert dict(mpl.rcParams) == before and (tmp_path / "both.pdf").read_bytes().startswith(b"%PDF")
    plt.close(figure)


def test_large_cohorts_are_thinned_and_say_so():
    X, labels, _ = cohort(["C1", "C2"], 5000)
    with off_screen():
        heat, dots = plots.similarity(X, labels), plots.embedding(plots.coordinates(X, "pca"), labels)
    assert heat.images[0].get_array().shape == (1200, 1200) and "1,200 of 5,000" in heat.get_xlabel()
    assert any("2,000 of 5,000" in text.get_text() for text in dots.texts)


@given(st.lists(st.integers(0, 3), min_size=1, max_size=200), st.integers(4, 60))
def test_thinning_keeps_every_group_and_no_sample_twice(groups, limit):
    rows = thin(pd.Series(groups), limit)
    assert len(set(rows)) == min(limit, len(groups))
    assert {groups[row] for row in rows} == set(groups)


def test_labels_in_place_of_curves_name_the_call_that_makes_them():
    _, labels, clinical = cohort(["C1", "C2"], 20)
    with pytest.raises(ca.InputError, match=r"ca\.kaplan_meier\(subtypes, clinical\)"):
        plots.kaplan_meier(labels, clinical)


def test_a_name_does_not_hide_a_tight_cluster():
    labels = pd.Series(["C1", "C2", "C3"] * 5)
    points = pd.DataFrame(np.tile([[0, 0], [5, 9], [9, 3]], (5, 1)) + np.random.default_rng(0).normal(0, 0.02, (15, 2)))
    with off_screen():
        ax = plots.embedding(points, labels)
    ax.figure.canvas.draw()
    boxes = [text.get_bbox_patch().get_window_extent() for text in ax.texts]
    assert len(boxes) == 3 and not any(box.count_contains(ax.transData.transform(points)) for box in boxes)
