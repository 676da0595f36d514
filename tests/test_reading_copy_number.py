"""Segments on either genome and any scale, and GISTIC's tables."""

import numpy as np
import pandas as pd
import pytest
from bioframe import assembly_info

import clusteralign as ca

pytestmark = pytest.mark.filterwarnings("error::clusteralign.InputWarning")

EGFR = {"hg19": 55_086_000, "hg38": 55_019_000}
PLANTED = {"A": {"1p": -1, "19q": -1}, "B": {"7p": 1, "7q": 1, "7p11.2": 2}, "C": {}}


def altered(C):
    return {sample: row[row != 0].to_dict() for sample, row in C.iterrows()}


def segments(build):
    """The events of `PLANTED` in log2 ratios, and in C a germline deletion of 5 kb."""
    bands = assembly_info(build).cytobands
    arms = bands.groupby([bands["chrom"].str[3:], bands["band"].str[0]]).agg({"start": "min", "end": "max"})
    rows = [
        (sample, chrom, start + 1, end, 0.55 * planted.get(chrom + arm, 0) + 0.01)
        for sample, planted in PLANTED.items()
        for (chrom, arm), start, end in arms.itertuples()
    ]
    rows += [("B", "7", EGFR[build], EGFR[build] + 300_000, 3.0), ("C", "2", 10**7, 10**7 + 5000, -3.0)]
    return pd.DataFrame(rows, columns=["ID", "chrom", "loc.start", "loc.end", "seg.mean"])


@pytest.mark.parametrize("build", ["hg19", "hg38"])
@pytest.mark.parametrize("scale", [lambda x: x, lambda x: x + 0.3, np.exp2, lambda x: np.round(2 * np.exp2(x))])
def test_segments_give_the_planted_events(write, build, scale):
    table = segments(build)
    C = ca.read_copy_number(write(table.assign(**{"seg.mean": scale(table["seg.mean"])}).to_csv(index=False)))
    assert altered(C) == PLANTED
    assert f"to calls on {build}" in ca.intake(C)["reason"].tolist()


def test_a_tumours_calls_do_not_depend_on_the_others_or_on_unchanged_segments():
    table = segments("hg38")
    whole = ca.read_copy_number(table)
    assert ca.read_copy_number(table.query("ID == 'B'")).equals(whole.loc[["B"]])
    assert ca.read_copy_number(table[table["seg.mean"].abs() > 0.1], build="hg38").equals(whole)


def test_the_build_is_never_guessed():
    with pytest.raises(ca.InputError, match="fit build='hg19'"):
        ca.read_copy_number(segments("hg19"), build="hg38")
    short = pd.DataFrame({"ID": "A", "chrom": ["chr1"], "start": 30 * 10**6, "end": 35 * 10**6, "seg.mean": -1.5})
    with pytest.warns(ca.InputWarning, match="build="):
        agreed = ca.read_copy_number(short)
    for build in "hg19", "hg38":
        assert agreed.equals(ca.read_copy_number(short, build=build).reindex(columns=agreed.columns, fill_value=0))


LESIONS = """Unique Name | Descriptor | Wide Peak Limits | q values | Broad or Focal | Amplitude Threshold | A | B | \n\
Amplification Peak 1 | 7p11.2  | chr7:1-9 | 1e-9 |  | 0: t<0.1; 1: 0.1<t< 0.9; 2: t>0.9 | 0 | 2 | \n\
Deletion Peak 1 | 9p21.3  | chr9:1-9 | 1e-5 |  | 0: t>-0.1; 1: -0.1>t> -1.3; 2: t<-1.3 | 1 | 0 | \n\
Amplification Peak 1 - CN values | 7p11.2  | chr7:1-9 | 1e-9 |  | Actual Copy Change Given | 0.01 | 3.6 | \n"""
ARMS = "Chromosome Arm | A | B\n1p | -0.7 | 0.02\n7q | 0 | 1.2\nXq | -0.9 | 0"
GENES = {"A": {"CDKN2A": -2}, "B": {"EGFR": 1}}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (LESIONS, {"A": {"9p21.3": -1}, "B": {"7p11.2": 2}}),
        (ARMS, {"A": {"1p": -1}, "B": {"7q": 1}}),
        ("sample,Amp7p11.2,Del9p21.3\nA,0,1\nB,1,0", {"A": {"9p21.3": -1}, "B": {"7p11.2": 1}}),
        ("Hugo_Symbol,Entrez_Gene_Id,A,B\nCDKN2A,1029,-2,0\nEGFR,1956,0,1\nMYC,4609,NA,2", GENES),
        ("gene,A,B\nCDKN2A,-1.4,0.05\nEGFR,0,0.5", GENES),
        ("gene,A,B\nCDKN2A,0,2\nEGFR,2,3\nMYC,2,2", GENES),
        (
            "Gene Symbol | Locus ID | Cytoband | A | B\nCDKN2A | 1029 | 9p21.3 | -2 | 0\nJAK2 | 3717 | 9p24.1 | -1 | 0",
            {"A": {"9p": -1, "CDKN2A": -2, "JAK2": -1}, "B": {}},
        ),
    ],
)
def test_tables(write, text, expected):
    C = ca.read_copy_number(write(text))
    assert altered(C) == expected
    assert set(C.dtypes) == {np.dtype("int8")}


def test_folders(write):
    write(LESIONS, "gistic/all_lesions.conf_99.txt")
    assert altered(ca.read_copy_number(write(ARMS, "gistic/broad_values_by_arm.txt").parent))["A"] == {
        "1p": -1,
        "9p21.3": -1,
    }
    write("PATIENT_ID | SAMPLE_ID\nP | A\nP | B\nQ | C", "study/data_clinical_sample.txt")
    study = write(segments("hg19").to_csv(index=False), "study/data_cna_hg19.seg").parent
    assert ca.read_copy_number(study).index.tolist() == ["A", "C"]


def test_expression_is_refused(write):
    with pytest.raises(ca.InputError, match="read_matrix"):
        ca.read_copy_number(write("gene,A,B\nTP53,812,95\nKRAS,30,0"))


def test_gliomas_with_the_codeletion(real_data):
    path = real_data / "formats/misc/lgg_tcga_hg19.seg.gz"
    assert len(ca.read_copy_number(path, all_samples=True)) == 529
    C = ca.read_copy_number(path)
    published = pd.read_csv(real_data / "evaluation/PanCancerAtlas_subtypes.tsv", sep="\t", index_col=0)
    is_codel = published["Subtype_Selected"].reindex(C.index.str[:12]).eq("GBM_LGG.Codel").to_numpy()
    assert len(C) == 513
    assert (((C["1p"] < 0) & (C["19q"] < 0)) == is_codel).mean() > 0.97
    with pytest.raises(ca.InputError, match="read_copy_number"):
        ca.read_matrix(path)
