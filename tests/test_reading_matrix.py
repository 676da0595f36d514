"""Formats of matrices, their orientation, and the choice of samples."""

import numpy as np
import pandas as pd
import pytest
import rdata
from scipy import sparse

import clusteralign as ca
from clusteralign.core.samples import match_patients, patient_ids

pytestmark = pytest.mark.filterwarnings("error::clusteralign.InputWarning")


def listed(frame, reason):
    table = ca.intake(frame)
    return ", ".join(table.loc[table["reason"].str.contains(reason), "names"])


def numbered(rows, columns):
    return pd.DataFrame(
        np.arange(len(rows) * len(columns), dtype="float32").reshape(len(rows), -1) + 0.5, rows, columns
    )


@pytest.mark.parametrize(
    ("text", "features"),
    [
        ("#1.2\n2 | 2\nName | Description | a | b\nf1 | 7 | 1 | 2\nf2 | 8 | 3 | 4", ["f1", "f2"]),
        ("#1.3\n2 | 2 | 1 | 1\nid | n | a | b\ndose | na | 5 | 6\nf1 | 7 | 1 | 2\nf2 | 8 | 3 | 4", ["f1", "f2"]),
        ("Hugo_Symbol | Entrez_Gene_Id | a | b\nTP53 | 7157 | 1 | 2\n | 3845 | 3 | 4", ["TP53", "3845"]),
        ("Entrez_Gene_Id | a | b\n7157 | 1 | 2\n3845 | 3 | 4", ["7157", "3845"]),
        ("#chr | start | end | a | b\n1 | 10 | 20 | 1 | 2\nX | 30 | 40 | 3 | 4", ["1:10-20", "X:30-40"]),
        (
            "seqnames | start | end | name | score | a | b\n"
            "chr1 | 1 | 5 | p1 | 9 | 1 | 2\nchr1 | 7 | 9 | p2 | 9 | 3 | 4",
            ["p1", "p2"],
        ),
        (
            "# Program:featureCounts\nGeneid | Chr | Start | End | Strand | Length | a | b\n"
            "U2 | 1;1 | 1;5 | 3;9 | +;+ | 8 | 1 | 2\nU6 | 2 | 1 | 9 | - | 9 | 3 | 4",
            ["U2", "U6"],
        ),
        ('"gene_id" | "a" | "b"\n"?|100130426" | 1 | 2\n"TP53|7157" | 3 | 4', ["?|100130426", "TP53|7157"]),
        (
            "Hybridization REF | a | b\ngene_id | count | count\n?|1001 | 1 | 2\nTP53|7157 | 3 | 4",
            ["?|1001", "TP53|7157"],
        ),
        ("gene | a | b\nN_unmapped | 9 | 9\nTP53 | 1 | 2\nMYC | 3 | 4\n__no_feature | 9 | 9", ["TP53", "MYC"]),
        ("gene | a | b\nTP53 | 1 | 2\nTP53 | 1 | 2\nTP53 | 3 | 4", ["TP53", "TP53#2"]),
        (
            "!Series_title | x\nID_REF | a | b\n1007_s_at | 1 | 2\n117_at | 3 | 4\n!series_matrix_table_end",
            ["1007_s_at", "117_at"],
        ),
    ],
)
def test_formats(write, text, features):
    expected = pd.DataFrame([[1, 3], [2, 4]], ["a", "b"], features, "float32")
    pd.testing.assert_frame_equal(ca.read_matrix(write(text)), expected, check_names=False)


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize(
    ("samples", "features", "options"),
    [
        ([f"tcga.a2.a0c{i}.01a" for i in range(6)], ["x", "y"], {}),
        (list("abcdef"), ["ENSG00000141510.18", "ENSG00000133703.13"], {}),
        (list("abcdef"), ["chr1:1000-1500", "chr2:3000-3500"], {}),
        (list("abcdef"), ["TP53", "KRAS"], {}),
        (list("abcdef"), ["x", "y"], {"clinical": pd.DataFrame(index=list("abc"))}),
        (["a"], ["x", "y"], {"features": ["y", "z"]}),
    ],
)
def test_ids_settle_the_orientation_before_the_shape(write, samples, features, options, transposed):
    X = numbered(samples, features)
    found = ca.read_matrix(write((X.T if transposed else X).to_csv()), **options)
    pd.testing.assert_frame_equal(found, X, check_names=False)
    assert ca.intake(found)["reason"].str.startswith("in the columns" if transposed else "in the rows").any()


def test_an_orientation_in_doubt_is_an_error_or_a_warning(write):
    square = write(numbered(list("abc"), list("wxyz")).to_csv())
    with pytest.raises(ca.InputError, match="samples_in="):
        ca.read_matrix(square)
    assert ca.read_matrix(square, samples_in="columns").index.tolist() == list("wxyz")
    with pytest.warns(ca.InputWarning, match="samples_in="):
        assert len(ca.read_matrix(write(numbered(list("abcdefg"), list("xy")).to_csv()))) == 2


def test_one_tumour_is_kept_for_each_patient(write):
    kept = ["TCGA-AA-0001-01A", "TCGA-AA-0002-06A", "TCGA-AA-0003-03A-01T-0734-13", "TCGA.AA.0004.01"]
    further = ["TCGA-AA-0001-06A", "TCGA-AA-0001-01B", "tcga-aa-0004-02"]
    normal = ["TCGA-AA-0001-11A", "TCGA-AA-0005-10A", "TCGA-AV-A03D-20A"]
    X = numbered([*further, *normal, *kept], ["TP53", "KRAS"])
    found = ca.read_matrix(path := write(X.T.to_csv()))
    pd.testing.assert_frame_equal(found, X.loc[kept], check_names=False)
    assert set(listed(found, "normal").split(", ")) == set(normal)
    assert set(listed(found, "another tumour").split(", ")) == set(further)
    assert len(ca.read_matrix(path, all_samples=True)) == len(X)


def test_barcodes_of_any_length_and_spelling_are_one_patient():
    ids = ["TCGA-A2-A0CX", "TCGA-A2-A0CX-01", "tcga.a2.a0cx.01a", "TCGA-A2-A0CX-01A-21R-A00Z-07"]
    assert set(patient_ids(ids)) == {"TCGA-A2-A0CX"}


def test_other_ids_join_exactly_or_through_a_table(write):
    path = write(numbered(["S1", "S2", "S3"], ["TP53", "KRAS"]).to_csv())
    table = write("sample_id,patient_id,sample_type\nS1,A,Metastasis\nS2,A,Primary\nS3,B,Primary", "samples.csv")
    patients = write("patient,days,status\nA,10,1\nB,20,0", "patients.csv")
    X = ca.read_matrix(path, samples=table)
    assert X.index.tolist() == ["S2", "S3"]
    with pytest.raises(ca.InputError, match=r"'S2', 'S3'.*'A', 'B'.*samples="):
        match_patients(X["TP53"], ca.read_clinical(patients))
    clinical = ca.read_clinical(patients, samples=table)
    assert match_patients(X["TP53"], clinical)[1]["time"].to_dict() == {"S2": 10, "S3": 20}
    assert ca.read_matrix(path, clinical=clinical).equals(X)


def test_symbols_that_became_dates_are_listed_and_kept_apart(write):
    with pytest.warns(ca.InputWarning, match="1-Mar"):
        X = ca.read_matrix(write("gene,a,b\n1-Mar,0,0\n1-Mar,0,0\nTP53,1,2"))
    assert X.columns.tolist() == ["1-Mar", "1-Mar#2", "TP53"]
    assert "1-Mar" in listed(X, "date")


def test_the_measures_of_one_sample_are_no_samples(write):
    text = (
        "# gene-model: GENCODE v36\ngene_id | gene_name | unstranded | stranded_first | tpm_unstranded\n"
        "N_unmapped |  | 99 | 99 | \nENSG00000141510.18 | TP53 | 10 | 4 | 1.5"
    )
    path = write(text, "S1.star_gene_counts.tsv")
    assert ca.read_matrix(path).to_dict() == {"ENSG00000141510.18": {"S1": 10}}
    assert ca.read_matrix(path, ignore=["unstranded", "stranded_first"]).iloc[0, 0] == 1.5


def test_infinite_values_are_missing(write):
    X = ca.read_matrix(write("gene,a,b\nTP53,Inf,-Inf\nKRAS,1e99,2"))
    assert X.isna().to_numpy().tolist() == [[True, True], [True, False]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("gene,a,b\nTP53,1,high\nKRAS,3,4", "'high' in column 'b', row 'TP53'"),
        ("gene,a,a\nTP53,1,2\nKRAS,3,4", "more than once"),
        ("TP53,1,2\nKRAS,3,4\nMYC,5,6", "no header"),
        ("gene | a | b\nTP53 | 1,200 | 2\nKRAS | 3 | 4", "decimal="),
        ("gene | a | b\nTP53 | 1.200 | 2\nKRAS | 3 | 4", "decimal="),
        ("#1.2\n3 | 2\nName | Description | a | b\nf1 | x | 1 | 2\nf2 | x | 3 | 4", "truncated"),
        ("gene,TCGA-AA-0001-11A\nTP53,1\nKRAS,3", "all_samples=True"),
    ],
)
def test_errors_name_the_cause(write, text, cause):
    with pytest.raises(ca.InputError, match=cause):
        ca.read_matrix(write(text))


def test_rds(tmp_path):
    X = numbered(["a", "b"], ["TP53", "KRAS", "MYC"])
    rdata.write_rds(tmp_path / "x.rds", X.T.astype(float).set_axis(X.columns.astype(object)))
    pd.testing.assert_frame_equal(ca.read_matrix(tmp_path / "x.rds"), X, check_names=False)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix, sparse.csc_matrix])
def test_h5ad(tmp_path, form):
    X = numbered(["TCGA-AA-0001-01", "TCGA-AA-0001-11", "TCGA-AA-0002-01"], ["x", "y"]).mul([0, 1]).astype("float32")
    pytest.importorskip("anndata").AnnData(form(X.to_numpy()), X[[]], X.T[[]]).write_h5ad(tmp_path / "x.h5ad")
    found = ca.read_matrix(tmp_path / "x.h5ad")
    assert isinstance(found.dtypes.iloc[0], pd.SparseDtype) == (form is not np.asarray)
    for frame in found, ca.read_matrix(tmp_path / "x.h5ad", store=tmp_path / "store"):
        assert frame.index.tolist() == X.index[[0, 2]].tolist()
        np.testing.assert_array_equal(frame, X.iloc[[0, 2]])


@pytest.mark.parametrize("transposed", [False, True])
def test_a_store_holds_what_memory_would(write, tmp_path, transposed):
    X = numbered(["TCGA-AA-0001-11", "TCGA-AA-0001-01", "TCGA-AA-0002-01"], ["N_unmapped", "TP53", "KRAS", "MYC"])
    path = write((X.T if transposed else X).to_csv())
    for frame in ca.read_matrix(path, store=tmp_path / "store"), ca.read_matrix(tmp_path / "store"):
        pd.testing.assert_frame_equal(frame, X.iloc[1:, 1:], check_names=False)
        assert ca.intake(frame).equals(ca.intake(ca.read_matrix(path)))
        assert not frame.to_numpy().flags.writeable  # still the file, not a copy
    with pytest.raises(ca.InputError, match="is a store already"):
        ca.read_matrix(path, store=tmp_path / "store")


def test_a_failed_read_leaves_no_store(write, tmp_path):
    path = write("gene,a,b\nTP53,1,2\nKRAS,3,four")
    with pytest.raises(ca.InputError):
        ca.read_matrix(path, store=tmp_path / "store")
    assert list(tmp_path.iterdir()) == [path]


def test_a_study_folder_gives_its_expression_not_its_z_scores(write):
    write("Hugo_Symbol | S1 | S2\nTP53 | 0 | 0", "study/data_mrna_seq_zscores.txt")
    write("#Patient | Sample\nPATIENT_ID | SAMPLE_ID\nA | S1\nA | S2", "study/data_clinical_sample.txt")
    study = write("Hugo_Symbol | S1 | S2\nTP53 | 5 | 6", "study/data_mrna_seq.txt").parent
    assert ca.read_matrix(study).to_dict() == {"TP53": {"S1": 5}}


def test_subtypes_are_written_to_a_copy_of_the_anndata():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(40, 30)) + np.repeat(rng.normal(0, 3, (2, 30)), 20, axis=0)
    data = pytest.importorskip("anndata").AnnData(
        pd.DataFrame(values, [f"s{i}" for i in range(40)], [f"g{i}" for i in range(30)])
    )
    model = ca.ClusterATAC(n_clusters=2).fit(data)
    annotated = ca.annotate_anndata(data[::-1], model)
    assert annotated.obs["subtype"].astype(str).to_dict() == model.assignments_["subtype"].astype(str).to_dict()
    np.testing.assert_array_equal(annotated.obsm["X_subtype"][::-1], model.latent_)
    assert data.obs.columns.empty and not data.obsm
