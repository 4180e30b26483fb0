"""Finding vehicles in frames: the deformable part model, its training, and the network."""
