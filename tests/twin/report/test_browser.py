"""The pages in headless Chromium, which can reach no host but this one."""

import re
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium: apt install chromium")

SURVEY = """async () => ({
    widths: await Promise.all([...document.images].map(img => img.decode().then(() => img.naturalWidth, () => 0))),
    overflow: document.documentElement.scrollWidth - innerWidth,
    title: document.querySelector(".site").innerText,
    verdict: document.querySelector("h1").getBoundingClientRect().bottom,
})"""


@pytest.fixture
def server():
    """Its address, and the paths that it was asked for."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    asked = []
    with HTTPServer(("127.0.0.1", 0), Handler) as listener:
        threading.Thread(target=listener.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{listener.server_port}", asked
        listener.shutdown()


def test_the_pages_fit_a_phone_decode_their_images_and_ask_for_nothing(run_page, sweep_page, names, server, tmp_path):
    def survey(html):
        requests.clear()
        (path := tmp_path / "page.html").write_text(html, "utf-8")
        tab.goto(path.as_uri())
        return tab.evaluate(SURVEY) | {"requests": [url for url in requests[1:] if not url.startswith("data:")]}

    (address, asked), requests, complaints = server, [], []
    with sync_playwright() as playwright:
        alone = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=[alone], timeout=0)
        tab = browser.new_page(viewport={"width": 360, "height": 640})
        tab.set_default_timeout(0)
        tab.on("request", lambda request: requests.append(request.url))
        tab.on("console", lambda message: complaints.append(message.text))  # also of what the page's policy blocks
        tab.on("dialog", lambda dialog: (complaints.append(dialog.message), dialog.dismiss()))
        for page in (run_page, sweep_page):
            found = survey(page.html)
            assert len(found["widths"]) == len(page.images) and all(found["widths"])
            assert (found["requests"], complaints, found["overflow"], found["title"]) == ([], [], 0, names.scenario)
            assert found["verdict"] < 640
        # The same survey can fail, and the page's own policy stops what slips into it.
        leaky = sweep_page.html.replace("</main>", f'<img src="{address}/pixel"></main>')
        survey(leaky)
        assert asked == [] and "Content Security Policy" in complaints[0]
        found = survey(re.sub('<meta http-equiv="Content-Security-Policy".*', "", leaky))
        assert (found["requests"], asked, found["widths"][-1]) == ([f"{address}/pixel"], ["/pixel"], 0)
        browser.close()
