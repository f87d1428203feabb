"""The voting page in Chromium, as a phone."""

import os
import shutil
import subprocess
import threading
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from voting_page import TEXTS, Voter, stored

pytestmark = pytest.mark.slow

PHONE = {"viewport": {"width": 360, "height": 640}, "is_mobile": True, "has_touch": True}


@pytest.fixture
def phone(browser):
    """Opens a link on a new phone."""
    with ExitStack() as phones:

        def open_link(link, **options):
            page = phones.enter_context(closing(browser.new_context(**PHONE | options))).new_page()
            page.goto(link)
            return page

        yield open_link


@pytest.fixture
def voter(phone):
    """Opens a link on a new phone, and taps Start."""

    def start(link, **options):
        tap(page := phone(link, **options), "Start")
        page.wait_for_url("**/?votes=0")
        return page

    return start


def tap(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name).tap()


def pair(page):
    return page.locator(".card").all_inner_texts()


def status(page):
    return " ".join(page.get_by_role("status").inner_text().split())


def winners(items):
    return list(stored(items).votes()["winner"])


@pytest.mark.parametrize("kind", ["texts", "images"])
def test_only_start_begins_a_sheet_and_each_pair_fits_the_phone(phone, serve, kind, request):
    items, total = request.getfixturevalue(kind), {"texts": 6, "images": 3}[kind]
    server = serve(items, "--prompt", "<i>Which?")
    board, page = map(phone, [server.standings, server.voting])
    fetched, places = [], set()
    page.on("request", lambda request: fetched.append(request.url))
    assert page.inner_text("h1") == "<i>Which?" and f"{total} choices" in page.inner_text("main")
    assert page.get_by_role("button").all_inner_texts() == ["Start"]
    assert stored(items).ask().round == 1 == stored(items).ask("probe", patience=0).round

    tap(page, "Start")
    for number in range(1, total + 1):
        assert page.inner_text("h1") == "<i>Which?" and page.title() == "Vote"
        assert status(page).startswith(f"{number} of {total}")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert page.locator(".card").first.bounding_box()["width"] > 330
        if kind == "texts":
            assert set(shown := pair(page)) <= set(TEXTS)
        else:
            shown = page.eval_on_selector_all("img", "x => x.map(i => i.naturalWidth && i.src)")
            assert all(shown)
        tie = page.get_by_role("button", name="No preference")
        places.add(tuple(tie.bounding_box().values()))
        tap(page, "Top" if shown[0] < shown[1] else "Bottom")
    assert "Thank you" in page.inner_text("h1") and len(winners(items)) == total
    [(_, top, _, height)] = places
    assert top + height <= 640
    expect(board.locator("p").first).to_contain_text("1 finished")
    expect(board.locator("td").first).to_have_text(min(TEXTS) if kind == "texts" else "a.svg")
    assert {urlsplit(url).netloc for url in fetched} == {urlsplit(server.voting).netloc}


@pytest.mark.parametrize(
    "options, answer",
    [
        ([], ["a.svg"]),
        (["--top", "2"], ["a.svg", "b.SVG"]),
        (["--rank"], ["a.svg", "b.SVG", "c.svg"]),
    ],
)
def test_someone_who_has_finished_sees_the_result(voter, serve, images, options, answer):
    page = voter(serve(images, "--votes-each", "1", *options).voting)
    tap(page, "No preference")
    assert "show the result when the vote ends" in page.inner_text("main")
    result = stored(images).run(min)
    page.reload()
    listed = page.locator("ol li").all_inner_texts()
    assert listed == [result.labels[arm] for arm in result.order[: len(answer)]]
    # A top 2 is a set: the order within it depends on the study's random seed.
    assert (sorted(listed) if "--top" in options else listed) == answer
    expect(page.locator("ol img")).to_have_count(len(answer))
    page.wait_for_function("() => [...document.images].every(picture => picture.naturalWidth)")
    numbering = "none" if len(answer) == 1 else "decimal"
    expect(page.locator("ol")).to_have_css("list-style-type", numbering)
    assert "90% confidence" in page.inner_text("main") and not page.get_by_role("button").count()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_browser_that_keeps_no_cookie_is_told_what_to_allow(phone, serve, texts):
    page = phone(serve(texts).voting)
    for _ in range(2):
        page.context.clear_cookies()
        tap(page, "Start")
        assert "allow cookies" in status(page) and not pair(page)
    assert stored(texts).ask("first").round == 1


def test_someone_whose_sheet_was_handed_on_is_told(voter, serve, texts):
    link = serve(texts, "--patience", "0").voting
    tap(slow := voter(link), "Top")
    unanswered, newcomer = pair(slow), voter(link)
    assert pair(newcomer) == unanswered and status(newcomer) == "1 of 5"
    tap(slow, "Top")
    assert "gone to someone else" in slow.inner_text("h1") and winners(texts) == ["left"]
    assert not slow.get_by_role("button").count()


@pytest.mark.parametrize("java_script_enabled", [True, False])
def test_a_slip_is_undone_while_others_vote(voter, serve, texts, java_script_enabled):
    link = serve(texts).voting
    page = voter(link, java_script_enabled=java_script_enabled)
    first = pair(page)
    tap(page, "Top")
    assert status(page) == "2 of 6 ✓ Vote 1 recorded: you chose Top."
    for _ in range(3):
        Voter(link).fill_sheet()
    tap(page, "Undo")
    assert pair(page) == first and status(page) == "1 of 6 ↶ Vote 1 taken back: you had chosen Top."
    tap(page, "Bottom")
    assert winners(texts)[18:] == ["right"]


@pytest.mark.parametrize("java_script_enabled", [True, False])
def test_back_shows_the_pair_that_was_voted_on(voter, serve, texts, java_script_enabled):
    page = voter(serve(texts).voting, java_script_enabled=java_script_enabled)
    for _ in range(2):
        slipped = pair(page)
        tap(page, "Top")
        page.go_back()
        assert "already voted" in page.inner_text("h1") and pair(page) == slipped
        assert page.get_by_role("button").all_inner_texts() == ["Undo"]
        tap(page, "Undo")
        assert pair(page) == slipped
        tap(page, "Bottom")
    assert winners(texts) == ["right", "right"]


def test_a_lost_request_is_not_shown_as_a_vote_and_a_restart_loses_none(voter, serve, texts):
    server = serve(texts)
    page = voter(server.voting)
    tap(page, "Top")
    unanswered = pair(page)
    server.kill()
    server.wait()
    with page.expect_event("requestfailed"):
        page.get_by_role("button", name="Bottom").tap(no_wait_after=True)
    page.wait_for_url("chrome-error://**")
    serve(texts, "--port", str(urlsplit(server.voting).port))
    page.go_back()
    assert status(page) == "2 of 6 ✓ Vote 1 recorded: you chose Top." and pair(page) == unanswered
    tap(page, "Bottom")
    assert status(page) == "3 of 6 ✓ Vote 2 recorded: you chose Bottom."
    assert winners(texts) == ["left", "right"]


def test_two_people_have_their_own_counts_and_undo_their_own_votes(voter, serve, texts):
    ann, bob = map(voter, [serve(texts, "--votes-each", "2").voting] * 2)
    tap(ann, "Top")
    tap(bob, "No preference")
    tap(ann, "Bottom")
    assert "last choice" in ann.inner_text("h1") and "2 of 2" in status(bob)
    tap(ann, "Undo")
    assert "2 of 2" in status(ann) and winners(texts) == ["left", "tie"]


def test_arrow_keys_vote(voter, serve, texts):
    page = voter(serve(texts).voting, is_mobile=False)
    for key in "ArrowRight", "ArrowDown", "ArrowLeft":
        page.wait_for_timeout(500)  # a key that is pressed at once is taken for a slip
        with page.expect_navigation():
            page.keyboard.press(key)
    assert winners(texts) == ["right", "tie", "left"]


def test_nobody_votes_on_a_picture_that_has_not_arrived(phone, serve, images):
    page, delayed = phone(serve(images).voting), []
    page.route("**/items/*", lambda route: delayed.append(route))
    with page.expect_navigation(wait_until="domcontentloaded"):
        page.get_by_role("button", name="Start").tap()
    expect(page.get_by_role("button", name="Top")).to_be_disabled()
    while len(delayed) < 2:
        page.wait_for_timeout(50)
    for route in delayed:
        route.continue_()
    expect(page.get_by_role("button", name="Top")).to_be_enabled()


def test_the_page_works_behind_a_proxy_that_adds_a_prefix(phone, serve, images):
    link = urlsplit(serve(images).voting)

    class Proxy(BaseHTTPRequestHandler):
        def forward(self):
            if not self.path.startswith("/class/"):
                return self.send_error(404)
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            with closing(HTTPConnection(link.netloc)) as server:
                server.request(self.command, self.path.removeprefix("/class"), body, self.headers)
                reply = server.getresponse()
                self.send_response_only(reply.status)
                for header in reply.getheaders():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(reply.read())

        do_GET = do_POST = forward

    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        page = phone(f"http://127.0.0.1:{proxy.server_port}/class{link.path.rstrip('/')}")
        for name in "Start", "Top", "Undo", "Bottom", "No preference":
            tap(page, name)
        assert "Vote 2 recorded" in status(page) and winners(images) == ["right", "tie"]
        proxy.shutdown()


@pytest.fixture
def another_machine():
    """A network namespace, joined to ours by a cable. Gives the command that runs things in it."""
    name, network = f"secs{os.getpid()}", f"198.18.{os.getpid() % 256}"  # a range kept for tests
    steps = [
        f"netns add {name}",
        f"link add {name} type veth peer name cable netns {name}",
        f"address add {network}.1/30 dev {name}",
        f"link set {name} up",
        f"-n {name} address add {network}.2/30 dev cable",
        f"-n {name} link set cable up",
        f"netns exec {name} true",
    ]
    if not shutil.which("ip"):
        pytest.skip("this machine has no `ip` command")
    try:
        if any(subprocess.run(["ip", *step.split()], check=False).returncode for step in steps):
            pytest.skip("this user may not make a network namespace")
        yield ["ip", "netns", "exec", name]
    finally:
        subprocess.run(["ip", "netns", "delete", name], check=False)


def test_the_printed_link_works_from_another_machine(another_machine, voter, serve, images):
    server = serve(images, "--host", "0.0.0.0", within=another_machine)
    assert urlsplit(server.voting).hostname.startswith("198.18.")
    tap(voter(server.voting), "Top")
    assert winners(images) == ["left"]
