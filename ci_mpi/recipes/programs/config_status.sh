# Does the work of config.status in $JOBS shares. Automake's own rule, too, has it write one Makefile at a time.
[ -f config.status ] || exit 0
eval "$(grep -E '^config_(files|headers|links|commands)="[^"]*"$' config.status)"
names() { printf '%s\n' "$@" | sed 's/:.*//'; }
share=0 running=
while [ $share -lt "$JOBS" ]; do
  files=$(names $config_files | awk "NR % $JOBS == $share")
  [ -z "$files" ] || { ./config.status $files $(names $config_commands | grep -x depfiles) & running="$running $!"; }
  share=$((share + 1))
done
failed=
for process in $running; do wait "$process" || failed=yes; done
if [ -z "$running" ] || [ -n "$failed" ]; then exec ./config.status; fi
rest=$(names $config_headers $config_links $config_commands | sed '/^depfiles$/d')
[ -z "$rest" ] || ./config.status $rest
