"""The steps from a pretrained network to the ONNX graph that gives a crop's features."""

import functools

from vmmr.config.settings import Settings
from vmmr.extras import NEURAL, require
from vmmr.pipeline import needs
from vmmr.pipeline.crop_lists import CropList, CropLists
from vmmr.pipeline.keys import digest, folder_digest
from vmmr.pipeline.steps import Steps

_SAMPLED = 96  # crops that give the patches' components, and the ranges of 8-bit values


class ExtractorPlanner:
    """For one dataset."""

    def __init__(self, steps: Steps, lists: CropLists) -> None:
        self._steps, self._lists = steps, lists
        self._lessons = functools.cache(self._attach_lessons)
        self._folder_digest = functools.cache(folder_digest)

    def plan(self, settings: Settings) -> dict[str, str]:
        """The keys of the `extractor`, and of the `tuning` and the `regions` if it has them."""
        require("neural", f"The method {settings.method}", *NEURAL)
        add, name = self._steps.add, str(settings.backbone.name)
        content, task = self._folder_digest(name), f"Fetching {name}"
        weights = add("weights", settings, content, {}, None, task, needs.FOR_NETWORK)
        inputs, keys = {"weights": [weights]}, {}
        stages = ["tuning"] * settings.tunes + ["regions"] * settings.reads("regions.count")
        for stage in stages:
            crops, lessons, labelled = self._lessons()
            task = f"Fine-tuning {name} on {crops.count} crops"
            task += "' telling regions" if stage == "regions" else ""
            asked = needs.for_tuning(settings, crops.count, crops.pixels, stage)
            keys[stage] = add(
                stage, settings, [inputs, labelled], inputs | crops.inputs, lessons, task, asked
            )
            inputs = inputs | {stage: [keys[stage]]}

        # What learns nothing from the photos is not made again when some are added.
        learns = settings.tunes or (settings.reads("fusion.patches") and settings.fusion.patches)
        sample = self._lists.sampled(_SAMPLED, settings.seed) if learns else None
        keys["extractor"] = add(
            "extractor",
            settings,
            [inputs, sample and sample.content],
            inputs | (sample.inputs if sample else {}),
            sample.attachment if sample else None,
            f"Turning {name} into ONNX",
            needs.FOR_EXTRACTOR,
        )
        return keys

    def _attach_lessons(self) -> tuple[CropList, str, str]:
        """The training crops, the attachment with their labels, and a digest without paths."""
        training = self._lists.training
        crops = self._lists.of(training)
        labels = {"labels": [c.label for c in training], "groups": [c.group for c in training]}
        attachment = self._steps.attach(labels | {"crops": crops.attachment})
        return crops, attachment, digest(crops.content, labels)
