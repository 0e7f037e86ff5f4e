# Sourced by make's own shell for each recipe line of a .o or .lo target. $1 is the line.
# Only builtins run here. channel.py is the other end, and puts $ci_mpi_dir above this text.

# Opening a FIFO both ways never blocks. Closing that end again gives end of file if nobody serves;
# only exec really closes it.
ci_mpi_hear() {
    { exec 3>&- && read -r ci_mpi_word; } 2>/dev/null 3<>"$ci_mpi_dir/$1" <"$ci_mpi_dir/$1"
}

ci_mpi_tell() {
    ci_mpi_word=
    ci_mpi_hear turn || return 0
    { printf '%s\000' "$1" "$PWD" "$ci_mpi_line" && export -p; } >"$ci_mpi_dir/said" && ci_mpi_status=0 ||
        ci_mpi_status=1
    while echo "$ci_mpi_status" 1<>"$ci_mpi_dir/bell" && ci_mpi_hear reply && [ "$ci_mpi_word" = run ]; do
        (. "$ci_mpi_dir/script") </dev/null >"$ci_mpi_dir/said" 2>&1 && ci_mpi_status=0 || ci_mpi_status=1
    done
    echo 2>/dev/null 1<>"$ci_mpi_dir/turn" || :
}

ci_mpi_line=$1
ci_mpi_word=
shift
case $ci_mpi_line in *" -MD "*) ci_mpi_tell before ;; esac
case $ci_mpi_word in
reused*)
    eval "${ci_mpi_word#reused}"
    ;;
watch)
    eval "$ci_mpi_line" || exit
    ci_mpi_tell after
    ;;
*)
    eval "$ci_mpi_line"
    ;;
esac
