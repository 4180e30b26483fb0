"""The workflow's stages, their cache and the plan that connects them."""
