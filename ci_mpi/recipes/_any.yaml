# What holds for any project, whatever builds it.

# Something installed calls CUDA, or something was compiled against its headers, or configure says so.
cuda_built_in: |
  {
    set +e
    find "$PREFIX"/lib* "$PREFIX"/bin -type f ! -name '*.la' \
      -exec grep -lE 'libcudart|libcuda\.so|nv_fatbin|cudaMalloc|cudaGetDevice|cuInit' {} +
    find . \( -name '*.Plo' -o -name '*.Po' -o -name '*.d' \) -exec grep -lF "$CUDA/" {} +
    grep -E '^#define HAVE_CUDA 1' config.log
  } 2>/dev/null | grep .

packaging:
  destdir: |
    on_copies
    aside prefix
    (export DESTDIR="$HERE/stage" MAKEFLAGS="${MAKEFLAGS-} DESTDIR=$HERE/stage"; install_it)
    files "$PREFIX" >"$HERE/outside"
    each ignores-destdir "was written outside DESTDIR" <"$HERE/outside"
    [ -s "$HERE/outside" ] || lacks "$HERE/stage$PREFIX" ignores-destdir
    cd "$HERE/stage$PREFIX" || finish
    { find . -type f -exec grep -lF "$HERE/stage" {} + || :
      find . -type l -exec ls -ld {} + | grep -F " -> $HERE/stage" | sed 's/ -> .*//; s|.* \./||'
    } | sed 's|^\./||' >"$HERE/holding"
    each ignores-destdir "holds DESTDIR's path" <"$HERE/holding"
  in-tree: {in_tree: true}
  relocate:
    needs_mpi: true
    run: |
      (smoke c 2)
      aside prefix
      cp -pPR "$KEPT/prefix" "$HERE/moved"
      move_to "$HERE/moved"
      (LAUNCHES=1 smoke c 2) || fault not-relocatable "old programs" "a program doesn't run on the moved install"
      (binding=c; smoke_build) || fault not-relocatable "wrapper" "the moved mpicc doesn't build a program"
  find-mpi:
    needs_mpi: true
    run: |
      need cmake
      cat >CMakeLists.txt <<'END'
      cmake_minimum_required(VERSION 3.10)
      project(smoke ${LANGUAGES})
      find_package(MPI REQUIRED ${LANGUAGES})
      foreach(language ${LANGUAGES})
        string(FIND "${MPI_${language}_COMPILER}" "${MPI_HOME}/" place)
        if(NOT place EQUAL 0)
          message(FATAL_ERROR "FindMPI chose ${MPI_${language}_COMPILER}")
        endif()
      endforeach()
      add_executable(smoke-c smoke.c)
      target_link_libraries(smoke-c MPI::MPI_C)
      END
      languages=C
      ! has c++ || languages="$languages;CXX"
      ! has mpif.h || languages="$languages;Fortran"
      if cmake . -DLANGUAGES="$languages" -DMPI_HOME="$PREFIX"; then
        cmake --build .
        LAUNCHES=1 smoke c 2
      else
        fault not-found-by-cmake "find_package" "find_package(MPI) fails for $languages"
      fi
