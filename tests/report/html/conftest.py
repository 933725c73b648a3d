import pytest

from tools.fixtures.audible_runs import chromium


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser):
    """Opens a file. The test fails if the page asks the network for anything, logs an error or raises an alert."""
    contexts, faults = [], []

    def note_request(request):
        if not request.url.startswith(("file:", "data:", "blob:")):
            faults.append(request.url)

    def note_dialog(dialog):
        if dialog.type == "alert":
            faults.append(dialog.message)
        dialog.accept()

    def note_message(message):
        if message.type == "error" and "ERR_FILE_NOT_FOUND" not in message.text:
            faults.append(message.text)

    def open_file(path, before="", **options):
        contexts.append(context := browser.new_context(offline=True, **options))
        context.set_default_timeout(20_000)
        context.add_init_script(before)
        context.on("request", note_request)
        context.on("dialog", note_dialog)
        context.on("console", note_message)
        context.on("weberror", lambda error: faults.append(error.error))
        page = context.new_page()
        page.goto(path.as_uri())
        return page

    yield open_file
    for context in contexts:
        context.close()
    assert faults == []
