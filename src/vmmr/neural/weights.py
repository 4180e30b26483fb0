"""A pretrained network's files, from a folder, the Hugging Face hub, timm or torchvision."""

from pathlib import Path

from vmmr.errors import SettingsError

ALEXNET = "alexnet*.pth"  # as torchvision names its file
_DESCRIBING = ["config.json", "preprocessor_config.json"]
_WEIGHTS = ("model*.safetensors*", "pytorch_model*.bin*", "*.safetensors", "*.pth")


def files_in(folder: Path) -> list[Path]:
    """Those that make the network. Of weights in several formats, one is enough."""
    weights = next((found for each in _WEIGHTS if (found := sorted(folder.glob(each)))), [])
    if not weights:
        raise SettingsError(
            f"backbone.name is {folder}, which has no weights. It needs config.json and "
            "model.safetensors, or torchvision's file of AlexNet."
        )
    return [folder / name for name in _DESCRIBING if (folder / name).is_file()] + weights


def files_of(name: str) -> list[Path]:
    """Downloads them, unless `name` is a folder."""
    if Path(name).is_dir():
        return files_in(Path(name))
    try:
        return [_alexnet()] if name.lower() == "alexnet" else files_in(_from_hub(name))
    except (OSError, ValueError, RuntimeError) as error:
        raise SettingsError(
            f"backbone.name is {name}, which is no folder and cannot be downloaded. Check the name "
            f"and the connection, or give a folder.\n  {str(error).splitlines()[0]}"
        ) from None


def _alexnet() -> Path:
    import torch
    from torchvision.models import AlexNet_Weights

    weights = AlexNet_Weights.DEFAULT
    weights.get_state_dict(progress=False, check_hash=True)
    return Path(torch.hub.get_dir(), "checkpoints", Path(weights.url).name)


def _from_hub(name: str) -> Path:
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils import disable_progress_bars

    if "/" not in name:
        import timm

        name = getattr(timm.models.get_pretrained_cfg(name), "hf_hub_id", None) or name
    disable_progress_bars()
    for pattern in _WEIGHTS:
        folder = Path(snapshot_download(name, allow_patterns=[*_DESCRIBING, pattern]))
        if any(folder.glob(pattern)):
            break
    return folder
