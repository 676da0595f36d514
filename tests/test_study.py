"""The study and its report: what is saved, that saving is all or nothing, and how the page behaves in a browser."""

import json
import re
import shutil
from html import unescape

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from lifelines.statistics import multivariate_logrank_test
from sklearn.metrics import adjusted_rand_score

import clusteralign as ca
from clusteralign.report import study as study_module
from clusteralign.report.provenance import matrix_checksum

QUICK = {"n_null": 19, "n_resamples": 2, "embedding": "pca", "progress": False}
MARKUP = '<img src="x" onerror="alert(1)">'
LONG = "a_very_long_name_without_any_space_" * 5


def text_of(page):
    return " ".join(unescape(re.sub(r"<style>.*?</style>|<[^>]*>", " ", page, flags=re.S)).split())


@pytest.fixture(scope="module")
def cohort():
    """Three planted groups, of which the second does badly, under names that must stay text."""
    X, truth = ca.simulate.matrix(90, 60, 3, shares=[4, 3, 2])
    X.index = truth.index = ["=1+1", "007", MARKUP, *X.index[3:]]
    X = X.assign(**{f"{MARKUP} $<5%$": 9.0 * (truth == 0), LONG: 9.0 * (truth == 1)})
    clinical = ca.simulate.survival(truth, {1: 5.0})
    clinical[f"<b>{LONG}"] = truth.map({0: MARKUP, 1: "@low", 2: "{{ 7 * 7 }}"})
    clinical.loc[MARKUP, "time"] = np.nan
    return X, truth, clinical


@pytest.fixture(scope="module")
def study(cohort):
    X, _, clinical = cohort
    return ca.analyze(
        ca.ClusterATAC([2, 3, 4]), X, clinical, known=f"<b>{LONG}", title=f"</title>{MARKUP}", notes=MARKUP, **QUICK
    )


@pytest.fixture(scope="module")
def saved(study, tmp_path_factory):
    return study.save(tmp_path_factory.mktemp("study") / "results", progress=False).parent


@pytest.fixture
def quick_figures(monkeypatch, saved):
    """For tests of what happens to the folder, in which drawing would take all the time."""
    picture = (saved / "figures" / "stability.png").read_bytes()
    monkeypatch.setattr("clusteralign.report.page.Picture.axes", lambda *_: None)
    monkeypatch.setattr("clusteralign.report.page.render", lambda *_: picture)


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_study_finds_the_planted_groups_and_their_survival(study, cohort):
    _, truth, clinical = cohort
    assert adjusted_rand_score(truth, study.subtypes[truth.index]) == 1 and study.audit.passed
    usable = clinical.dropna(subset="time")
    expected = multivariate_logrank_test(usable["time"], truth[usable.index], usable["event"])
    assert study.logrank.statistic == pytest.approx(expected.test_statistic)
    assert "90 samples in 3 groups, of 40, 30 and 20. Survival differs" in repr(study)
    assert study.tables["subtypes"].loc["C2", "marked_by"].startswith(LONG)


def test_the_folder_holds_every_part_and_its_model_gives_the_same_subtypes(saved, study, cohort):
    files, record = contents(saved), json.loads((saved / "record.json").read_text(encoding="utf-8"))
    assert sorted(files) == sorted([*record["outputs"], "record.json"])
    for name in "embedding", "similarity", "consensus", "kaplan_meier", "hazard_ratios", "markers", "k_choice":
        assert files[f"figures/{name}.png"].startswith(b"\x89PNG")
        assert b"/FontFile2" in files[f"figures/{name}.pdf"]  # TrueType, which an editor keeps as text
    assert record["parameters"]["n_clusters"] == [2, 3, 4] and record["versions"]["numpy"] == np.__version__
    assert record["data"]["data"] == matrix_checksum(cohort[0])
    assert ca.load(saved / "model.zip").assign(cohort[0])["subtype"].equals(study.subtypes)


def test_names_stay_text_in_every_file(saved):
    page = (saved / "report.html").read_text(encoding="utf-8")
    assert '<img src="x"' not in page and "<b>a_very" not in page
    assert text_of(page).count(MARKUP) >= 5 and "{{ 7 * 7 }}" in page
    table = pd.read_csv(saved / "subtypes.tsv", sep="\t", dtype=str)
    assert table["sample"].head(3).tolist() == ["'=1+1", "007", MARKUP]
    for path in saved.rglob("*.tsv"):
        assert not re.search(r'(^|\t)"?[=@]', path.read_text(encoding="utf-8"), re.M), path.name


def test_the_report_opens_with_the_answer_and_cites_what_ran(saved, study):
    page = (saved / "report.html").read_text(encoding="utf-8")
    order = ["summary", "subtypes", "survival", "clinical", "markers", "pathways", "intake", "methods"]
    assert re.findall(r'<section id="(\w+)"', page) == order
    assert page.index("Distinct subtypes") < page.index("in 3 groups") < page.index("<figure")
    paragraph, references = study.methods.split("\n\n")
    assert "Yang H" in references and "Cox DR" in references and "Gao B" not in references and "t-SNE" not in paragraph
    assert len(set(re.findall(r"(?:\(|builds on )([^()]+? \d{4})\b", paragraph))) == len(references.splitlines())
    assert "(Cox 1972), unadjusted" in paragraph


def test_the_report_in_a_browser(saved):
    browser_path = shutil.which("chromium")
    if browser_path is None:
        pytest.skip("needs chromium on the PATH")
    from playwright.sync_api import sync_playwright

    address, requests, errors = (saved / "report.html").as_uri(), [], []
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=browser_path) as browser:
        page = browser.new_page()
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(address)
        page.evaluate("document.querySelectorAll('details').forEach(folded => folded.open = true)")
        for width in 1280, 400:
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            images = page.evaluate("[...document.images].map(i => [i.naturalWidth, i.width, i.x + i.width])")
            assert len(images) == len(list(saved.glob("figures/*.png")))
            assert all(pixels > 0 and shown > 200 and right <= width for pixels, shown, right in images)
        assert page.title() == f"</title>{MARKUP}"
    assert [url for url in requests if not url.startswith("data:")] == [address] and errors == []


def test_earlier_results_are_replaced_only_on_request(study, tmp_path, quick_figures):
    folder = study.save(tmp_path / "results").parent
    (folder / "report.html").write_text("earlier")
    with pytest.raises(ca.InputError, match="exists already"):
        study.save(folder)
    assert (folder / "report.html").read_text() == "earlier"
    study.save(folder, overwrite=True)
    assert (folder / "report.html").read_bytes().startswith(b"<!DOCTYPE html>")

    (folder / "figures" / "edited by me.pdf").write_text("mine")
    with pytest.raises(ca.InputError, match="edited by me"):
        study.save(folder, overwrite=True)
    assert (folder / "figures" / "edited by me.pdf").exists()


@pytest.mark.parametrize("fault", [KeyboardInterrupt, OSError])
def test_a_save_that_fails_late_changes_nothing(study, tmp_path, quick_figures, monkeypatch, fault):
    study.save(tmp_path / "earlier")
    before = contents(tmp_path)

    def fail(*_, **__):
        raise fault

    monkeypatch.setattr(study_module, "write_report", fail)
    for name in "earlier", "new":
        with pytest.raises(fault):
            study.save(tmp_path / name, overwrite=True)
    assert contents(tmp_path) == before and [path.name for path in tmp_path.iterdir()] == ["earlier"]


def test_noise_without_a_clinical_table_is_reported_as_no_subtypes():
    X, _ = ca.simulate.matrix(60, 40, 1)
    model, before, figures = ca.ClusterATAC(2), X.copy(), plt.get_fignums()
    noise = ca.analyze(model, X, **QUICK)
    text = text_of(noise.show("summary", "survival", "clinical").html)
    assert "No evidence of subtypes" in text and "No subtypes are supported" in text
    assert "No clinical table was given" in text and "Kaplan" not in noise.methods
    assert "data:image/png" in noise._repr_html_() and plt.get_fignums() == figures
    assert X.equals(before) and not hasattr(model, "labels_")


def test_other_data_under_the_same_ids_are_classified_afresh(study, cohort):
    X, truth, _ = cohort
    swapped = X.iloc[::-1].set_axis(X.index)
    again = ca.analyze(study.model, swapped, **QUICK)
    assert adjusted_rand_score(truth.iloc[::-1], again.subtypes) == 1 and "fitted earlier, puts 90" in repr(again)


def test_several_omics_name_the_block_of_each_marker(cohort):
    X, truth, _ = cohort
    both = ca.analyze(ca.ClusterATAC(3), {"rna": X.iloc[:, :30], "protein": X.iloc[::-1, 30:]}, **QUICK)
    assert adjusted_rand_score(truth, both.subtypes[truth.index]) == 1
    assert np.allclose(both.tables["marker_values"].loc[X.index, f"{LONG} (protein)"], X[LONG])
    assert "data:image/png" in both.show("markers").html


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"embedding": "mds"}, "tsne, umap, pca"),
        ({"covariates": ["age"]}, "'age' is no Series"),
        ({"clinical": pd.DataFrame({"time": [5], "event": [1]}, ["nobody"])}, "no tumour ids in common"),
        ({"n_null": 3}, "at least 19"),
        ({"sources": {}}, "only to a model of mutations"),
    ],
)
def test_bad_arguments_are_refused_before_the_fit(cohort, monkeypatch, changes, message):
    monkeypatch.setattr(ca.ClusterATAC, "fit", lambda *_, **__: pytest.fail("fitted"))
    with pytest.raises(ca.InputError, match=message):
        ca.analyze(ca.ClusterATAC(3), cohort[0], **{"clinical": cohort[2], **changes})


def test_a_model_of_other_genes_than_tcga_needs_no_sources():
    M, _, sources = ca.simulate.mutations(40, 150, 2, n_sources=1, source_size=50)
    model = ca.CancerAlign(2).fit(M, sources=sources)
    alone = ca.analyze(model, M, **QUICK)
    assert "with no other cohort" in alone.methods and "Gao B" in alone.methods
    assert alone.tables["enriched_genes"]["gene"].iloc[0].startswith("DRIVER")
