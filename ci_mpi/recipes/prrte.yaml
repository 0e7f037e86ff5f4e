# Open MPI runs PRRTE's programs and doesn't load its library, so there is none to verify.
extends: autotools
source: https://github.com/openpmix/prrte/releases/download/v{version}/prrte-{version}.tar.bz2
autogen: ./autogen.pl
options:
  - {before: 3, source: 'https://github.com/openpmix/prrte/releases/download/v{version}/prte-{version}.tar.bz2'}
  - {autogen: true, needs: [perl, flex, git, automake, libtoolize]}  # autogen.pl asks git about its submodules
  - {without: hwloc, no_flag: --with-hwloc, needs: {hwloc.h: {apt: libhwloc-dev, dnf: hwloc-devel, optional: true}}}
  - without: libevent
    no_flag: --with-libev
    needs: {event2/event.h: {apt: libevent-dev, dnf: libevent-devel, optional: true}}
  - {with: hwloc, configure: --with-hwloc="$HWLOC_PREFIX"}
  - {with: libevent, configure: --with-libevent="$LIBEVENT_PREFIX"}
  - {with: pmix, configure: --with-pmix="$PMIX_PREFIX"}
public_symbols: prte_launch
