"""The built-in language model's speed beside llama-server's, its memory, and how it gives way.

    python -m benchmarks.tokens

The model comes from Lifelog's settings, and `llama-server` has to be on the path. Both get the same
file, threads and prompts, in turns, and neither may reuse what it has read.
"""

import os
import socket
import subprocess
import threading
import time
import tomllib
from contextlib import closing, contextmanager, suppress

import httpx2
import psutil

from benchmarks.mind import FOLDER
from benchmarks.support.bench import table
from lifelog.cli.commands.demo import SAMPLE
from lifelog.home import Home
from lifelog.service.diagnostics.exam import Examiner
from lifelog.service.diagnostics.model_check import check_models
from lifelog.settings.schema import load_settings
from lifelog_models.models import Models
from lifelog_models.types import Prompt, Role

TALKS = tomllib.loads((FOLDER / "tuning-3.toml").read_text(encoding="utf-8"))["talks"]
TASKS = {"in its own words": "Write a poem on this.", "copying": "Quote the longest line in full."}


@contextmanager
def llama_server(file):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = {"model": file, "host": "127.0.0.1", "port": port, "ctx-size": 4096}
    command = ["llama-server", *(f for name, v in options.items() for f in (f"--{name}", str(v)))]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    client = httpx2.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=600)
    with subprocess.Popen(command, **quiet) as server, client:
        try:
            while server.poll() is None:
                time.sleep(1)
                with suppress(httpx2.HTTPError):
                    if client.get("/health").is_success:
                        break
            yield client
        finally:
            server.terminate()


def ours(models, text):
    before = models.usage()
    models.complete(Prompt("", text, max_tokens=40))
    after = models.usage()
    read = (after.read - before.read) / (after.read_s - before.read_s)
    return read, (after.written - before.written) / (after.written_s - before.written_s)


def theirs(client, text):
    request = {
        "messages": [
            {"role": "system", "content": "/system_override"},
            {"role": "user", "content": text},
        ],
        "chat_template_kwargs": {"enable_thinking": False},
        "max_tokens": 40,
        "temperature": 0,
        "cache_prompt": False,
    }
    timings = client.post("/v1/chat/completions", json=request).json()["timings"]
    return timings["prompt_per_second"], timings["predicted_per_second"]


def giving_way_s(models, text):
    """Return how long a question waits for background work that is reading a prompt."""
    reading = threading.Event()
    prompt = Prompt("", text, max_tokens=1)
    work = threading.Thread(target=models.complete, args=(prompt, lambda _: reading.set()))
    work.start()
    reading.wait()
    began = time.perf_counter()
    with models.question():
        models.usage()
        waited = time.perf_counter() - began
    work.join()
    return waited


def main():
    home = Home.from_environment()
    settings = load_settings(home)
    inventory = settings.inventory(home)
    rows = []
    talk = "".join(talk["turns"] for talk in TALKS[:3])
    with closing(Models(inventory, settings.gpu)) as models:
        with llama_server(inventory.locate(Role.LANGUAGE).parts["model"]) as client:
            for name, task in TASKS.items():
                sides = ours(models, talk + task), theirs(client, talk + task)
                for doing, a, b in zip(("Reading", "Writing"), *sides, strict=True):
                    rows.append((f"{doing}, {name}", f"{a:.1f}", f"{b:.1f}", f"{a / b:.2f}"))
        table(("Tokens a second", "Lifelog", "llama-server", "Ratio"), rows)
        print(f"Background work gives way in {giving_way_s(models, talk):.1f} s")
        check_models(models, Examiner(models, home.models, {}), SAMPLE, lambda _: None)
        own = psutil.Process(os.getpid())
        used = sum(process.memory_info().rss for process in (own, *own.children()))
        print(f"With all models loaded: {used / 1e9:.2f} GB")


if __name__ == "__main__":
    main()
