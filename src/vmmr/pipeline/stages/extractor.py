"""All that turns a crop into a network's features, as one ONNX graph."""

import numpy as np
import torch

from vmmr.data.demo import design, draw_crop
from vmmr.features.preprocess import WHOLE_VIEW
from vmmr.methods.coarse_to_fine import Views
from vmmr.methods.embedding import Extractor, view_pixels
from vmmr.neural.export import CHECKED, quantised, to_onnx
from vmmr.neural.pooling import Features, Pairs
from vmmr.pipeline.artifacts import read, write
from vmmr.pipeline.describing import map_crops
from vmmr.pipeline.networks import latest
from vmmr.pipeline.plan import Job
from vmmr.threads import in_order


def run(job: Job, threads: int) -> None:
    backbones, own = latest(job, threads=1), job.settings.backbone
    regions, real = job.inputs("regions"), job.step.attachment is not None
    views = read(regions[0], "views", Views).boxes if regions else WHOLE_VIEW[None]
    if real:
        samples = list(map_crops(job, lambda crop: view_pixels(crop, views, own.size), threads))
    else:
        drawn = (draw_crop(design(n), np.random.default_rng(n), width=256) for n in range(CHECKED))
        samples = [view_pixels(crop, views, own.size) for crop in drawn]

    @torch.no_grad()
    def patches(sample: np.ndarray) -> torch.Tensor:
        return backbones[0](torch.from_numpy(sample))[1]

    pooled = real and not job.inputs("tuning")
    components = job.settings.fusion.patches
    features = Features(
        backbones, Pairs(in_order(patches, samples, threads), components) if pooled else None
    )
    with torch.no_grad():
        lengths = np.array([len(each) for each in features(torch.from_numpy(samples[0]))])
    graph = to_onnx(features, samples[0].shape)
    narrow = quantised(graph, samples, real=real) if own.quantise else None
    graph, bits = (graph, 32) if narrow is None else (narrow, 8)
    write(job.output, extractor=Extractor(graph, own.size, views, lengths, bits))
