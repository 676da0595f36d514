"""The command line, as a user runs it."""

import hashlib
import json
import os
import signal
import subprocess
import sys
import time
from functools import partialmethod
from inspect import signature
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.metrics import adjusted_rand_score
from tqdm import tqdm

import clusteralign as ca
from clusteralign.cli.commands import main

QUICK = "--n-null 19 --n-resamples 2 --embedding pca"


def run(line, *paths):
    # The command hides its bars by a variable that tqdm reads on loading. Here it has loaded already.
    with patch.object(tqdm, "__init__", partialmethod(tqdm.__init__, disable=True)):
        return CliRunner(env={"TQDM_DISABLE": "1"}).invoke(
            main, [*line.split(), *map(str, paths)], catch_exceptions=False
        )


def subtypes(path):
    return pd.read_csv(path, sep=None, engine="python", index_col="sample")["subtype"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A matrix of planted groups, and a clinical table that cannot be read without options."""
    folder, (X, truth) = tmp_path_factory.mktemp("cli"), ca.simulate.matrix(60, 80, 2)
    X.T.rename_axis("gene").to_csv(folder / "matrix.tsv", sep="\t")
    X.iloc[:12, :12].to_csv(folder / "square.csv")
    survival = ca.simulate.survival(truth, {1: 4.0})
    clinical = pd.DataFrame({"seen": survival["time"] / 7, "state": survival["event"] + 1, "truth": truth})
    clinical.rename_axis("patient").to_csv(folder / "clinical.csv", sep=";", decimal=",")
    (folder / "strangers.tsv").write_text("patient\tOS.time\tOS\nA\t100\t1\nB\t900\t0\n")
    (folder / "text.tsv").write_text("gene\tP1\tP2\nESR1\t1\t2\nERBB2\thigh\t3\nMKI67\t4\t5\n")
    (folder / "empty.tsv").touch()
    return folder


@pytest.fixture(autouse=True)
def inside(folder, monkeypatch):
    monkeypatch.chdir(folder)


@pytest.fixture(scope="module")
def results(folder):
    options = "--time seen --unit weeks --event state --event-values 2 --clinical"
    line = f"cluster -k 2-3 {QUICK} {options}"
    result = run(line, folder / "clinical.csv", folder / "matrix.tsv", "-o", folder / "results")
    assert result.exit_code == 0, result.output
    return result.output


def test_cluster_reads_fits_and_records(results, folder):
    X, truth = ca.simulate.matrix(60, 80, 2)
    assert adjusted_rand_score(truth, subtypes("results/subtypes.tsv")[truth.index]) == 1
    survival = ca.simulate.survival(truth, {1: 4.0})
    assert f"60 with survival, {survival['event'].sum()} events" in results and "of 30 and 30" in results
    last = pd.read_csv("results/tables/kaplan_meier.tsv", sep="\t")["time"].max()
    assert np.isclose(last, survival["time"]).any() and last > survival["time"].median()
    record = json.loads((folder / "results/record.json").read_bytes())
    checksums = {row["file"]: row["sha256"] for row in record["files"]}
    assert checksums["matrix.tsv"] == hashlib.sha256((folder / "matrix.tsv").read_bytes()).hexdigest()
    assert record["data"]["data"]["columns"] == X.shape[1] and record["command"]["clinical_unit"] == "weeks"


@pytest.mark.parametrize("turned", [False, True])
def test_predict_places_one_patient_either_way_round(results, tmp_path, turned):
    one = ca.simulate.matrix(60, 80, 2)[0].iloc[[7], ::-1]
    (one.T if turned else one).to_csv(tmp_path / "one.csv")
    assert run("predict results", tmp_path / "one.csv", "-o", tmp_path / "out.csv").exit_code == 0
    assert subtypes(tmp_path / "out.csv").to_dict() == subtypes("results/subtypes.tsv")[one.index].to_dict()


def test_labels_are_audited_and_carried_to_another_platform(tmp_path):
    X, truth = ca.simulate.matrix(120, 300, 3, separation=20)
    X.index = truth.index = [f"{i:03}" for i in range(120)]
    X[:60].T.rename_axis("gene").to_csv(tmp_path / "first.csv")
    (2 ** X[60:]).T.rename_axis("gene").to_csv(tmp_path / "second.csv")
    names = truth.map({0: "A", 1: "B", 2: "C"}).rename("mine").rename_axis("sample")
    names[:60].to_csv(tmp_path / "labels.csv")
    said = run(f"audit {QUICK} {tmp_path}/first.csv --labels {tmp_path}/labels.csv -o {tmp_path}/found").output
    assert "Distinct subtypes" in said
    assert (
        "3 of 3 subtypes replicate"
        in run(f"validate {tmp_path}/found {tmp_path}/second.csv -o {tmp_path}/again").output
    )
    assert run(f"predict {tmp_path}/found/signature.tsv {tmp_path}/second.csv -o {tmp_path}/calls.tsv").exit_code == 0
    for path in tmp_path / "again/subtypes.tsv", tmp_path / "calls.tsv":
        assert subtypes(path).tolist() == names[60:].tolist()


def test_a_batch_column_is_corrected_and_shown(tmp_path):
    X, truth = ca.simulate.matrix(90, 200, 2, separation=15)
    run_of = pd.Series(np.arange(90) % 3, X.index, name="run").rename_axis("patient")
    (X + np.random.default_rng(0).normal(0, 3, (3, 200))[run_of]).T.rename_axis("gene").to_csv(tmp_path / "X.csv")
    run_of.to_csv(tmp_path / "c.csv")
    result = run(
        f"cluster {QUICK} {tmp_path}/X.csv --clinical {tmp_path}/c.csv --endpoint none --batch run -o {tmp_path}/out"
    )
    assert result.exit_code == 0, result.output
    assert adjusted_rand_score(truth, subtypes(tmp_path / "out/subtypes.tsv")[truth.index]) == 1
    assert (tmp_path / "out/figures/batches_after.png").exists()


def test_predict_warns_of_samples_unlike_the_cohort(results, tmp_path):
    (ca.simulate.matrix(3, 80, 1, random_state=5)[0] * 6).to_csv(tmp_path / "odd.csv")
    result = run("predict results/model.zip", tmp_path / "odd.csv", "-o", tmp_path / "out.tsv")
    assert "Warning: 3 of 3 samples are unlike the training cohort" in result.stderr


def test_predict_says_when_mutations_are_of_another_cancer(tmp_path):
    kidney = ca.datasets.tcga_mutations()["KIRC"].iloc[:40]
    kidney.astype(int).rename_axis("sample").to_csv(tmp_path / "kidney.csv")
    glioma = Path(__file__).parent / "fixtures" / "cancer_align_format_1.zip"
    result = run("predict", glioma, tmp_path / "kidney.csv", "-o", tmp_path / "out.csv")
    assert "'IDH1'" in result.stderr and "40 of 40 samples are unlike" in result.stderr
    assert pd.read_csv(tmp_path / "out.csv")["unlike"].all()


def test_predict_loads_neither_torch_nor_the_figures(results, tmp_path):
    command = ["predict", "results", "matrix.tsv", "-o", str(tmp_path / "out.tsv")]
    imported = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "clusteralign", *command], capture_output=True, text=True, check=True
    ).stderr
    assert " pandas\n" in imported and " torch\n" not in imported and " matplotlib\n" not in imported


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("cluster missing.tsv -o out", 1, "missing.tsv"),
        ("cluster empty.tsv -o out", 1, "empty"),
        ("cluster text.tsv -o out", 1, "'high'"),
        ("cluster square.csv -o out", 1, "--samples-in 'rows'"),
        ("cluster matrix.tsv -k 70 -o out", 1, "Lower -k"),
        ("cluster matrix.tsv -k 1 -o out", 2, "a range such as 2-8"),
        ("cluster matrix.tsv", 2, "'-o' / '--output'"),
        ("cluster matrix.tsv --time seen -o out", 2, "--time needs --clinical"),
        ("cluster matrix.tsv --clinical strangers.tsv -o out", 1, "no tumour ids in common"),
        (
            "cluster matrix.tsv --clinical clinical.csv --time seen --event state --unit days -o out",
            1,
            "--event-values",
        ),
        ("cluster matrix.tsv --covariate age -o out", 1, "--covariate needs a clinical table"),
        ("cluster matrix.tsv matrix.tsv -o out", 2, "NAME=FILE"),
        ("cluster matrix.tsv -o results", 1, "add --overwrite"),
        ("cluster matrix.tsv -o . --overwrite", 1, "cannot be replaced"),
        ("cluster matrix.tsv -o clinical.csv --overwrite", 1, "is a file"),
        ("align matrix.tsv -o out", 1, "matrix.tsv"),
        ("predict matrix.tsv matrix.tsv -o out", 1, "not a clusteralign model"),
        ("predict results matrix.tsv -o clinical.csv", 1, "add --overwrite"),
        ("predict results matrix.tsv --keep all -o out", 2, "--keep does not apply"),
        ("predict results matrix.tsv -o matrix.tsv --overwrite", 2, "is an input"),
        ("clutser", 2, "No such command"),
    ],
)
def test_an_error_is_one_line_and_leaves_nothing(results, folder, line, status, message):
    before = sorted(folder.rglob("*"))
    result = run(line)
    assert (result.exit_code, result.stderr.count("\n")) == (status, 1), result.stderr
    assert result.stderr.startswith("Error: ") and message in result.stderr
    assert sorted(folder.rglob("*")) == before


@pytest.mark.parametrize(
    ("command", "reader", "prefix"),
    [
        ("cluster", "read_matrix", ""),
        ("cluster", "read_clinical", "clinical_"),
        ("align", "read_mutations", ""),
        ("align", "read_clinical", "clinical_"),
        ("predict", "read_matrix", ""),
        ("predict", "read_mutations", ""),
    ],
)
def test_every_argument_of_the_readers_is_an_option(command, reader, prefix):
    options = {option.name for option in main.commands[command].params}
    wanted = signature(getattr(ca, reader)).parameters.keys() - {"path", "clinical", "features", "samples"}
    assert {prefix + name for name in wanted} | {"samples"} <= options


def test_several_omics_and_several_sources_reach_the_model(tmp_path, monkeypatch):
    calls = []

    def analyze(model, X, clinical=None, *, sources=None):
        calls.append((model, X, sources))
        raise ca.InputError("far enough")

    monkeypatch.setitem(vars(ca), "analyze", analyze)
    for name in "target", "lung", "skin":
        (tmp_path / f"{name}.tsv").write_text(f"sample\tgene\n{name}1\tTP53\n{name}2\tKRAS\n")
    run("cluster matrix.tsv again=matrix.tsv --paper -k 4 --seed 0 -o out")
    run(
        "align --seed 7 -k 2,4 -o out",
        tmp_path / "target.tsv",
        "--sources",
        tmp_path / "lung.tsv",
        tmp_path / "skin.tsv",
    )
    (paper, omics, _), (default, target, sources) = calls
    assert paper.get_params() == ca.ClusterATAC.paper(4).get_params() and list(omics) == ["matrix", "again"]
    assert (default.n_clusters, default.random_state, list(target.index)) == ([2, 4], 7, ["target1", "target2"])
    assert {name: table.index[0] for name, table in sources.items()} == {"lung": "lung1", "skin": "skin1"}


@pytest.mark.skipif(os.name == "nt", reason="Windows ends a process without a signal")
def test_a_terminated_command_leaves_no_partial_file(tmp_path):
    command = [sys.executable, "-m", "clusteralign", "cluster", "matrix.tsv", "-k", "2", *QUICK.split()]
    with subprocess.Popen([*command, "-qo", str(tmp_path / "out")], stderr=subprocess.PIPE, text=True) as process:
        while not any(tmp_path.glob("*/*/subtypes.tsv")):
            assert process.poll() is None
            time.sleep(0.05)
        process.send_signal(signal.SIGTERM)
        assert process.stderr.read().startswith("Interrupted.")
    assert process.returncode == 143 and list(tmp_path.iterdir()) == []


def test_align_on_the_laml_maf(real_data, tmp_path):
    maf, clinical = (real_data / "formats/maftools" / name for name in ("tcga_laml.maf.gz", "tcga_laml_annot.tsv"))
    out = tmp_path / "laml"
    assert run("align -k 3", maf, "--clinical", clinical, "-o", out).exit_code == 0
    found = subtypes(out / "subtypes.tsv")
    assert (len(found), found.nunique()) == (193, 3) and len(list(out.glob("figures/*.png"))) >= 6
    assert "NPM1" in pd.read_csv(out / "tables/genes.tsv", sep="\t")["gene"].head(10).tolist()
    assert ">NPM1<" in (out / "report.html").read_text(encoding="utf-8")
    assert run("predict", out, maf, "-o", tmp_path / "again.tsv").exit_code == 0
    assert subtypes(tmp_path / "again.tsv").equals(found)


def test_predict_takes_one_of_several_omics_by_name(tmp_path):
    X = ca.read_matrix("matrix.tsv")
    model = ca.ClusterATAC(2).fit({"rna": X, "protein": X.iloc[:, :40]})
    model.save(tmp_path / "model.zip")
    assert run("predict -o", tmp_path / "out.tsv", tmp_path / "model.zip", "rna=matrix.tsv").exit_code == 0
    assert subtypes(tmp_path / "out.tsv").to_dict() == model.assignments_["subtype"].to_dict()
