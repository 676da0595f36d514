"""`python -m clusteralign` is the command line. This file is written by hand."""

from .cli.commands import main

if __name__ == "__main__":
    main(prog_name="clusteralign")
