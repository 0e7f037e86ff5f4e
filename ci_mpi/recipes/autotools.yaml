# Any project with a configure script.
extends: _any.yaml
autogen: |
  if [ -f autogen.sh ]; then set -- env NOCONFIGURE=1 ./autogen.sh; else set -- autoreconf -fi; fi
  "$@"
configure: '"$SRC/configure" --prefix="$PREFIX"'
make: make
install: make install
options:
  - cuda: true
    configure: --with-cuda="$CUDA"
packaging:
  parallel-install: |
    on_copies
    aside prefix
    (export MAKEFLAGS="-j16 ${MAKEFLAGS-}"; install_it)
    lacks "$PREFIX" install-race
  static: {configure: [--enable-static, --disable-shared], run: is_static}
  dist:
    archive: |
      on_copies
      : >"$HERE/began"
      make dist
      made=$(find . -name '*.tar.*' -newer "$HERE/began" ! -path './*/*' | sed 1q)
      [ -n "$made" ] || { echo "error: make dist made no tarball"; exit 1; }
      mkdir "$HERE/dist"
      tar xf "$made" -C "$HERE/dist"
      cd "$HERE"/dist/* && tar cf "$HERE/source.tar" .
  uninstall: |
    on_copies
    aside prefix
    install_it
    make uninstall
    files "$PREFIX" >"$HERE/left"
    each uninstall-leftover "is left" <"$HERE/left"
checks:
  # A rerun builds the test programs, and then asks Automake's parallel harness for the failed tests alone.
  check: |
    [ -n "${ONLY-}" ] && find . -name Makefile -exec grep -l '^TEST_SUITE_LOG' {} + | grep -q . || { make -k check; exit; }
    make -k check TESTS= >/dev/null
    echo "$ONLY" | while read -r test; do
      directory=$(dirname "./$test")
      until [ -f "$directory/Makefile" ]; do directory=$(dirname "$directory"); done
      test=./$test
      (cd "$directory" && make check-TESTS TEST_LOGS="${test#"$directory"/}.log" </dev/null) || :
    done
