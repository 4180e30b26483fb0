"""A trained model: its file, and the object that answers with it."""
