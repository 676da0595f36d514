"""Files as the portals write them. Counts are the published ones, or come from pandas on the same file."""

import numpy as np
import pandas as pd
import pytest

import clusteralign as ca
from clusteralign.core.samples import match_patients

NSCLC = "formats/cbioportal_nsclc_pd1_msk_2018"
MONTH = 365.25 / 12


def count(frame, action, reason):
    table = ca.intake(frame)
    return table.loc[(table["action"] == action) & table["reason"].str.contains(reason), "count"].sum()


def test_maftools_maf(real_data):
    M = ca.read_mutations(real_data / "formats/maftools/tcga_laml.maf.gz")
    assert (len(M), (~M.any(axis=1)).sum(), M.sum().sum()) == (193, 1, 1695)
    assert M.sum()[["FLT3", "DNMT3A", "NPM1"]].tolist() == [52, 48, 33]
    assert set(M.dtypes) == {np.dtype(bool)}


def test_gdc_maf(real_data):
    M = ca.read_mutations(real_data / "formats/gdc/public_TCGA.LUSC.maf")
    assert (len(M), M.sum().sum()) == (3, 386)


def test_xena_mutations(real_data):
    M = ca.read_mutations(real_data / "formats/xena/xena_server_test_mutation2.tsv")
    assert M.index.tolist() == ["TCGA-F2-6879-01"]
    assert M.columns.tolist() == ["AFF2", "FRG1B", "NBPF1", "NBPF10", "ZNF845"]


def test_a_list_of_entrez_ids(real_data):
    M = ca.read_mutations(real_data / "mutations/UVM_mut.txt", hgnc=real_data / "mutations/name_mapping.txt")
    pairs = pd.read_csv(real_data / "mutations/UVM_mut.txt", sep="\t", header=None).drop_duplicates()
    assert (len(M), M.sum().sum(), M["GNAQ"].sum()) == (pairs[0].nunique(), len(pairs), (pairs[1] == 2776).sum())


@pytest.mark.parametrize(
    ("mutations", "clinical"), [("data_mutations.txt", "data_clinical_patient.txt"), ("", "")], ids=["files", "folder"]
)
def test_cbioportal_study(real_data, mutations, clinical):
    with pytest.warns(ca.InputWarning, match="panels are mixed"):
        M = ca.read_mutations(real_data / NSCLC / mutations)
    assert (len(M), M["TP53"].sum(), M["KRAS"].sum()) == (240, 141, 86)
    patients = ca.read_clinical(real_data / NSCLC / clinical)
    assert (len(patients), patients["time"].count(), patients["event"].sum()) == (240, 240, 198)
    assert patients.attrs["endpoint"] == "PFS"
    assert patients.loc["P-0000012", "time"] == pytest.approx(27.2 * MONTH)
    assert ("GENE_PANEL" in patients) == (clinical == "")
    assert len(match_patients(M["TP53"], patients)[0]) == 240


def test_cbioportal_sample_table_has_no_survival(real_data):
    with pytest.warns(ca.InputWarning, match="no survival columns"):
        samples = ca.read_clinical(real_data / NSCLC / "data_clinical_sample.txt")
    assert samples["GENE_PANEL"].value_counts().to_dict() == {"IMPACT410": 164, "IMPACT341": 56, "IMPACT468": 20}


@pytest.mark.parametrize(
    ("file", "patients", "usable", "deaths"),
    [
        ("formats/gdc/clinical_TCGA-OV.tsv", 579, 575, 344),
        ("formats/gdc/clinical_MP2PRT-ALL_new_layout.tsv", 1508, 1267, 136),
        ("formats/maftools/tcga_laml_annot.tsv", 200, 188, 122),
        ("formats/xena/KIRC_clinicalMatrix.gz", 537, 535, 177),
        ("formats/cbioportal_study_es_0/data_clinical_patients.txt", 841, 808, 87),
        ("clusteratac/results/BRCA.clinic", 1031, 1028, 140),
        ("annotation/brca_biotab.txt", 1097, 1095, 104),
    ],
)
def test_clinical_tables(real_data, file, patients, usable, deaths):
    clinical = ca.read_clinical(real_data / file)
    assert (len(clinical), clinical["time"].count()) == (patients, usable)
    assert clinical["event"][clinical["time"].notna()].sum() == deaths
    assert count(clinical, "dropped", "time|status") == patients - usable


def test_xena_survival_equals_pandas(real_data):
    path = real_data / "formats/xena/KIRC_clinicalMatrix.gz"
    expected = pd.read_csv(path, sep="\t").groupby("_PATIENT")[["OS.time", "OS"]].first()
    clinical = ca.read_clinical(path)
    np.testing.assert_array_equal(clinical.loc[expected.index, ["time", "event"]], expected)
    assert set(clinical["sample_type"]) == {"Primary Tumor"}


def test_tcga_cdr(real_data):
    with pytest.warns(ca.InputWarning, match="TCGA-CF-A9FH"):  # its OS columns and its follow-up columns differ
        clinical = ca.read_clinical(real_data / "annotation/TCGA-CDR.xlsx")
    assert (clinical["time"].count(), clinical["event"][clinical["time"].notna()].sum()) == (11094, 3592)


def test_xena_matrix(real_data):
    path = real_data / "formats/xena/KIRC_miRNA_HiSeq_gene.gz"
    X, expected = ca.read_matrix(path), pd.read_csv(path, sep="\t", index_col=0).T
    assert (count(X, "found", "columns"), count(X, "dropped", "normal")) == (311, 70)
    assert len(X) + count(X, "dropped", "another tumour") == 241
    assert X.index.str[:12].is_unique
    np.testing.assert_allclose(X, expected.loc[X.index], rtol=1e-6)


@pytest.mark.parametrize(
    ("file", "shape", "skip", "first_sample"),
    [
        ("misc/all_aml_train.gct", (38, 5857), 2, 2),
        ("misc/featureCounts.txt", (6, 1378), 1, 6),
        ("cbioportal_study_es_0/data_expression_median.txt", (526, 6), 0, 2),
    ],
)
def test_matrices(real_data, file, shape, skip, first_sample):
    X = ca.read_matrix(real_data / "formats" / file)
    table = pd.read_csv(real_data / "formats" / file, sep="\t", skiprows=skip)
    assert X.shape == shape
    assert X.columns.tolist() == table.iloc[:, 0].tolist()
    np.testing.assert_allclose(X, table.iloc[:, first_sample:].T.loc[X.index], rtol=1e-6)


def test_r_data_with_the_end_before_the_start(real_data):
    X = ca.read_matrix(real_data / "brca_atac/chr21.rdata")
    places = X.columns.str.extract(r"chr21:(\d+)-(\d+)").astype(int)
    assert len(X) == 72
    assert (places[1] - places[0] == 500).all()
