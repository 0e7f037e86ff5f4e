SUBDIRS = include base . plugins tool
lib_LTLIBRARIES = libtop.la
libtop_la_SOURCES = top.c
libtop_la_LIBADD = base/libbase.la
