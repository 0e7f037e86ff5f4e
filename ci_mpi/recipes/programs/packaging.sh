# A packager's check works on copies at the original paths, which makefiles and installed files hold.
KEPT=$WORK/aside
# aside DIRECTORY...: move the workspace's `src`, `build` or `prefix` to $KEPT until the check ends.
aside() {
  for tree; do
    [ "$tree" != prefix ] || [ "$PREFIX" = "$WORK/prefix" ] || skip "other builds or users share this prefix"
    mkdir -p "$KEPT"
    mv "$WORK/$tree" "$KEPT/$tree"
  done
}
# on_copies: go on in a copy of the source and build directories.
on_copies() {
  [ -n "$FROM_SOURCE" ] || skip "it was not built here"
  aside src build
  cp -pPR "$KEPT/src" "$KEPT/build" "$WORK"
  cd "$BUILD"
}
files() { [ ! -d "$1" ] || (cd "$1" && find . ! -type d | sed 's|^\./||' | sort); }
# each CLASS WORDS: a fault for each file named on standard input. Those of one directory are told together.
each() {
  while read -r file; do
    case $file in */*) directory=${file%/*} ;; *) directory=. ;; esac
    fault "$1" "a file in $directory $2" "$file $2"
  done
}
# lacks DIRECTORY CLASS: each file of the plain install that the directory doesn't have is a fault.
lacks() {
  files "$1" >"$HERE/files"
  files "$KEPT/prefix" | comm -23 - "$HERE/files" >"$HERE/lacking"
  each "$2" "is missing" <"$HERE/lacking"
}
is_static() {
  find "$PREFIX" -name 'lib*.a' | grep -q . || fault missing-install "static library" "no static library was installed"
  ! ldd smoke-c 2>/dev/null | grep -F "$PREFIX/" || fault missing-install "static link" "mpicc links a shared library of the install"
}
trap put_back EXIT
rm -rf "$HERE"
mkdir -p "$HERE"
cd "$HERE"
