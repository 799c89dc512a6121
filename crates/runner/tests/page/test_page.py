"""The page in a real Chromium, against the real binary."""

import http.client
import json
import os
import shutil
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

RUNNER = Path(os.environ.get("RUNNER", "target/debug/runner")).resolve()
MARKUP = "<img src=x>"
FILE = f"""# Our first campaign
[objectives]
yield = {{ goal = "maximize" }}

[variables]
support = {{ choices = ["SiO2", "{MARKUP}"] }}
T = {{ min = 300, max = 800, step = 10 }}  # the oven's range

[mixtures.metals]
components = ["Pt", "Pd", "Ni"]
step = 0.05

[constraints]
cost = "Pt <= 0.8"

[budget]
batch = 4
"""
ROWS = "support,T,Pt,Pd,Ni,yield\n" + "".join(
    f"{['SiO2', MARKUP][i % 2]},{300 + 70 * (i % 7)},{i % 5 / 10},{i % 3 / 5},{1 - i % 5 / 10 - i % 3 / 5:.1f},{i % 7 * 9 + i % 5}\n"
    for i in range(24)
)


class Site:
    def __init__(self, folder, page):
        self.folder, self.page = folder, page
        self.start()

    def start(self):
        words = [RUNNER, "serve", self.folder, "--no-open"]
        self.server = subprocess.Popen(words, stdout=subprocess.PIPE, text=True)
        self.address = self.server.stdout.readline().strip()

    def run(self, *words):
        done = subprocess.run(
            [RUNNER, *words, "-c", "lab.toml"], cwd=self.folder, capture_output=True, check=True
        )
        return done.stdout.decode()

    def status(self):
        return json.loads(self.run("status", "--json"))

    def open(self, screen, results=True):
        (self.folder / "lab.toml").write_text(FILE)
        (self.folder / "old.csv").write_text(ROWS)
        if results:
            self.run("tell", "old.csv")
        self.page.goto(f"{self.address}#lab/{screen}")

    def click(self, name):
        self.page.get_by_role("button", name=name, exact=True).first.click()

    def sees(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible(timeout=15000)

    def post(self, body, query=None, **headers):
        url = urlsplit(self.address)
        connection = http.client.HTTPConnection(url.netloc)
        connection.request(
            "POST", f"/api?{url.query if query is None else query}", json.dumps(body), headers
        )
        reply = connection.getresponse()
        return reply.status, reply.read().decode()


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        rules = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=[rules])


@pytest.fixture
def site(browser, tmp_path):
    (tmp_path / "served").mkdir()
    page, errors, requests = browser.new_context().new_page(), [], []
    page.on(
        "console", lambda message: errors.append(message.text) if message.type == "error" else None
    )
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: requests.append(request.url))
    site = Site(tmp_path / "served", page)
    yield site
    page.context.close()
    site.server.kill()
    assert errors == []
    assert all(url.startswith(site.address.split("?")[0]) for url in requests)


def test_a_results_sheet_becomes_a_first_batch(site):
    site.page.goto(site.address)
    site.page.get_by_label("Results sheet").set_input_files(
        {"name": "lab.csv", "mimeType": "text/csv", "buffer": ROWS.encode()}
    )
    site.page.get_by_label("Role of yield").select_option("maximize")
    site.click("Start the campaign")
    site.sees("Recorded 24 rows")
    site.page.get_by_role("link", name="Plan the next batch").click()
    site.page.get_by_role("button", name="Get a batch").dblclick()
    site.sees("lab: batch 1")
    with site.page.expect_download() as download:
        site.page.get_by_role("link", name="Download the sheet").click()
    assert Path(download.value.path()).read_bytes().startswith(b"PK")
    assert (site.status()["batches"], site.page.locator("img").count()) == (1, 0)
    site.page.get_by_role("link", name="evocat").click()
    site.sees("24 results")


@pytest.mark.parametrize("start", ["From an example", "From nothing"])
def test_a_campaign_starts_without_results(site, start):
    site.page.goto(site.address)
    site.page.get_by_label("Name").fill("lab")
    site.click(start)
    site.sees("For example:")
    for screen, text in [
        ("Explore", "No results yet"),
        ("Results", "none yet"),
        ("Overview", "Nothing has been made"),
    ]:
        site.page.get_by_role("link", name=screen).click()
        site.sees(text)


def test_results_are_pasted_checked_and_survive_a_reload(site):
    site.open("batch")
    site.click("Get a batch")
    site.sees("predicted to")
    site.click("Drop")
    site.sees("Cancelled 1 recipe")
    cells = site.page.locator("td input")
    cells.first.evaluate("""cell => {
        const clipboardData = new DataTransfer();
        clipboardData.setData("text", "41,5\\r\\nlots\\r\\n");
        cell.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
    }""")
    site.page.reload()
    site.click("Check the results")
    expect(cells.nth(1)).to_have_attribute("aria-invalid", "true")
    cells.nth(1).fill("failed")
    for key in ["Enter", "7", "Enter", "Enter"]:
        site.page.keyboard.press(key)
    site.sees("This will be recorded")
    assert site.status()["done"] == 24
    site.page.get_by_role("button", name="Record 3 rows").dblclick()
    site.sees("All results are in")
    assert ",41.5" in site.run("export") and (site.status()["done"], site.status()["failed"]) == (
        26,
        1,
    )


def test_a_result_that_is_edited_after_the_check_is_checked_again(site):
    site.open("batch")
    site.click("Get a batch")
    site.page.locator("td input").first.fill("7050")
    site.click("Check the results")
    expect(site.page.locator(".fault")).to_contain_text("7050")
    site.page.locator("td input").first.fill("70.5")
    expect(site.page.get_by_role("button", name="Record 1 row")).to_have_count(0)
    site.click("Check the results")
    site.click("Record 1 row")
    site.sees("3 recipes in progress")
    assert ",70.5" in site.run("export")


def test_a_mended_sheet_is_chosen_again_and_its_names_go_into_a_rule(site):
    sheet, rows = site.folder / "lab.csv", ROWS.replace(",T,", ",T (°C),")
    site.page.goto(site.address)
    sheet.write_text(rows + "SiO2,300,0,0,1,n.d.\n")
    site.page.get_by_label("Results sheet").set_input_files(sheet)
    site.page.get_by_label("Role of yield").select_option("minimize")
    site.click("Start the campaign")
    site.sees("n.d.")
    sheet.write_text(rows)
    site.page.get_by_label("Results sheet").set_input_files(sheet)
    expect(site.page.locator(".fault")).to_have_count(0)
    site.click("Start the campaign")
    site.sees("minimize yield")
    site.page.get_by_role("link", name="Set up").click()
    site.page.get_by_label("Rules that every recipe obeys: new name").fill("mild")
    site.click("Add rule")
    site.page.locator("[data-keys='constraints.mild'] select").select_option("T (°C)")
    site.page.keyboard.type(" <= 600")
    site.sees("outside today's space")
    site.click("Save")
    site.sees("Where it stands")
    assert "`T (°C)` <= 600" in (site.folder / "lab.toml").read_text()


def test_a_killed_server_loses_nothing_that_was_typed(site):
    site.open("batch")
    site.click("Get a batch")
    site.page.locator("td input").first.fill("12.5")
    site.server.kill()
    site.server.wait()
    site.start()
    site.page.goto(f"{site.address}#lab/batch")
    expect(site.page.locator("td input").first).to_have_value("12.5")
    site.click("Check the results")
    site.click("Record 1 row")
    site.sees("3 recipes in progress")
    assert site.status()["done"] == 25


def test_an_upload_past_the_limit_is_refused(site):
    site.open("batch")
    (site.folder / "large.csv").write_bytes(b"0" * (33 << 20))
    site.page.locator("input[type=file]").set_input_files(site.folder / "large.csv")
    site.sees("up to 32 MB")


def test_a_wide_batch_keeps_its_result_cells_in_sight(site):
    site.open("batch", results=False)
    parts = json.dumps(["Pt", *(f"component_{number}" for number in range(30))])
    (site.folder / "lab.toml").write_text(
        FILE.replace('["Pt", "Pd", "Ni"]', f"{parts}\npresent = [1, 4]")
    )
    site.run("ask")
    site.page.set_viewport_size({"width": 768, "height": 1024})
    site.page.reload()
    for media in ["screen", "print"]:
        site.page.emulate_media(media=media)
        expect(site.page.locator("td input").first).to_be_in_viewport(ratio=1)


def test_an_upload_has_its_remedy_as_a_button(site):
    site.open("batch")
    first = site.run("export").splitlines()[1].split(",")[0]
    site.page.locator("input[type=file]").set_input_files(
        {"name": "new.csv", "mimeType": "text/csv", "buffer": f"id;yield\n{first};99\n".encode()}
    )
    site.click("Replace the old results")
    site.click("Record 1 row")
    site.sees("1 corrected")


def test_results_are_sorted_filtered_and_taken_back(site):
    site.open("results")
    site.click("yield")
    expect(site.page.locator("tbody tr").first).to_contain_text("57")
    site.page.get_by_label("Filter").fill("sio2 pd")
    site.sees("8 of 8 rows")
    site.click("Repeat")
    site.click("Exclude")
    site.click("Restore")
    site.sees("Restored 1 recipe")
    site.click("Correct")
    site.page.get_by_label("yield").fill("3.25")
    site.click("Check")
    site.click("Record 1 row")
    site.sees("1 corrected")
    site.page.get_by_role("link", name="Results", exact=True).click()
    site.page.get_by_role("button", name="Undo").click()
    site.click("Take back 1 row")
    site.sees("Took back 1 row")
    assert "3.25" not in site.run("export")
    site.page.get_by_role("link", name="Batch").click()
    site.click("Get a batch")
    site.sees("a repeat of lab-")


def test_sliders_keep_the_total_and_name_broken_rules(site):
    site.open("explore")
    before = site.page.locator(".big").inner_text()
    site.page.get_by_label("T", exact=True).fill("310")
    expect(site.page.locator(".big")).not_to_have_text(before)
    site.page.get_by_label("Pt").fill("0.9")
    site.sees("is broken: Pt <= 0.8")
    site.page.get_by_label("Pt").fill("0.75")
    assert sum(
        float(site.page.get_by_label(name).input_value()) for name in ["Pt", "Pd", "Ni"]
    ) == pytest.approx(1)
    site.click("Add to the next batch")
    site.page.get_by_role("link", name="Batch").click()
    site.click("Get a batch")
    site.sees("your own recipe")
    assert ",310,0.75," in site.run("export", "--pending")


def test_forms_edit_the_file_and_keep_its_comments(site):
    site.open("setup")
    upper = site.page.get_by_label("T: To")
    upper.fill("lots")
    expect(upper).to_have_attribute("aria-invalid", "true")
    upper.fill("600")
    site.sees("outside today's space")
    site.page.locator("[data-keys='mixtures.metals']").get_by_role(
        "button", name="Elements"
    ).click()
    site.click("Re")
    site.click("Close")
    site.page.get_by_label("Computed quantities: new name").fill("price")
    site.click("Add quantity")
    site.page.get_by_label("price: Formula").fill("30 * Pt")
    site.click("Edit as text")
    expect(site.page.get_by_label("Campaign file")).to_be_visible()
    site.click("Save")
    site.sees("Where it stands")
    text = (site.folder / "lab.toml").read_text()
    assert all(
        it in text
        for it in [
            "# Our first",
            "max = 600, step = 10 }  # the oven's",
            '"Ni", "Re"]',
            '"30 * Pt"',
        ]
    )


def test_the_overview_follows_the_command_line_and_a_stale_screen_is_refused(site):
    site.open("overview")
    site.page.locator("circle.best").hover()
    expect(site.page.locator(".caption")).to_contain_text("support")
    site.run("ask")
    site.sees("4 recipes in progress")
    site.page.get_by_role("link", name="Enter results").click()
    site.page.locator("td input").first.fill("5")
    site.run("cancel", "28")
    site.click("Check the results")
    site.sees("changed elsewhere")
    expect(site.page.locator("td input").first).to_have_value("5")
    site.page.get_by_role("link", name="Set up").click()
    site.page.get_by_label("T: To").fill("900")
    site.sees("Discard changes")
    (site.folder / "lab.toml").write_text(FILE + "evaluations = 50\n")
    site.click("Save")
    site.sees("changed elsewhere")


def test_a_batch_can_be_stopped(site):
    site.open("batch")
    site.page.get_by_label("How many recipes").fill("5000")
    site.click("Get a batch")
    site.click("Stop")
    site.sees("Stopped. No batch was recorded")
    assert site.status()["pending"] == 0


def test_the_guards(site, tmp_path):
    site.open("overview", results=False)
    listing = {"action": "list"}
    assert site.post(listing)[0] == 200
    assert site.post(listing, "token=0")[0] == site.post(listing, "")[0] == 403
    assert (
        site.post(listing, Host="example.org")[0]
        == site.post(listing, Origin="http://example.org")[0]
        == 403
    )
    version = json.loads(site.post({"action": "version", "campaign": "lab"})[1])["version"]
    about = {"campaign": "lab", "version": version}
    (tmp_path / "outside.toml").write_text(FILE)
    (site.folder / "link.toml").symlink_to(tmp_path / "outside.toml")
    for call, refusal in [
        ({"action": "command", "request": {"run": {}}}, "may not"),
        ({"action": "command", "request": {"ask": {"out": "../x.csv"}}}, "may not"),
        ({"action": "command", "request": {"tell": {"results": "old.csv"}}}, "may not"),
        (
            {"action": "save", "text": FILE + '[ORACLE]\ncommand = ["true"]'},
            "cannot change [oracle]",
        ),
        (
            {"action": "save", "text": FILE + '[related.a]\nSheet = "../outside.toml"'},
            "outside the folder",
        ),
        ({"action": "draft", "campaign": "link"}, "outside the folder"),
        ({"action": "draft", "campaign": "../outside"}, "name has"),
    ]:
        assert refusal in site.post(about | call)[1]
    assert (site.folder / "lab.toml").read_text() == FILE
