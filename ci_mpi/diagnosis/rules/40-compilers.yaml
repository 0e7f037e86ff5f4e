terms:
  # An error as gcc, clang, the EDG compilers (nvcc, Intel, NVHPC), Cray, XL and classic flang introduce it.
  error: >-
    (?:^|: |\) )(?:[Ff]atal |[Cc]atastrophic )?(?:error|Error)(?: #\d+(?:-D)?)?:(?: |$)|\b(?:NV\w+\+*|PG\w+|F90)[-/][SF]-|-\d+ \w+: ERROR |\d{4}-\d{3} \([SU]\) |', line \d+: (?:[^wr\s]|re[^m])
  placed-error: >-
    \.[\w+]+(?::\d+){1,2}: (?:fatal )?error: |\.\w+\(\d+\): (?:catastrophic )?error(?: #\d+(?:-D)?)?: |', line \d+: (?:catastrophic )?error|\b(?:NV\w+\+*|PG\w+|F90)[-/][SF]-|-\d+ \w+: ERROR |\d{4}-\d{3} \([SU]\) |^(?:Fatal )?Error: \S+, line \d+: |\.\w+\(\d+(?:,\d+)?\): (?:fatal )?error C?\d+: 
  driver: >-
    \b(?:g?cc|[cg]\+\+|clang(?:\+\+)?|cc1\w*|f951|gfortran|flang(?:-new)?|ic[cx]|icp[cx]|ifort|ifx|nvc(?:\+\+)?|nvfortran|pg\w+|tcc|lto1)(?:-[\d.]+)?
  # The declared name in a quoted C++ signature such as 'int ns::f(long)'.
  declared: '''(?:[^''(]*[ *&])?(?P<subject>[\w:~]+)(?:[(\[][^'']*)?'''

rules:
  - class: compiler-crash
    explains: [assembler-error, runtime-crash]
    match:
      - '[Ii]nternal [Cc]ompiler [Ee]rror(?:[:.*]| in| \()(?P<message>.*)'
      - '(?:frontend|compiler|assembler|linker) command failed (?:due to signal|with exit code (?:70|13[49]))|unable to execute command: (?:Segmentation|Abort|Illegal|Bus|Trace)'
      - '^PLEASE (?:submit a bug report to|append the compiler)|error in backend: (?P<message>.*)|^LLVM ERROR: |fatal internal error: '
      - '(?:ld|cc1\w*) terminated with signal (?:[4-8]|11)|TERMINATED by signal (?:[4-8]|11)|\bBFD .*internal error|ld\S*: internal error in'
      - '\bld(?:\.\w+)?: (?:Assertion failed|line \d+: +\d+ (?:Segm|Abort|Bus)|.*internal linker error)|^nvlink fatal +: Internal error|^Panic: \S+\.[fF]\w*[:,]|^Creating internal compiler error backtrace|was terminated due to receipt of signal 0(?:0[4-7]|1[023])'
      - '<<make>>: \*\*\* \[.*\.l?o\] (?P<message>Segmentation fault|Bus error|Illegal instruction)'
      - '\): internal error: |: internal error: (?:assertion failed|backend signals|\d+_\d+)|-\d+ \w+: INTERNAL '
      - 'The compiler has encountered an unexpected problem|Segmentation violation signal raised|error #(?:5623|5633|10105|10106): .*(?:signal|core dumped|segmentation|[Ii]nternal)|1500-004: \(U\)|1501-230 \(S\)|^error: loc\(.*not yet implemented: (?P<message>.*)'
  - class: autotools-error
    match:
      - ':\d+: (?:error: )?(?:possibly undefined macro|undefined or overquoted macro): (?P<subject>\w+)'
      - '(?:\.am|\.ac):\d+: (?:error: )?(?P<subject>\w+) does not appear in AM_CONDITIONAL'
      - '(?:\.am|\.ac|\.in|^)(?::\d+)?: (?:error: )?required (?:file|directory) ''?(?P<subject>[^\s'']+)''? (?:not found|does not exist)'
      - '(?:configure\.(?:ac|in)|\.am|\.m4)(?::\d+)?: error: (?P<message>.*)'

  - class: unsupported-flag
    match:
      - '(?:^|<<driver>>: )(?:error|Error): (?:unrecognized|unknown|unsupported|invalid|Unknown) (?:command[- ]line option|argument|option|warning option|debug output level):? (?:-- )?''(?P<subject>-[^'']*)'''
      - '<<driver>>: (?:fatal )?(?:error: )?(?:unrecognized|unknown|unsupported|invalid) (?:linker )?(?:option|argument)(?: to|:| in option| --)? ''?(?P<subject>-[^\s'']*)'
      - '[Ee]rror: unrecognized command[- ]line option ''(?P<subject>-[^'']*)'''
      - 'Unknown command line argument ''(?P<subject>-[^'']*)'''
      - 'error: bad value \(?''?(?P<subject>[^'') ]*)''?\)? for ''?-m'
      - '(?:^|<<driver>>: )error: (?:unknown (?:target CPU|target triple|value|FP unit)|invalid (?:integral )?value|unsupported argument|invalid linker name in argument|the clang compiler does not support|invalid arch name) ''(?P<subject>[^'']*)'''
      - 'error: (?:command[- ]line option|argument unused during compilation:|optimization flag) ''(?P<subject>-[^'']*)'''
      - 'error: ''?(?P<subject>-W[^\s'']+)''?: no option|error: unrecognized argument (?:in|to) .*|error: argument to ''-\w+'' (?:should|is)|error: missing argument to ''-'
      - '-(?:Error|Fatal)-(?:Unknown switch:|Switch) (?P<subject>\S+)'
      - '-\d+ \w+: ERROR in command line.*[ ''](?P<subject>-\w+).* option'
      - '15\d\d-\d{3} \([SU]\) (?:command )?[Oo]ption (?P<subject>\S+)'
      - 'error #10\d{3}: .*(?:option|argument) ''(?P<subject>-[^'']*)'''
      - '-\d+ \w+: ERROR in command line.*(?:[Oo]ption|argument)'
      - 'error: ''?(?P<subject>-\S+?)''? (?:is not supported|not supported|is valid for)'
      - 'Fatal error: invalid -m\w+= option|Error: unknown architecture'
      - '(?:command line error|Command-line error).*(?:option|argument).*|[^:]* is an invalid command-line option'
      - '\b(?:ld(?:\.\w+|64\.lld)?|lld|mold|gold|as): (?:fatal: |error: )?(?:unrecognized|unrecognised|unknown|illegal|invalid|unsupported) (?:command line )?(?:options?|argument|emulation mode|emulation|-z value)(?::| --)? ''?(?P<subject>[^\s'']+)'
      - '\b(?:ld(?:\.\w+)?|gold): (?:error: )?(?P<subject>-\S+?): unknown option'
      - '\bld\S*: -[fF] may not be used without -shared|ld: fatal: option (?P<subject>-\S+) |^Option error: .*|<<driver>>: (?:command line error|error: invalid target ID)'
  - class: missing-header  # named by -include
    match: '\bcc1\w*: fatal error: (?P<subject>\S+\.h\w*): No such file or directory'
  - class: missing-input
    match:
      - '<<driver>>: (?:fatal )?error(?: #\d+)?: (?:no such file or directory|[Ff]ile not found): +''(?P<subject>[^'']+)'''
      - '<<driver>>: error: file ''(?P<subject>[^'']+)'' not found'
      - '<<driver>>: (?:[Ff]atal )?(?:[Ee]rror: )?(?P<subject>[^\s:]+): (?:No such file or directory|linker input file not found)'
      - '<<driver>>: (?:fatal )?error: no input files'
      - 'f951: (?:Fatal )?Error: Cannot open file ''(?P<subject>[^'']+)'''
      - 'ERROR in command line.*(?:No valid filenames|does not exist)'
  - class: compiler-broken
    match:
      - 'cannot execute ''(?P<subject>[\w+-]+)'': (?:execvp|posix_spawn)'
      - 'error trying to exec ''(?P<subject>[\w+-]+)'''
      - 'unable to execute command: Executable ''(?P<subject>[^'']+)'' doesn''t exist'
      - 'cannot read spec file ''(?P<subject>[^'']+)'''
      - '(?:cannot find|cannot open) (?P<subject>S?crt\w+\.o)'
      - 'A license for \w+ (?:is not available|could not be obtained)|could not checkout FLEXlm license'

  - class: fortran-module
    within: <<error>>
    match:
      - '(?:Can(?:not|''t) (?:open|read|find)|Reading) module (?:file )?''?(?P<subject>[^\s'']+)'
      - 'File ''(?P<subject>[^'']+)'' opened at .* is not a (?:GNU Fortran|GFORTRAN) module'
      - '(?:Cannot (?:read|parse|use) module file for module|[Ww]rong module version.* for file) ''(?P<subject>[^'']+)'''
      - 'Error in (?:opening|reading) the compiled module file.*?(?:\[(?P<subject>\w+)\]|$)'
      - 'module file was (?:not generated by|generated for a different).*?(?:\[(?P<subject>\w+)\]|$)'
      - '(?:Unable to open MODULE file|Corrupt or Old Module file) (?P<subject>\S+)'
      - 'Module file ''(?P<subject>[^'']+)'' has not been generated'
      - 'Mismatch in components of derived type|Parse error when checking module version'
      - 'Unable to access module symbol file for module (?P<subject>\w+)|Module symbol file .* is in a format not recognized|Error in reading the compiled module|Module file .* (?:has invalid checksum|is not the right)'
  - class: fortran-module
    match:
      - '''(?P<subject>\w+)'' is specified as the module name on a USE statement'
      - 'error: Module ''(?P<subject>\w+)'' .*modfile was not found'
  - class: fortran-argument-mismatch
    within: <<error>>
    read_before: ['(?is).*\bcall +(?P<subject>\w+)']
    read_after: ['(?i)\A.*\n.*\bcall +(?P<subject>\w+)']
    match:
      - '(?:Type|Rank) mismatch (?:between actual argument|in argument)'
      - '(?:no|No) (?:matching )?specific (?:subroutine|function|procedure) (?:for|of) (?:the |this )?generic (?:''(?P<subject>\w+)'')?'
      - 'Could not resolve generic procedure (?P<subject>\w+)'
      - '(?:More actual than formal arguments|Missing actual argument|Actual argument contains too few|Element of assumed-shape.* passed to array dummy)'
      - '(?:type|shape matching rules) of (?:the )?actual argument|Actual argument type .* is not compatible|Argument number \d+ to \w+: \w+ mismatch|Dummy argument .* is not associated with an actual|actual argument.* does not match|No specific match can be found|Interface mismatch in dummy procedure|If the actual argument is scalar'
      - 'Too many actual arguments|(?:scalar actual argument|Rank of dummy argument).*(?:array|actual)'
      - 'error #(?:6285|6631|6633|6634|6638|6784|7836|8284): |(?:storage extent|characteristics) of (?:the )?dummy argument|Different (?:shape|ranks?) .*argument|Expected a procedure for argument|is not in the procedure|non-optional actual argument'
      - 'type of the actual argument.*does not match|(?:type|rank|kind)\w* .*actual argument.* dummy argument|Non-optional argument missing|Actual argument attributes do not match|Generic procedure reference can ?not be resolved'

  - class: missing-header
    within: <<error>>
    match:
      - '(?:(?:\d|<command-line>): (?:fatal )?error|^Fatal Error|^(?:fatal )?error): (?P<subject>[^\s:]+): No such file or directory'
      - '''(?P<subject>[^'']+)'' file not found|Source file ''[^'']+'' was not found'
      - '(?i)(?:cannot|could not|can''t|unable to) (?:open|find) (?:the )?(?:source|included?) file:? [''<]?(?P<subject>[^\s''>]+)'
      - '#include file [''<](?P<subject>[^''>]+)[''>] not found|(?:INCLUDE|#include): .*not found'
      - 'include file [''<](?P<subject>[^''>]+)[''>] not found'
      - 'no include path in which to search for (?P<subject>\S+)'
  - class: missing-header
    match:
      - '\.\w+:\d+:\d+: (?P<subject>\S+\.h\w*): No such file or directory'
      - 'Can''t open included file ''(?P<subject>[^'']+)'''
  - class: prototype-conflict
    within: <<error>>
    read_after:
      - '(?m)^\s*(?P<other_file>[^\s:]+):(?P<other_line>\d+):(?:\d+:)?\s+(?:note|error):\s+(?:previous|old declaration|originally defined|this is the location|''.*'' previously|from previous|declared here)'
      - '\(declared at\s+line\s+(?P<other_line>\d+)\s+of\s+''(?P<other_file>[^'']+)''\)'
      - 'previous\s*: .*''(?P<other_file>[^'']+)'', line (?P<other_line>\d+)'
    match:
      - 'conflicting (?:types|type qualifiers) for (?:built-in function )?''(?P<subject>[^'']+)'''
      - '(?:conflicting declaration(?: of(?: C function)?)?|ambiguating new declaration of|new declaration|[Rr]edefinition of(?: typedef| enumerator| parameter)?|redeclaration of(?: enumerator| C\+\+ built-in type)?) <<declared>>'
      - '(?:static|thread-local) declaration of ''(?P<subject>[^'']+)'' follows'
      - '<<declared>> (?:redeclared as different kind|conflicts with|has a different (?:exception|language)|was declared ''extern'' and later|cannot be overloaded)'
      - '(?:declaration is incompatible with(?: previous)?|no declaration matches|prototype for|invalid redeclaration of type name) <<declared>>'
      - 'identifier redeclared: (?P<subject>\w+)|Redeclaration of \w+ differs|incompatible types for redefinition'
      - 'Identifier (?P<subject>\w+) has already been defined|Redefinition of symbol|Incompatible (?:function )?prototype|attributes of this name conflict with those made accessible|This name has already been assigned a data type|already has basic type of'
      - 'typedef redefinition with different types|functions that differ only in their return type|cannot overload functions distinguished|more than one instance of overloaded function .* linkage|linkage specification is incompatible|doesn''t match prototype|exception specification in declaration does not match|has already been (?:declared in the current scope|defined)|does not match any declaration in|declaration is incompatible with'
  - class: implicit-declaration
    within: <<error>>
    match:
      - '(?:implicit declaration of (?:built-in )?function|call to undeclared (?:library )?function|implicitly declaring library function) ''(?P<subject>[^'']+)'''
      - 'function ''(?P<subject>\w+)'' declared implicitly'
      - 'type specifier missing, defaults to ''int''|type defaults to ''int''|\[-W(?:error=)?implicit-int\]'
  - class: undeclared-identifier
    within: <<error>>
    match:
      - '''(?P<subject>[^'']+)'' (?:undeclared|was not declared|has not been declared|does not name a type|is not a member of|in namespace .* does not name|is not a (?:class, )?namespace|at \(1\) has no IMPLICIT type|at \(1\) is not a member|referenced at \(1\) not found in module|not found in module)'
      - '(?:use of undeclared (?:identifier|label)|unknown type name|has no (?:non-static data )?(?:member|field)(?: named)?|no (?:member|type|template) named|unknown field|field designator|No explicit type declared for|no arguments to) ''(?P<subject>[^'']+)'''
      - '[Ii]dentifier ''(?P<subject>[^'']+)'' is\s+undefined'
      - 'IMPLICIT NONE is specified.*data object ''(?P<subject>\w+)'''
      - '''(?P<subject>[^'']+)'' (?:is not a (?:type|template)|has not been declared|undeclared here|is not defined$|is used before it is defined)'
      - '(?:undefined symbol:|Undeclared identifier|undefined struct/union member:|field not found:|Symbol,) (?P<subject>\w+)(?:[., ]|$)'
      - '(?:incomplete (?:definition of |element )?type|invalid use of (?:undefined type|incomplete typedef)|storage size of|implicit instantiation of undefined template) ''(?P<subject>[^'']+)'''
      - '''(?P<subject>[^'']+)'' has (?:initializer but )?incomplete type'
      - '(?P<subject>MPI_\w+) was removed in MPI-'
      - 'error: \W*(?P<subject>\w+)\W* (?:undeclared \(first use|was not declared in this scope)'  # the quotes were lost
      - 'dereferencing pointer to incomplete type|incomplete (?:class )?type is not allowed|label ''\w+'' used but not defined'
      - '(?:This name does not have a type|Name in only-list does not exist|This is not a field name).*?(?:\[(?P<subject>\w+)\]|$)'
      - '(?P<subject>\w+) (?:has not been explicitly declared|is not (?:a )?public entity of|is not an? (?:component|member) of)'
      - 'Identifier (?P<subject>\w+) (?:is undefined|must have explicit|not defined)'
      - '(?:Entity|Undefined variable|Illegal member selection -|The name lookup for) ''?(?P<subject>\w+)''?(?: has undefined type| did not find| \(|$)'
      - 'This derived type name has not been declared|Derived type .* (?:is being used before|has not been declared)|is not a component of|undefined (?:struct|label)|(?:[Ss]truct|[Uu]nion|class|namespace) .*has no (?:field|member)'
  - class: warning-as-error
    within: <<error>>
    match: '\[-Werror[=,](?:-W)?(?P<subject>format[^\]]*)\]'
  - class: permission-denied
    within: <<placed-error>>
    match: '(?P<subject>[^\s:]+): (?:Permission denied|Read-only file system)'
  - class: incompatible-types
    within: <<error>>
    match:
      - '(?:incompatible type for argument \d+ of|too (?:few|many) arguments to function|no matching (?:member )?function for call to) <<declared>>'
      - 'passing argument \d+ of ''(?P<subject>[^'']+)'' (?:from incompatible|makes)'
      - 'macro ''(?P<subject>\w+)'' (?:requires|passed) \d+ arguments'
      - 'too (?:few|many) arguments|no matching (?:function|constructor)|no instance of (?:overloaded |function|constructor)|no match for ''|no viable (?:conversion|overloaded)|no operator .* matches|is ambiguous'
      - 'incompatible (?:function |block )?(?:pointer|integer|operand)|incompatible types? |makes (?:pointer|integer) from|pointer type mismatch|\[-W(?:error[=,])?(?:-W)?(?:incompatible-[\w-]*pointer-types|int-conversion)\]'
      - 'invalid (?:conversion|operands?(?: of types| to)|initialization of|type argument of|cast from|static_cast|types )|(?:[Cc]annot|could not|Can''t) (?:convert|initialize an?|bind)|loses precision|conversion to non-scalar|to non-scalar type|aggregate value used where|void value not ignored|used .* where scalar is required'
      - 'of type .* (?:is incompatible with|cannot be (?:assigned|used to init))|no suitable (?:user-defined )?(?:conversion|constructor)|operand types are incompatible|argument #\d+ is incompatible|prototype mismatch'
      - 'in something not a structure|member reference (?:base )?type|is not a function or function pointer|subscripted value is n|which is of (?:non-class|pointer) type|cast from pointer to smaller|''return'' with (?:a|no) value|non-void function .* should return a value|return-statement with|narrowing conversion|cannot be narrowed|discards qualifiers \[-fperm|cannot pass object of|invalid use of void|called object .* is not a function|assigning to .* from|passing .* to parameter of incompatible|return value type does not match|comparison between pointer and integer \[-fperm|ISO C\+\+ forbids comparison|[Ii]ncompatible ranks|No intrinsic or user-defined|Operands of .* (?:are|must be)'
      - 'argument to atomic operation must be|incompatible with argument \d+ of|must (?:have|be of|be a) (?:pointer|arithmetic|integral|scalar|class|struct|bool)\w*[ -].*type|expression must (?:have|be a pointer)|invalid type conversion|wrong type argument to|arithmetic on (?:a )?pointers? to|cannot take the address of an rvalue|statement requires expression of'
      - '(?:wrong|[Ii]llegal|[Ii]ncorrect|[Mm]ismatched) data type|Illegal type conversion|Illegal number or type of arguments|(?:[Oo]peration|assignment) between types .* is not allowed|assignment type mismatch|operands have incompatible|(?:binary expression|assignment) operation is invalid for the data types|data types of the argument\(s\) are invalid|shapes of the array expressions do not conform|argument of .* intrinsic at \(1\) must be'

  - class: warning-as-error
    within: <<error>>
    match:
      - '\[-Werror[=,](?:-W)?(?P<subject>[^\]]+)\]'
      - '\[-Werror\]|error #\d+-D: '
      # Intel's numbers for what are only warnings by default.
      - '\): error #(?:177|181|188|191|550|589|593|869|1292|1418|1419|1478|1786|2259|2330|3179|3180): '
  - class: warning-as-error  # gcc before 4.6 doesn't name the flag
    within: <<placed-error>>
    preceded_by: 'cc1\w*: warnings being treated as errors(?:\n.*){0,4}\z'
    match: .
  - class: warning-as-error
    role: suspect
    read_after: ['\Acc1\w*: warnings being.*\n(?:.*\n)?(?P<at>.*: warning: .*)']
    match: '(?:cc1\w*|f951): (?:all |some )?warnings being treated as errors|treating warnings as errors|fatal warning\(s\) induced error'

  - class: assembler-error
    match:
      - '(?:\.[sS]|\.c|\.h|\.cc|\.cpp|\.asm|standard input\}):\d+: (?:Error|Fatal error): (?:no such instruction: ''(?P<subject>[^\s'']+))?'
      - '<inline asm>:\d+:\d+: error: |\.[sS]:\d+:\d+: error: (?:[a-z]+ (?:instruction|operand|directive|token|requires))|^\{standard input\}: Error: '
      - '(?:/cc\w{6}\.s|\{standard input\}):\d+:(?:no such instruction|suffix or operands|[Uu]nknown|junk|[Ii]nvalid|[Ee]xpect).*|\.s'', line \d+ ?: '
      - 'ptxas .*, line \d+; (?:error|fatal) *: |^Assembler: '
    read_after: ['\A.*?(?:rror|fatal) *: (?P<message>.*)']
  - class: assembler-error
    within: <<error>>
    match:
      - 'invalid instruction mnemonic ''(?P<subject>[^'']+)'''
      - 'unknown opcode|in inline asm|invalid operand for instruction|unrecognized instruction mnemonic|instruction requires|unknown register name|impossible (?:register )?constraint|invalid (?:input|output) constraint|inconsistent operand constraints|''asm'' operand has impossible|invalid ''asm'''
  - class: assembler-error
    within: <<placed-error>>
    followed_by: '\A(?:.*\n){0,3}<inline asm>:'
    match: 'error: (?P<message>.*)'
  - class: unsupported-flag
    hint: The code uses processor instructions that the compiler's target lacks. Check -march and the -m flags.
    within: <<error>>
    match: 'inlining failed in call to ''?always_inline.*target specific option mismatch|requires target feature'
  - class: syntax-error
    within: <<error>>
    match:
      - '(?:: |Column = \d+ +)[Ee]xpected (?:''|an? (?:''|[a-z]+$|type|decl|expr|ident|state)|expression|identifier|declaration|statement|primary-|unqualified-|initializer|constructor|specifier-|parameter|function body|class-name|type|member|namespace|nested-|value in|end of|string|body|external|template|comma|parenth)'
      - 'unterminated |missing terminating |stray ''|extraneous (?:closing|'')|#(?:endif|else|elif) (?:without|after)|missing #endif|invalid preprocessing directive|#include expects|missing binary operator|#if with no expression|operator ''.*'' has no \w+ operand|invalid suffix|invalid token|is not valid in preprocessor|does not give a valid preprocessing token|the #endif for this directive is missing|unrecognized token|missing closing quote|macro names must be'
      - 'only (?:allowed|available) (?:in|with) |initial declaration used outside|C\+\+ style comments are not allowed|without a previous ''if''|not (?:with)?in (?:a )?(?:loop|switch)|expected unqualified-id|is not allowed here|declaration may not appear after|a label can only be part|label at end of compound|two or more data types|cannot combine with previous|function.definition is not allowed|cannot be (?:defined via ''typedef''|used here)|is a keyword|ISO C\+\+\w* (?:forbids|does not allow)|extra qualification|cannot use keyword|''\S+'' expected'
      - '[Ss]yntax error|parse error|Unclassifiable statement|Invalid character in name|Illegal character in statement|Unexpected (?:end of file|.* statement)|Expecting END|Non-numeric character in statement label|Line truncated|Invalid form of|Could not parse|Unterminated character|Missing ''|Expected .* at \(1\)|unmatched|Unmatched'
      - 'Syntax is incorrect|Unexpected text .* encountered|Unexpected syntax|Unrecognized token|Illegal character|Unbalanced parenthes|This statement is positioned incorrectly|Label field of continuation|Bad # preprocessor line|Invalid character|Bad continuation line'
  - class: unsupported-platform
    within: <<placed-error>>
    match: 'error: #error(?: directive:)? .*(?i:not supported|unsupported|unknown (?:arch|platform|os)|no .*implementation)'
  - role: suspect
    match: 'ftn-855 \w+: ERROR '  # only says that the module has errors
  - class: missing-dependency
    within: <<placed-error>>
    match: 'error: (?:#error(?: directive:)? |'')(?P<message>.*(?i:upgrade|too old|or (?:newer|later|higher)|requires? .*version|version .*required).*)'
  - within: '-\d+ \w+: ERROR |'', line \d+: (?:catastrophic )?error'
    continued: true
    match: '(?:error(?: #\d+)?:|Column = \d+|Line = \d+|command line)(?P<message>.*)'
  - within: <<placed-error>>
    match: '(?:error(?: #\d+(?:-D)?| C?\d+)?: |Error: \S+, line \d+: |[-/][SF]-|ERROR |\([SU]\) )(?P<message>.*)'
  - match: '^(?:Fatal )?Error: (?P<message>.* at \(1\).*|#error .*)'
