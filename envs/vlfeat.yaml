# The same for `descriptors.engine: vlfeat`. install-cyvlfeat.sh builds cyvlfeat in it.
channels:
  - conda-forge
dependencies:
  - python=3.13  # the newest may have no wheels yet
  - pip
  - vlfeat=0.9.21
  - c-compiler
