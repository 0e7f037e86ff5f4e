# HDF5's parallel tests. Only the library is built, without optimisation, and then the programs that are selected.
extends: autotools
source: https://github.com/HDFGroup/hdf5/releases/download/hdf5_{version}/hdf5-{version}.tar.gz
version: 1.14.5
options:
  - configure: CC=mpicc CFLAGS="${CFLAGS:--O0}" --enable-parallel --disable-shared --disable-hl --disable-tools --disable-dependency-tracking
make: |
  (cd src && make)
  (cd test && make libh5test.la)
install: ":"
tests: |
  # A test that reads comes with the one that writes its file.
  for tests in mpiodup getdxplmpio split h5oflusherror page_buffer props delete fapl_preserve idsetw+idsetr cdsetw+cdsetr \
    eidsetw+eidsetr ecdsetw+ecdsetr eidsetw2 selnone calloc chkallocser2par fltread cmpdsetr zerodsetr ndsetw ngrpw+ngrpr \
    compact cngrpw-ingrpr bigdset fill cchunk1 cchunk2 cchunk3 cchunk4 ccontw+ccontr cschunkw+cschunkr ccchunkw+ccchunkr \
    null I/Omodeconf rrobjflushconf alnbg1 tldsc lccio actualio nocolcause edpl extlink atomicity denseattr \
    noselcollmdread MC_coll_MD_read LC_coll_MD_read GH_coll_MD_wr COLLIO_INDMDWR
  do
    grep -qF "AddTest(\"${tests%+*}\"" "$SRC/testpar/testphdf5.c" || continue
    printf 'testphdf5 %s\th5test testphdf5 -o %s\th5make testphdf5\n' "$tests" "$(echo "$tests" | sed 's/+/ -o /')"
  done
  for program in t_mpi t_pread t_init_term t_cache_image t_pmulti_dset t_select_io_dset t_shapesame t_filters_parallel \
    t_vfd t_cache t_bigio
  do
    [ ! -f "$SRC/testpar/$program.c" ] || printf '%s\th5test %s\th5make %s\n' "$program" "$program" "$program"
  done
functions: |
  h5make() { cd "$BUILD/testpar" && ${MAKE:-make} "$1"; }
  h5test() {
    program=$BUILD/testpar/$1
    shift
    if [ "$SET" = quick ]; then launch -n 2 "$program" "$@"; else launch -n 6 "$program" "$@"; fi
  }
quick: [testphdf5 *, t_mpi, t_init_term]
slow: [testphdf5 bigdset, testphdf5 ndsetw, testphdf5 ngrpw*, testphdf5 denseattr]
