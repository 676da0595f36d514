"""CancerAlign.paper() run whole for KIRC and LGG, each against the other 23 cohorts.

    python -m benchmarks.published_alignment --cache DIR [--jobs N]

It takes about an hour on two cores, and resumes from DIR if interrupted. The subtypes at each K are written to
benchmarks/results/, where the tutorial on the cancerAlign paper reads them.
"""

import argparse
from pathlib import Path

import pandas as pd

import clusteralign as ca
from benchmarks.common import show
from benchmarks.mutations import burden_share, known_subtypes, recovery

RESULTS = Path(__file__).parent / "results"
TARGETS = ["KIRC", "LGG"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--cache", type=Path, required=True, help="a folder for the finished sources (up to 4 GB)")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    RESULTS.mkdir(exist_ok=True)
    cohorts = ca.datasets.tcga_mutations()
    for target in TARGETS:
        model = ca.CancerAlign.paper(cache=options.cache, n_jobs=options.jobs).fit(cohorts[target], sources=cohorts)
        model.candidates_.to_csv(RESULTS / f"published_{target}_subtypes.tsv", sep="\t")
        search = ca.logrank_best(model.candidates_, ca.datasets.tcga_survival(target))
        known = known_subtypes(cohorts)[target]
        more = {
            k: {"burden": burden_share(cohorts[target], labels), "ARI": recovery(known, [labels])}
            for k, labels in model.candidates_.items()
        }
        show(f"{target}: survival, burden and known subtypes at each K", search.table.join(pd.DataFrame(more).T))


if __name__ == "__main__":
    main()
