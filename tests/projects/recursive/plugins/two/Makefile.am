pkglib_LTLIBRARIES = two.la
two_la_SOURCES = two.c
two_la_LDFLAGS = -module -avoid-version
two_la_LIBADD = $(top_builddir)/libtop.la
