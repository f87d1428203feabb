"""A voter who uses the page over plain HTTP."""

import html
import re
import urllib.request
from http.cookiejar import CookieJar
from urllib.parse import urlencode

import secs_core as sc

TEXTS = ["<b>bold</b> & co", "<script>document.title = 'x'</script>", "a" * 300, "{{ 1 + 1 }} Łódź"]


class Voter:
    def __init__(self, link):
        cookies = urllib.request.HTTPCookieProcessor(CookieJar())
        self.link = link
        self.opener = urllib.request.build_opener(cookies, urllib.request.ProxyHandler({}))

    def fetch(self, link=None, **form):
        with self.opener.open(link or self.link, urlencode(form).encode() or None, 120) as reply:
            return reply.read()

    def get(self, link=None, **form):
        return self.fetch(link, **form).decode()

    def start(self):
        self.get()
        return self.get(choice="start")

    def fill_sheet(self):
        """Start, and vote for as long as there is a pair. Returns the last page."""
        page = self.start()
        while is_asking(page):
            page = self.vote(page)
        return page

    def vote(self, page, choice=None):
        if choice is None:
            left, right = map(html.unescape, re.findall(r'class="card"[^>]*>(.*?)</div>', page))
            choice = "left" if left < right else "right"
        return self.get(question=form_field(page), choice=choice)


def is_asking(page):
    return 'name="question"' in page


def words(page):
    """The page as it reads, without its markup."""
    return " ".join(html.unescape(re.sub("<.*?>", " ", page)).split())


def form_field(page):
    return html.unescape(re.search(r'name="question" value="(.*?)"', page)[1])


def stored(items):
    """The study that `secs vote` keeps for this folder or file."""
    return sc.Study.open(items.with_suffix(".db"))
