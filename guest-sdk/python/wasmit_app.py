"""The module that componentize-py starts from. It runs once, when the policy is built."""

import gc
from importlib import import_module
from typing import Any, NoReturn

from wasmit._exports import WitWorld

__all__ = ["WitWorld"]


def _refuse(*_: object) -> NoReturn:
    raise RuntimeError("top-level code runs during the build, with no review or host to call")


# A call to the host would crash the interpreter now, and leave no traceback.
_runtime: Any = import_module("componentize_py_runtime")
_call_import, _runtime.call_import = _runtime.call_import, _refuse
import_module("policy")
_runtime.call_import = _call_import

if not hasattr(WitWorld, "exported"):
    raise RuntimeError("src/policy.py has no class marked with @export")

# A collection during a run would write to every page of the snapshot.
gc.collect()
gc.freeze()
