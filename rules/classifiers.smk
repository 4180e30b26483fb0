# The method's classifier, and its scores of rows that it has not seen.
use rule job as scores with:
    input:
        reads("codes", "embeddings", "background", "tuning", "detections"),
    output:
        result("scores"),


# The two MLPs over those scores.
use rule job as mlps with:
    input:
        reads("scores"),
    output:
        result("mlps"),
    group:
        CONFIDENCE


# When to say unknown, and how sure to be.
use rule job as thresholds with:
    input:
        reads("scores", "mlps"),
    output:
        result("thresholds"),
    group:
        CONFIDENCE
