# Prints a checksum of the names, sizes and times of the headers and libraries that a build may find: where the
# compiler and the loader look, and under the paths in "$@". It reads no file, and runs beside the probe.
(
  set +e
  if find / -prune -printf '' 2>/dev/null; then
    list() { find "$@" -printf '%p %s %T@\n'; }
  else
    list() { find "$@" -exec ls -lnd {} +; }
  fi
  headers() { list -H "$@" -name 'scratch-*' -prune -o \( -name '*.h' -o -name '*.h[hpx]*' -o -name '*.inc' -o -name '*.mod' \); }
  libraries() { for place; do list "$place/." ! -name . -prune \( -name 'lib*.*' -o -name '*.pc' \); done; }
  cc=${CC:-cc}
  searched=$($cc -E -v -x c /dev/null 2>&1)
  {
    # Each directory once, and none that is inside another.
    headers $(echo "$searched" | sed -n '/search starts here/,/End of search/s/^ //p' | sort |
      awk '!last || index($0, last "/") != 1 { print; last = $0 }')
    libraries $(echo "$searched" | sed -n 's/^LIBRARY_PATH=//p' | tr : '\n' | while read -r place; do
      (cd "$place" && pwd -P)
    done | sort -u) /usr/lib /usr/local/lib $(echo "${LD_LIBRARY_PATH-}:${PKG_CONFIG_PATH-}" | tr : ' ')
    for place; do
      if [ -f "$place" ]; then list -H "$place"; continue; fi
      if [ -d "$place/include" ]; then headers "$place/include"; else headers "$place"; fi
      libraries "$place" "$place/lib" "$place/lib64"
    done
    ls /usr/bin /usr/local/bin
  } | sort | cksum | sed 's/ .*//; s/^/ci-mpi: system-files=/'
) 2>/dev/null &
