# The jobs' environment under `--sdm conda`. install-vmmr.sh adds vmmr and its libraries.
channels:
  - conda-forge
dependencies:
  - python=3.13  # the newest may have no wheels yet
  - pip
