# The make-and-model paper's Tables III and IV, on your photos: its recipe beside its two neural
# rivals, and vmmr's other methods. It needs the extra `neural`.
#
#   vmmr train DATASET --configfile examples/compare.yaml
#
# The paper's network is AlexNet. For that, give both rivals `backbone.name: alexnet`.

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
  - {name: llc, method: llc}
  - {name: frozen ResNet-18, method: embedding, backbone.name: timm/resnet18.a1_in1k}
  - {name: cnn, method: cnn}
  - {name: coarse_to_fine, method: coarse_to_fine}
  - {name: embedding, method: embedding}
  - {name: fused, method: fused}
