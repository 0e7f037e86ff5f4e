extends: autotools
source: https://github.com/openpmix/openpmix/releases/download/v{version}/pmix-{version}.tar.bz2
autogen: ./autogen.pl
options:
  - {autogen: true, needs: [perl, flex, git, automake, libtoolize]}  # autogen.pl asks git about its submodules
  - {without: hwloc, no_flag: --with-hwloc, needs: {hwloc.h: {apt: libhwloc-dev, dnf: hwloc-devel, optional: true}}}
  - without: libevent
    no_flag: --with-libev
    needs: {event2/event.h: {apt: libevent-dev, dnf: libevent-devel, optional: true}}
  - {with: hwloc, configure: --with-hwloc="$HWLOC_PREFIX"}
  - {with: libevent, configure: --with-libevent="$LIBEVENT_PREFIX"}
library: libpmix
public_symbols: PMIx_*
