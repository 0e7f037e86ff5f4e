SUBDIRS = one two
