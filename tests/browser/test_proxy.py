"""The recipe of docs/serving.md: two servers behind nginx, over HTTPS and under a prefix, all on loopback."""

import re
import shutil
import socket
import subprocess

from lab import chromium
from playwright.sync_api import expect
from served import settled
from visitors import classroom, wait_until

from calibkit.teaching.course.shipped import course_root

CERTIFICATE = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -keyout key.pem -out cert.pem"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as spare:
        return spare.getsockname()[1]


def is_open(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_two_servers_behind_one_https_link(tmp_path):
    nginx = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    assert nginx, "This test needs nginx."
    subprocess.run(CERTIFICATE.split(), cwd=tmp_path, check=True, capture_output=True)
    front, first, second = (free_port() for _ in range(3))
    recipe = re.search(r"```nginx\n(.*?)```", (course_root() / "docs/serving.md").read_text("utf-8"), re.S)[1]
    here = {
        ":8866": f":{first}",
        ":8867": f":{second}",
        "443": f"127.0.0.1:{front}",
        "/etc/ssl/calibkit/": "",
    }
    recipe = re.sub("|".join(here), lambda found: here[found[0]], recipe)
    folders = "".join(
        f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    settings = (
        f"daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {folders} {recipe} }}"
    )
    (tmp_path / "nginx.conf").write_text(settings)

    options = ("--keys", tmp_path / "keys", "--url", f"https://127.0.0.1:{front}/calibkit")
    proxy = subprocess.Popen([nginx, "-p", tmp_path, "-c", tmp_path / "nginx.conf", "-e", "stderr"])
    try:
        with (
            classroom(*options, "--port", first) as one,
            classroom(*options, "--port", second) as other,
            chromium() as browser,
        ):
            assert one.link == other.link and one.link.startswith(options[-1])
            wait_until(lambda: is_open(front))
            deck, phone = (browser.new_context(ignore_https_errors=True).new_page() for _ in range(2))
            phone.goto(f"{options[-1]}/")
            phone.get_by_label("Token").fill(one.token.upper())
            phone.keyboard.press("Enter")
            phone.get_by_role("link", name="01 · Coverage").first.click()
            phone.wait_for_url("**/01_coverage.html")
            slider, caption = settled(phone).get_by_role("slider").first, phone.locator(".caption").first
            for covered in (16, 15, 14, 13):
                slider.press("ArrowLeft")
                expect(caption).to_contain_text(f"{covered} of 20")

            deck.goto(one.own_link)
            expect(deck).to_have_url(one.link + "decks.html")
            (cookie,) = deck.context.cookies()
            assert cookie["secure"] and cookie["httpOnly"] and cookie["path"] == f"/calibkit/{one.token}"
            deck.goto(one.link + "deck-01_coverage.html")
            number = deck.locator("[data-vote]").first.evaluate("step => [...deck.children].indexOf(step)")
            deck.goto(f"{deck.url.partition('#')[0]}#{number}")
            expect(deck.locator("#coming")).to_have_text("Next: open the vote")
            deck.keyboard.press("PageDown")
            phone.get_by_role("dialog").get_by_role("radio").first.check()
            expect(deck.locator(".step:visible")).to_contain_text("1 vote so far")
            deck.keyboard.press("PageDown")
            expect(phone.get_by_role("dialog")).to_be_hidden()

            one.process.kill()
            for covered in (14, 15, 16):
                slider.press("ArrowRight")
                expect(caption).to_contain_text(f"{covered} of 20")
    finally:
        proxy.terminate()
        proxy.wait(60)
