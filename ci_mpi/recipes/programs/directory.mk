# Read after a Makefile of Automake's. It gives its C and C++ objects a target, and describes it in one line.
ci_mpi_self := $(lastword $(MAKEFILE_LIST))
ci_mpi_names := $(subst -,_,$(subst .,_,$(subst /,_,$(subst +,_,$(LTLIBRARIES) $(LIBRARIES) $(PROGRAMS)))))
ci_mpi_objects := $(strip $(foreach name,$(ci_mpi_names),$($(name)_OBJECTS)))
ci_mpi_subdirs := $(addprefix ci-mpi-list/,$(sort $(filter-out .,$(SUBDIRS))))
ci_mpi_linking = $(filter %_DEPENDENCIES %_LIBADD %_LDADD %_LDFLAGS LDADD LDFLAGS LIBS,$(.VARIABLES))
ci_mpi_linked = $(filter %.la %.a %.lo %.o,$(foreach name,$(ci_mpi_linking),$($(name))))
ci_mpi_fortran = $(FCCOMPILE)$(PPFCCOMPILE)$(F77COMPILE)$(PPF77COMPILE)

# Fortran needs other directories' modules, and a rule that someone wrote by hand may need anything.
ci_mpi_traits = $(if $(ci_mpi_objects),$(if $(ci_mpi_fortran)$(filter ../%,$(ci_mpi_objects)),ordered-all,objects)) \
  $(shell grep -q all-local Makefile && echo ordered-all; \
    grep -Eq 'install-(exec|data)-(local|hook)' Makefile && echo ordered-install)

.PHONY: ci-mpi-objects ci-mpi-list ci-mpi-describe $(ci_mpi_subdirs)
ci-mpi-objects: $(ci_mpi_objects)
ci-mpi-list: ci-mpi-describe $(ci_mpi_subdirs)

# What other directories may include is made now, before any of them compiles.
ci-mpi-describe: $(CONFIG_HEADER) $(BUILT_SOURCES) $(HEADERS)
	$(if $(am__cd),,$(error $(CURDIR)/Makefile is not Automake's))
	@echo "ci-mpi directory: $(CURDIR)|$$PWD|$(realpath $(SUBDIRS))|$(sort $(realpath $(dir $(ci_mpi_linked))))|$(ci_mpi_traits)"

$(ci_mpi_subdirs): ci-mpi-list/%: ci-mpi-describe
	@cd $* && $(MAKE) --no-print-directory -f Makefile -f $(ci_mpi_self) ci-mpi-list
