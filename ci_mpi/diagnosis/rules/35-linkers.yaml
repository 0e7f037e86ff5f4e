terms:
  linker: '\b(?:ld(?:\.\w+|64\.lld)?(?:-\d+)?|lld|mold|gold|nvlink)'

rules:
  - class: libtool-relink
    wraps: true
    match:
      - 'error: relink ''(?P<subject>[^'']+)'' with the above command'
  - class: libtool-relink
    match:
      - 'cannot install ''(?P<subject>[^'']+)'' to a directory not ending in'
      - 'install: (?:cannot stat ''?)?\S*?(?P<subject>[^\s/'']+\.(?:so[.\d]*|dylib)T)''?: (?:stat: )?No such file'
      - 'install: (?:cannot stat ''?)?\.libs/(?P<subject>[^\s'':]+)''?: (?:stat: )?No such file'
      - 'libtool: install: .*is not a directory|libtool: .*must be an absolute directory name'
  - class: libtool-relink  # an excerpt that stops before libtool says so
    preceded_by: 'libtool: (?:install: .*--mode=relink|relink: ).*\z'
    match: '<<linker>>: cannot find -l(?P<subject>[^\s:]+)|cannot move ''(?P<detail>[^'']+)'' to '
    followed_by: '\A(?:collect2.*)?\s*\z'
  - class: libtool-archive
    role: suspect
    explains: [libtool-archive]
    match:
      - 'libtool: (?:line )?\d+: cd: (?:can''t cd to )?(?P<subject>[^\s:]+)'
      - '(?:sed|grep): (?:can''t read )?(?P<subject>\S+\.la): No such file'
  - class: libtool-archive
    match:
      - '''(?P<subject>[^'']+)'' is not a valid libtool (?:archive|object)'
      - 'libtool: .*(?:cannot find the library|cannot determine absolute directory name of|cannot find name of link library for) ''(?P<subject>[^'']+)'''
      - 'libtool: (?:line )?\d+: (?:X--(?:tag|mode)|--(?:tag|mode))\S*: (?:command )?not found|libtool: .*(?:unsupported hardcode properties|not configured to build any kind|you must specify (?:a compilation|an output))'
      - 'libtool: Version mismatch error|unable to infer tagged configuration|specify a tag with ''--tag'''
      - 'libtool: +(?:link: |error: )+(?:require no space between|need path for|only absolute run-paths|\w+ ''.*'' (?:must|is greater)|''.*'' is not (?:valid version|a conven)|cannot build libtool library|libtool library ''.*'' must begin|can ?not build a shared library).*'

  - class: link-error
    hint: $subject is a directory, and the linker was given it as a file. Put -L before it, or remove the space after -L.
    match:
      - '(?P<subject>[^\s:]+): file not recognized: Is a directory'
      - '<<linker>>: (?:fatal: |error: )*(?:cannot (?:open|find|read) )?(?P<subject>[^\s:]+): (?:\w+ failed: )?Is a directory'
  - class: missing-fpic
    match:
      - '(?:(?P<subject>[^\s/:(]+\.(?:a|o|lo))(?:\([^)]*\))?:(?:\S*:)? )?(?:\w+ )?(?:relocation|requires (?:unsupported )?dynamic) .*recompile with -fPI[CE]'
      - 'can ?not be used when making a (?:shared|PIE) object|relocation R_\w+ .*cannot be used with -shared|[Rr]ecompile (?:object files )?with -fPI[CE]'
      - 'relocations remain against allocatable but non-writable|read-only segment has dynamic relocations|[Ii]llegal text-relocation|^Text relocation remains'
    read_after: ['\A.*\n(?:.*\n)?(?:referenced by |defined in )(?:\S*/)?(?P<subject>[^\s(]+\.[ao])\b']
  - class: wrong-architecture
    match:
      - 'architecture of input file ''(?P<subject>[^'']+)'' is incompatible'
      - '(?P<subject>[^\s/:(]+)(?:\([^)]*\))?: (?:[Rr]elocations in generic ELF|(?:error adding symbols|could not read symbols): [Ff]ile in wrong format|incompatible (?:target|file type)|wrong ELF (?:class|machine)|file class ELFCLASS\d+ incompatible|unsupported ELF machine|compiled for a \w+.(?:endian|bit) system)'
      - '<<linker>>: error: (?:\S*/)?(?P<subject>[^\s(]+)\S* is incompatible with'
      - '(?P<subject>[^\s/:]+): (?:cannot execute binary file|Exec format error|Bad CPU type in executable)'
      - 'but is an incompatible architecture|ld: (?:in \S+ )?building for .*but (?:attempting to link|linking in)|error: CPU you selected does not support'
      - '(?:Exec format error:|Unable to recognise the format of the input file) ''(?P<subject>[^'']+)'''
  - class: library-not-found
    match:
      - '(?:cannot find|unable to find library|library not found for|can''t locate file for:) -l:?(?P<subject>[^\s:]+)'
      - '<<linker>>: (?:fatal: |error: )?(?:library|framework) not found:? (?P<subject>\S+)'
      - '(?:<<linker>>|tcc): (?:fatal: |error: )?(?:[Ll]ibrary|framework) (?:''|-l)(?P<subject>[^\s'':]+)[:''] not found'
      - '<<linker>>: (?:fatal: |error: )?(?:cannot (?:find|open)|file not found:) (?P<subject>\S+\.(?:a|so[.\d]*|dylib))\b'
      - '(?:<<driver>>|libtool): (?:error: |link: )?(?:no such file or directory: '')?(?P<subject>[^\s:'']+\.(?:a|so[.\d]*|dylib))(?:''$|: No such file)'
      - 'Cannot find or open library file: -l ?(?P<subject>\S+)'
  - class: missing-input
    match:
      - '<<linker>>: (?:fatal: |error: )?(?:cannot (?:find|open)(?: linker script file| version script)?|file not found:|file cannot be open\(\)ed.*path=) (?P<subject>[^\s:'']+)(?:: No such file|$)'
  - class: multiple-definition
    match:
      - '[Mm]ultiple definition of ''(?P<subject>[^'']+)'''
      - '(?:ld|\d|\)): multiple definitions? of (?:symbol )?_?(?P<subject>\w+)'
      - 'duplicate symbol(?:: (?:\S+: \S+: )?| ''?_?)(?P<subject>[A-Za-z_][^\s'']*)(?:''? in\b|$|\(|.*\)$)'
      - 'symbol ''(?P<subject>[^'']+)'' is multiply.defined'
      - 'common symbol ''_?(?P<subject>[^'']+)'' .*conflicts with definition'
      - 'error: ''(?P<subject>\w+)'' defined twice'
  - class: missing-link-library
    match: 'undefined reference to symbol ''(?P<subject>[^'']+)'''
    followed_by: 'DSO missing from command line|is defined in DSO'
  - class: undefined-symbol
    match:
      - '[Uu]ndefined reference to (?:symbol )?''(?P<subject>[^'']+)'''
      - '(?:<<linker>>|tcc): error: (?:\S+: )?undefined (?:hidden |protected )?(?:symbol|reference)(?: due to \S+)?(?:: | to | '')(?P<subject>[^''\[]*[^''\[ ])'
      - 'hidden symbol ''(?P<subject>[^'']+)'' (?:in \S+ is referenced by DSO|isn''t defined)'
      - 'undefined reference to ?''?(?P<subject>[\w:.]+)'  # a quote was lost in pasting
      - '<<linker>>: (?:error: .*: undefined symbol ''|undefined symbol: \S+\.o\)?: )(?P<subject>[^'']+)'
      - 'ERROR: Undefined symbol(?:: \.?(?P<subject>\S+)|s were found)'
      - 'ptxas fatal *: Unresolved extern \w+ ''(?P<subject>[^'']+)'''
      - 'version script assignment of .* to symbol ''(?P<subject>[^'']+)'' failed'
  - class: undefined-symbol
    match: '^(?:ld: )?Undefined symbols?(?: for architecture \w+)?:|^Undefined\s+first referenced'
    read_after:
      - '\A.*\n\s*''?_?(?P<subject>[^''\n]+?)''?, referenced from'
      - '\A.*\s+symbol\s+in file\s+(?P<at>(?P<subject>\S+).*)'
  - class: undefined-symbol
    match: '^\s*''_?(?P<subject>[^'']+)'', referenced from:'
  - class: undefined-symbol
    role: suspect
    match: 'ld: (?:fatal: [Ss]ymbol referencing errors|symbol\(s\) not found)|more undefined references to'
  - class: missing-link-library
    role: suspect
    match: '(?P<subject>[^\s/]+): error adding symbols: DSO missing from command line'
  - class: bad-archive
    match:
      - '(?P<subject>[^\s/:]+): (?:file not recognized|error adding symbols: (?:[Aa]rchive has no index|[Mm]alformed archive|[Nn]o more archived|file format not))'
      - '\b(?:ar|ranlib|<<linker>>): (?:error: |fatal: )?(?P<subject>[^\s:]+)(?::\d+)?:? ?(?:[Ff]ile format not recognized|[Mm]alformed archive|unknown file type|unknown directive|(?:ELF )?file (?:is )?too (?:short|small)|invalid (?:ELF|file)|[Ff]ile truncated|not an object or archive)'
      - '(?P<subject>[^\s/:]+): (?:error: )?(?:unrecognized file type|invalid object file)'
      - 'archive has no (?:index; run ranlib|table of contents)|\bar: (?:no archive members specified|two different operation options)'
      - 'archive member ''(?P<subject>[^'']*)''.* not (?:a )?mach-o|bytecode stream .*generated with'
      - '\b(?:ar|ranlib|collect2|<<linker>>): (?:error: |fatal(?: error)?: )?(?P<subject>\S+\.[ao]\S*): .*(?:file is empty|truncated|malformed|corrupt|past the end|not a COFF file|not an ELF|bad magic)'
  - class: link-error
    match:
      - 'relocation truncated to fit: (?P<subject>\w+)'
      - 'relocation (?P<subject>\w+) (?:is )?out of range'
      - 'version node not found for symbol (?P<subject>\S+)'
      - 'will not fit in region|region ''\S+'' overflowed|plugin needed to handle lto object|unsupported reloc \d|^nvlink (?:fatal|error) +: .*'
      - 'TLS (?:definition|reference) in .* mismatches non-TLS|attempted static link of dynamic object|defined in discarded section|syntax error in VERSION script'
      - 'ld: fatal: relocation error: (?P<subject>R_\w+)'
      - 'ld: (?:fixup error|unaligned pointer|pointer not aligned|invalid use of ADRP)'
      - 'ld: (?:illegal thread local|.*(?:branch|b/bl|fixup|displacement).* (?:out of range|too large))|failed to convert GOTPCREL|unresolvable \w+ relocation|(?:unrecognized|unsupported|unknown|dangerous) relocation'
