"""The exact test within strata, and its three users: gene sets, enriched genes and co-occurrence."""

from functools import reduce

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import fisher_exact, hypergeom

import clusteralign as ca
from clusteralign.markers.stratified import Tables, exact_p

CELLS = st.tuples(*[st.integers(0, 15)] * 4)


@given(st.lists(st.lists(CELLS, min_size=3, max_size=3), min_size=1, max_size=4))
def test_exact_p_is_the_tail_of_summed_hypergeometrics(tests):
    a, b, c, d = np.moveaxis(np.array(tests), 2, 0)
    tables = Tables(a, a + b, a + c, a + b + c + d)
    for i, p_value in enumerate(exact_p(tables)):
        margins = zip(tables.total[i], tables.first[i], tables.second[i], strict=True)
        laws = [hypergeom.pmf(np.arange(31), *margin) if margin[0] else [1] for margin in margins]
        assert p_value == pytest.approx(np.sum(reduce(np.convolve, laws)[a[i].sum() :]), rel=1e-8)


def passengers(n_tumours=300, n_genes=1500, seed=0):
    """Mutations that depend only on each tumour's rate and each gene's length."""
    rng = np.random.default_rng(seed)
    rate = rng.lognormal(0, 1, (n_tumours, 1)) * rng.lognormal(-4, 0.9, n_genes)
    return pd.DataFrame(rng.poisson(rate) > 0).add_prefix("G").rename(index="T{}".format), rng


@pytest.mark.parametrize("n_genes", [60, 1500])
def test_bins_of_burden_have_no_enriched_genes(n_genes):
    M, _ = passengers(n_genes=n_genes)
    burden = M.sum(axis=1)
    table = ca.enriched_genes(M, burden > burden.median())
    assert table["fdr"].min() > 0.2
    assert (table["p_value"] < 0.05).mean() < 0.05


def test_a_driver_is_found_in_a_subtype_of_low_burden_and_a_shared_driver_is_not():
    M, rng = passengers()
    low = M.sum(axis=1).rank() + rng.normal(0, 80, len(M)) < 120
    M = M.assign(OWN=rng.random(len(M)) < np.where(low, 0.4, 0.03), SHARED=rng.random(len(M)) < 0.5)
    found = ca.enriched_genes(M, low).query("fdr < 0.05")
    assert found[["subtype", "gene"]].to_numpy().tolist() == [[True, "OWN"]]
    assert found["frequency"].item() == M.loc[low, "OWN"].mean()
    assert found["frequency_rest"].item() == M.loc[~low, "OWN"].mean()


def test_on_a_small_panel_one_subtypes_drivers_do_not_mark_the_other():
    rng, first = np.random.default_rng(0), pd.Series(np.arange(400) < 200)
    M = pd.DataFrame(rng.random((400, 8)) < 0.3).add_prefix("G").assign(A=first, B=first)
    assert set(ca.enriched_genes(M, first).query("fdr < 0.05")["gene"]) == {"A", "B"}


def test_a_patient_counts_once():
    lgg = ca.datasets.tcga_mutations()["LGG"].iloc[:150]
    twice = pd.concat([lgg.add_suffix("-01", axis=0), lgg.add_suffix("-02", axis=0)])
    pd.testing.assert_frame_equal(ca.enriched_genes(twice, twice["TP53"]), ca.enriched_genes(lgg, lgg["TP53"]))
    pd.testing.assert_frame_equal(ca.cooccurrence(twice, 5), ca.cooccurrence(lgg, 5))


def test_a_cohort_with_no_recurrent_gene_gives_an_empty_table():
    table = ca.enriched_genes(pd.DataFrame(np.eye(6, dtype=bool)), pd.Series([0, 0, 0, 1, 1, 1]))
    assert table.empty and "fdr" in table


def test_only_planted_pairs_go_together_or_apart():
    M, rng = passengers()
    pathway = rng.integers(3, size=len(M))
    M = M.assign(KRAS=pathway == 0, EGFR=pathway == 1)
    M = M.assign(A=(partner := rng.random(len(M)) < 0.3), B=partner & (rng.random(len(M)) < 0.7))
    common = M.drop(columns=["KRAS", "EGFR", "A", "B"]).sum().nlargest(12).index
    assert fisher_exact(pd.crosstab(M[common[0]], M[common[1]])).pvalue < 0.05  # burden alone misleads
    pairs = ca.cooccurrence(M, ["KRAS", "EGFR", "A", "B", *common]).query("pattern != 'none'")
    assert pairs.set_index(["gene_a", "gene_b"])["pattern"].to_dict() == {
        ("KRAS", "EGFR"): "exclusive",
        ("A", "B"): "co-occur",
    }


def test_bad_mutation_input_is_named():
    M, _ = passengers(30, 20)
    with pytest.raises(ca.InputError, match="not in the table: 'TP53'"):
        ca.cooccurrence(M, ["G1", "TP53"])
    with pytest.raises(ca.InputError, match="two mutated genes"):
        ca.cooccurrence(M & False)
    with pytest.raises(ca.InputError, match="two subtypes"):
        ca.enriched_genes(M, pd.Series("C1", index=M.index))


GENES = [f"G{i}" for i in range(60)]


@given(st.sets(st.sampled_from(GENES), min_size=1), st.sets(st.sampled_from(GENES), min_size=5))
def test_over_representation_is_fishers_test(markers, members):
    row = ca.gene_set_enrichment(markers, {"set": members}, GENES).iloc[0]
    both = len(markers & members)
    assert row["p_value"] == pytest.approx(hypergeom.sf(both - 1, 60, len(members), len(markers)))
    assert row["genes"] == ", ".join(sorted(markers & members))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_a_marker_table_is_tested_by_subtype_and_direction(tmp_path, encoding):
    lines = [
        "Östrogen\thttp://example.org\t" + "\t".join(GENES[:8]) + "\t\t",
        "",
        "other\tna\t" + "\t".join(GENES[30:]),
    ]
    (tmp_path / "sets.gmt").write_bytes("\r\n".join(lines).encode(encoding))
    measured = [f"{gene}|{999_000_000 + i}" for i, gene in enumerate(GENES)]
    markers = pd.DataFrame({"subtype": "C1", "feature": measured[:6] + measured[20:24], "direction": "up"})
    markers.loc[6:, "direction"] = "down"
    table = ca.gene_set_enrichment(markers, tmp_path / "sets.gmt", measured)
    assert len(table) == 4
    found = table.query("fdr < 0.05")[["subtype", "direction", "gene_set", "overlap"]]
    assert found.to_numpy().tolist() == [["C1", "up", "Östrogen", 6]]


@pytest.mark.parametrize(
    ("markers", "sets", "measured", "message"),
    [
        (["TP53"], {"set": GENES}, GENES, "not among the measured genes: 'TP53'"),
        (["G1"], {"set": ["7157", "2099"]}, GENES, "no name in common"),
        (["G1"], {"set": GENES[:3]}, GENES, "the largest has 3"),
        (["G1"], {"set": GENES}, pd.DataFrame(columns=GENES), "give X.columns"),
        ([], {"set": GENES}, GENES, "no markers"),
    ],
)
def test_bad_gene_set_input_is_named(markers, sets, measured, message):
    with pytest.raises(ca.InputError, match=message):
        ca.gene_set_enrichment(markers, sets, measured)


@pytest.mark.parametrize(("text", "message"), [("set,na,A,B\n", "no tabs"), ("a\t\tA\na\t\tB\n", "two different sets")])
def test_a_broken_gmt_file_is_named(tmp_path, text, message):
    (tmp_path / "sets.gmt").write_text(text)
    with pytest.raises(ca.InputError, match=message):
        ca.read_gmt(tmp_path / "sets.gmt")
