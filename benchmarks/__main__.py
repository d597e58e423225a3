"""Run the named benchmarks, or all of them, on one core."""

import argparse
import importlib
import os
import pkgutil

import benchmarks


def main() -> None:
    modules = pkgutil.iter_modules(benchmarks.__path__)
    known = [module.name for module in modules if not module.name.startswith("_")]
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(known))
    names = parser.parse_args().names or known
    if strangers := [name for name in names if name not in known]:
        parser.error(f"there is no benchmark {strangers[0]!r}; choose from {', '.join(known)}")
    os.environ["OUTBID_CACHE"] = str(benchmarks.CACHE)
    # Before NumPy is imported, since it sizes its thread pool by the cores that it may use.
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    else:
        print("This system can't pin a process to one core. Rates are still per second of CPU.")
    for name in names:
        for comparison in importlib.import_module(f"benchmarks.{name}").compare():
            print(comparison, flush=True)


main()
