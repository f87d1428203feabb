"""Real JupyterLab in real Chromium, and small notebooks made for a test.

    def test_voting(lab):
        page = lab.run(cells_up_to("VotingBooth(", "live_study"))  # or any list of code
        page.get_by_role("button", name="Left").click()            # a Playwright page

`lab.run` returns once every cell has run, and fails if one raised. JupyterLab is slow to open, so
the tests of a file share one page and one kernel. `lab.folder` is the kernel's working folder.
Waits have generous limits, as does Playwright's `expect`. `browser` is Chromium alone.
"""

import importlib
import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import suppress

import nbformat
import pytest
from nbformat import v4

PATIENCE = 300  # seconds
KERNEL = {"kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"}}
NOTEBOOK = "window.jupyterapp?.shell.currentWidget"
LAB_SETTINGS = {
    "notebook-extension/tracker": {"windowingMode": "none"},
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "docmanager-extension/plugin": {"autosave": False},
}


@pytest.fixture
def shell(monkeypatch):
    """IPython in this process, with no names defined."""
    from IPython.core.interactiveshell import InteractiveShell
    from traitlets.config import Config

    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # IPython replaces it
    yield InteractiveShell.instance(config=Config({"HistoryManager": {"enabled": False}}))
    InteractiveShell.clear_instance()


@pytest.fixture
def shown(shell):
    """Calls a function, and returns the data of each output that it displays."""
    from IPython.utils.capture import capture_output

    def call(function):
        with capture_output() as captured:
            function()
        return [output.data for output in captured.outputs]

    return call


@pytest.fixture
def write_package(tmp_path, monkeypatch):
    """Writes modules of `my_package` by name, and unloads it, as between two runs of a script."""

    def unload_package():
        for name in list(sys.modules):
            if name.partition(".")[0] == "my_package":
                del sys.modules[name]

    def write_modules(**sources):
        for name, source in sources.items():
            (tmp_path / "my_package" / f"{name}.py").write_text(source)
        unload_package()
        importlib.invalidate_caches()

    (tmp_path / "my_package").mkdir()
    (tmp_path / "my_package" / "__init__.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield write_modules
    unload_package()


@pytest.fixture
def make_notebook(tmp_path):
    """Writes a notebook of code cells. The first is its parameters cell."""

    def make(*sources, name="01_toy", quick=None, folder=tmp_path):
        cells = [v4.new_code_cell(source) for source in sources]
        cells[0].metadata = {"tags": ["parameters"], "quick": quick or {}}
        cells.insert(0, v4.new_markdown_cell(f"# Title of {name}"))
        folder.mkdir(exist_ok=True)
        nbformat.write(v4.new_notebook(cells=cells, metadata=KERNEL), folder / f"{name}.ipynb")
        return folder / f"{name}.ipynb"

    return make


# Playwright keeps an event loop running in this thread, so it must not outlive a module.
@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    if program is None:
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("the browser tests need Chromium: there is no `chromium` on PATH")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE * 1000 / 3)
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=program, args=["--disable-gpu", "--disable-quic"]
        )
        yield chromium
        chromium.close()


class LabServer:
    """JupyterLab on 127.0.0.1, with none of the user's settings or kernels."""

    def __init__(self, home):
        self.root, self.token, self.log = home / "root", secrets.token_hex(), home / "lab.log"
        self.root.mkdir()
        for plugin, values in LAB_SETTINGS.items():
            file = home / "settings" / "@jupyterlab" / f"{plugin}.jupyterlab-settings"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(json.dumps(values))
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        folders = {
            "JUPYTER_CONFIG_DIR": "config",
            "JUPYTER_DATA_DIR": "data",
            "JUPYTERLAB_SETTINGS_DIR": "settings",
            "JUPYTERLAB_WORKSPACES_DIR": "workspaces",
            "IPYTHONDIR": "ipython",
        }
        options = [
            "--no-browser",
            "--allow-root",
            "--ip=127.0.0.1",
            f"--port={self.port}",
            "--ServerApp.port_retries=0",
            f"--ServerApp.root_dir={self.root}",
            "--ServerApp.jpserver_extensions=jupyter_lsp=False",
            "--LabApp.expose_app_in_browser=True",
            "--LabApp.extension_manager=readonly",
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        ]
        environment = {name: str(home / folder) for name, folder in folders.items()}
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "jupyterlab", *options],
                env={**os.environ, **environment, "JUPYTER_TOKEN": self.token},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def url(self, path):
        return f"http://127.0.0.1:{self.port}/{path}?token={self.token}"

    def api(self, path, method="GET"):
        request = urllib.request.Request(self.url(f"api/{path}"), method=method)
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(request, timeout=PATIENCE) as response:
            return json.loads(response.read() or "null")

    def end_sessions(self):
        for session in self.api("sessions"):
            self.api(f"sessions/{session['id']}", "DELETE")

    def wait_until_up(self):
        deadline = time.monotonic() + PATIENCE
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError):
                return self.api("status")
            time.sleep(0.2)
        pytest.fail(f"JupyterLab did not start:\n{self.log.read_text()}")


@pytest.fixture(scope="module")
def lab_server(browser, tmp_path_factory):
    server = LabServer(tmp_path_factory.mktemp("lab"))
    try:
        server.wait_until_up()
        yield server
    finally:
        server.process.terminate()
        server.process.wait(PATIENCE)


class Lab:
    """One notebook, open in a page of its own."""

    def __init__(self, server, browser, name):
        self.server, self.name, self.folder = server, name, server.root
        self.context = browser.new_context(viewport={"width": 1400, "height": 1100})
        self.context.set_default_timeout(PATIENCE * 1000)
        nbformat.write(v4.new_notebook(metadata=KERNEL), self.folder / name)
        self._visit()

    def run(self, sources):
        """Put these cells in place of the notebook's, run them all, and return the page."""
        last = "print('every cell has run')"
        notebook = v4.new_notebook(cells=list(map(v4.new_code_cell, [*sources, last])))
        notebook.metadata = nbformat.from_dict(KERNEL)
        self.page.evaluate(f"notebook => {NOTEBOOK}.model.fromJSON(notebook)", notebook)
        return self.run_all()

    def reopen(self):
        """Save the notebook, end its kernel and its page, and open it again without running it."""
        self.page.evaluate(f"{NOTEBOOK}.context.save()")
        self.page.close()
        self.server.end_sessions()
        return self._visit()

    def another_tab(self):
        """Save the notebook, and go on in a second page that shares its kernel."""
        self.page.evaluate(f"{NOTEBOOK}.context.save()")
        return self._visit()

    def _visit(self):
        self.page = self.context.new_page()
        self.page.goto(self.server.url(f"lab/workspaces/{secrets.token_hex(4)}/tree/{self.name}"))
        self.wait_until_idle()
        return self.page

    def run_all(self):
        page = self.page
        page.evaluate("jupyterapp.commands.execute('notebook:clear-all-cell-outputs')")
        page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
        errors = page.locator("[data-mime-type='application/vnd.jupyter.error'], .ansi-red-fg")
        end = page.locator(".jp-OutputArea-output", has_text="every cell has run")
        end.or_(errors).first.wait_for(state="attached")
        assert end.count(), page.locator(".jp-OutputArea-output").last.inner_text()
        return page

    def wait_until_idle(self):
        status = f"{NOTEBOOK}?.sessionContext?.kernelDisplayStatus"
        self.page.wait_for_function(f"{status} === 'idle'", polling=50)


@pytest.fixture(scope="module")
def lab(browser, lab_server):
    return Lab(lab_server, browser, "first.ipynb")


@pytest.fixture
def second_lab(browser, lab_server):
    """Another person's page and kernel, in the same folder."""
    lab = Lab(lab_server, browser, "second.ipynb")
    yield lab
    lab.context.close()
