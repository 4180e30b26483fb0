# The make-and-model paper's benchmark: CompCars' surveillance set, 281 models, on its own split.
#
#   vmmr train /path/to/sv_data --configfile examples/compcars.yaml
#
# The paper's Table III has 98.41% for its method, which is `accuracy_s2` in the first row of
# summary.csv. The second row is vmmr's defaults. The photos are crops, and no vehicle is unknown.

detector:
  kind: none

sweep:
  - name: the paper's recipe
    preprocess: {gamma: 1, clahe: true, median: 3}
    descriptors.root: false
    codebook.mirror: false
    encoding: {search: kdtree, comparisons: 100, ridge: 0.0001, pyramid: [1x1, 2x2, 3x3], overlap: false}
    svm: {loss: hinge, negatives: false, balance: 0}
    mlp.decay: 1
    unknown: {rule: paper, t1: 0.87, t2: 0.93}
  - name: defaults
