"""The module that componentize-py starts from. It runs once, when the policy is built."""

import gc

import policy  # noqa: F401  (its `@export` fills in the exports)
from wasmit._exports import WitWorld

__all__ = ["WitWorld"]

if not hasattr(WitWorld, "exported"):
    raise RuntimeError("src/policy.py has no class marked with @export")

# A collection during a run would write to every page of the snapshot.
gc.collect()
gc.freeze()
