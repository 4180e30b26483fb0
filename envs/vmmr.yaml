# The jobs' environment under `--sdm conda`. vmmr.post-deploy.sh adds vmmr itself.
channels:
  - conda-forge
dependencies:
  - python=3.13  # the newest may have no wheels yet
  - pip
