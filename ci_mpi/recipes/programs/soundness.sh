# Whether the install, whose own files are under "$@", would still work with its build tree gone.
faults=$TMPDIR/faults
set +e

# What each link, binary and file of flags refers to.
references() {
  echo "@ link"
  find "$@" -type l -exec ls -ld {} +
  echo "@ binary"
  find "$@" -type f \( -name '*.so' -o -name '*.so.*' -o -path '*/bin/*' -o -path '*/sbin/*' -o -path '*/libexec/*' \) \
    -exec readelf -d /dev/null {} +
  echo "@ flags"
  find "$@" -type f \( -name '*.pc' -o -name '*.la' -o -name '*.cmake' -o -name '*-wrapper-data.txt' -o -path '*/bin/*' \) \
    -exec grep -IF -e "$BUILD" -e "$SRC" /dev/null {} +
}

into_the_tree() {
  PREFIX=$PREFIX WORK=$WORK awk '
    function plain(path,  parts, count, i, kept, depth) {
      count = split(path, parts, "/")
      for (i = 1; i <= count; i++)
        if (parts[i] == "..") depth -= depth > 0
        else if (parts[i] != "" && parts[i] != ".") kept[++depth] = parts[i]
      for (path = ""; depth > 0; depth--) path = "/" kept[depth] path
      return path
    }
    function judge(what, verb, path) {
      path = plain(path)
      if (index(path "/", work "/build/") != 1 && index(path "/", work "/src/") != 1) return
      path = substr(path, length(work) + 2)
      printf "needs-build-tree\t%s %s %s\t%s %s %s, which is in the build tree\n",
        what, verb, path, substr(file, length(ENVIRON["PREFIX"]) + 2), verb, path
    }
    BEGIN { work = ENVIRON["WORK"] }
    /^@ / { part = $2; next }
    part == "link" && (arrow = index($0, " -> ")) {
      file = substr($0, index($0, " /") + 1, arrow - index($0, " /") - 1)
      target = substr($0, arrow + 4)
      judge("a link", "leads to", target ~ /^\// ? target : file "/../" target)
    }
    part == "binary" && /^File: / { file = substr($0, 7) }
    part == "binary" && /NEEDED|RPATH|RUNPATH/ && match($0, /\[.*\]/) {
      count = split(substr($0, RSTART + 1, RLENGTH - 2), paths, ":")
      for (n = 1; n <= count; n++) {
        if (sub(/^\$[{]?ORIGIN[}]?/, "", paths[n])) paths[n] = file "/.." paths[n]
        judge("a binary", /NEEDED/ ? "loads" : "has the run path", paths[n])
      }
    }
    part == "loader" && /^\/.*:$/ { file = substr($0, 1, length($0) - 1) }
    part == "loader" && $2 == "=>" { judge("a binary", "loads", $3) }
    part == "flags" {
      file = substr($0, 1, index($0, ":") - 1)
      line = substr($0, length(file) + 2)
      # A comment, or a record of how it was configured, is only a mention.
      if (line ~ /^[ \t]*#/ || tolower(line) ~ /configure/) next
      what = match(file, /\.(pc|la|cmake)$/) ? "a " substr(file, RSTART) " file" : "a wrapper"
      is_place = line ~ /^[ \t]*(prefix|exec_prefix|libdir|includedir)=|IMPORTED_LOCATION|_DIRECTORIES/
      gsub(/-Wl,|[=,;:"\047()]/, " ", line)
      count = split(line, words, " ")
      for (n = 1; n <= count; n++) {
        is_flag = sub(/^-(I|L|R|J|isystem)/, "", words[n]) || (n > 1 && words[n - 1] ~ /^(--?(rpath.*|include))?$/)
        if (is_flag || is_place || words[n] ~ /\.(la|a|o|so[.0-9]*)$/) judge(what, "names", words[n])
      }
    }'
}

: >"$faults"
if [ -n "$FROM_SOURCE" ]; then
  references "$@" 2>/dev/null | into_the_tree >"$faults"
  # A stray run path is one fault. To depend on it is another.
  if grep -q 'has the run path' "$faults"; then
    { echo "@ loader"; find "$@" -type f \( -name '*.so*' -o -path '*bin/*' -o -path '*/libexec/*' \) -exec ldd /dev/null {} +; } 2>/dev/null |
      into_the_tree >>"$faults"
  fi
fi
while IFS='	' read -r class name text; do fault "$class" "$name" "$text"; done <"$faults"

find "$@" -type l >"$TMPDIR/links" 2>/dev/null
while read -r link; do
  [ -e "$link" ] || fault dangling-link "${link#"$PREFIX"/} dangles" "${link#"$PREFIX"/} is a link to $(readlink "$link"), which doesn't exist"
done <"$TMPDIR/links"

# links MODULE: with that module's flags alone, a program compiles and links.
links() {
  static=--static cflags= lenient=
  for library in "$PREFIX"/lib*/lib*.so "$PREFIX"/lib*/lib*.dylib; do [ ! -e "$library" ] || static=; done
  if is_mpi_module "$1"; then
    printf '#include <mpi.h>\nint main(int c, char **v) { MPI_Init(&c, &v); return MPI_Finalize(); }\n' >"$TMPDIR/linked.c"
    cflags=$(pkg-config --cflags "$1") || return
  else  # Its compile flags may be for another language.
    echo 'int main(void) { return 0; }' >"$TMPDIR/linked.c"
    # It may be meant for use with another module, as libevent_extra is. Only some linkers would object.
    case $(uname) in Linux | *BSD) lenient=-Wl,--allow-shlib-undefined ;; esac
  fi
  flags=$(pkg-config $static --libs "$1") || return
  libs=
  for flag in $flags; do
    # A prebuilt MPI may name a library whose development files are another package's.
    case $FROM_SOURCE$flag in -l*) ls "$PREFIX"/lib*/"lib${flag#-l}".so >/dev/null 2>&1 || [ -n "$static" ] || continue ;; esac
    libs="$libs $flag"
  done
  ${CC:-cc} ${CFLAGS-} $cflags -o "$TMPDIR/linked" "$TMPDIR/linked.c" $lenient $libs ${LDFLAGS-}
}

command -v pkg-config >/dev/null || finish
export PKG_CONFIG_PATH="$PREFIX/share/pkgconfig:$PKG_CONFIG_PATH"
# The site says where dependencies are. MPICH's file names UCX's libraries, but not their directory.
IFS=:
for directory in $LD_LIBRARY_PATH; do
  case $directory in "$PREFIX"/lib*) ;; *) export LIBRARY_PATH="${LIBRARY_PATH:+$LIBRARY_PATH:}$directory" ;; esac
done
unset IFS
for file in "$PREFIX"/lib*/pkgconfig/*.pc "$PREFIX"/share/pkgconfig/*.pc; do
  module=${file##*/}
  module=${module%.pc}
  [ -f "$file" ] && { [ -n "$FROM_SOURCE" ] || is_mpi_module "$module"; } || continue
  case " $(unused_modules | xargs) " in *" $module "*) continue ;; esac
  echo "linking with $module.pc"
  links "$module" >"$TMPDIR/linking" 2>&1 && continue
  cat "$TMPDIR/linking"
  why=$(grep -E 'error|not found|cannot find|undefined|No such' "$TMPDIR/linking" | sed 1q)
  fault bad-pkg-config "$module.pc doesn't link" "a program doesn't build with the flags of $module.pc: $why"
done
finish
