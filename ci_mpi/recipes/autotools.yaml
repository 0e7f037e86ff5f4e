# Any project with a configure script.
extends: _any.yaml
autogen: |
  if [ -f autogen.sh ]; then NOCONFIGURE=1 ./autogen.sh; else autoreconf -fi; fi
configure: '"$SRC/configure" --prefix="$PREFIX"'
make: make
install: make install
options:
  - cuda: true
    configure: --with-cuda="$CUDA"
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
