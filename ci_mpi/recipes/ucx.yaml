extends: autotools
# A candidate, 1.18.0-rc1, is published under the final release's file name.
source: https://github.com/openucx/ucx/releases/download/v{version}/ucx-{release}.tar.gz
autogen: ./autogen.sh
options:
  - {cuda: false, configure: --without-cuda}
  # Debian's repack leaves out three templates that configure fills in.
  - debian: true
    prepare: mkdir -p debian && touch -a debian/changelog.in debian/control.in debian/rules.in
takes_cuda: true
cuda_built_in: ls "$PREFIX"/lib*/ucx/libuct_cuda.so
library: libucp
public_symbols: [ucp_*, uct_*]
