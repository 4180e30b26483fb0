python -m pip install --quiet cython setuptools wheel
python -m pip install --quiet --no-build-isolation cyvlfeat==0.7.1
