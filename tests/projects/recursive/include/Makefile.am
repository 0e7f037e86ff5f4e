nodist_include_HEADERS = made.h
pkgdata_DATA = version.txt
made.h:
	echo "#define MADE 1" >$@
