"""How a command ends when its reader goes, or it is interrupted."""

import errno
import os
import signal
import subprocess
import sys
from textwrap import dedent, indent

from factmill.jobs.common.running import command


def start(body, **streams):
    script = (
        "import sys\nfrom factmill.jobs.common.running import command\n@command\ndef main(argv):\n{}\nsys.exit(main())"
    )
    return subprocess.Popen([sys.executable, "-c", script.format(indent(dedent(body), "    "))], text=True, **streams)


def unread(body):
    """Return the exit code of a command whose output and progress nothing reads."""
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as pipe:
        return start(body, stdout=pipe, stderr=pipe).wait(120)


def test_the_work_goes_on_without_a_reader_of_its_progress_or_summary(tmp_path):
    body = f"""
        print("progress", file=sys.stderr, flush=True)
        print("summary", flush=True)
        open({str(tmp_path / "export")!r}, "w").close()
    """
    assert unread(body) == 0
    assert (tmp_path / "export").exists()


def test_a_stream_of_results_ends_with_its_reader():
    assert unread("while True: sys.stdout.buffer.write(b'record')") == 0


def test_any_other_broken_pipe_is_a_failure():
    assert unread("raise BrokenPipeError") == 1


def test_a_full_disk_is_explained(capsys):
    @command
    def main(argv):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    assert main([]) == 1
    assert "A disk is full" in capsys.readouterr().err


def test_ctrl_c_in_a_spark_job_exits_130_and_says_nothing(spark, tmp_path):
    os.mkfifo(tmp_path / "running")
    body = f"""
        from factmill.pipelines.session import start_spark
        def wait(rows):
            import time
            open({str(tmp_path / "running")!r}, "w").close()
            time.sleep(120)
        start_spark(conf={{"spark.master": "local[1]"}}, small=True).sparkContext.parallelize([1]).foreach(wait)
    """
    with start(body, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, start_new_session=True) as process:
        subprocess.run(["cat", tmp_path / "running"], timeout=300, check=True)
        os.killpg(process.pid, signal.SIGINT)
        assert (process.communicate(timeout=120)[0], process.returncode) == ("", 130)
