"""The code of `llc` beside a frozen network's features, each with SVMs of its own.

neural/pooling.py pools the network's patches, and classify/blend.py weighs the two scores.
"""

from vmmr.methods.llc import Encoder
from vmmr.methods.method import Method

METHOD = Method(encoder=Encoder)
