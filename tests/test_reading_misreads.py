"""Inputs that are easy to read wrongly without noticing, each with its right value."""

import csv

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import clusteralign as ca
from clusteralign.core.samples import match_patients, match_samples
from clusteralign.io.genome import read_places
from clusteralign.io.mutations import variant_classes
from clusteralign.io.variants import changes_protein
from clusteralign.io.writing import write_table

pytestmark = pytest.mark.filterwarnings("error::clusteralign.InputWarning")

SAMPLES, PROBES = [f"S{i}" for i in range(8)], [f"cg{i:08d}" for i in range(40)]
VALUES = pd.DataFrame(np.random.default_rng(0).uniform(0.1, 0.9, (40, 8)).round(3), PROBES, SAMPLES)
HEADER = "Hugo_Symbol | Variant_Classification | Tumor_Sample_Barcode"


def mutated(M):
    return {sample: " ".join(sorted(row.index[row])) for sample, row in M.iterrows()}


def beside(*forms):
    """`VALUES` under the first form of name. The others are (form, factor) or (form, word)."""
    parts = [
        (VALUES[s] * how if not isinstance(how, str) else pd.Series(list(how) * 20, PROBES)).rename(form.format(s))
        for s in SAMPLES
        for form, how in [(forms[0], 1), *forms[1:]]
    ]
    return pd.concat(parts, axis=1)


@pytest.mark.parametrize(
    "table",
    [
        beside("{}.AVG_Beta", ("{}.Detection Pval", 0.01)),
        beside("{}.AVG_Beta", ("{}.Intensity", 9000), ("{}.Signal_A", 4000), ("{}.Avg_NBEADS", 20)),
        beside("{}.AVG_Signal", ("{}.BEAD_STDERR", 1)),
        beside("AVG_Signal-{}", ("Detection-{}", 1)),
        beside("{}", ("Detection Pval", 0.5)),
        beside("{}", ("{}_pval", 1)),
        beside("{}", ("{}_call", "AP")),
        beside("{}_count", ("{}_FPKM", 2)),
        VALUES.assign(baseMean=0.5, log2FoldChange=0.4, lfcSE=0.3, stat=0.5, pvalue=0.5, padj=0.6),
        VALUES.assign(**{"logFC": 0.5, "AveExpr": 0.5, "t": 0.5, "P.Value": 0.5, "adj.P.Val": 0.5, "B": 0.5}),
        VALUES.assign(mean_tumour=0.5, SD=0.2, gc_content=0.4, context=["island", "shore"] * 20),
        VALUES.assign(flank=np.arange(40) * 100),
        beside("{}.AVG_Beta", ("{}.Detection Pval", 0.01)).T,
    ],
)
def test_statistics_and_notes_are_no_samples(write, table):
    X = ca.read_matrix(write(table.to_csv()))
    pd.testing.assert_frame_equal(X, VALUES.T.astype("float32"), check_names=False)


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (beside("{}_TPM", ("{}_FPKM", 2)), {"measure": "tpm"}),
        (beside("{} ratio", ("{} area", 10**4)), {"measure": "ratio"}),
        (VALUES.assign(weight=VALUES["S0"] * 4), {"ignore": ["weight"]}),
    ],
)
def test_a_column_in_doubt_is_refused_until_an_argument_settles_it(write, table, options):
    with pytest.raises(ca.InputError, match=f"{next(iter(options))}="):
        ca.read_matrix(path := write(table.to_csv()))
    pd.testing.assert_frame_equal(ca.read_matrix(path, **options), VALUES.T.astype("float32"), check_names=False)
    assert len(ca.read_matrix(path, measure="all")) == table.shape[1]


@pytest.mark.parametrize(
    "table",
    [
        beside("{}_tumour", ("{}_normal", 1.5)),
        beside("SD_{}", ("PD_{}", 1)),
        beside("{}_pre_count", ("{}_post_count", 1)),
        beside("{}_mean"),
        VALUES.assign(control=VALUES["S0"] * 1.2),
    ],
)
def test_samples_that_only_look_like_statistics_stay(write, table):
    assert ca.read_matrix(write(table.to_csv())).index.tolist() == table.columns.tolist()


def test_genes_named_like_statistics_stay(write):
    table = VALUES.T.rename(columns={PROBES[0]: "MAX", PROBES[1]: "GC"})
    assert ca.read_matrix(write(table.to_csv())).shape == (8, 40)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("ID,chrom,loc.start,loc.end,num.mark,seg.mean\nA,1,1,9,5,0.1\nB,1,1,9,5,0.3", "read_copy_number"),
        ("GDC_Aliquot,Chromosome,Start,End,Num_Probes,Segment_Mean\nA,1,1,9,5,0.1", "read_copy_number"),
        ("who,chr,start,end,level\nA,1,1,9,0.1\nA,2,1,9,0.3", "read_copy_number"),
        ("sample,gene,value\nA,TP53,1\nA,KRAS,2\nA,MYC,3", "pivot"),
        ("gene,A_mean,A_sd,B_mean,B_sd\nTP53,1,2,3,4\nKRAS,3,4,5,6", "only statistics"),
        ("gene,baseMean,log2FoldChange,padj\nTP53,1,2,0.1\nKRAS,3,4,0.2", "only statistics"),
    ],
)
def test_other_tables_are_no_matrices(write, text, cause):
    with pytest.raises(ca.InputError, match=cause):
        ca.read_matrix(write(text))


def test_a_study_gives_expression_by_its_alteration_type(write):
    def add(name, kind, datatype, value):
        write(f"genetic_alteration_type: {kind}\ndatatype: {datatype}\ndata_filename: {name}", f"s/meta_{name}")
        return write(f"Hugo_Symbol | S1\nTP53 | {value}", f"s/{name}").parent

    study = add("linear.txt", "COPY_NUMBER_ALTERATION", "CONTINUOUS", 1)
    add("methyl.txt", "METHYLATION", "CONTINUOUS", 2)
    with pytest.raises(ca.InputError, match="0 files of expression"):
        ca.read_matrix(study)
    assert ca.read_matrix(add("scaled.txt", "MRNA_EXPRESSION", "Z-SCORE", 3)).iloc[0, 0] == 3
    assert ca.read_matrix(add("rsem.txt", "MRNA_EXPRESSION", "CONTINUOUS", 4)).iloc[0, 0] == 4


@pytest.mark.parametrize("default", ["TUMOR", "__UNKNOWN__", "sample", ""])
@pytest.mark.parametrize("name", ["{}.vep.maf", "{}/calls.maf"])
def test_a_default_barcode_gives_way_to_the_file_name(write, tmp_path, default, name):
    for i, sample in enumerate(SAMPLES):
        write(f"{HEADER}\nTP53 | Missense_Mutation | {default if i < 3 else sample}\n", name.format(sample))
    assert ca.read_mutations(tmp_path).index.tolist() == SAMPLES


def test_one_id_in_two_files(write):
    def files(*names):
        return [
            write(f"{HEADER}\n{g} | Missense_Mutation | X1", n) for g, n in zip(["TP53", "MYC"], names, strict=True)
        ]

    assert mutated(ca.read_mutations(files("X1.snv.maf", "X1.indel.maf"))) == {"X1": "MYC TP53"}
    with pytest.raises(ca.InputError, match="ids_from="):
        ca.read_mutations(paths := files("a.maf", "b.maf"))
    assert mutated(ca.read_mutations(paths, ids_from="file")) == {"a": "TP53", "b": "MYC"}
    assert len(ca.read_mutations(paths, ids_from="column")) == 1
    with pytest.raises(ca.InputError, match="several tumours"):
        ca.read_mutations(write(f"{HEADER}\nTP53 | Silent | TUMOR\nMYC | Silent | A"))


def test_a_trial_table_with_a_row_for_each_endpoint(write):
    rows = ["USUBJID,PARAMCD,AVAL,AVALU,CNSR", "P0,OS,100,DAYS,0", "P1,OS,200,DAYS,1"]
    for more in [], ["P0,PFS,50,DAYS,0", "P1,PFS,60,DAYS,0"]:
        clinical = ca.read_clinical(path := write("\n".join(rows + more)))
        assert clinical[["time", "event"]].T.to_dict("list") == {"P0": [100, 1], "P1": [200, 0]}
    assert ca.read_clinical(path, endpoint="PFS")["time"].tolist() == [50, 60]


@pytest.mark.parametrize("column", ["site_id", "subject"])
def test_a_column_that_groups_patients_is_no_id(column):
    frame = pd.DataFrame({column: list("abc") * 4, "no": range(12), "days": range(500, 512), "event": 1})
    with pytest.raises(ca.InputError, match="id_column="):
        ca.read_clinical(frame)
    assert len(ca.read_clinical(frame, id_column="no")) == 12


def test_ids_that_r_changed_join_where_only_one_fits():
    own = ["A1", "B-1", "007", "C 1", "D-1", "D 1"]
    labels = pd.Series(range(5), ["A1", "B.1", "X007", "C.1", "D.1"])
    clinical = pd.DataFrame({"time": range(6), "event": 1}, own)
    assert match_patients(labels, clinical)[1]["time"].to_dict() == labels[:4].to_dict()
    assert match_samples(labels, own)[1].to_dict() == dict(zip(own, range(4), strict=False))
    assert match_samples(clinical["time"], labels.index)[1].to_dict() == labels[:4].to_dict()
    by_table = clinical.set_axis(list("uvwxyz")).assign(sample_ids=own)
    assert match_patients(labels, by_table)[1]["time"].to_dict() == labels[:4].to_dict()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("id,days,status\nA,900,Dead\nA,200,Alive", [900, 1]),
        ("id,days,status\nA,200,Alive\nA,500,Alive\nA,,Alive", [500, 0]),
        ("id,vital_status,days_to_death,days_to_last_followup\nA,Alive,,200\nA,Dead,900,", [900, 1]),
        ("id,vital_status,days_to_death,days_to_last_followup\nA,Alive,,200\nA,Alive,,500", [500, 0]),
    ],
)
def test_visits_that_fit_together_give_the_latest(write, text, expected):
    assert ca.read_clinical(write(text)).loc["A"].tolist() == expected


def test_late_entry_has_the_unit_of_the_times(write):
    clinical = ca.read_clinical(write("id,OS_MONTHS,OS_STATUS,entry_time\nA,48,1,12"))
    assert clinical.loc["A"].to_dict() == {"time": 1461, "event": 1, "entry": 365.25}


def test_a_word_among_numbers_is_named_and_missing():
    frame = pd.DataFrame({"id": range(40), "weight": ["about 70", *range(51, 90)], "grade": ["X", *[1, 2, 3] * 13]})
    with pytest.warns(ca.InputWarning, match="'about 70' of 0"):
        clinical = ca.read_clinical(frame, endpoint="none")
    assert (clinical["weight"].count(), clinical["weight"].sum()) == (39, sum(range(51, 90)))
    assert set(clinical["grade"]) == {"X", "1", "2", "3"}


def test_a_study_with_one_panel_and_a_case_list_known_by_its_category(write):
    study = write(f"{HEADER}\nTP53 | Missense_Mutation | A", "s/calls.txt").parent
    write("datatype: MAF\ndata_filename: calls.txt\ngene_panel: P1", "s/meta_mutations.txt")
    write("type_of_cancer: luad", "s/meta_study.txt")
    write("stable_id: P1\ngene_list: TP53 | KRAS", "s/panels/one.txt")
    write(
        "stable_id: s_x\ncase_list_category: all_cases_with_mutation_data\ncase_list_ids: A | B", "s/case_lists/x.txt"
    )
    assert ca.read_mutations(study).to_dict("list") == {"TP53": [True, False], "KRAS": [False, False]}


@pytest.mark.parametrize(
    "header",
    [
        "Gene.ensGene,Func.ensGene,ExonicFunc.ensGene",
        "Gene.refGeneWithVer,Func.refGeneWithVer,ExonicFunc.refGeneWithVer",
        "gene,Func.wgEncodeGencodeBasicV19,ExonicFunc.wgEncodeGencodeBasicV19",
        "gene,where,what",
    ],
)
def test_annovar_under_any_names(write, header):
    rows = ["TP53,exonic,nonsynonymous SNV", "TTN,exonic,synonymous SNV", "APC,intronic,.", "MET,splicing,."]
    path = write("\n".join([f"sample,{header}", *(f"A,{row}" for row in rows)]))
    assert mutated(ca.read_mutations(path)) == {"A": "MET TP53"}


@pytest.mark.parametrize(
    ("kept", "silent"),
    [
        ("missense_variant", "intron_variant&feature_truncation"),
        ("Substitution - Missense", "Substitution - coding silent"),
        ("NONSENSE", "THREE_PRIME_UTR"),
    ],
)
def test_a_class_column_is_known_by_its_values(write, kept, silent):
    path = write(f"sample,gene,mutation_type,result\nA,TP53,SNV,{kept}\nA,TTN,SNV,{silent}")
    assert mutated(ca.read_mutations(path)) == {"A": "TP53"}


def test_every_consequence_that_ensembl_lists_is_known():
    kept = """transcript_ablation splice_acceptor_variant splice_donor_variant stop_gained frameshift_variant stop_lost
        start_lost transcript_amplification feature_elongation feature_truncation inframe_insertion inframe_deletion
        missense_variant protein_altering_variant coding_sequence_variant"""
    silent = """splice_donor_5th_base_variant splice_region_variant splice_donor_region_variant
        splice_polypyrimidine_tract_variant incomplete_terminal_codon_variant start_retained_variant
        stop_retained_variant synonymous_variant mature_miRNA_variant 5_prime_UTR_variant 3_prime_UTR_variant
        non_coding_transcript_exon_variant intron_variant NMD_transcript_variant non_coding_transcript_variant
        coding_transcript_variant upstream_gene_variant downstream_gene_variant TFBS_ablation TFBS_amplification
        TF_binding_site_variant regulatory_region_ablation regulatory_region_amplification regulatory_region_variant
        intergenic_variant sequence_variant"""
    for terms, verdict in (kept, True), (silent, False):
        assert [term for term in terms.split() if changes_protein(term) is not verdict] == []


def test_a_call_counts_for_each_known_gene_of_a_list(write):
    genes = ["LOC102724594;U2AF1", "WRAP53;TP53", "KRAS(NM_004985:exon2:c.1A>G,NM_1),LOC1"]
    path = write("\n".join([HEADER, *(f"{gene} | Missense_Mutation | {i}" for i, gene in enumerate(genes))]))
    assert mutated(ca.read_mutations(path)) == {"0": "U2AF1", "1": "TP53 WRAP53", "2": "KRAS"}


def test_only_somatic_calls_that_passed_count(write):
    calls = {
        "TP53": "PASS | Somatic | ",
        "KRAS": ". | Unknown | ",
        "APC": "panel_of_normals | Somatic | Valid",
        "MYC": "panel_of_normals | Somatic | ",
        "NF1": "PASS;weak_evidence | Somatic | ",
        "RB1": "PASS | LOH | ",
        "ATM": "PASS | None | ",
        "MET": "PASS | Somatic | Invalid",
    }
    rows = (f"{gene} | Missense_Mutation | A | {marks}\n" for gene, marks in calls.items())
    path = write("".join([f"{HEADER} | FILTER | Mutation_Status | Validation_Status\n", *rows]))
    assert mutated(ca.read_mutations(path)) == {"A": "APC KRAS TP53"}
    assert mutated(ca.read_mutations(path, filters="weak_evidence")) == {"A": "APC KRAS NF1 TP53"}
    assert ca.read_mutations(path, keep="all").shape == (1, 8)


def test_the_promoter_of_tert_counts(write):
    rows = ["TERT | 5'Flank | A", "MYC | 5'Flank | A", "TERT | upstream_gene_variant | B", "TERT | Intron | C"]
    M = ca.read_mutations(write("\n".join([HEADER, *rows])))
    assert mutated(M) == {"A": "TERT", "B": "TERT", "C": ""}
    assert variant_classes(M)["class"].tolist() == ["5'Flank", "upstream_gene_variant"]


def test_the_msk_study_keeps_its_tert_promoters(real_data):
    path = real_data / "formats/cbioportal_nsclc_pd1_msk_2018/data_mutations.txt"
    calls = pd.read_csv(path, sep="\t").query(
        "Hugo_Symbol == 'TERT' and not Variant_Classification.str.contains('UTR')"
    )
    with pytest.warns(ca.InputWarning, match="panels are mixed"):
        M = ca.read_mutations(path)
    assert set(M.index[M["TERT"]]) == set(calls["Tumor_Sample_Barcode"])


@pytest.mark.parametrize("mark", "\r\n\t\x0b\x85\u2028")
def test_no_character_in_an_id_starts_a_cell(tmp_path, mark):
    write_table(pd.DataFrame({"subtype": ["C1", "C2"]}, [f"a{mark}=2+2", f"{mark}=1"]), path := tmp_path / "out.tsv")
    rows = list(csv.reader(path.read_bytes().decode().splitlines(), delimiter="\t"))
    assert rows[1:] == [["a =2+2", "C1"], ["' =1", "C2"]]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "{}_ReadsPerGene.out.tab",
            "N_unmapped | 9 | 9 | 9\nN_noFeature | 9 | 9 | 9\nTP53 | {} | 0 | 7\nMYC | 5 | 1 | 4",
        ),
        ("{}/ReadsPerGene.out.tab", "N_unmapped | 9 | 9 | 9\nTP53 | {} | 0 | 7\nMYC | 5 | 1 | 4"),
        ("{}.txt", "TP53 | {}\nMYC | 5\n__no_feature | 9"),
        (
            "{}/quant.sf",
            "Name | Length | EffectiveLength | TPM | NumReads\nTP53 | 9 | 8 | 0.5 | {}\nMYC | 9 | 8 | 1 | 5",
        ),
    ],
)
def test_a_file_for_each_sample(write, tmp_path, name, text):
    paths = [write(text.format(count), "run/" + name.format(sample)) for sample, count in [("a", 1), ("b", 2)]]
    assert ca.read_matrix(paths[0]).to_dict("index") == {"a": {"TP53": 1, "MYC": 5}}
    for source, store in (tmp_path / "run", None), (paths, tmp_path / "store"):
        assert ca.read_matrix(source, store=store).to_dict() == {"TP53": {"a": 1, "b": 2}, "MYC": {"a": 5, "b": 5}}


@pytest.mark.parametrize("rest", ["", " | 0 | . | 5.1 | 3.2 | 1.1 | 50"], ids=["BED", "narrowPeak"])
@pytest.mark.parametrize(
    "top", ["", 'browser position chr1:1-900\ntrack name="my peaks" useScore=1\n', "track | x=1\n"]
)
def test_bed_files_with_lines_for_the_browser(write, top, rest):
    path = write(f"{top}chr1 | 100 | 200 | p1{rest}\ntrack name=more\nchr2 | 300 | 400 | p2{rest}\n")
    assert ca.locate_peaks(["p2", "p1"], build="hg38", one_based=False, coordinates=path)["start"].tolist() == [
        300,
        100,
    ]


@pytest.mark.parametrize(
    "text",
    [
        "track name=genes\nchr1 | 100 | 900 | MYC | 0 | -",
        '##format: gtf\nchr1 | H | gene | 101 | 900 | . | - | . | gene_id "E1"; gene_name "MYC";\n'
        'chr1 | H | exon | 101 | 200 | . | - | . | gene_id "E1"; gene_name "MYC";',
        'chr1 | H | exon | 101 | 200 | . | - | . | gene_id "MYC";\n'
        'chr1 | H | exon | 800 | 900 | . | - | . | gene_id "MYC";',
        "##gff-version 3\nchr1 | H | gene | 101 | 900 | . | - | . | ID=gene:E1;Name=MYC;gene_id=E1",
        "Gene stable ID,Chromosome/scaffold name,Gene start (bp),Gene end (bp),Strand,Gene name\n"
        "E1,chr1,101,900,-1,MYC",
        "hgnc_symbol,chromosome_name,start_position,end_position,strand\nMYC,chr1,101,900,-1",
    ],
)
def test_gene_tables(write, text):
    (gene,) = read_places(write(text), ["gene", "chrom", "start", "end", "strand"]).itertuples()
    assert (gene.gene, gene.chrom, gene.start, gene.end, gene.strand[0]) == ("MYC", "chr1", 101, 900, "-")


def test_cell_ranger_h5(tmp_path):
    counts = sparse.csc_matrix([[1, 0], [2, 3], [9, 9]])
    with pytest.importorskip("h5py").File(path := tmp_path / "filtered.h5", "w") as file:
        for part in "data", "indices", "indptr", "shape":
            file[f"matrix/{part}"] = getattr(counts, part)
        file["matrix/barcodes"] = np.array([b"AAAC-1", b"AAAG-1"])
        file["matrix/features/name"] = np.array([b"TP53", b"MYC", b"CD3"])
        file["matrix/features/feature_type"] = np.array([b"Gene Expression"] * 2 + [b"Antibody Capture"])
    assert ca.read_matrix(path).to_dict("index") == {"AAAC-1": {"TP53": 1, "MYC": 2}, "AAAG-1": {"TP53": 0, "MYC": 3}}
    assert ca.read_matrix(path, measure="Antibody Capture").columns.tolist() == ["CD3"]


def test_h5ad_with_layers_and_no_x(tmp_path):
    def saved(**layers):
        pytest.importorskip("anndata").AnnData(None, VALUES.T[[]], VALUES[[]], layers=layers).write_h5ad(path)
        return path

    path, values = tmp_path / "x.h5ad", VALUES.T.to_numpy("float32")
    np.testing.assert_array_equal(ca.read_matrix(saved(vst=values)), values)
    np.testing.assert_array_equal(ca.read_matrix(saved(counts=sparse.csr_matrix(values), log=-values)), values)
    with pytest.raises(ca.InputError, match="measure="):
        ca.read_matrix(saved(vst=values, log=-values))
    np.testing.assert_array_equal(ca.read_matrix(path, measure="log"), -values)
