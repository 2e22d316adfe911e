import pytest

import bootstrap

LOCK = bootstrap.ROOT / "packaging/requirements-cuda.lock"


def commands(build, former, failing=()):
    ran = []

    def attempt(_, *command):
        ran.append(" ".join(map(str, command[2:])))
        return command[2] not in failing

    bootstrap.install_packages("python", LOCK, build, former, attempt)
    return ran


@pytest.mark.parametrize(
    ("driver", "nvcc", "build"),
    [
        (None, True, "plain"),
        (550, False, "plain"),
        (550, True, "cuda-compiled"),
        (580, False, "cuda-ready"),
    ],
)
def test_llama_cpp_is_built_for_what_the_machine_has(driver, nvcc, build):
    assert bootstrap.llama_build(driver, nvcc) == build


def test_llama_cpp_is_compiled_anew_only_when_its_build_changes():
    (changed,), (same,) = (commands("cuda-compiled", was) for was in ("plain", "cuda-compiled"))
    assert "GGML_CUDA=on" in changed and "GGML_CUDA=on" in same
    assert ("--reinstall-package" in changed, "--reinstall-package" in same) == (True, False)


def test_the_ready_made_build_is_kept_and_the_cpu_is_the_way_out(capsys):
    fetch, sync = commands("cuda-ready", "plain")
    assert "llama-cpp-python==" in fetch and "--no-build" in fetch and "--reinstall" not in sync
    assert commands("cuda-ready", "plain", failing=["install"]) == [fetch, sync]
    assert "on the CPU" in capsys.readouterr().err
    with pytest.raises(SystemExit, match="failed"):
        commands("plain", "plain", failing=["sync"])


def test_the_cuda_lock_has_one_onnx_runtime_and_both_cublas():
    names = {line.partition("==")[0] for line in LOCK.read_text().splitlines()}
    assert {"onnxruntime-gpu", "nvidia-cublas", "nvidia-cublas-cu12", "nvidia-cuda-runtime"} < names
    assert "onnxruntime" not in names
