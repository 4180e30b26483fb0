"""From codes to answers: arrays in, arrays out."""
