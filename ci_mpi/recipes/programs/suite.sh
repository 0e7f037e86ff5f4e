# Runs the tests of an upstream suite, several at once, and writes ci-mpi.tap.
# `listed` prints a line for each test: its name, its command and what builds it, with tabs between.
# make starts the tests, because it can take tokens for idle cores while it runs.
tab=$(printf '\t')
matches() {
  while read -r pattern; do
    case $name in $pattern) return 0 ;; esac
  done <"tests/$1"
  return 1
}
is_selected() {
  if [ "$SET" = quick ]; then matches quick && ! matches slow || return; fi
  matches only && ! matches except
}

rm -f ci-mpi.tap tests/*.log
printf '%s\n' "${ONLY-}" >tests/rerun
rerun=${ONLY:+yes}
unset ONLY
if [ ! -s tests/selected ]; then
  (listed) >tests/listed
  while IFS= read -r line; do
    name=${line%%"$tab"*}
    if is_selected; then printf '%s\n' "$line"; fi
  done <tests/listed >tests/selected
fi
if [ ! -s tests/selected ]; then
  echo "ci-mpi: no test of the $SET set is selected. The first names are:"
  cut -f 1 tests/listed | head -n 20
  exit 1
fi

awk -F "$tab" '
  function write(file, text) { print text >file; close(file) }
  FILENAME == "tests/rerun" { if ($0 != "") { wanted[$0]; some = 1 }; next }
  $1 in seen { next }
  { seen[$1]; n++ }
  $3 != "" && !($3 in builds) { builds[$3] = "build" n }
  some && !($1 in wanted) { next }
  {
    build = builds[$3]
    if (build != "" && !(build in written)) {
      written[build]
      write("tests/" build ".sh", $3)
      rules = rules "tests/" build ".status:\n\t@sh tests/one.sh build " build "\n"
    }
    name = $1
    gsub(/[\\#]/, "\\\\&", name)
    write("tests/" n ".name", name)
    write("tests/" n ".sh", $2)
    rules = rules "test" n ":" (build == "" ? "" : " tests/" build ".status") "\n"
    rules = rules "\t@sh tests/one.sh run " n " " build "\n"
    all = all " test" n
    count++
  }
  END { write("ci-mpi.tap", "1.." count + 0); printf "all:%s\n%s", all, rules }
' tests/rerun tests/selected >tests/Makefile
make -s -k -f tests/Makefile
if [ -z "$rerun" ] && ! grep -v '# SKIP$' ci-mpi.tap | grep -q -e '^ok ' -e '^not ok '; then
  echo "ci-mpi: every test was skipped. The last one said:"
  cat "$(ls tests/*.log | tail -n 1)"
  exit 1
fi
