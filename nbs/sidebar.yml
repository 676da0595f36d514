website:
  sidebar:
    contents:
      - index.qmd
      - section: Tutorials
        contents: tutorials/*
      - section: Guide
        contents: guide/*
      - section: Reference
        contents:
          - {section: Core, contents: core/*}
          - {section: Files, contents: io/*}
          - {section: Preprocessing, contents: preprocess/*}
          - {section: Embedding, contents: embed/*}
          - {section: Clustering, contents: cluster/*}
          - {section: Models, contents: models/*}
          - {section: Survival, contents: survival/*}
          - {section: Markers, contents: markers/*}
          - {section: Validation, contents: validation/*}
          - {section: Plots, contents: plots/*}
          - {section: Report, contents: report/*}
          - {section: Command line, contents: cli/*}
