# For a small processor or many cameras: a quarter of the descriptors, and a shorter search.
#
#   vmmr train DATASET --configfile examples/fast.yaml
#
# docs/figures.md has its accuracy and time beside the defaults' and a frozen ResNet-18's.

preprocess:
  size: 160

descriptors:
  step: 4
  sizes: [4]

codebook:
  words: 2000
  sample: 400000

encoding:
  neighbors: 3
  comparisons: 96
