# The same for a run with a network. neural.post-deploy.sh adds vmmr and its extra `neural`.
channels:
  - conda-forge
dependencies:
  - python=3.13  # the newest may have no wheels yet
  - pip
