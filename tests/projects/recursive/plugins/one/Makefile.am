pkglib_LTLIBRARIES = one.la
one_la_SOURCES = one.c
one_la_LDFLAGS = -module -avoid-version
one_la_LIBADD = $(top_builddir)/libtop.la
