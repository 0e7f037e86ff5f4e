put_back() {
  cd "$WORK"
  for tree in src build prefix; do
    [ -d "aside/$tree" ] || continue
    [ ! -e $tree ] || { chmod -R u+w $tree; rm -rf $tree; }
    mv "aside/$tree" $tree
  done
}
