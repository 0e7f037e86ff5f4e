#!/bin/sh
# Usage: walkthrough.sh DIRECTORY
# Makes a git history of the tests' 70-line MPI, in which one commit breaks sums, and a matrix for it.
set -eu
cp -R "$(dirname "$0")/../tests/projects/tinympi" "$1"
cd "$1"
git init -q
git config user.name Example && git config user.email example@example.org
commit() { git add -A && git commit -qm "$1"; }
commit "Release 1.0" && git tag v1.0
for number in 1 2 3 4 5 6 7 8; do
  echo "$number" >>NEWS
  if [ "$number" = 5 ]; then
    sed 's/sum\[i\] += part\[i\]/sum[i] += part[i % 4096]/' mpi.c >edited
    mv edited mpi.c
    commit "Reduce in blocks"
  else
    commit "Add news item $number"
  fi
done
git tag v1.1rc1
cat >matrix.yaml <<END
mpi:
  tiny: {recipe: ./recipe.yaml, source: "git+file://$PWD#v{version}", versions: [1.0]}
END
