"""`--help` works for every script, without loading the libraries that are slow to import."""

import subprocess
import sys

from tagscout.storage.code_digest import PACKAGE_DIRECTORY


def test_script_help_imports_no_heavy_library():
    code = """import runpy, sys
for script in sys.argv[1:]:
    sys.argv = [script, "--help"]
    try:
        runpy.run_path(script, run_name="__main__")
    except SystemExit as exit_request:
        assert not exit_request.code
print({"duckdb", "pyarrow", "spacy", "torch", "weasel"} & set(sys.modules))"""
    scripts = list((PACKAGE_DIRECTORY.parent / "scripts").glob("*.py"))
    output = subprocess.check_output([sys.executable, "-c", code, *scripts], text=True)
    assert (output.count("Usage:"), output.splitlines()[-1]) == (len(scripts), "set()")
