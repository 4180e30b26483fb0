# The jobs' environment under `--sdm conda`. vmmr.post-deploy.sh adds vmmr itself.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - pip
