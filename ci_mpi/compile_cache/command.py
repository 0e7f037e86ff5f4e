"""Reads a recipe line as a compile command. Whatever isn't known to be harmless is a cache miss."""

import posixpath
import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass

from ci_mpi.compile_cache.tree import CacheMiss

_PLAIN = r"[\w./+=,:@%-]"
_PATH = rf"{_PLAIN}+"
# The lines that automake writes for GCC-style dependency tracking, with or without silent rules.
_RECIPE = re.compile(
    rf"""(?P<announce>echo\ "[\w ]{{1,40}}"\ {_PLAIN}{{1,1000}};)?\s*
    (?:depbase=`echo\ (?P<target>{_PATH})\ \|\ sed\ 's\|\[\^/\]\*\$\|\.deps/&\|;s\|\\\.l?o\$\|\|'`;\\\n)?
    (?P<compile>[^\n]+?)
    (?:\ &&\\\n\s*mv\ -f\ (?P<moved>\$depbase\.Tpo\ \$depbase\.Pl?o))?""",
    re.VERBOSE | re.ASCII,
)
_SOURCE_SEARCH = re.compile(rf"`test -f '({_PATH})' \|\| echo '({_PATH})'`\1$", re.ASCII)
# A word that the shell only unquotes: it expands nothing in it.
_WORD = re.compile(rf"""(?:{_PLAIN}+|\\.|'[^']*'|"(?:[^"$`\\]|\\["\\])*")+""", re.ASCII)
_LANGUAGES = {".c": "c", ".cc": "c++", ".cpp": "c++", ".cxx": "c++", ".C": "c++"}
_LIBTOOL_OPTION = re.compile(r"--(silent|quiet|tag=(CC|CXX|disable-static|disable-shared))")
_LIBTOOL_FLAGS = {"-prefer-pic", "-prefer-non-pic", "-static", "-shared", "-no-suppress"}
_WITH_VALUE = re.compile(
    r"(-I|-iquote|-isystem|-idirafter|-include|-D|-U|-MT|-MF|-o|--param)=?(.*)", re.DOTALL
)
_SEARCHED = {"-I", "-iquote", "-isystem", "-idirafter"}
# Flags that make the compiler read and write no files but the usual ones.
_CONTAINED = re.compile(
    r"""-O\w* | -g(gdb)?[0-3]? | -gdwarf(-\d)? | -std=[\w+]+ | -ansi | -pedantic(-errors)? | -pthread | -pipe
    | -w | -W[\w+=-]* | -Wp,-[DU]\w+(=\w+)? | -Wl,.* | -[lL].+ | -m[\w=.,+-]+
    | -f(debug|file|macro)-prefix-map=.*
    | -f(?!.*(profil|plugin|coverage|dump|stack-usage|callgraph|lto|probabilities|pch|module|record|opt-info
        |compare-debug|charset|preprocessed|directives|diagnostics-(format|add|set)|deps|offload|analyzer
        |syntax-only|header|test))[\w=,+-]+""",
    re.VERBOSE | re.ASCII,
)
# With these, even a macro that nothing uses, or a comment, can change the object or fail the build.
_SEES_EVERYTHING = re.compile(
    r"-g(gdb)?3|-ansi|-std=(c89|c90)|-pedantic-errors"
    r"|-Werror(=(?!implicit-(function|int)|format|return-type|incompatible|int-conversion).*)?"
)

# With these, an object records the lines that its code is on.
_SEES_LINES = re.compile(r"-g(?!0).*|-f(sanitize|open|harden|contract).*")


@dataclass(frozen=True)
class Command:
    words: tuple[str, ...]  # all of it, as the shell would run it
    announce: str  # the echo of automake's silent rules
    libtool: str | None
    compiler: str
    language: str
    flags: tuple[str, ...]  # all but search directories, definitions and file names
    definitions: tuple[str, ...]  # the values of -D and -U
    searched: tuple[str, ...]
    forced: tuple[str, ...]  # the values of -include
    source: str
    output: str
    dependency_file: str  # where it is when the line has run

    @property
    def sees_everything(self) -> bool:
        return any(map(_SEES_EVERYTHING.fullmatch, self.flags))

    @property
    def sees_lines(self) -> bool:
        # In C++ a default argument can ask for the line of its caller.
        return self.language != "c" or any(map(_SEES_LINES.fullmatch, self.flags))


def parse(line: str, is_file: Callable[[str], bool]) -> Command:
    recipe = _RECIPE.fullmatch(line.strip())
    if not recipe or bool(recipe["target"]) != bool(recipe["moved"]):
        raise CacheMiss("not one of automake's compile lines")
    text = recipe["compile"]
    moved: list[str] = []
    if recipe["target"]:
        directory, name = posixpath.split(recipe["target"])
        base = posixpath.join(directory, ".deps", posixpath.splitext(name)[0])
        text = text.replace(" -MF $depbase.Tpo ", f" -MF {base}.Tpo ")
        moved = recipe["moved"].replace("$depbase", base).split()
    text = _SOURCE_SEARCH.sub(lambda m: m[1] if is_file(m[1]) else m[2] + m[1], text)
    words = _split(text)
    libtool, (compiler, *arguments) = _unwrap(words)
    values, flags = _sort(arguments[:-1], libtool is not None)
    language = _LANGUAGES.get(posixpath.splitext(words[-1])[1])
    if not language or "=" in compiler or words[-1][0] in "-@":
        raise CacheMiss("not a plain compile of C or C++")
    written = [value for option, value in values if option in ("-o", "-MF")]
    named = dict(values)
    if (
        len(written) != 2
        or not {"-c", "-MD", "-o", "-MF"} <= named.keys()
        or moved[:1] not in ([], written[:1])
    ):
        raise CacheMiss("not one object with its full dependencies")
    return Command(
        words=(*words, *moved),
        announce=recipe["announce"] or "",
        libtool=libtool,
        compiler=compiler,
        language=language,
        flags=tuple(flags),
        definitions=tuple(value for option, value in values if option in ("-D", "-U")),
        searched=tuple(value for option, value in values if option in _SEARCHED),
        forced=tuple(value for option, value in values if option == "-include"),
        source=words[-1],
        output=named["-o"],
        dependency_file=moved[1] if moved else named["-MF"],
    )


def _split(text: str) -> list[str]:
    if _WORD.sub("", text).strip(" \t"):
        raise CacheMiss("the shell would expand part of the command")
    # shlex takes milliseconds for a whole line of MPICH's.
    return [shlex.split(w)[0] if "\\" in w or "'" in w or '"' in w else w for w in _WORD.findall(text)]


def _unwrap(words: list[str]) -> tuple[str | None, list[str]]:
    """The libtool script, if there is one, and the compiler's command."""
    libtool = None
    if "--mode=compile" in words:
        mode = words.index("--mode=compile")
        if mode < 2 or not all(map(_LIBTOOL_OPTION.fullmatch, words[2:mode])):
            raise CacheMiss("an unknown way to run libtool")
        if posixpath.basename(words[0]) not in ("sh", "bash", "dash"):
            raise CacheMiss("an unknown shell runs libtool")
        libtool, words = words[1], words[mode + 1 :]
    if len(words) < 2 or "" in words:
        raise CacheMiss("not a compile command")
    return libtool, words


def _sort(arguments: list[str], under_libtool: bool) -> tuple[list[tuple[str, str]], list[str]]:
    """Options that name files or macros, with their values; and the other flags."""
    values: list[tuple[str, str]] = []
    flags: list[str] = []
    rest = iter(arguments)
    for argument in rest:
        if argument in ("-c", "-MD", "-MP") or (under_libtool and argument in _LIBTOOL_FLAGS):
            values.append((argument, ""))
        elif match := _WITH_VALUE.fullmatch(argument):
            option, value = match[1], match[2] or next(rest, "")
            if option == "--param":
                flags.append(f"--param={value}")
            elif not value or value[0] in "-=$@" or argument.startswith(f"{option}=") or "__has_" in value:
                raise CacheMiss(f"an unknown form of {option}")
            else:
                values.append((option, value))
        elif _CONTAINED.fullmatch(argument):
            flags.append(argument)
        else:
            raise CacheMiss(f"the effect of {argument} is unknown")
    return values, flags
