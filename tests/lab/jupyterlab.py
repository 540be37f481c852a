"""Starting JupyterLab on loopback, and working in it as a person does."""

import contextlib
import json
import re
import secrets
import subprocess
import sys
import threading

import matplotlib

from tests.helpers import ENV

PATIENCE = 120_000  # milliseconds; every wait is on a condition
IN_FRONT = '#jp-main-dock-panel > .jp-Activity:not(.lm-mod-hidden, [style*="visibility: hidden"])'
SETTINGS = {
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false"},
    # So that cells which are out of sight can be found.
    "@jupyterlab/notebook-extension:tracker": {"windowingMode": "none"},
}


@contextlib.contextmanager
def serving(folder, home):
    """Runs `jupyter lab` in the folder, for a user who has no settings, and gives its address."""
    for plugin, values in SETTINGS.items():
        path = (
            home / ".jupyter/lab/user-settings" / f"{plugin.replace(':', '/')}.jupyterlab-settings"
        )
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values))
    env = {name: value for name, value in ENV.items() if not name.startswith(("JUPYTER", "XDG"))}
    env["MPLCONFIGDIR"] = matplotlib.get_cachedir()  # listing the fonts again takes seconds
    token = secrets.token_hex()
    command = [
        *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1"),
        "--port=0",
        f"--IdentityProvider.token={token}",
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
        '--ServerApp.tornado_settings={"page_config_data": {"buildCheck": False}}',
        "--ServerApp.jpserver_extensions=jupyter_lsp=False",
    ]
    log = home / "jupyterlab.log"
    with (
        subprocess.Popen(
            command, cwd=folder, env=env | {"HOME": str(home)}, stderr=subprocess.PIPE, text=True
        ) as server,
        log.open("w", buffering=1) as kept,
    ):
        copying = threading.Thread(target=kept.writelines, args=[server.stderr])
        try:
            for line in server.stderr:
                kept.write(line)
                if address := re.search(r"http://127\.0\.0\.1:[1-9]\d*", line):
                    break
            assert address, log.read_text()
            copying.start()
            yield f"{address[0]}/lab?token={token}"
        finally:
            server.terminate()
            if copying.is_alive():
                copying.join()


class Lab:
    def __init__(self, page):
        self.page = page
        page.set_default_timeout(PATIENCE)
        self.panel = page.locator(IN_FRONT)
        self.cells = self.panel.locator(".jp-Cell")
        self.frame = self.panel.frame_locator("iframe")

    def menu(self, title, item):
        self.page.get_by_role("menuitem", name=title, exact=True).click()
        self.page.locator(".lm-Menu-itemLabel").get_by_text(item, exact=True).click()

    def press(self, button):
        self.panel.get_by_role("button", name=button, exact=True).click()

    def open_file(self, name):
        self.page.locator(".jp-DirListing-itemText").get_by_text(name, exact=True).dblclick()

    def wait_for_kernel(self):
        self.panel.locator('.jp-Notebook-ExecutionIndicator[data-status="idle"]').wait_for()

    def type_into(self, cell, text):
        """Replaces the cell's last line."""
        if "jp-MarkdownCell" in cell.get_attribute("class"):
            cell.dblclick()
        cell.locator(".cm-line").last.click()
        self.page.keyboard.press("End")
        self.page.keyboard.press("Shift+Home")
        self.page.keyboard.type(text)

    def run_all(self):
        self.menu("Run", "Run All Cells")
        self.cells.last.get_by_text("Before you hand in").wait_for()

    def save(self):
        with self.page.expect_response(lambda r: r.request.method == "PUT" and ".ipynb" in r.url):
            self.page.keyboard.press("Control+s")

    def validate(self):
        self.panel.locator(".validate-button").click()
        report = self.page.locator("#validation-message").inner_text()
        self.page.locator(".jp-Dialog .jp-mod-accept").click()
        return report

    def formgrader_button(self, column):
        self.frame.locator(f"td.{column} a").click()
        dialog = self.frame.locator("#success-modal, #error-modal")
        assert dialog.get_attribute("id") == "success-modal", dialog.text_content()
        self.frame.locator(".modal.in .modal-footer button").click()
        dialog.wait_for(state="detached")
