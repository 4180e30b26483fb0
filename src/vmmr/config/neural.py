"""The settings of the methods that use a pretrained network."""

from vmmr.config.fields import Section, setting

FROZEN, TUNED = "facebook/dinov2-small", "timm/resnet18.a1_in1k"


class Backbone(Section):
    name: str | None = setting(
        None,
        f"A Hugging Face or timm name, alexnet, or a folder. Empty: {FROZEN}; to tune, {TUNED}.",
    )
    size: int = setting(224, "Crops are squashed to a square of this side.", ge=64, le=1024)
    quantise: bool = setting(True, "Use 8-bit weights, unless they change the features much.")


class Cnn(Section):
    epochs: int | None = setting(
        None, "Passes of fine-tuning. Empty: 10, and up to 25 for few photos.", ge=1, le=1000
    )
    rate: float | None = setting(
        None, "Its peak learning rate. Empty: 0.003 with batch norm, else 0.0001.", gt=0, le=1
    )
    jitter: float = setting(
        0.3, "Up to this share of each side is cut off. The paper only flips: 0.", ge=0, le=0.8
    )


class Regions(Section):
    count: int = setting(2, "The most regions of coarse_to_fine, over all levels.", ge=0, le=8)


class Fusion(Section):
    weight: float | None = setting(
        None,
        "The network's share in fused, the regions' in coarse_to_fine. Empty: cross-validated.",
        ge=0,
        le=1,
    )
    patches: int = setting(
        192, "Components of the network's patches that fused pools; 0 for none.", ge=0, le=512
    )
