"""A real screen and a real sound server, both private to one test."""

import subprocess
from contextlib import contextmanager

from benchmarks.support.basics import eventually


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def screen(env):
    """Yields a function that runs xdotool on it."""
    # Left to reset as each xdotool leaves, it would turn away an app that connects just then.
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset"]
    with running(command, stdout=subprocess.PIPE, text=True) as server:
        env |= {"DISPLAY": f":{server.stdout.readline().strip()}", "QT_QPA_PLATFORM": "xcb"}
        env["DBUS_SESSION_BUS_ADDRESS"] = "disabled:"  # The developer's tray would be found there.
        yield lambda *args: subprocess.run(
            ["xdotool", *args], env=env, capture_output=True, text=True
        ).stdout.split()


@contextmanager
def virtual_microphone(env, folder):
    """Yields a function that plays 16 kHz sound into the ALSA device "pulse"."""
    socket = folder / "sound"
    env["PULSE_SERVER"] = f"unix:{socket}"
    modules = (
        f"module-native-protocol-unix socket={socket} auth-anonymous=1",
        "module-null-sink sink_name=room rate=48000",
        "module-remap-source master=room.monitor source_name=mic",
    )
    command = ["pulseaudio", "-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no"]
    private = dict.fromkeys(("HOME", "XDG_RUNTIME_DIR"), str(folder))
    player = ["pacat", "--device=room", "--format=float32le", "--rate=16000", "--channels=1"]
    with running([*command, *(f"--load={module}" for module in modules)], env=env | private):
        choose = ["pactl", "set-default-source", "mic"]
        eventually(lambda: not subprocess.run(choose, env=env, capture_output=True).returncode)
        # A real microphone never gives pure zeros.
        with running([*player[:2], "--volume=6000", "--raw", "/dev/urandom"], env=env):
            yield lambda audio: subprocess.run(player, input=audio.tobytes(), env=env, check=True)
