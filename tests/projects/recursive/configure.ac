AC_INIT([recursive], [1.0])
AC_DEFINE_UNQUOTED([ARGUMENTS], ["$*"], [As Open MPI records them])
AM_INIT_AUTOMAKE([foreign])
AM_MAINTAINER_MODE
AC_PROG_CC
LT_INIT([disable-static])
AC_CONFIG_HEADERS([config.h])
AC_CONFIG_FILES([Makefile include/Makefile base/Makefile plugins/Makefile plugins/one/Makefile
  plugins/two/Makefile tool/Makefile include/version.txt:include/version.in])
AC_OUTPUT
