"""`secs vote` in a process of its own, used over HTTP."""

import re
import signal
import socket
import sqlite3
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from http.client import HTTPException
from io import BytesIO
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlsplit

import pytest
from PIL import Image
from voting_page import TEXTS, Voter, form_field, is_asking, stored, words

import secs_core as sc
from secs_core.cli.main import main
from secs_core.report import load_evidence
from secs_core.report.answer import short_answer


@pytest.mark.slow
def test_the_terminal_the_standings_and_the_report_agree_on_a_small_room(serve, texts):
    server = serve(texts)
    assert re.search(r"Survey\(.*top=1.*6 vote.*roughly \d+ people", server.banner)
    for _ in range(5):
        Voter(server.voting).get()
    with ThreadPoolExecutor(6) as pool:
        pages = list(pool.map(lambda _: Voter(server.voting).fill_sheet(), range(6)))
    assert all("Thank you" in page and server.standings[-20:] not in page for page in pages)
    (leaver := Voter(server.voting)).vote(leaver.start())
    standings = words(leaver.get(server.standings))
    server.send_signal(signal.SIGINT)
    assert server.wait() == 0
    terminal = server.stderr.read()
    report = words(short_answer(load_evidence(texts.with_suffix(".db")))._repr_html_())

    result = stored(texts).result()
    assert (result.sources, result.duels, result.ended) == (7, 37, False)
    assert "(6 finished, 1 part way)" in result.summary and "more people" in result.summary
    assert all(result.summary in shown for shown in (terminal, standings, report))
    assert [result.labels[arm] for arm in result.order] == sorted(TEXTS)
    for shown in terminal.partition("so far:")[2], standings.partition("Won, tied")[2]:
        places = [shown.index(text[:8]) for text in sorted(TEXTS)]
        assert places == sorted(places)


@pytest.mark.slow
def test_three_hundred_voters_at_once_and_a_kill_lose_nothing(serve, texts):
    server = serve(texts, "--votes-each", "2", "--tolerance", "0")
    voters, busy = [Voter(server.voting) for _ in range(300)], threading.Semaphore(0)

    def take_part(voter):
        """Returns how many votes the page said that it had stored."""
        confirmed = 0
        with suppress(OSError, HTTPException):
            page = voter.start()
            while is_asking(page):
                page = voter.vote(page, "tie")
                confirmed = int(re.search(r"Vote (\d) recorded", page)[1])
                busy.release()
        return confirmed

    with ThreadPoolExecutor(len(voters)) as pool:
        confirmed = pool.map(take_part, voters)
        assert all(busy.acquire(timeout=200) for _ in range(100))
        server.kill()
        server.wait()
        confirmed = list(confirmed)
        assert 100 <= sum(confirmed) <= len(stored(texts).votes()) < 600
        serve(texts, "--port", str(urlsplit(server.voting).port))
        for voter, count in zip(voters, confirmed, strict=True):
            assert not count or int(re.search(r"Vote (\d) recorded", voter.get())[1]) >= count
        list(pool.map(take_part, voters))
    assert list(stored(texts).votes()["voter"].value_counts()) == [2] * 300
    assert stored(texts).result().counted == 600


@pytest.mark.slow
def test_a_late_vote_sent_twice_is_stored_once_or_not_at_all(serve, texts):
    server = serve(texts, "--patience", "0")
    slow, newcomer = Voter(server.voting), Voter(server.voting)
    first = slow.start()
    slow.vote(first)
    second = slow.vote(first)
    assert "2 of 6" in second and "2 of 6" not in newcomer.start()
    for _ in range(2):
        assert "gone to someone else" in slow.vote(second)
    assert len(stored(texts).votes()) == 1


@pytest.mark.slow
@pytest.mark.parametrize("options, kind", [([], sc.Betting), (["--rank"], sc.Ranking)])
def test_a_single_judge_votes_until_the_end(serve, texts, options, kind):
    server = serve(texts, "--votes-each", "0", *options)
    assert re.search(rf"{kind.__name__}\(.*single judge.*roughly [\d,]+ votes", server.banner)
    assert "has ended" in Voter(server.voting).fill_sheet()
    result = stored(texts).result()
    assert result.algorithm == kind(0.1, 0.1) and result.labels[result.leader] == min(TEXTS)
    assert "90% confidence" in result.summary


@pytest.mark.slow
def test_many_items_run_betting_and_a_survey_says_that_history_cannot_help(serve, texts):
    (many := texts.with_name("many.txt")).write_text("\n".join(map(str, range(201))))
    assert "Betting(" in serve(many).banner
    server = serve(texts, "--history", many.with_suffix(".db"))
    server.kill()
    assert "--history cannot help" in server.stderr.read()


@pytest.mark.slow
def test_a_reload_and_a_double_tap_count_once_and_a_restart_keeps_the_settings(serve, texts):
    server = serve(texts, "--prompt", "Which suits a café?", "--votes-each", "2")
    voter = Voter(server.voting)
    page = voter.start()
    assert re.findall('class="card".*', voter.get()) == re.findall('class="card".*', page)
    voter.vote(page, "left")
    unanswered = voter.vote(page, "right")
    assert re.search(r"Vote 1 recorded: you chose\s+<span[^>]*>Left", unanswered)
    server.kill()
    server.wait()
    again = serve(texts, "--port", str(urlsplit(server.voting).port))
    assert again.voting == server.voting and "Which suits a café?" in voter.get()
    assert "your last choice" in voter.vote(unanswered, "tie")
    again.send_signal(signal.SIGINT)
    assert again.wait() == 0 and "1 finished" in again.stderr.read()
    votes = stored(texts).votes()
    assert list(votes["winner"]) == ["left", "tie"] and votes["voter"].nunique() == 1


@pytest.mark.slow
def test_start_gives_nobody_a_second_sheet(serve, texts):
    voter = Voter(serve(texts, "--votes-each", "1").voting)
    for _ in range(2):
        assert "your last choice" in voter.fill_sheet()
    assert len(stored(texts).votes()) == 1


@pytest.mark.slow
def test_the_links_of_the_last_release_still_work(serve, tmp_path):
    """That release wrote the fixture, and printed these secrets for it."""
    with closing(sqlite3.connect(tmp_path / "old.db")) as db:
        db.executescript((Path(__file__).parents[1] / "fixtures/study_v2_betting.sql").read_text())
    before = sc.Study.open(tmp_path / "old.db")
    (items := tmp_path / "old.txt").write_text("\n".join(before.labels), "utf-8")
    count, root = len(before.votes()), serve(items).voting.rsplit("/", 2)[0]
    voter = Voter(f"{root}/71393dc55a716582a6ab2ff2/")
    assert "Vote 1 recorded" in voter.vote(voter.start()) and len(before.votes()) == count + 1
    assert "Standings" in voter.get(f"{root}/397c7f5bf7e25723e6bc95fb/")


@pytest.mark.slow
def test_the_terminal_shows_a_name_as_it_is_and_a_code_of_the_link(serve, texts):
    server = serve(texts.rename(texts.with_name("Café logos.txt")))
    assert "'Café logos.db'" in server.banner and f"code opens {server.voting}" in server.banner
    assert sum("█" in line for line in server.banner.splitlines()) > 15


@pytest.mark.slow
def test_pictures_outlive_their_files_and_a_locked_study(serve, tmp_path):
    (folder := tmp_path / "photos").mkdir()
    for name, kind in {"a.jfif": "JPEG", "b.jpg": "TIFF"}.items():
        Image.effect_noise((2000, 1000), 9).save(folder / name, kind)
    voter = Voter(serve(folder).voting)
    (folder / "a.jfif").unlink()
    with ThreadPoolExecutor(1) as pool, closing(sqlite3.connect(tmp_path / "photos.db")) as db:
        db.execute("BEGIN EXCLUSIVE")
        page = pool.submit(voter.start)
        time.sleep(0.2)
        for path, width in {"items/0": 1600, "items/1": 1600, "thumbnails/0": 160}.items():
            picture = Image.open(BytesIO(voter.fetch(voter.link + path)))
            assert (picture.format, picture.width) == ("WEBP", width)
        assert not page.done()
    assert "Vote 1 recorded" in voter.vote(page.result(), "left")
    report = short_answer(load_evidence(tmp_path / "photos.db"))._repr_html_()
    assert report.count("data:image/webp") == 2


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit of open files to set")
def test_a_low_limit_on_open_files_shuts_nobody_out(serve, texts):
    server = serve(texts, first="import resource as r; r.setrlimit(r.RLIMIT_NOFILE, (256, 1000))")
    with ExitStack() as idle:
        for _ in range(270):
            idle.enter_context(
                socket.create_connection(("127.0.0.1", urlsplit(server.voting).port))
            )
        voter = Voter(server.voting)
        assert "Vote 1 recorded" in voter.vote(voter.start())
    server.kill()
    assert "Traceback" not in server.stderr.read()


@pytest.mark.slow
def test_a_picture_that_was_replaced_gets_none_of_the_old_ones_votes(serve, images, capsys):
    serve(images).kill()
    (images / "a.svg").write_bytes((images / "c.svg").read_bytes())
    assert main(["vote", str(images), "--port", "0"]) == 2
    said = capsys.readouterr().err
    assert "another picture called 'a.svg'" in said and "--study NEW.db" in said


@pytest.mark.parametrize(
    "name, content, message",
    [
        ("broken.png", b"some text", "broken.png is not a picture"),
        ("empty.png", b"", "is empty"),
        (" a.svg", b"<svg/>", "look alike"),
        ("link.png", Path("../outside.png"), "a link to no file in its folder"),
        ("link.png", Path("gone.png"), "a link to no file in its folder"),
    ],
)
def test_a_bad_picture_makes_no_study(images, capsys, name, content, message):
    Image.new("RGB", (9, 9)).save(images.with_name("outside.png"))
    make = Path.symlink_to if isinstance(content, Path) else Path.write_bytes
    make(images / name, content)
    assert main(["vote", str(images), "--port", "0"]) == 2
    assert message in capsys.readouterr().err and not images.with_name("logos.db").exists()


@pytest.mark.slow
def test_only_the_items_are_served_and_only_with_a_secret(serve, images):
    server = serve(images)
    voter, root = Voter(server.voting), server.voting.rsplit("/", 2)[0]
    assert "Start" in voter.get(server.voting.rstrip("/"))
    page = voter.start()
    assert ".svg" not in page.lower()
    assert voter.get(f"{server.voting}items/0") == (images / "a.svg").read_text()
    vote = {"question": form_field(page), "choice": "left"}
    refused = [
        *(
            (f"{root}{path}", {}, 404)
            for path in ("/", "/items/0", "/x/", "/x/items/0", "/%C3%A9/")
        ),
        *((server.voting + x, {}, 404) for x in ("items/3", "items/notes.txt", "../logos.db")),
        (f"{root}/x/", vote, 404),
        (server.standings, vote, 404),
        (server.voting, vote | {"choice": "both"}, 400),
        (server.voting, vote | {"question": vote["question"][:-2]}, 400),
    ]
    for link, form, status in refused:
        with pytest.raises(HTTPError) as error:
            voter.get(link, **form)
        with error.value as reply:
            assert reply.code == status and (status != 404 or not reply.read())
    with pytest.raises(OSError):
        voter.get(**vote, padding="x" * 5000)
    assert stored(images).result().duels == 0


@pytest.mark.slow
@pytest.mark.parametrize("options, top", [(["--rank"], None), (["--top", "2"], 2)])
def test_people_can_vote_for_a_leaderboard(serve, texts, options, top):
    server = serve(texts, *options)
    while "has ended" not in (voter := Voter(server.voting)).fill_sheet():
        assert not stored(texts).ended
    result = stored(texts).result()
    assert result.algorithm == sc.Survey(0.1, 0.1, top)
    assert sorted(result.leaderboard()["item"][:top]) == sorted(TEXTS)[:top]
    standings = voter.get(server.standings)
    assert result.summary in words(standings)
    assert standings.count('class="scale"') == 4


@pytest.mark.parametrize(
    "name, content, options, message",
    [
        ("a.txt", b"one\n", [], "from 2 to 2,000 lines"),
        ("a.txt", b"one\ntwo\n one \n", [], "lines 1 and 3"),
        ("a.txt", "é\nü".encode("cp1252"), [], "--encoding cp1252"),
        ("a.csv", b"name\none\ntwo\n", [], "is a table"),
        ("a.txt", b"one\ntwo", ["--top", "2"], "from 1 to 1"),
        ("a.txt", b"one\ntwo", ["--delta", "5"], "delta must be"),
        ("a.txt", b"one\ntwo", ["--votes-each", "-1"], "--votes-each must be"),
        ("a.txt", b"one\ntwo", ["--votes-each", "0", "--history", "none.csv"], "no file none.csv"),
    ],
)
def test_bad_input_makes_no_study(tmp_path, capsys, name, content, options, message):
    (tmp_path / name).write_bytes(content)
    assert main(["vote", str(tmp_path / name), "--port", "0", *options]) == 2
    assert message in capsys.readouterr().err and len(list(tmp_path.iterdir())) == 1


def test_a_port_in_use_makes_no_study(texts, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["vote", str(texts), "--port", str(taken.getsockname()[1])]) == 2
    assert "another --port" in capsys.readouterr().err and not texts.with_name("texts.db").exists()


@pytest.mark.parametrize(
    "labels, options, message",
    [
        (TEXTS[:3], [], "Łódź' is new"),
        (TEXTS, ["--tolerance", "0.2"], "cannot change"),
        (TEXTS, ["--rank"], "cannot change"),
        (TEXTS, ["--votes-each", "3"], "cannot change"),
    ],
)
def test_a_study_is_not_resumed_as_another(texts, capsys, labels, options, message):
    sc.Study(labels, sc.Survey(top=1), path=texts.with_name("texts.db"))
    assert main(["vote", str(texts), "--port", "0", *options]) == 2
    said = capsys.readouterr().err
    assert message in said and "--study NEW.db" in said
