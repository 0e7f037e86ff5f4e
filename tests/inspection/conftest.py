import subprocess

import pytest
from kit import need


@pytest.fixture(scope="session")
def link():
    """Compiles C text into a shared library, or into a program if the name has no `.so`."""
    need("gcc")

    def link(output, source, *flags):
        output.parent.mkdir(parents=True, exist_ok=True)
        shared = ["-shared", "-fPIC"] if ".so" in output.name else []
        command = ["gcc", *shared, "-o", output, "-xc", "-", "-xnone", *flags]
        subprocess.run(command, input=source, text=True, check=True)
        return output

    return link
