#!/usr/bin/env bash
# Link the vmmr that planned the run, so that jobs run the very code that their keys name,
# and install the versions of its libraries that it has.
set -euo pipefail
python -m pip install --quiet $VMMR_REQUIREMENTS
ln -s "$VMMR_PACKAGE" "$(python -c 'import site; print(site.getsitepackages()[0])')/vmmr"
