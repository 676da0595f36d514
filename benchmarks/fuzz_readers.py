"""Damage small files at random, and check that every reader ends in a result or in the package's own error.

    python -m benchmarks.fuzz_readers --minutes 10 --seed 0

Case n depends only on the seed and n, so `--case n` repeats a failure with its traceback.
"""

import argparse
import gzip
import io
import random
import re
import sys
import time
import traceback
import warnings
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import clusteralign as ca
from benchmarks.common import show
from clusteralign.io import files
from clusteralign.io.tables import read_table

A, B, C = "TCGA-A2-A0CX-01A", "TCGA-A2-A0CX-11A", "TCGA-EE-A29A-06A"
SEEDS = {
    ca.read_matrix: [
        f"gene|{A}|{B}|{C}\nN_unmapped|9|8|7\nTP53|1.5|NA|-2e3\nKRAS|0|3|4.25\n1-Mar|1|2|3",
        "#1.3\n2|2|1|1\nid|note|a|b\ndose|na|5|6\nf1|x|1|2\nf2|y|3|4",
        "#chr|start|end|a|b\nchr1|1000|2000|1|2\nchrX|3000|4000|3|4",
        "Hugo_Symbol|Entrez_Gene_Id|S1|S2\nTP53|7157|1|2\n|3845|3|4",
        "TP53|KRAS|MYC\n007|1|2|3\n008|4|5|6",
    ],
    ca.read_mutations: [
        f"#sequenced_samples: {A} {C} X\nHugo_Symbol|Entrez_Gene_Id|Variant_Classification|Tumor_Sample_Barcode"
        f"|Mutation_Status\nTP53|7157|Missense_Mutation|{A}|Somatic\nMLL2|8085|Silent|{C}|\nKRAS|0|Odd|{B}|Germline",
        "icgc_donor_id|icgc_sample_id|consequence_type|gene_affected\nD1|S1|stop_gained|ENSG00000141510\nD1|S2|intron|",
        "sample|gene|panel\nA|TP53|v1\nB|TP53|v2\nB|KRAS|v2",
        f"{A}|7157\n{A}|3845\n{C}|7157",
        "sample|TP53|KRAS|1-Mar\nA|1|0|NA\nB|0|2|1",
    ],
    ca.read_clinical: [
        "#Patient|Status\nPATIENT_ID|SAMPLE_ID|OS_STATUS|OS_MONTHS|AGE\nA|A1|1:DECEASED|48.5|>89\nB|B1|0:LIVING|24|60",
        "case_submitter_id|vital_status|days_to_death|days_to_last_follow_up|stage\nA|Dead|900|'--|I\n"
        "A|Dead|900|'--|II\nB|Alive|'--|700|I",
        f"sample|OS|OS.time|OS.unit|PFI|PFI.time|vital_status\n{A}|1|900|days|0|5|Dead\n{B}|1|900|days|0|5|Dead",
        "time|event|age\n007|900|1|61\n008|500|0|NA",
    ],
}
CELLS = [
    "NA", "--", "-Inf", "inf", "1e999", "-1", "0", "1", "2", "007", "1,5", "1.234", "1.234,5", ">89", "2020-01-01",
    "=A1", "'=A1", "#", "#x", "!", "?", ".", "TRUE", "Dead", "total", "sample", "gene", "time", "event", "OS",
    "patient_id", "sample_ids", "sample_type", "Entrez_Gene_Id", "column_1", "start", "age#2", "²", "٣", "ǅ", "", " ",
    '"', '""', '"a', 'b"', '"a\nb"', "\0", "\r", "\x1e", "\x1f", "\x85", "\ufeff", "9" * 500, "a|b", A, B,
]  # fmt: skip
OPTIONS = {
    ca.read_matrix: {
        "samples_in": ["rows", "columns"], "id_column": ["none", "gene"], "ignore": ["a"], "all_samples": [True],
    },
    ca.read_mutations: {
        "keep": ["all", ["Silent"]], "samples": [["A", C]], "panels": [["TP53", "KRAS"]], "gene_column": ["sample"],
    },
    ca.read_clinical: {
        "endpoint": ["PFI", "none"], "time": ["time", "OS.time"], "event": ["OS", "event"], "event_values": [1],
        "unit": ["years"], "id_column": ["sample"],
    },
    read_table: {"decimal": [","], "columns": [["sample"]]},
}  # fmt: skip
COMMON = {"sep": ["\t", ",", " "], "header_line": [0, 1, 2, 9]}
SLOW_SECONDS = 5


def edit_cells(rows: list[list[str]], rng: random.Random) -> list[list[str]]:
    i = rng.randrange(len(rows))
    j = rng.randrange(len(rows[i]) + 1)
    match rng.randrange(9):
        case 0:
            return rows[:i] + rows[i + 1 :] or [[]]
        case 1:
            return [*rows[:i], list(rng.choice(rows)), *rows[i:]]
        case 2:
            return [row[:j] + row[j + 1 :] for row in rows]
        case 3:
            return [row + row[j : j + 1] for row in rows]
        case 4:
            word = rng.choice(CELLS)
            return [*rows[: i + 1], *([*row[:j], word, *row[j + 1 :]] for row in rows[i + 1 :])]
        case 5:
            return [[rng.choice(CELLS), *row] for row in rows]
    j = min(j, len(rows[i]) - 1)
    rows[i][j : j + (rng.random() < 0.9)] = [rng.choice(CELLS)]
    return rows


def edit_bytes(data: bytes, rng: random.Random) -> bytes:
    at = rng.randrange(len(data) + 1)
    return data[:at] + rng.choice([b"", rng.randbytes(1) + data[at + 1 :], data[at + rng.randrange(9) :], data])


def as_bytes(rows: list[list[str]], rng: random.Random) -> bytes:
    form, file = rng.random(), io.BytesIO()
    if form < 0.06:
        frame = pd.DataFrame([[re.sub(r"[\0-\x1f]", "", cell) for cell in row] for row in rows])
        if form < 0.03:
            frame.to_excel(file, header=False, index=False)
        else:
            frame[1:].set_axis([f"{name}{' ' * i}" for i, name in enumerate(frame.iloc[0])], axis=1).to_parquet(file)
        return file.getvalue()
    sep, quote = rng.choice("\t\t,; "), rng.choice(["", "", '"'])
    text = rng.choice(["\n", "\n", "\r\n"]).join(sep.join(quote + cell + quote for cell in row) for row in rows)
    data = text.encode(rng.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16", "latin-1"]), "replace")
    return gzip.compress(data, mtime=0) if form > 0.9 else data


def run_case(seed: int, number: int, path: Path) -> str:
    """'result' or 'refused'. Anything else is raised."""
    rng = random.Random(f"{seed} {number}")
    reader = rng.choice(list(SEEDS))
    rows = [line.split("|") for line in rng.choice(SEEDS[reader]).split("\n")]
    for _ in range(rng.choice([1, 1, 1, 2, 2, 5])):
        rows = edit_cells(rows, rng)
    data = as_bytes(rows, rng)
    for _ in range(rng.choice([0, 0, 0, 0, 0, 1, 3])):
        data = edit_bytes(data, rng)
    path.write_bytes(data)
    reader = rng.choice(list(OPTIONS)) if rng.random() < 0.2 else reader
    options = {name: rng.choice(values) for name, values in (OPTIONS[reader] | COMMON).items() if rng.random() < 0.04}
    files.BLOCK_BYTES = rng.choice([2**21, 2**21, 64])
    with warnings.catch_warnings():
        warnings.simplefilter("error")  # a library's warning is a failure too
        warnings.simplefilter("ignore", ca.InputWarning)
        try:
            frame = reader(path, **options)
        except ca.InputError:
            return "refused"
    assert frame.index.is_unique and frame.columns.is_unique and frame.index.notna().all() and len(ca.intake(frame))
    return "result"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--case", type=int)
    options = parser.parse_args()
    outcomes, failures, end = Counter[str](), {}, time.monotonic() + 60 * options.minutes
    with TemporaryDirectory() as folder:
        path = Path(folder, "input")
        if options.case is not None:
            try:
                sys.exit(print(run_case(options.seed, options.case, path)))
            finally:
                print(path.read_bytes()[:2000])
        while time.monotonic() < end:
            number, start = outcomes.total(), time.process_time()
            try:
                outcome = run_case(options.seed, number, path)
                assert time.process_time() - start < SLOW_SECONDS, "too slow"
            except Exception as error:
                ours = [at for at in traceback.extract_tb(error.__traceback__) if "site-packages" not in at.filename]
                failures.setdefault(
                    f"{Path(ours[-1].filename).name}:{ours[-1].lineno}", f"case {number}: {error!r:.150}"
                )
                outcome = "failed"
            outcomes[outcome] += 1
    show(
        f"Seed {options.seed}",
        pd.DataFrame([outcomes], ["cases"], ["result", "refused", "failed"]).fillna(0).astype(int).astype(str),
    )
    for place, failure in failures.items():
        print(place, failure)
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
