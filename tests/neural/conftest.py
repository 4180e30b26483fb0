import pytest

from tests.project import Project


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """A folder for each kind of backbone, with random weights."""
    import timm
    import torch
    import torchvision
    import transformers

    folder = tmp_path_factory.mktemp("backbones")
    torch.manual_seed(0)
    for name in ("test_resnet", "test_vit"):
        timm.models.save_for_hf(timm.create_model(name), folder / name, safe_serialization=True)
    small = {"hidden_size": 48, "num_hidden_layers": 2, "num_attention_heads": 2}
    transformers.Dinov2Model(transformers.Dinov2Config(**small)).save_pretrained(folder / "dino")
    stages = transformers.ResNetConfig(embedding_size=8, hidden_sizes=[16, 32], depths=[1, 1])
    transformers.ResNetModel(stages).save_pretrained(folder / "resnet")
    (folder / "alexnet").mkdir()
    torch.save(torchvision.models.alexnet().state_dict(), folder / "alexnet" / "alexnet-owt.pth")
    return folder


@pytest.fixture(scope="session")
def fused(tiny, tmp_path_factory):
    """A project after a run of `fused` on a tiny network. Tests only read it."""
    project = Project.drawn(tmp_path_factory.mktemp("fused"))
    with (project.folder / "small.yaml").open("a") as file:
        file.write(f"method: fused\nbackbone: {{name: {tiny / 'dino'}, size: 112}}\n")
        file.write("detector: {kind: none}\nfusion: {patches: 24}\n")
    project.first = project.train()
    return project
