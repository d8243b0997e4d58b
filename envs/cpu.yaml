# The environment of every job that uses no GPU. It matches gpu.yaml but for PyTorch's build.
# Every dependency is listed: one that is missing would be taken from Snakemake's own Python.
channels:
  - conda-forge
dependencies:
  - python=3.13.16
  - pytorch=2.10.0=cpu_mkl_py313_h86e55c7_103
  - numpy=2.5.4
  - scipy=1.18.1
  - pip
  - pip:
      - charset-normalizer==3.5.3
      - dask[array,distributed]==2026.11.0
      - filelock==4.7.0
      - jinja2==3.1.6
      - matplotlib==3.11.2
      - moocore==0.3.2
      - openpyxl==3.1.5
      - optuna==5.1.0
      - pandas==3.1.2
      - plotly==7.3.0
      - psutil==7.2.2
      - pydantic==2.14.4
      - pymoo==0.6.2
      - python-calamine==0.12.0
      - rich==15.0.0
      - ruamel.yaml==0.19.1
      - safetensors==0.8.0
      - threadpoolctl==3.8.0
      - tqdm==4.70.2
      - typer==0.35.0
      - zarr==3.1.6
