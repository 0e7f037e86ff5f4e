# Which library defines a symbol. `symbols` must match the whole name.
libraries:
  - name: m
    class: missing-libm
    symbols: "(?:_ZGV\\w+?_|__)?(?:c?(?:a?(?:sin|cos|tan)h?|exp|log|log10|pow|sqrt)|atan2|sincos|a?(?:sin|cos|tan)pi|atan2pi\
      |exp(?:2|10)?(?:m1)?|log(?:2|10)?p1|log2|log1p|i?logb|llogb|pow10|pown|powr|rootn|rsqrt|compoundn|cbrt|hypot|erfc?\
      |[lt]?gamma|lgamma[fl]?(?:\\d+x?)?_r|[jy][01n]|ceil|floor|trunc|l{0,2}round|roundeven|l{0,2}rint|nearbyint|u?fromfpx?\
      |fmod|modf|remainder|remquo|drem|frexp|ldexp|scalbl?n|scalb|significand|next(?:after|toward|up|down)|copysign|nan\
      |fabs|fdim|fma|f(?:max|min)(?:mag|imum(?:_mag)?(?:_num)?)?|finite|canonicalize|totalorder(?:mag)?|[gs]etpayload(?:sig)?\
      |cabs|carg|cimag|creal|conj|cproj|fpclassify|signbit|issignaling|iseqsig|iscanonical\
      |[fd](?:32x?|64x?)?(?:add|sub|mul|div|sqrt|fma))(?:[fl]|f\\d+x?)?(?:_r)?(?:_finite)?\
      |fe(?:(?:clear|raise|test|hold|enable|disable|get|set)except(?:flag)?|[gs]et(?:round|env|mode)|updateenv)\
      |(?:__)?signgam|matherr|_LIB_VERSION"
  - {name: pthread, symbols: '_*pthread_\w+|sem_(?:init|destroy|open|close|unlink|post|(?:try|timed)?wait|getvalue)|thrd_\w+'}
  - {name: dl, symbols: 'dl(?:m?open|close|v?sym|error|addr1?|info)'}
  - {name: rt, symbols: 'clock_(?:[gs]ettime|getres|nanosleep)|shm_(?:open|unlink)|timer_(?:create|delete|[gs]ettime)|(?:aio|mq)_(?:read|write|error|return|suspend|cancel|fsync|open|close|send|receive|unlink)(?:64)?|lio_listio(?:64)?'}
  - {name: atomic, symbols: '__atomic_\w+|__sync_\w+_(?:8|16)'}
  - {name: util, symbols: 'openpty|forkpty|login_tty'}
  - {name: stdc++, symbols: '(?:(?:vtable|typeinfo|VTT) for )?(?:std|__cxxabiv1|__gnu_cxx)::(?:[^ (]*(?:\(.*)?|[\w:]+<.*>(?:::.*)?|.* std::.*)|operator (?:new|delete).*|__cxa_\w+|__gxx_personality_\w+|_Z(?:N?K?S[tsoia]|n[wa]|d[la]|T[VI]N10__cxx)\w+'}
  - {name: gfortran, symbols: '_?_gfortran_\w+'}
  - {name: ifcore, symbols: 'for_(?:write|read|stop|alloc|dealloc|set|rtl)_\w+'}
  - {name: quadmath, symbols: 'quadmath_\w+|(?:sqrt|sin|cos|exp|log|pow|fabs|floor|ceil)q|strtoflt128'}
  - {name: gomp, symbols: 'GOMP_\w+|omp_(?:get|set|in|init|destroy|unset|test)_\w+'}
  - {name: omp, symbols: '__kmpc_\w+'}
  - {name: z, symbols: '(?:de|in)flate(?:[A-Z]\w*)?|(?:un)?compress(?:2|Bound)?|crc32|adler32|gz(?:d?open(?:64)?|close|read|write|gets|puts|printf|eof|error)|zlibVersion'}
  - {name: cudart, symbols: '_{0,2}cuda[A-Z]\w+'}
  - {name: cuda, symbols: 'cu[A-Z][a-z]\w+'}
  - {name: nvidia-ml, symbols: 'nvml[A-Z]\w+'}
  - {name: cublas, symbols: 'cublas[A-Z]\w+'}
  - {name: numa, symbols: 'numa_\w+|mbind|[gs]et_mempolicy'}
  - {name: execinfo, symbols: 'backtrace(?:_symbols(?:_fd)?)?'}
  - {name: socket, symbols: '__xnet_\w+|socket|bind|listen|accept|connect|[gs]etsockopt|getaddrinfo|getifaddrs'}
  - {name: nsl, symbols: 'gethostbyname|yp_\w+'}
  - {name: iconv, symbols: 'libiconv\w*'}
  - {name: intl, symbols: 'libintl_\w+'}
  - {name: udev, symbols: 'udev_\w+'}
  - {name: pciaccess, symbols: 'pci_(?:system|device|slot_match|iterator)_\w+'}
  - {name: nl-3, symbols: '(?:nl|nla|nlmsg)_\w+'}
  - {name: nl-route-3, symbols: 'rtnl_\w+'}
  - {name: xml2, symbols: 'xml[A-Z]\w+'}
  - {name: mpi, symbols: 'P?MPI_[A-Z]\w+|ompi_mpi_\w+'}
  - {name: hdf5, symbols: 'H5[A-Z]{0,2}[a-z_]\w+'}
  - {name: netcdf, symbols: 'nc_(?:open|create|close|def|get|put|inq|strerror)\w*'}
  - {name: hwloc, symbols: 'hwloc_\w+'}
  - {name: pmix, symbols: 'PMIx_\w+'}
  - {name: ibverbs, symbols: 'ibv_\w+'}
  - {name: rdmacm, symbols: 'rdma_\w+'}
  - {name: fabric, symbols: 'fi_\w+'}
  - {name: ucp, symbols: 'ucp_\w+'}
  - {name: event, symbols: 'event_(?:base_\w+|add|del|assign|active|new|free)|evthread_\w+'}
