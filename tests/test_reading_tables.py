"""What all readers share: dialects, damaged files, limits, and tables that we write."""

import bz2
import csv
import gzip
import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

import clusteralign as ca
from clusteralign.core import limits
from clusteralign.io import files
from clusteralign.io.tables import read_table
from clusteralign.io.writing import write_table

pytestmark = pytest.mark.filterwarnings("error::clusteralign.InputWarning")

MATRIX = [
    ["gene", "007", "008", "Zoë"],
    ["TP53", 1.5, -2.25, 1200.5],
    ["KRAS", 0.125, None, 3],
    ["EGFR", 10, 0, 0.5],
    ["MYC", 7.75, 8, 9],
]
MAF = [
    ["Hugo_Symbol", "Variant_Classification", "Tumor_Sample_Barcode", "VAF", "Center"],
    ["TP53", "Missense_Mutation", "007", 0.25, "Zürich"],
    ["KRAS", "Nonsense_Mutation", "007", None, "St Jude"],
    ["TTN", "Silent", "008", 0.5, "Zürich"],
    ["KRAS", "Missense_Mutation", "009", 0.125, "Zürich"],
]
CLINICAL = [
    ["patient_id", "OS_DAYS", "OS_STATUS", "age", "site"],
    ["007", 1200.5, "1:DECEASED", 61, "Zürich"],
    ["008", 0, "0:LIVING", None, "St Jude"],
    ["009", None, "0:LIVING", 45.5, "Zürich"],
    ["010", 2000, "1:DECEASED", 70, None],
]
EXPECTED = {
    "matrix": pd.DataFrame([row[1:] for row in MATRIX[1:]], [row[0] for row in MATRIX[1:]], MATRIX[0][1:], "float32").T,
    "maf": pd.DataFrame({"KRAS": [True, False, True], "TP53": [True, False, False]}, ["007", "008", "009"]),
    "clinical": pd.DataFrame(
        {
            "time": [1200.5, 0, np.nan, 2000],
            "event": [1.0, 0, 0, 1],
            "age": [61, np.nan, 45.5, 70],
            "site": ["Zürich", "St Jude", "Zürich", np.nan],
        },
        ["007", "008", "009", "010"],
    ),
}
READERS = {
    "matrix": (ca.read_matrix, MATRIX),
    "maf": (ca.read_mutations, MAF),
    "clinical": (ca.read_clinical, CLINICAL),
}


def as_text(rows, sep="\t", decimal=".", missing="NA", end="\n", quoting=csv.QUOTE_MINIMAL):
    def cell(value):
        return missing if value is None else value if isinstance(value, str) else str(value).replace(".", decimal)

    text = io.StringIO()
    csv.writer(text, delimiter=sep, lineterminator=end, quoting=quoting).writerows([map(cell, row) for row in rows])
    return text.getvalue()


def as_workbook(*sheets):
    book, file = Workbook(), io.BytesIO()
    for i, rows in enumerate(sheets):
        sheet = book.create_sheet() if i else book.active
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def as_zip(content):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("table.tsv", content)
    return file.getvalue()


def as_parquet(rows):
    return pd.DataFrame(rows[1:], columns=rows[0]).to_parquet()


MISSING = ["", "--", "'--", "#N/A", "-Inf", "NaN", "[Not Available]", "[Not Applicable]", "[Unknown]", "[Discrepancy]"]
FORMS = {
    "tab": as_text,
    "comma": lambda rows: as_text(rows, ","),
    "semicolon": lambda rows: as_text(rows, ";"),
    "decimal commas": lambda rows: as_text(rows, ";", ","),
    "decimal commas and tabs": lambda rows: as_text(rows, "\t", ","),
    "decimal commas in quotes": lambda rows: as_text(rows, ",", ","),
    "space": lambda rows: as_text(rows, " "),
    "aligned": lambda rows: as_text(rows, " ").replace("5 ", "5    ").replace("7 ", "7  "),
    "space after commas": lambda rows: as_text(rows, ",").replace(",", ", "),
    "gzip": lambda rows: gzip.compress(as_text(rows).encode()),
    "bzip2": lambda rows: bz2.compress(as_text(rows).encode()),
    "zip": lambda rows: as_zip(as_text(rows)),
    "xlsx": as_workbook,
    "xlsx with a title and a margin": lambda rows: as_workbook([["Table S1"], [], *([None, *row] for row in rows)]),
    "xlsx after a legend": lambda rows: as_workbook([["Legend"], ["See the next sheet."]], rows),
    "parquet": as_parquet,
    "BOM": lambda rows: as_text(rows).encode("utf-8-sig"),
    "CRLF": lambda rows: as_text(rows, end="\r\n"),
    "CR": lambda rows: as_text(rows, end="\r"),
    "Latin-1": lambda rows: as_text(rows).encode("latin-1"),
    "UTF-16": lambda rows: as_text(rows, end="\r\n").encode("utf-16"),
    "UTF-16, big end first": lambda rows: ("\ufeff" + as_text(rows)).encode("utf-16-be"),
    "decomposed accents": lambda rows: as_text(rows).replace("ü", "u\u0308").replace("ë", "e\u0308"),
    "quoted": lambda rows: as_text(rows, ",", quoting=csv.QUOTE_ALL),
    "comments": lambda rows: "#version 2.4\n# made by a pipeline, in 2020\n" + as_text(rows),
    "title": lambda rows: "Table S1, the cohort\n\n" + as_text(rows, ","),
    "padded title": lambda rows: as_text([["Table S1"] + [""] * (len(rows[0]) - 1), *rows], ";"),
    "header starts with #": lambda rows: "#" + as_text(rows),
    "comments, then a header with #": lambda rows: "## source: pipeline\n#" + as_text(rows),
    "R row numbers": lambda rows: as_text([rows[0], *([str(i), *row] for i, row in enumerate(rows[1:], 1))], " "),
    "pandas row numbers": lambda rows: as_text([["", *rows[0]], *([i, *row] for i, row in enumerate(rows[1:]))], ","),
    "blank rows": lambda rows: as_text([[], rows[0], [], *rows[1:3], [""] * len(rows[0]), *rows[3:], [], []]),
    "no last line end": lambda rows: as_text(rows).rstrip("\n"),
    "trailing separators": lambda rows: as_text([[*row, ""] for row in rows]),
    "joined with cat": lambda rows: as_text([*rows[:3], rows[0], *rows[3:]]),
    **{f"missing as {word!r}": lambda rows, word=word: as_text(rows, missing=word) for word in MISSING},
}


@pytest.mark.parametrize("kind", READERS)
@pytest.mark.parametrize("form", FORMS)
def test_a_table_saved_another_way_gives_the_same_frame(write, kind, form):
    read, rows = READERS[kind]
    pd.testing.assert_frame_equal(read(write(FORMS[form](rows))), EXPECTED[kind], check_names=False)


@pytest.mark.parametrize("kind", ["matrix", "clinical"])
def test_a_header_from_r_is_one_field_short(write, kind):
    read, rows = READERS[kind]
    found = read(write(as_text([rows[0][1:], *rows[1:]], quoting=csv.QUOTE_ALL)))
    pd.testing.assert_frame_equal(found, EXPECTED[kind], check_names=False)


@pytest.mark.parametrize("kind", ["maf", "clinical"])
@pytest.mark.parametrize("case", [str.upper, str.lower])
def test_column_names_in_any_case(write, kind, case):
    read, rows = READERS[kind]
    found = read(write(as_text([list(map(case, rows[0])), *rows[1:]])))
    pd.testing.assert_frame_equal(found.set_axis(EXPECTED[kind].columns, axis=1), EXPECTED[kind], check_names=False)


@pytest.mark.parametrize("sep", "\t,")
@pytest.mark.parametrize(
    "notes", [('"open', "b", "c", 'shut"'), ('5" mass', "b", '2" mass', "d"), ('"', "b", "c", "d")]
)
def test_a_stray_quote_swallows_no_row(write, sep, notes):
    lines = [sep.join(["id", "note", "age"]), *(sep.join([f"P{i}", note, "60"]) for i, note in enumerate(notes))]
    assert read_table(write("\n".join(lines)))["note"].tolist() == list(notes)


def test_utf_8_is_never_taken_for_latin_1(write):
    assert read_table(write("id;note\n000;w.éXz"))["note"].item() == "w.éXz"


# A cell with both a line break and a separator can look like two rows with a stray quote each, and is read as that.
WORDS = (st.text('aXé ,;\t".0-', max_size=8) | st.text('aXé"\n.0-', max_size=8)).map(lambda inner: f"w{inner}z")
NUMBERS = st.none() | st.integers(-(10**6), 10**6) | st.floats(-1e6, 1e6).map(lambda x: round(x, 2))


@st.composite
def tables(draw):
    n_rows, kinds = draw(st.integers(1, 8)), draw(st.lists(st.sampled_from([WORDS, NUMBERS]), min_size=1, max_size=4))
    columns = {f"column {i}": draw(st.lists(kind, min_size=n_rows, max_size=n_rows)) for i, kind in enumerate(kinds)}
    return {"id": [f"{i:03d}" for i in range(n_rows)], **columns}


@settings(max_examples=100)
@given(
    tables(),
    st.sampled_from([("\t", "."), (",", "."), (";", ","), (";", "."), ("\t", ","), (" ", ".")]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "latin-1"]),
    st.sampled_from([bytes, gzip.compress]),
    st.sampled_from(["NA", "--", "[Not Available]"]),
)
def test_a_random_table_in_a_random_dialect_comes_back(
    tmp_path_factory, table, marks, end, quoting, encoding, pack, missing
):
    path, rows = tmp_path_factory.getbasetemp() / "random.txt", [list(table), *zip(*table.values(), strict=True)]
    quoting = csv.QUOTE_ALL if marks[0] == " " else quoting  # as R does; a bare tab would be the better separator
    path.write_bytes(pack(as_text(rows, *marks, missing, end, quoting).encode(encoding)))
    found = read_table(path)
    assert found.astype(object).where(found.notna(), None).to_dict("list") == table


@pytest.mark.parametrize("form", ["tab", "quoted", "CRLF", "CR", "UTF-16", "gzip", "decimal commas", "space"])
def test_blocks_may_end_anywhere(write, monkeypatch, form):
    values = np.random.default_rng(0).normal(size=(300, 4)).round(3)
    rows = [["gene", *"abcd"], *([f"gène {i}", *row] for i, row in enumerate(values.tolist()))]
    monkeypatch.setattr(files, "BLOCK_BYTES", 257)
    X = ca.read_matrix(write(FORMS[form](rows)))
    assert X.columns.tolist() == [row[0] for row in rows[1:]]
    np.testing.assert_array_equal(X, values.T.astype(np.float32))


@pytest.mark.parametrize("kind", READERS)
@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda rows: gzip.compress(as_text(rows).encode())[:-12], "truncated"),
        (lambda rows: as_workbook(rows)[:-200], "damaged"),
        (lambda rows: as_parquet(rows)[:-20], "damaged"),
        (lambda rows: as_text([*rows[:-1], rows[-1][:2]]), "truncated"),
        (lambda rows: "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n", "Git LFS pointer"),
        (lambda rows: "<!DOCTYPE html>\n<html><body>404 Not Found</body></html>", "HTML"),
        (lambda rows: '{"message": "internal server error"}', "JSON"),
        (lambda rows: "# padding\n" * 200 + as_text(rows) + "\0" * 50, "zero bytes"),
        (lambda rows: "", "is empty"),
        (lambda rows: as_text(rows[:1]), "no rows|no variants"),
    ],
)
def test_a_damaged_file_is_named_as_such(write, kind, damage, cause):
    read, rows = READERS[kind]
    with pytest.raises(ca.InputError, match=f"download.tsv.*({cause})"):
        read(write(damage(rows), "download.tsv"))


@pytest.mark.parametrize("kind", READERS)
def test_a_path_that_is_no_file(tmp_path, kind):
    for path, cause in (tmp_path / "absent", "does not exist"), (tmp_path, tmp_path.name), (3, "path of a file"):
        with pytest.raises(ca.InputError, match=cause):
            READERS[kind][0](path)


@pytest.mark.parametrize("kind", READERS)
@pytest.mark.parametrize(
    ("limit", "form", "cause"),
    [
        ("MAX_CELLS", "tab", "cells; the limit is 10"),
        ("MAX_CELLS", "parquet", "cells; the limit is 10"),
        ("MAX_LINE_BYTES", "tab", "has a line of more than"),
        ("MAX_TEXT_BYTES", "gzip", "unpacks to"),
        ("MAX_TEXT_BYTES", "zip", "unpacks to"),
        ("MAX_WORKBOOK_BYTES", "xlsx", "unpacks to"),
    ],
)
def test_input_beyond_a_limit_is_refused(write, monkeypatch, kind, limit, form, cause):
    read, rows = READERS[kind]
    monkeypatch.setattr(limits, limit, 10)
    with pytest.raises(ca.InputError, match=cause):
        read(write(FORMS[form](rows)))


def test_the_limits_are_well_above_the_largest_matrix():
    cells = 4000 * 1_000_000
    assert min(limits.MAX_CELLS / cells, limits.MAX_TEXT_BYTES / (10 * cells), limits.MAX_LINE_BYTES / 10**7) > 10


def test_a_read_that_would_not_fit_stops_at_the_first_block_and_names_the_store(write, monkeypatch, tmp_path):
    lines = ["gene | a | b | c", *(f"g{i} | 1 | 2 | 3" for i in range(20_000))]
    monkeypatch.setattr(files, "BLOCK_BYTES", 2**15)
    monkeypatch.setattr(limits, "free_memory", lambda: 100_000)
    with pytest.raises(ca.InputError, match=r"needs about 0\.[23] MB of memory.*store="):
        ca.read_matrix(write("\n".join([*lines, "a late fault"])))
    assert ca.read_matrix(write("\n".join(lines)), store=tmp_path / "store").shape == (3, 20_000)


@pytest.mark.parametrize("name", ["out.tsv", "out.csv"])
def test_nothing_written_is_a_formula_and_it_reads_back(tmp_path, name):
    ids = ["=1+1", "+A1", "-A1", "@SUM(A1)", "007"]
    write_table(pd.DataFrame({"=name": ids, "value": -1.5}, pd.Index(ids, name="id")), tmp_path / name)
    with (tmp_path / name).open(newline="") as file:
        cells = [cell for row in csv.reader(file, delimiter="," if "csv" in name else "\t") for cell in row]
    assert {cell for cell in cells if cell[0] in "=+-@"} == {"-1.5"}
    assert read_table(tmp_path / name).to_dict("list") == {"id": ids, "=name": ids, "value": [-1.5] * 5}
