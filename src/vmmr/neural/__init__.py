"""All that needs torch: loading, tuning and exporting a network. Prediction imports none of it."""
