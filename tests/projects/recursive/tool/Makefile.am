bin_PROGRAMS = tool
# No makefile says that this needs the plug-ins.
install-exec-hook:
	ls $(DESTDIR)$(pkglibdir) >$(DESTDIR)$(bindir)/plugins
