AM_CPPFLAGS = -I../include
lib_LTLIBRARIES = libbase.la
libbase_la_SOURCES = base.c
