# Every setting of vmmr. docs/settings.md says how to change and sweep them.

# The run's folder in `results`. Empty: the settings file's or the dataset's name.
name: null

# The folder for runs and their cache.
results: results

# Seeds everything that is drawn at random.
seed: 0

# Run each setting with this many seeds.
repeats: 1

dataset:
  # A folder or an annotation file, whose layout is recognised. Empty: the demo set.
  path: null
  # Only these classes are vehicles, and not a dataset's persons or plates. Empty: all.
  classes: null
  # A file of rows to leave out: a run's suspects.csv, or a path on each line.
  exclude: null

# llc, exemplar_lda, bow, hog_forest, embedding, fused, cnn, coarse_to_fine.
method: llc

types:
  # A second dataset, labelled by type. Its classifier gives every vehicle a type.
  dataset: null
  # The types whose unknown vehicles are unknown_heavy.
  heavy: [bus, truck]

detector:
  # none, dpm, neural, or auto, which is dpm if the dataset has boxes.
  kind: auto
  # The least confidence of a vehicle. Empty: 0.25 for dpm, 0.7 for neural.
  threshold: null
  # The neural detector: a Hugging Face name, or a folder.
  network: facebook/detr-resnet-50
  # Equalise the frame's contrast locally, as the paper does.
  clahe: false
  # Side of the median filter on the frame: odd, or 0 for none.
  median: 0
  # Mirrored pairs, for each range of sizes. Empty: one for 180 boxes.
  components: null
  # Part filters of a component; 0 for root filters alone.
  parts: 8
  # The latent SVM's C.
  cost: 0.04
  # The smallest vehicle to search for, in pixels. Empty: learnt from the boxes.
  smallest: null
  # Frames are drawn for training until they have so many.
  boxes: 3000
  # Score the parts only where the root is promising.
  cascade: true

preprocess:
  # Crops are scaled to the area of a square of this side, aspect kept.
  size: 300
  # Grey levels are raised to this power. Below 1 brings out the shadows.
  gamma: 0.5
  # Equalise the contrast locally, as the paper does.
  clahe: false
  # Side of the median filter: odd, or 0 for none.
  median: 0

descriptors:
  # native, or vlfeat (needs cyvlfeat).
  engine: native
  # Pixels between descriptors.
  step: 5
  # Sides of a spatial bin, in pixels.
  sizes: [4, 6]
  # RootSIFT: the square root of the L1-normalised histogram.
  root: true
  # Patches with a lower mean gradient are left out (white is 1).
  contrast: 0.005

codebook:
  # The paper's M.
  words: 3600
  # Learn words in mirrored pairs, so that a vehicle and its mirror image share a code.
  mirror: true
  # Descriptors for k-means.
  sample: 1000000
  # Rounds of k-means.
  iterations: 16
  # A model.h5 whose codebook, frozen backbone and detector are kept, to add photos cheaply.
  reuse: null

encoding:
  # The paper's K.
  neighbors: 5
  # How the nearest words are found: cells, kdtree or exact.
  search: cells
  # How many words a descriptor is compared with at most; exact ignores it.
  comparisons: 256
  # Regularises the LLC weights.
  ridge: 0.02
  # Columns x rows of regions, for each level. The paper has [1x1, 2x2, 3x3].
  pyramid: [3x6]
  # Neighbouring regions fade into each other.
  overlap: true

hog:
  # Crops are squashed to a square of this side.
  size: 224
  # The side of a cell, in pixels.
  cell: 8

lda:
  # Windows across and down.
  windows: 4
  # So many cells a side are averaged into one; the paper's is 1.
  pool: 2
  # The side of a window, in those cells.
  window: 5
  # Each window is also tried so many cells away; the paper's is 0.
  shift: 1
  # Views that are found for a class; the paper has 5.
  views: 10
  # Is added to the diagonal of the covariance.
  ridge: 0.003
  # A class's score is the sum of its views', or as in the paper the best.
  vote: sum
  # A folder of any photos, for the mean and covariance. Empty: the training crops.
  background: null

forest:
  # For the method hog_forest.
  trees: 100

backbone:
  # A Hugging Face or timm name, alexnet, or a folder. Empty: facebook/dinov2-small; to tune, timm/resnet18.a1_in1k.
  name: null
  # Crops are squashed to a square of this side.
  size: 224
  # Use 8-bit weights, unless they change the features much.
  quantise: true

cnn:
  # Passes of fine-tuning. Empty: 10, and up to 25 for few photos.
  epochs: null
  # Its peak learning rate. Empty: 0.003 with batch norm, else 0.0001.
  rate: null
  # Up to this share of each side is cut off. The paper only flips: 0.
  jitter: 0.3

regions:
  # The most regions of coarse_to_fine, over all levels.
  count: 2

fusion:
  # The network's share in fused, the regions' in coarse_to_fine. Empty: cross-validated.
  weight: null
  # Components of the network's patches that fused pools; 0 for none.
  patches: 192

svm:
  # least_squares, or hinge (squared, as in LIBLINEAR).
  loss: least_squares
  # C. Empty: from 100 for a few photos down to 1.5 for very many.
  cost: null
  # Unknown examples and drawn clutter count against every class.
  negatives: true
  # Favours classes with few photos: 0 not at all. Empty: cross-validated.
  balance: null
  # Parts for cross-validation on the training rows.
  folds: 10
  # More training rows than this are streamed from disk, in at most 3 folds.
  gram_rows: 12000

mlp:
  # Hidden units of the paper's two MLPs.
  hidden: 32
  # Their weight decay.
  decay: 10.0

unknown:
  # The share of known vehicles that may be called unknown.
  turn_away: 0.05
  # How unknown vehicles are told: novelty, top_score, or paper (its Figure 7).
  rule: novelty
  # The paper's t1. Empty: tuned on training rows.
  t1: null
  # The paper's t2. Empty: tuned on training rows.
  t2: null

cache:
  # Descriptors that would take more disk than this are not stored.
  descriptors_gb: 5.0
  # Crops in one job of a per-photo stage, on average.
  shard_size: 512

# Dotted keys with lists of values, or a list of named settings.
sweep: null
