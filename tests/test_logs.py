from lifelog.home import Home
from lifelog.logs import MAX_BYTES, log_failure, start_log, stop_log
from tests.support.making import files_holding


def test_a_repeating_error_stays_under_a_cap_and_quotes_nothing(tmp_path):
    handler = start_log(Home(tmp_path, tmp_path))
    for _ in range(4000):
        log_failure("reading the microphone" * 50, ValueError("marzipan"))
    stop_log(handler)
    assert MAX_BYTES < sum(file.stat().st_size for file in tmp_path.iterdir()) <= 2 * MAX_BYTES
    assert not files_holding(tmp_path, b"marzipan")
