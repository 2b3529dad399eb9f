import logging

from tls_assets.progress import bar

log = logging.getLogger("tls_assets.test")


def test_a_message_does_not_draw_a_bar_that_has_not_appeared(capsys):
    with bar("reading", 5, "file"), bar("hidden", 5, "file", hidden=True):
        log.warning("an empty file")
    assert capsys.readouterr().err == "Warning: an empty file\n"


def test_a_message_stands_above_a_bar_that_has_appeared(capsys):
    with bar("reading", 5, "file") as progress:
        progress.delay = progress.mininterval = 0
        progress.update()
        log.info("a note")
    above, below, _ = (line.rpartition("\r")[2] for line in capsys.readouterr().err.split("\n"))
    assert above == "a note" and below.startswith("reading:  20%")
