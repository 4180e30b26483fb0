"""The paper's first rival (section IV-B): the features of a network that is tuned on the classes.

neural/tuning.py tunes it. SVMs then take the place of its last layer.
"""

from vmmr.methods.method import Method

METHOD = Method()
