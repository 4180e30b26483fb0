# The make-and-model paper's recipe, and the sweep of its Tables I and II:
#
#   vmmr train DATASET --configfile examples/paper.yaml
#
# The native descriptors match VLFeat's. For VLFeat itself, add --set descriptors.engine=vlfeat.
# docs/method.md lists the values that the paper leaves open.

detector:
  clahe: true
  median: 3

preprocess:
  gamma: 1
  clahe: true
  median: 3

descriptors:
  step: 5
  sizes: [4, 6]
  root: false

codebook:
  sample: 1000000
  mirror: false

encoding:
  neighbors: 5
  search: kdtree
  ridge: 0.0001
  pyramid: [1x1, 2x2, 3x3]
  overlap: false

svm:
  loss: hinge
  negatives: false
  balance: 0

mlp:
  decay: 1

unknown:
  rule: paper
  t1: 0.87
  t2: 0.93

sweep:
  codebook.words: [1200, 3600]
  encoding.comparisons: [100, 500]
