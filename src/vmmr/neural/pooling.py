"""From a backbone's outputs to the features that the SVMs are given."""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from vmmr.neural.backbone import Backbone

# By cross-validation on the training rows of cars49:
_WHITENING = 0.25  # a component is divided by this power of its variance
_CENTRED = 0.25  # the power of the sine that fades patches towards the edges
_SUMMARY = 0.5  # the summary's length beside that of the pairs


class Pairs(nn.Module):
    """Second-order pooling: the sum over all patches of the product of each two components.

    The product of two crops' features is then the sum of the squared cosines of all their
    patches, so a lamp is compared with a lamp wherever it lies. A patch counts the less the more
    patches of its crop are like it, or sky and road would outvote a badge (Lin and others, 2018).
    """

    def __init__(self, samples: Iterable[Tensor], components: int) -> None:
        """Learns the principal components of (1, rows, columns, c) `samples` of patches."""
        super().__init__()
        sums = products = torch.zeros((), dtype=torch.float64)
        count = 0
        for sample in samples:
            patches = sample.flatten(0, 2).double()
            sums, products = sums + patches.sum(dim=0), products + patches.T @ patches
            count += len(patches)
        mean = sums / count
        variances, axes = torch.linalg.eigh(products / count - torch.outer(mean, mean))
        axes = (axes / variances.clamp(min=1e-6 * variances[-1] + 1e-12) ** _WHITENING).float()
        self.mean, self.axes = mean.float(), axes[:, -components:].contiguous()
        rows, columns = (
            torch.sin(torch.pi * (torch.arange(n) + 0.5) / n) for n in sample.shape[1:3]
        )
        self.fading = torch.outer(rows, columns).reshape(-1, 1) ** _CENTRED
        side = self.axes.shape[1]
        self.upper = torch.ones(side, side).triu(1).flatten().nonzero()[:, 0]

    def forward(self, patches: Tensor) -> Tensor:
        z = normalize((patches.flatten(0, 2) - self.mean) @ self.axes, dim=1)
        alike = (z @ z.T).square().sum(dim=1, keepdim=True)
        z = z * (self.fading / alike.clamp(min=1).sqrt())
        return (z.T @ z).flatten()[self.upper]


class Features(nn.Module):
    """What `Extractor` describes: a backbone for each view."""

    def __init__(self, backbones: Sequence[Backbone], pairs: Pairs | None) -> None:
        super().__init__()
        self.backbones, self.pairs = nn.ModuleList(backbones), pairs
        self.eval()

    def forward(self, pixels: Tensor) -> tuple[Tensor, ...]:
        found = [backbone(pixels[i : i + 1]) for i, backbone in enumerate(self.backbones)]
        whole, *regions = (normalize(summary)[0] for summary, _ in found)
        if self.pairs is not None:
            whole = torch.cat([_SUMMARY * whole, normalize(self.pairs(found[0][1]), dim=0)])
        return (whole, torch.cat(regions)) if regions else (whole,)
