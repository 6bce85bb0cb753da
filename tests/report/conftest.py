import shutil

import pytest

# Or Chromium calls its maker's servers on start.
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


# Playwright keeps an event loop running in this thread, which must end before other modules' tests begin.
@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    from playwright import sync_api  # here, since `make test` does not install it

    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "Chromium is not on PATH; on Debian, `make test-all` installs it"
    environment = {"HOME": str(tmp_path_factory.mktemp("browser")), "PATH": "/usr/bin:/bin"}
    sync_api.expect.set_options(timeout=30_000)
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=[*QUIET, "--disable-gpu"], env=environment)


@pytest.fixture
def visit(browser, product):
    """Writes the report and opens it. Whatever a test does there, the page must request nothing and log no error."""
    trouble, pages = [], []

    def open_report(project="", at="", **options):
        address = f"file://{product.json('report')['path']}"

        def note_request(request):
            if request.url.partition("#")[0] != address:
                trouble.append(request.url)

        page = browser.new_page(**options)
        pages.append(page)
        page.on("request", note_request)
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(error.message))
        page.goto(address + at)
        if project:
            page.locator("nav a", has_text=project).click()
        return page

    open_report.trouble = trouble
    yield open_report
    for page in pages:
        page.close()
    assert trouble == []
