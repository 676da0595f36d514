"""CancerAlign as its users meet it: clinics' data, new patients, saved models, and bad input."""

import zipfile
from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score as ari
from sklearn.utils import estimator_checks

import clusteralign as ca

FIXTURE = Path(__file__).parent / "fixtures" / "cancer_align_format_1.zip"
BASELINES = ["Unaligned", "PanCancer", "BurdenBins", "UnmappedDrivers"]


def quick(n_clusters=3, **changes):
    return ca.CancerAlign(n_clusters, **changes)


@pytest.fixture(scope="module")
def planted():
    return ca.simulate.mutations(90, 400, n_sources=2, source_size=100, burden=15)


@pytest.fixture(scope="module")
def model(planted):
    M, _, sources = planted
    return quick("auto").fit(M, sources=sources)


@pytest.fixture(scope="module")
def tcga():
    return ca.datasets.tcga_mutations()


def test_it_finds_the_planted_programs_and_their_number(planted, model):
    assert model.n_clusters_ == 3 and ari(planted[1], model.labels_) > 0.85
    assert (np.diff(np.bincount(model.labels_)) <= 0).all()


def test_it_finds_five_programs():
    M, _, sources = ca.simulate.mutations(200, 300, 5, n_sources=2, burden=10)
    assert quick("auto").fit(M, sources=sources).n_clusters_ == 5


def test_alignment_beats_the_same_features_unaligned_on_small_targets():
    gains = []
    for seed in range(8):
        M, truth, sources = ca.simulate.mutations(25, 300, drivers=8, penetrance=0.35, burden=10, random_state=seed)
        aligned, unaligned = ca.CancerAlign(3), ca.baselines.UnmappedDrivers(3)
        gains.append(
            ari(truth, aligned.fit_predict(M, sources=sources)) - ari(truth, unaligned.fit_predict(M, sources=sources))
        )
    assert np.mean(gains) > 0.05


def test_confidence_is_about_the_share_of_new_patients_called_right():
    M, truth, sources = ca.simulate.mutations(1300, 300, n_sources=2, drivers=6, penetrance=0.3, burden=8)
    calls = quick().fit(M[:300], sources=sources).assign(M[300:])
    right = truth[300:] == truth[300:].groupby(calls["subtype"]).transform(lambda group: group.mode()[0])
    sure = calls["confidence"] > 0.8
    for group in sure, ~sure:  # it also allows for subtypes that move with the cohort, so it may err on the low side
        assert -0.12 < calls["confidence"][group].mean() - right[group].mean() < 0.04


def test_one_patient_is_placed_as_in_a_batch(planted, model):
    M = planted[0]
    pd.testing.assert_frame_equal(model.assign(M), model.assignments_)
    for patient in M.index[:5]:
        alone = M.loc[[patient], M.loc[patient]]  # only the mutated genes, as in one patient's MAF
        pd.testing.assert_frame_equal(model.assign(alone), model.assignments_.loc[[patient]], rtol=1e-4)


def test_the_order_of_genes_and_sources_changes_nothing_and_inputs_stay(planted, model):
    M, _, sources = planted
    shuffled = M.sample(frac=1, axis=1, random_state=0)
    before = shuffled.copy()
    again = clone(model).fit(shuffled, sources=dict(reversed(sources.items())))
    pd.testing.assert_frame_equal(again.assignments_, model.assignments_)
    pd.testing.assert_frame_equal(shuffled, before)


def test_arrays_and_sparse_matrices_are_read_like_frames(planted):
    M, truth, sources = planted
    for form in np.asarray, sparse.csr_array:
        fitted = quick().fit(
            form(M.to_numpy()), sources={name: form(table.to_numpy()) for name, table in sources.items()}
        )
        assert ari(truth, fitted.labels_) > 0.85


def test_tumours_with_no_mutation_are_kept_and_listed(planted):
    M, truth, sources = planted
    M = M.copy()
    M.iloc[:6] = False
    fitted = quick().fit(M, sources=sources)
    assert ari(truth[6:], fitted.labels_[6:]) > 0.85 and fitted.assignments_["drivers"][:6].eq(0).all()
    assert ca.intake(fitted).astype(str).stack().str.contains("no mutation").any()
    assert fitted.assignments_["confidence"][:6].max() < 0.8 < fitted.assignments_["confidence"][6:].median()


def test_a_cohort_of_35_against_the_bundled_sources(tcga):
    fitted = quick("auto").fit(tcga["CHOL"])
    assert list(fitted.excluded_sources_) == ["CHOL"] and len(fitted.source_scores_) == 23
    assert np.bincount(fitted.labels_).min() >= 3 and fitted.assignments_["confidence"].between(0, 1).all()


@pytest.mark.parametrize("n_genes", [50, 500])
def test_a_glioma_panel_against_exomes_gives_the_clinics_subtypes(tcga, n_genes):
    M = tcga["LGG"][tcga["LGG"].sum().nlargest(n_genes).index]
    fitted = quick().fit(M, sources={name: tcga[name] for name in ("GBM", "SARC", "PRAD")})
    idh = M["IDH1"] | M["IDH2"]
    assert ari(np.select([~idh, M["TP53"] | M["ATRX"]], [0, 1], 2), fitted.labels_) > 0.8


def test_a_breast_panel_recovers_pam50_as_well_as_k_means_and_seeds_agree(tcga):
    M, pam50 = tcga["BRCA"][tcga["BRCA"].sum().nlargest(170).index], ca.datasets.brca_clinical()["PAM50"].dropna()
    sources = {name: tcga[name] for name in ("OV", "UCEC", "BLCA", "PRAD")}
    first, second = (quick(random_state=seed).fit_predict(M, sources=sources) for seed in (0, 1))
    known = pam50.reindex(M.index).dropna()
    rows, plain = M.index.get_indexer(known.index), KMeans(3, n_init=10, random_state=0).fit_predict(M.astype(float))
    assert ari(first, second) > 0.9 and ari(known, first[rows]) >= ari(known, plain[rows])


def test_burden_alone_makes_no_subtypes():
    M, _, sources = ca.simulate.mutations(200, 1500, 2, n_sources=2, burden=60)
    burden = np.log(M.sum(axis=1))
    labels = quick(2).fit_predict(M, sources=sources)
    assert burden.groupby(labels).transform("mean").var() < 0.1 * burden.var()


def test_the_structure_test_is_calibrated_and_has_power(planted, model):
    assert ca.structure_test(model, planted[0], n_null=39).p_value == 1 / 40
    p_values = []
    for seed in range(12):  # one program: drivers that are independent of each other
        M, _, _ = ca.simulate.mutations(80, 200, 1, n_sources=0, drivers=6, penetrance=0.3, burden=8, random_state=seed)
        fitted = ca.baselines.UnmappedDrivers(2).fit(M, sources={})
        p_values.append(ca.structure_test(fitted, M, n_null=19, random_state=seed).p_value)
    assert np.sum(np.array(p_values) <= 0.05) <= 2 and 0.3 < np.mean(p_values) < 0.75


@pytest.mark.parametrize("kind", ["default", "paper", *BASELINES])
def test_every_model_clones_saves_and_loads(kind, planted, tmp_path):
    M, _, sources = planted
    ours = {"default": quick(), "paper": ca.CancerAlign.paper(3, n_epochs=2, hidden=8)}
    estimator = ours[kind] if kind in ours else getattr(ca.baselines, kind)(3)
    fitted = clone(estimator).fit(M, sources=sources)
    fitted.save(tmp_path / "model.zip")
    loaded = ca.load(tmp_path / "model.zip")
    assert loaded.get_params() == estimator.get_params() and loaded.describe() == fitted.describe()
    pd.testing.assert_frame_equal(loaded.assign(M), fitted.assign(M))
    with zipfile.ZipFile(tmp_path / "model.zip") as archive:
        assert M.index[0] not in archive.read("model.json").decode()


def test_a_model_saved_in_format_version_1_still_places_gliomas():
    """Fitted to TCGA LGG at K = 3, with GBM and SARC as sources."""
    patients = pd.DataFrame(
        [[1, 1, 1, 0, 0, 0], [1, 0, 0, 1, 0, 0], [0, 0, 0, 0, 1, 1]],
        index=["astrocytoma", "oligodendroglioma", "wild type"],
        columns=["IDH1", "TP53", "ATRX", "CIC", "EGFR", "PTEN"],
    )
    calls = ca.load(FIXTURE).assign(patients)
    assert calls["subtype"].tolist() == ["C1", "C2", "C3"] and (calls["confidence"] > 0.9).all()


def test_tumours_of_another_cancer_get_no_confident_call(tcga):
    with pytest.warns(ca.InputWarning, match="hardly ever have 'IDH1'"):
        calls = ca.load(FIXTURE).assign(tcga["KIRC"])
    assert calls["unlike"].all() and calls["confidence"].max() <= 1 / 3


def test_a_tumour_with_far_more_mutations_than_any_in_training_is_unlike(planted, model):
    M = planted[0].iloc[:10].copy()
    M.iloc[0] = True
    assert model.assign(M)["unlike"].tolist() == [True] + [False] * 9


@pytest.fixture(scope="module")
def glioma(tcga):
    return ca.CancerAlign().fit(tcga["LGG"])


def test_idh2_gliomas_join_the_idh_mutant_subtypes(tcga, glioma):
    M, subtypes = tcga["LGG"], glioma.assignments_["subtype"]
    wild_type = subtypes[~(M["IDH1"] | M["IDH2"])].mode()[0]
    assert glioma.n_clusters_ == 3 and (subtypes[M["IDH2"]] != wild_type).mean() > 0.9


@pytest.mark.filterwarnings("ignore::clusteralign.InputWarning")
def test_breast_tumours_get_few_confident_calls_and_one_subtype_alone_keeps_its_own(tcga, glioma):
    assert (glioma.assign(tcga["BRCA"])["confidence"] > 0.9).mean() < 0.1
    for _, own in glioma.assignments_.groupby("subtype"):
        pd.testing.assert_frame_equal(glioma.assign(tcga["LGG"].loc[own.index]), own)


def test_a_subtype_of_leftovers_is_named_so(tcga):
    fitted, drivers = ca.CancerAlign(4).fit(tcga["THCA"]), tcga["THCA"][["BRAF", "NRAS", "HRAS", "KRAS"]]
    leftovers = fitted.assignments_.query("subtype == 'No driver'").index
    assert len(leftovers) > 50 and drivers.loc[leftovers].any(axis=1).mean() < 0.05
    with_ras = fitted.cut(2).assignments_.query("subtype == 'Mostly no driver'").index
    assert 0.2 < drivers.loc[with_ras].any(axis=1).mean() < 0.5


def test_copy_number_parts_tumours_that_mutations_cannot(planted, tmp_path):
    M, truth, sources = planted
    lost = (truth == 0) & (np.arange(len(M)) % 2 == 0)
    C = pd.DataFrame({arm: -1 * lost for arm in ("1p", "19q", "4q", "9p", "13q", "18q")})
    fitted = ca.CancerAlign(4).fit(M, sources=sources, copy_number=C)
    assert ari(truth + 3 * lost, fitted.labels_) > 0.85
    fitted.save(tmp_path / "model.zip")
    assert (ca.load(tmp_path / "model.zip").predict(M, copy_number=C) == fitted.labels_).all()
    study = ca.analyze(fitted, M, sources=sources, n_null=19, n_resamples=2, embedding="pca", progress=False)
    assert study.assignments.equals(fitted.assignments_) and "gains and losses" in study.methods
    assert "19q" in [label.get_text() for label in study.plot("oncoplot").get_yticklabels()]


def test_a_refit_reproduces_the_labels_and_a_loaded_model_refits_alike(planted, model, tmp_path):
    model.save(tmp_path / "model.zip")
    again = model.resample(planted[0], n_resamples=3)
    assert all(ari(model.labels_[seen := labels >= 0], labels[seen]) > 0.85 for _, labels in again.items())
    assert ca.load(tmp_path / "model.zip").resample(planted[0], n_resamples=3).equals(again)


def test_the_paper_never_keeps_the_untrained_network(planted):
    fitted = ca.CancerAlign.paper(n_epochs=2, hidden=8).fit(planted[0], sources=planted[2])
    assert fitted.source_scores_["epoch"].min() >= 1


@pytest.mark.parametrize(
    "check", ["check_no_attributes_set_in_init", "check_get_params_invariance", "check_set_params"]
)
@pytest.mark.parametrize("estimator", [ca.CancerAlign(), *(getattr(ca.baselines, name)() for name in BASELINES)])
def test_scikit_learn_conventions(estimator, check):
    getattr(estimator_checks, check)(type(estimator).__name__, estimator)


def as_read(M):
    """As a MAF gives them: only the genes that someone has mutated."""
    return M.loc[:, M.any()]


def test_one_patient_on_a_stated_panel_gets_no_confident_call_from_an_exome_model():
    variants = pd.DataFrame({"sample": "P1", "gene": ["IDH1", "TP53"]})
    model = ca.load(FIXTURE)
    assert not model.assign(ca.read_mutations(variants))["unlike"].item()
    panel = ca.read_mutations(variants, panels=["IDH1", "TP53", "KRAS"])
    with pytest.warns(ca.InputWarning, match="unlike the training cohort"):
        calls, again = model.assign(panel), model.assign(pd.read_csv(StringIO(panel.to_csv()), index_col=0))
    assert calls["unlike"].item() and calls.equals(again)


def test_one_patient_with_no_variant_is_placed_as_wild_type(tmp_path):
    (tmp_path / "empty.maf").write_text("Hugo_Symbol\tTumor_Sample_Barcode\n")
    assert ca.load(FIXTURE).assign(ca.read_mutations(tmp_path / "empty.maf", samples=["P1"]))["subtype"].item() == "C3"


@pytest.mark.parametrize("cohort", ["LGG", "LUAD", "THCA"])
def test_a_model_of_35_exomes_takes_further_tumours_of_its_cohort(tcga, cohort):
    M, sources = tcga[cohort].sample(frac=1, random_state=0), {name: tcga[name] for name in ("GBM", "LUSC")}
    fitted = quick(2).fit(as_read(M.iloc[:35]), sources=sources)
    assert fitted.assign(as_read(M.iloc[35:]))["unlike"].mean() < 0.05
    assert all(len(fitted.predict(as_read(M.iloc[[row]]))) == 1 for row in range(35, 55))


def test_the_order_of_tumours_changes_nothing(planted, model):
    M, _, sources = planted
    M, sources = M.sample(frac=1, random_state=0), {name: table.iloc[::-1] for name, table in sources.items()}
    again = quick("auto").fit(M, sources=sources)
    pd.testing.assert_frame_equal(again.assignments_, model.assignments_.loc[M.index])
    pd.testing.assert_frame_equal(again.source_labels_, model.source_labels_.loc[M.index])
    pd.testing.assert_frame_equal(again.k_scores_, model.k_scores_)
    assert again.labels_.tolist() == again.predict(M).tolist() == again.candidates_[again.n_clusters_].tolist()


def test_a_passenger_that_the_sources_know_by_no_name_is_no_driver(tcga):
    M = tcga["LUAD"].rename(columns={"ADGRV1": "UNHEARD1", "TENM1": "UNHEARD2"})
    with pytest.warns(ca.InputWarning, match="No source has 'UNHEARD"):
        ranking = ca.rank_genes(M, sources={name: tcga[name] for name in ("BLCA", "HNSC", "STES")})
    assert ranking.loc[["UNHEARD1", "UNHEARD2"], "probability"].max() < 0.5 < ranking.loc["KEAP1", "probability"]


def test_second_samples_of_patients_make_neither_drivers_nor_structure():
    M, _, sources = ca.simulate.mutations(80, 3000, penetrance=0, burden=40, n_sources=2)
    again = M.iloc[:25] & (np.random.default_rng(0).random((25, M.shape[1])) < 0.9)
    both = pd.concat([M, again.rename(index="{}-met".format)])
    with pytest.warns(ca.InputWarning, match="25 pair.*one patient's"):
        pd.testing.assert_frame_equal(ca.rank_genes(both, sources=sources), ca.rank_genes(M, sources=sources))
    with pytest.warns(ca.InputWarning):
        once, twice = (ca.structure_test(quick().fit(X, sources=sources), X, n_null=19) for X in (M, both))
    assert twice.observed == once.observed


def test_a_cache_file_that_was_cut_short_is_trained_again(planted, tmp_path):
    M, _, sources = planted
    model = ca.CancerAlign.paper(3, n_epochs=2, hidden=8, cache=tmp_path)
    first = model.fit_predict(M, sources=sources)
    file = next(tmp_path.iterdir())
    file.write_bytes(file.read_bytes()[:500])
    assert model.fit_predict(M, sources=sources).tolist() == first.tolist()


def test_too_few_shared_genes_is_an_error_that_shows_the_overlap(planted):
    M, _, sources = planted
    renamed = M.rename(columns=lambda gene: gene if gene in ("GENE1", "GENE2") else f"other_{gene}")
    with pytest.raises(ca.InputError, match=r"shares only 2 genes \('GENE1', 'GENE2'\)"):
        quick().fit(renamed, sources=sources)


@pytest.mark.parametrize(
    "changes",
    [{"n_genes": 0}, {"borrow": -1}, {"random_state": -1}, {"device": "abacus"}, {"keep_epoch": "best"}],
    ids=str,
)
def test_a_bad_parameter_is_named(planted, changes):
    with pytest.raises(ca.InputError, match=next(iter(changes))):
        quick(**changes).fit(planted[0], sources=planted[2])


def test_tables_that_cannot_be_clustered_are_refused(planted):
    M, _, sources = planted
    twins = M.iloc[[0] * 20].set_axis(M.index[:20])
    for table, cause in (M & False, "No tumour has any mutation"), (M[:3], "3 subtypes among 3"), (twins, "too alike"):
        with pytest.raises(ca.InputError, match=cause):
            quick().fit(table, sources=sources)
    with pytest.raises(ca.InputError, match="needs a source"):
        quick().fit(M, sources={})


def test_long_passengers_do_not_lead_the_ranking_of_a_hypermutated_cohort(tcga):
    top = ca.rank_genes(tcga["STES"], sources=tcga).index[:15]
    assert {"TP53", "ARID1A", "PIK3CA", "CDH1", "RHOA"} <= set(top) and not {"TTN", "MUC16", "CSMD3"} & set(top)


@pytest.mark.parametrize("cohort, least", [("STES", 0.45), ("UCEC", 0.35)])
def test_the_published_subtypes_are_recovered(real_data, tcga, cohort, least):
    table = pd.read_csv(real_data / "evaluation" / "PanCancerAtlas_subtypes.tsv", sep="\t", index_col=0)
    known = table["Subtype_Selected"].groupby(table.index.str[:12]).first().reindex(tcga[cohort].index).dropna()
    known = known[~known.str.endswith(".NA")]
    assert ari(known, ca.CancerAlign(3).fit(tcga[cohort]).assignments_["subtype"][known.index]) > least
