# A pretrained detector as ONNX. It runs where the workflow does, since nodes are often offline.
use rule job as network with:
    output:
        result("network"),
    localrule: True


# The deformable part model, by latent SVM, on the given boxes or a network's.
use rule job as detector with:
    input:
        reads("detections"),
    output:
        result("detector"),


# The vehicles in a shard's frames.
use rule job as detections with:
    input:
        reads("detector", "network"),
    output:
        result("detections"),


# Their codes, for the accuracy from frame to label.
use rule job as detected_codes with:
    input:
        reads("detections", "codebook", "extractor"),
    output:
        result("detected_codes"),
