"""Formats of mutation calls, who counts as sequenced, gene names, and panels."""

import gzip

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import clusteralign as ca

pytestmark = pytest.mark.filterwarnings("error::clusteralign.InputWarning")

HEADER = "Hugo_Symbol | Variant_Classification | Tumor_Sample_Barcode\n"


def maf(*calls):
    """A MAF from "sample gene" or "sample gene class"."""
    rows = ([*call.split(), "Missense_Mutation"][:3] for call in calls)
    return HEADER + "".join(f"{gene} | {kind} | {sample}\n" for sample, gene, kind in rows)


def mutated(M):
    return {sample: " ".join(sorted(row.index[row])) for sample, row in M.iterrows()}


@pytest.mark.parametrize(
    "text",
    [
        maf("A TP53", "A KRAS", "A KRAS", "B KRAS", "B TTN Silent"),
        "sample | chr | gene | effect\nA | 1 | TP53 | stop_gained\n"
        "A | 1 | KRAS | missense_variant;splice_region_variant\n"
        "B | 1 | KRAS | frameshift_variant\nB | 1 | TTN | synonymous_variant",
        "icgc_donor_id | icgc_sample_id | mutation_type | consequence_type | gene_affected\n"
        "A | SA1 | single base substitution | missense_variant | ENSG00000141510\n"
        "A | SA1 | single base substitution | stop_gained | ENSG00000133703\n"
        "B | SA2 | single base substitution | missense_variant | ENSG00000133703\n"
        "B | SA2 | single base substitution | intergenic_region | \n"
        "B | SA3 | single base substitution | missense_variant | ENSG00000141510\n",
        "sample,gene\nA,TP53\nA,KRAS\nB,KRAS",
        "who,what\nA,TP53\nA,KRAS\nB,KRAS",
        "B KRAS\nA TP53\nA KRAS",
        "KRAS | B\nTP53 | A\nKRAS | A",
        "B | 3845\nA | 7157\nA | 3845",
        "B | ENSG00000133703.13\nA | TP53|7157\nA | kras",
        ",TP53,KRAS\nA,1,1\nB,0,1",
        "sample | A | B\nTP53 | 1 | 0\nKRAS | 2 | 1",
        "sample,TP53,KRAS\nA,True,True\nB,False,True",
        "sample,TP53,KRAS,TTN\nA,1,1,NA\nB,0,1,1\nC,NA,NA,NA",
    ],
)
def test_formats(write, text):
    assert mutated(ca.read_mutations(write(text))) == {"A": "KRAS TP53", "B": "KRAS"}


def test_a_list_or_folder_of_files(write):
    first = write(gzip.compress(maf("A TP53").replace(" | ", "\t").encode()), "gdc/1f/a.maf.gz")
    second = write(maf("B KRAS", "B TTN Silent"), "gdc/2e/b.maf")
    folder = write("id | filename\n1f | a.maf.gz", "gdc/MANIFEST.txt").parent
    for source in folder, [first, second], folder.glob("*/*.maf*"):
        assert mutated(ca.read_mutations(source)) == {"A": "TP53", "B": "KRAS"}
    assert mutated(ca.read_mutations([second, write("C MYC\nC TTN")])) == {"B": "KRAS", "C": "MYC TTN"}
    write(HEADER, "gdc/3d/c.maf")
    with pytest.warns(ca.InputWarning, match=r"c\.maf.*samples="):
        assert len(ca.read_mutations(folder)) == 2


def test_classes(write):
    path = write(maf("A TP53", "A TTN Silent", "A MYC Brand_New", "B KRAS Nonsense_Mutation"))
    with pytest.warns(ca.InputWarning, match="Brand_New"):
        assert mutated(ca.read_mutations(path)) == {"A": "MYC TP53", "B": "KRAS"}
    assert mutated(ca.read_mutations(path, keep="all"))["A"] == "MYC TP53 TTN"
    assert mutated(ca.read_mutations(path, keep=["nonsense_mutation"])) == {"A": "", "B": "KRAS"}
    with pytest.raises(ca.InputError, match="unknown classes"):
        ca.read_mutations(path, keep=["Misense"])


def test_germline_calls_are_dropped_and_counted(write):
    M = ca.read_mutations(write("sample,gene,Mutation_Status\nA,BRCA1,GERMLINE\nA,TP53,Somatic\nA,MYC,"))
    assert mutated(M) == {"A": "MYC TP53"}
    assert ca.intake(M).query("reason.str.contains('germline')")["count"].tolist() == [1]


def test_only_sequenced_tumours_get_a_row_of_zeros(write):
    text, expected = maf("A TP53", "B TTN Silent"), {"A": "TP53", "B": "", "C": ""}
    assert mutated(ca.read_mutations(write("#sequenced_samples: A B C\n" + text))) == expected
    for samples in ["C"], pd.Index(["A", "C"]), pd.Series(["A", "C"]), write("A\nC\n", "ids.txt"):
        assert mutated(ca.read_mutations(write(text), samples=samples)) == expected
    everyone = pd.DataFrame(index=["A", "B", "C"])
    assert len(ca.read_mutations(write(text), clinical=everyone)) == 2
    assert len(ca.read_mutations(write(text), samples={"A": "P1", "B": "P2", "C": "P3"})) == 2


def test_another_spelling_of_a_sample_adds_no_row(write):
    path = write(maf("TCGA-AA-0001-01A-11D-2122-08 TP53", "TCGA-AA-0002-06A KRAS", "TCGA-AA-0002-11A MYC"))
    M = ca.read_mutations(path, samples=["TCGA.AA.0001.01", "TCGA-AA-0002", "TCGA-AA-0003"])
    assert mutated(M) == {"TCGA-AA-0001-01A-11D-2122-08": "TP53", "TCGA-AA-0002-06A": "KRAS", "TCGA-AA-0003": ""}
    with pytest.warns(ca.InputWarning, match="Do the ids differ"):
        ca.read_mutations(path, samples=["1", "2", "3"])


def test_a_tumour_with_only_silent_variants_is_a_row_of_zeros(write):
    assert ca.read_mutations(write(maf("A TTN Silent"))).to_dict() == {"TTN": {"A": False}}


def test_old_symbols_are_mapped_by_id_or_by_an_hgnc_table(write):
    by_id = write("sample,Hugo_Symbol,Entrez_Gene_Id\nA,MLL2,8085\nB,KMT2D,8085\nB,Unknown,0")
    assert mutated(ca.read_mutations(by_id)) == {"A": "KMT2D", "B": "KMT2D"}
    assert mutated(ca.read_mutations(write(maf("A MLL3", "B BLTP1")))) == {"A": "KMT2C", "B": "KIAA1109"}
    plain = write(maf("A OLD3", "B KMT2C"), "plain.maf")
    assert "OLD3" in ca.intake(ca.read_mutations(plain)).query("reason.str.contains('hgnc=')")["names"].item()
    hgnc = write("symbol | prev_symbol | entrez_id\nKMT2C | OLD3|HALR | 58508", "hgnc.tsv")
    assert mutated(ca.read_mutations(plain, hgnc=hgnc)) == {"A": "KMT2C", "B": "KMT2C"}


@pytest.mark.parametrize(("in_file", "in_list"), [("OLD2,8085", "OLD2"), ("MLL2,0", "KMT2D"), ("KMT2D,0", "MLL2")])
def test_a_panel_list_and_the_variants_may_spell_a_gene_differently(write, in_file, in_list):
    path = write(f"sample,Hugo_Symbol,Entrez_Gene_Id\nA,{in_file}\nB,TP53,7157")
    assert mutated(ca.read_mutations(path, panels=[in_list, "TP53"])) == {"A": "KMT2D", "B": "TP53"}


def test_one_list_does_not_stand_for_two_panels(write):
    path = write("sample,gene,panel\nA,TP53,v1\nB,TP53,v2\nB,KRAS,v2")
    with pytest.warns(ca.InputWarning, match="The panels are mixed"):
        assert ca.read_mutations(path, panels=["TP53", "KRAS"]).columns.tolist() == ["TP53"]


def test_annovar_variants_outside_exons_are_classed_by_their_region(write):
    rows = ["A,TP53,splicing,.", "A,KRAS,intronic,.", "B,EGFR;EGFR-AS1,exonic,stopgain", "B,APC,exonic,synonymous SNV"]
    path = write("\n".join(["Sample,Gene.refGene,Func.refGene,ExonicFunc.refGene", *rows]))
    assert mutated(ca.read_mutations(path)) == {"A": "TP53", "B": "EGFR"}


def test_ids_that_cannot_be_mapped_give_a_warning(write):
    with pytest.warns(ca.InputWarning, match="hgnc="):
        ca.read_mutations(write("sample,gene\nA,ENSMUSG00000059552\nB,ENSMUSG00000030265"))


def test_two_genes_that_became_one_date_are_not_merged(write):
    text = "sample,Hugo_Symbol,Entrez_Gene_Id\nA,1-Mar,64757\nB,1-Mar,55016\nA,TP53,7157\nA,MYC,4609\nA,KRAS,3845"
    hgnc = pd.DataFrame({"symbol": ["TP53", "MYC", "KRAS"], "entrez_id": [7157, 4609, 3845]})
    for options in {}, {"hgnc": hgnc}:
        assert ca.read_mutations(write(text), **options).sum().tolist() == [1] * 5
    with pytest.warns(ca.InputWarning, match="dates"):
        assert ca.read_mutations(write("gene,A,B\n1-Mar,1,0\n1-Mar,0,1\nTP53,1,1")).shape == (2, 3)


MIXED = maf("A TP53", "A KRAS Silent", "B KRAS", "B TP53", "B STK11")
SMALL, LARGE = ["TP53", "KRAS", "EGFR"], ["TP53", "KRAS", "EGFR", "STK11"]


def test_mixed_panels_keep_the_genes_common_to_their_lists(write):
    files = [write("\n".join(SMALL), "small.txt"), write("stable_id: L\ngene_list: " + " | ".join(LARGE), "large.txt")]
    for panels in [SMALL, LARGE], {"small": SMALL, "large": LARGE}, files, SMALL, files[0]:
        M = ca.read_mutations(write(MIXED), panels=panels)
        assert M.to_dict("list") == {"TP53": [True, True], "KRAS": [False, True], "EGFR": [False, False]}
    with pytest.raises(ca.InputError, match="does not exist"):
        ca.read_mutations(write(MIXED), panels=["absent/small.txt", "absent/large.txt"])


def test_mixed_panels_without_lists_keep_the_genes_seen_on_each(write):
    with pytest.warns(ca.InputWarning, match="panels="):
        M = ca.read_mutations(write(MIXED), panels=pd.Series({"A": "small", "B": "large"}))
    assert M.columns.tolist() == ["KRAS", "TP53"]


def test_a_panel_among_exomes_gives_a_warning(write):
    exome = write(maf(*(f"E{i % 20} G{i}" for i in range(300))), "exome.maf")
    panel = write(maf(*(f"P{i % 23} G{i % 10}" for i in range(200))), "panel.maf")
    with pytest.warns(ca.InputWarning, match="'panel.maf' may be from a gene panel"):
        ca.read_mutations([exome, panel])
    assert ca.read_mutations([exome, panel], panels=[f"G{i}" for i in range(10)]).shape == (43, 10)


def test_a_study_folder(write):
    study = write(MIXED + "MYC | Missense_Mutation | B2\n", "study/calls.txt").parent
    write("type_of_cancer: luad", "study/meta_study.txt")
    write("datatype: MAF\ndata_filename: calls.txt", "study/meta_mutations.txt")
    write("PATIENT_ID | SAMPLE_ID\nP1 | A\nP2 | B\nP2 | B2\nP3 | C\nP4 | D", "study/data_clinical_sample.txt")
    write("SAMPLE_ID | mutations\nA | S\nB | L\nB2 | L\nC | S\nD | NA", "study/data_gene_panel_matrix.txt")
    for name, genes in ("S", SMALL), ("L", LARGE), ("unused", ["TP53"]):
        write(f"stable_id: {name}\ngene_list: " + " | ".join(genes), f"study/data_gene_panel_{name}.txt")
    M = ca.read_mutations(study)
    assert mutated(M) == {"A": "TP53", "B": "KRAS TP53", "C": ""}
    assert M.columns.tolist() == SMALL
    write("stable_id: x_sequenced\ncase_list_ids: A | B | B2", "study/case_lists/cases_sequenced.txt")
    assert ca.read_mutations(study).index.tolist() == ["A", "B"]


def test_unusual_columns_can_be_named(write):
    path = write("who,locus,kind\nA,TP53,missense\nB,TTN,silent")
    with pytest.raises(ca.InputError, match="sample_column="):
        ca.read_mutations(path)
    M = ca.read_mutations(path, sample_column="who", gene_column="locus", class_column="kind")
    assert mutated(M) == {"A": "TP53", "B": ""}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("gene,A,B\nTP53,0.5,1\nKRAS,1,0", "read_matrix"),
        ("gene,A,B\nTP53,812,95\nKRAS,3,0", "read_matrix"),
        ("patient,days,status\nA,812,1\nB,3,0\nC,100,1", "read_matrix|gene_column="),
        ("sample,gene,effect\nA,,missense\nB,,missense", "gene_column="),
    ],
)
def test_other_tables_are_refused(write, text, cause):
    with pytest.raises(ca.InputError, match=cause):
        ca.read_mutations(write(text))


@given(st.lists(st.tuples(st.sampled_from("ABCD"), st.sampled_from(LARGE), st.booleans()), min_size=1), st.randoms())
def test_any_calls_in_any_order_give_their_set_and_stay_unchanged(calls, random):
    random.shuffle(calls)
    frame = pd.DataFrame(calls, columns=["sample", "gene", "effect"])
    frame["effect"] = frame["effect"].map({True: "stop_gained", False: "intron_variant"})
    before, M = frame.copy(), ca.read_mutations(frame)
    assert M.index.tolist() == sorted({call[0] for call in calls})
    assert set(M.stack().loc[lambda cells: cells].index) == {call[:2] for call in calls if call[2]}
    assert frame.equals(before) and not frame.attrs
