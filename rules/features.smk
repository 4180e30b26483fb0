# Dense SIFT of a shard, where the disk budget allows it to be kept.
use rule job as descriptors with:
    input:
        reads("detections"),
    output:
        result("descriptors"),


# About a million descriptors of the training crops.
use rule job as sample with:
    input:
        reads("descriptors", "detections"),
    output:
        result("sample"),


# M words by k-means, and the index that finds the nearest.
use rule job as codebook with:
    input:
        reads("sample"),
    output:
        result("codebook"),


# The mean and covariance of HOG cells, for the LDAs.
use rule job as background with:
    input:
        reads("detections"),
    output:
        result("background"),


# The codes of a shard's crops: pooled LLC, counts of words, or HOG.
use rule job as codes with:
    input:
        reads("descriptors", "codebook", "detections"),
    output:
        result("codes"),
