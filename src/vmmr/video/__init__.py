"""From a video or a live stream to one answer for each vehicle that passes."""
