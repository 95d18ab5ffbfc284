"""Clicks through the app of an installed command: try-app.py COMMAND doses.csv"""

import shutil
import subprocess
import sys

from playwright.sync_api import expect, sync_playwright

command, file = sys.argv[1:]
app = subprocess.Popen([command, "app", file, "--no-browser"], stdout=subprocess.PIPE, text=True)
expect.set_options(timeout=60_000)
try:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(app.stdout.readline().split()[-1])
        for name in ("Choose the outcome", "Outcome: ill", "Answer", "What if"):
            page.get_by_role("button", name=name, exact=True).click(timeout=60_000)
        page.get_by_role("combobox", name="dose").select_option("5")
        expect(page.locator(".result").nth(1)).to_contain_text("75.0%")
        expect(page.locator("logit-chart svg").first).to_be_visible()
finally:
    app.terminate()
