"""From a crop to its code: arrays in, arrays out."""
