# Link the vmmr that planned the run, so that jobs run the very code that their keys name, and
# install the versions of its libraries that it has. pipeline/environments.py sets both variables.
set -euo pipefail
python -m pip install --quiet "${requirements[@]}"
ln -s "$package" "$(python -c 'import site; print(site.getsitepackages()[0])')/vmmr"
