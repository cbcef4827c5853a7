"""Shows the OpenCL loader the PoCL that `pip install "mixel[cpu]"` brings."""

import contextlib
import importlib.util
import os
import re
import shutil
import threading
import zlib
from collections.abc import Iterator
from pathlib import Path

_CPU_INFO = Path("/proc/cpuinfo")
_ZEN_4_FAMILY = 25

_environment_lock = threading.Lock()


def _pip_pocl_can_work() -> bool:
    # It links each kernel with the system's linker, and aborts the process if there is none.
    return shutil.which("ld") is not None


def _pip_pocl() -> Path | None:
    package = importlib.util.find_spec("pocl_binary_distribution")
    if package is None or package.origin is None or not _pip_pocl_can_work():
        return None
    return next(Path(package.origin).parents[1].glob("pyopencl/.libs/libpocl*.so"), None)


def _pip_pocl_knows_cpu() -> bool:
    """Its compiler builds nothing for an AMD processor of a later family than it knows."""
    try:
        family = re.search(r"AuthenticAMD\ncpu family\s*: (\d+)", _CPU_INFO.read_text())
    except OSError:
        family = None
    return os.uname().machine == "x86_64" and (family is None or int(family[1]) <= _ZEN_4_FAMILY)


def install_command() -> str:
    """The command that gives this machine a CPU driver."""
    if _pip_pocl_can_work() and _pip_pocl() is None and _pip_pocl_knows_cpu():
        return 'pip install "mixel[cpu]"'
    return "sudo apt install pocl-opencl-icd"


def _folder_listing(drivers: list[bytes]) -> Path:
    cache = os.environ.get("MIXEL_CACHE_DIR") or Path(
        os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "mixel"
    )
    folder = Path(cache, "drivers", f"{zlib.crc32(b' '.join(drivers)):08x}")
    folder.mkdir(parents=True, exist_ok=True)
    for place, driver in enumerate(drivers):
        # Not truncated, as another process may be reading the same bytes.
        with open(os.open(folder / f"{place}.icd", os.O_WRONLY | os.O_CREAT, 0o644), "wb") as file:
            file.write(driver + b"\n")
    return folder


def loader_environment() -> dict[str, str]:
    """Adds pip's PoCL to the machine's drivers, unless they have a PoCL or the user has named one driver."""
    pocl = _pip_pocl()
    chosen = os.environ.get("OCL_ICD_VENDORS")
    if pocl is None or (chosen and not os.path.isdir(chosen)):
        return {}
    vendors = Path(chosen or os.environ.get("OPENCL_VENDOR_PATH") or "/etc/OpenCL/vendors")
    drivers = [file.read_bytes().strip() for file in sorted(vendors.glob("*.icd")) if os.access(file, os.R_OK)]
    if not drivers:
        return {"OCL_ICD_VENDORS": str(pocl)}
    if any(b"pocl" in driver for driver in drivers):
        return {}
    try:
        return {"OCL_ICD_VENDORS": str(_folder_listing([*drivers, os.fsencode(pocl)]))}
    except OSError:
        return {}  # A read-only cache must not cost the user the machine's own drivers.


@contextlib.contextmanager
def shown_to_loader() -> Iterator[None]:
    """The loader looks once, at its first call. Other libraries and child processes should see no change."""
    with _environment_lock:
        changes = loader_environment()
        before = {name: os.environ[name] for name in changes if name in os.environ}
        os.environ.update(changes)
        try:
            yield
        finally:
            for name in changes:
                del os.environ[name]
            os.environ.update(before)
