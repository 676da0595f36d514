"""The bundled tables against their sources, and the loaders of downloaded files."""

import csv
import gzip

import numpy as np
import pandas as pd
import pytest

import clusteralign as ca
from clusteralign.io import downloads
from clusteralign.io.downloads import bundled


def test_the_bundle_is_small_and_credited():
    sizes = {path.name: path.stat().st_size for path in bundled("").iterdir() if path.is_file()}
    assert sum(sizes.values()) <= 5e6 and max(sizes.values()) <= 2e6
    credits = bundled("CREDITS.md").read_text(encoding="utf-8")
    assert [name for name in sizes if f"`{name}`" not in credits] == ["CREDITS.md"]


def test_changing_a_data_set_does_not_change_the_next_call():
    cohorts = ca.datasets.tcga_mutations()
    burden = {name: M.to_numpy().sum() for name, M in cohorts.items()}
    cohorts["LGG"].iloc[:, :] = True
    assert cohorts["LIHC"].to_numpy().sum() == burden["LIHC"]
    assert ca.datasets.tcga_mutations()["LGG"].to_numpy().sum() == burden["LGG"]


def test_unusable_survival_times_are_missing_and_listed():
    clinical = ca.datasets.tcga_survival("LUAD")
    assert clinical.index.equals(ca.datasets.tcga_mutations()["LUAD"].index)
    lost = ca.intake(clinical).set_index("action").loc["dropped"]
    assert lost["names"].split(", ") == clinical.index[clinical["time"].isna()].tolist() and lost["count"] >= 57
    assert ca.datasets.tcga_survival("BLCA")["time"].min() >= 0  # the source has -2.1 months


def test_the_catalogue_is_the_published_registry(real_data):
    registry = pd.read_csv(real_data / "registry.txt", sep=" ", names=["name", "checksum", "url"], index_col="name")
    pd.testing.assert_frame_equal(ca.datasets.catalogue().loc[registry.index, registry.columns], registry)


def test_the_bundled_mutations_are_the_published_calls(real_data):
    entrez = ca.datasets.tcga_genes()["entrez"]
    for cohort, M in ca.datasets.tcga_mutations().items():
        calls = pd.read_csv(real_data / f"mutations/{cohort}_mut.txt", sep="\t", header=None, dtype=str)
        rows, columns = np.nonzero(M.to_numpy())
        ours = set(M.index[rows] + " " + entrez[M.columns].to_numpy()[columns])
        assert ours == set((calls[0] + " " + calls[1])[calls[1] != "0"]), cohort
    assert entrez[["TP53", "MET", "TSC1", "MEN1"]].tolist() == ["7157", "4233", "7248", "4221"]


def test_the_bundled_breast_tumours_agree_with_another_conversion(real_data):
    other = pd.read_csv(real_data / "evaluation/tcga_brca_rna_samples.tsv", sep="\t", index_col=0)
    ours = ca.datasets.brca_clinical().loc[other.index]
    assert ours["PAM50"].equals(other["PAM50"])
    assert ours["time"].equals(other["OS.time"]) and ours["event"].equals(other["OS"])
    assert ours["ER"].eq("Positive").equals(other["er_status_by_ihc"].eq("Positive"))


@pytest.mark.usefixtures("real_data")
def test_the_papers_tables_describe_the_same_tumours():
    for study, pcs in [("pancancer", ca.datasets.pancancer_atac_pcs()), ("brca", ca.datasets.brca_rna_pcs())]:
        labels, clinical = ca.datasets.paper_labels(study), ca.datasets.paper_clinical(study)
        assert set(pcs.index) == set(labels.index) == set(clinical.index) == set(ca.datasets.paper_latent(study).index)
        assert pcs.shape[1] == 200 and labels.notna().all(axis=None)
    assert clinical["time"].notna().sum() == 1028


@pytest.mark.usefixtures("real_data")
def test_known_genes_have_the_symbols_of_the_cohorts():
    known = ca.datasets.known_cancer_genes()
    assert len(known) == 18 and "ALL" not in known and "KMT2D" in known["BLCA"]
    assert set().union(*known.values()) - set(ca.datasets.tcga_genes().index) == {"FRG1B", "RPSAP58"}  # pseudogenes


@pytest.fixture
def full(tmp_path, monkeypatch):
    """A data folder for look-alikes of the full-size files. The catalogue loses its addresses and checksums."""
    offline = downloads.catalogue().assign(url="", checksum="")
    monkeypatch.setattr(downloads, "catalogue", lambda: offline)
    monkeypatch.setenv("CLUSTERALIGN_DATA", str(tmp_path))
    (tmp_path / "full").mkdir()
    return tmp_path / "full"


def test_the_full_atac_matrix_leads_to_places(full):
    samples = ["TCGA-A2-A0CX-01A", "TCGA-A2-A0CX-01B", "TCGA-EE-A29A-06A", "TCGA-OR-A5J2-01A"]
    rows = ["\t".join(["sample", *samples]), "PRAD_72732\t1.5\t1.6\t-0.25\t3", "ACC_1\t0.5\t0.4\t2\t-1", ""]
    (full / "TCGA_ATAC_peak_Log2Counts_dedup_sample.gz").write_bytes(gzip.compress("\n".join(rows).encode()))
    (full / "TCGA_ATAC_peak.all.probeMap").write_text(
        "id\tgene\tchrom\tchromStart\tchromEnd\tstrand\n"
        "ACC_1\tOR4F5,WASH7P\tchr1\t17234\t17734\t.\n"
        "PRAD_72732\t\tchr11\t4636028\t4636528\t.\n"
    )
    X = ca.datasets.pancancer_atac()
    assert X["PRAD_72732"].to_dict() == {"TCGA-A2-A0CX-01A": 1.5, "TCGA-EE-A29A-06A": -0.25, "TCGA-OR-A5J2-01A": 3}
    coordinates = ca.datasets.pancancer_atac_coordinates()
    located = ca.locate_peaks(X.columns, build="hg38", one_based=True, coordinates=coordinates)
    assert located[["chrom", "start"]].to_numpy().tolist() == [["chr11", 4636027], ["chr1", 17233]]


def test_the_full_rna_matrix_is_cut_to_one_cancer_and_logged_by_the_models(full):
    rng = np.random.default_rng(0)
    patients = [f"TCGA-A2-A{i:03d}" for i in range(30)]
    aliquots = [f"{patient}-01A-11R-A00Z-07" for patient in patients] + [f"{patients[0]}-11A-11R-A00Z-07"]
    genes = ["?|100130426", "?|10357", "SLC35E2|728661", "SLC35E2|9906", *(f"GENE{i}|{i + 1}" for i in range(996))]
    values = rng.lognormal(rng.normal(5, 2, (1000, 1)), 0.6, (1000, 31)).round(4)
    values[rng.random(values.shape) < 0.006] = -0.4  # left by the batch correction
    values[:150, :5] = np.nan
    table = pd.DataFrame(values, pd.Index(genes, name="gene_id"), aliquots)
    text = table.to_csv(sep="\t", quoting=csv.QUOTE_NONNUMERIC, na_rep="NA").replace('"NA"', "NA")
    (full / "pancancer_rna.tsv").write_text(text)
    clinical = {
        "bcr_patient_uuid": [f"B3164F7B-C826-4E08-9EE6-{i:012d}" for i in range(30)],
        "bcr_patient_barcode": patients,
        "acronym": ["BRCA"] * 20 + ["LGG"] * 10,
        "vital_status": ["Dead", "Alive"] * 15,
        "days_to_death": [100, "[Not Applicable]"] * 15,
        "days_to_last_followup": ["[Not Available]", 900] * 15,
        "city_of_procurement": "São Paulo",
    }
    pd.DataFrame(clinical).to_csv(full / "pancancer_clinical.tsv", sep="\t", index=False, encoding="latin-1")

    outcomes = ca.datasets.pancancer_clinical()
    assert outcomes.loc[patients[:2], ["time", "event"]].to_numpy().tolist() == [[100, 1], [900, 0]]
    assert set(outcomes["city_of_procurement"]) == {"São Paulo"}
    X = ca.datasets.pancancer_rna("BRCA")
    assert X.index.tolist() == aliquots[:20]
    np.testing.assert_allclose(X, values[:, :20].T, rtol=1e-6)
    assert ca.find_markers(X, outcomes["event"])["mean"].max() < 25
    with pytest.raises(ca.InputError, match="Choose from BRCA, LGG"):
        ca.datasets.pancancer_rna("breast")
