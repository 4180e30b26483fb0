"""The typed settings, how they are read and written, and how a sweep is expanded."""
