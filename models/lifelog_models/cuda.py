"""Shows the runtimes the CUDA libraries of NVIDIA's wheels, which lie on no search path.

CTranslate2 takes CUDA 12, ONNX Runtime 13, and llama.cpp the one that it was built for. The two
have different file names and are loaded without sharing their symbols, so a process can hold both.
"""

import ctypes
import importlib.util
from contextlib import suppress
from pathlib import Path

from lifelog_models.types import Role

# Folder, name and major version, each after those that it depends on. ONNX Runtime finds its own.
CUBLAS_12 = (("cublas", "cublasLt", 12), ("cublas", "cublas", 12))
CUDA_12 = (("cuda_runtime", "cudart", 12), *CUBLAS_12)
CUDA_13 = (("cu13", "cudart", 13), ("cu13", "cublasLt", 13), ("cu13", "cublas", 13))
LIBRARIES = {
    Role.LANGUAGE: CUDA_12 + CUDA_13,
    Role.VISION: CUDA_12 + CUDA_13,
    Role.SPEECH: CUBLAS_12,
}


def preload(role: Role) -> None:
    """Load the CUDA libraries, without which a CUDA build of llama.cpp cannot be imported."""
    wheels = importlib.util.find_spec("nvidia")
    if role not in LIBRARIES or not wheels:
        return
    for root in wheels.submodule_search_locations or ():
        for folder, name, major in LIBRARIES[role]:
            for pattern in (f"lib/lib{name}.so.{major}", f"bin/**/{name}64_{major}.dll"):
                for library in Path(root, folder).glob(pattern):
                    with suppress(OSError):
                        ctypes.CDLL(str(library))
