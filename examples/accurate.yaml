# The most accurate settings that need no network: four times the descriptors, and more words.
#
#   vmmr train DATASET --configfile examples/accurate.yaml
#
# For vehicles from any side, `--set method=fused` gains far more, and needs the extra `neural`.
# docs/figures.md has the accuracy and time of both.

descriptors:
  step: 3
  sizes: [3, 4, 6]

codebook:
  words: 8192

encoding:
  comparisons: 512
