"""Derive clusteralign/bundled/genes.tsv.gz, which resolves feature ids, from HGNC's complete set.

python -m benchmarks.make_gene_table hgnc_complete_set.txt.gz
"""

import sys

import pandas as pd

from clusteralign.io.downloads import bundled

COLUMNS = {"symbol": "symbol", "entrez_id": "entrez", "ensembl_gene_id": "ensembl", "prev_symbol": "previous"}


def main(path: str) -> None:
    hgnc = pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False, na_values="")
    genes = hgnc[list(COLUMNS)].rename(columns=COLUMNS)
    # Pseudoautosomal genes, listed as "Xp22.33 and Yp11.2", go to X.
    genes["chromosome"] = hgnc["location"].str.replace("mitochondria", "M").str.extract(r"^(\d+|[XYM])")[0]
    packed = {"method": "gzip", "mtime": 0}
    genes.to_csv(bundled("genes.tsv.gz"), sep="\t", index=False, lineterminator="\n", compression=packed)


if __name__ == "__main__":
    main(sys.argv[1])
