# A pretrained network's files. It runs where the workflow does, since nodes are often offline.
use rule job as weights with:
    output:
        result("weights"),
    localrule: True


# That network, fine-tuned on the classes.
use rule job as tuning with:
    input:
        reads("weights", "detections"),
    output:
        result("tuning"),
    resources:
        mem_mb=memory_of,
        runtime=minutes_of,
        gpu=gpus_of,


# The telling regions, and a network for each.
use rule tuning as regions with:
    input:
        reads("weights", "tuning", "detections"),
    output:
        result("regions"),


# The networks and their pooling, as one ONNX graph.
use rule job as extractor with:
    input:
        reads("weights", "tuning", "regions", "detections"),
    output:
        result("extractor"),


# That graph's features of a shard.
use rule job as embeddings with:
    input:
        reads("extractor", "detections"),
    output:
        result("embeddings"),
