"""Images, boxes and datasets."""
