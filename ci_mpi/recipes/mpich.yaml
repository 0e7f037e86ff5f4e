extends: _ch4.yaml
source: https://www.mpich.org/static/downloads/{version}/mpich-{version}.tar.gz
releases: https://www.mpich.org/static/downloads/
repository: https://github.com/pmodels/mpich.git
tag: v{version}
options:
  # It finds CUDA unasked. Version 3.4 breaks when told not to.
  - {cuda: false, since: 4, configure: --without-cuda}
  - {cuda: true, before: 3.4, skip: MPICH before 3.4 has no CUDA support}
  - {cuda: true, flag: --with-device=ch3, skip: MPICH's ch3 device has no CUDA support}
  - {cuda_since: 13, before: 4.3.2, skip: MPICH before 4.3.2 doesn't compile with CUDA 13}
