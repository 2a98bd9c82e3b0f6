from contextlib import contextmanager

import pytest
from lab import chromium
from playwright.sync_api import expect
from served import settled

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def visit():
    """Opens a page in a browser of its own. Fails if the page asks another host, or has an error."""
    with chromium() as browser:

        @contextmanager
        def visit(address, width=390, height=800):
            context = browser.new_context(viewport={"width": width, "height": height})
            context.set_default_timeout(120_000)
            page, faults = context.new_page(), []
            own = ("/".join(address.split("/")[:3]), "data:", "blob:")
            page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
            page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
            page.on("pageerror", lambda error: faults.append(error))
            page.goto(address)
            yield settled(page)  # explorers arrive in any order
            context.close()
            assert not faults

        yield visit
