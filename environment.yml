# From the root of a checkout: conda env create -f environment.yml && conda activate secs-core
name: secs-core
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.15
  - pip
  # pip installs the libraries that pyproject.toml lists: conda-forge has no Numba for this Python.
  - pip:
      - -e .
