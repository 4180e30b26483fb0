# The same for `descriptors.engine: vlfeat`. vlfeat.post-deploy.sh builds cyvlfeat in it.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - pip
  - vlfeat=0.9.21
  - c-compiler
