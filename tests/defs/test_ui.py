"""`tls ui` as a person meets it: the web server and the daemon as real processes, and a real browser.

They are slow to start, so one test goes the whole way, from a workspace with only a dataset.
"""

import json
import re
import signal
import threading
from contextlib import ExitStack, contextmanager, suppress
from subprocess import PIPE, STDOUT
from urllib.error import URLError
from urllib.parse import quote
from urllib.request import Request, urlopen

import dagster as dg
import pytest
from playwright.sync_api import TimeoutError as BrowserTimeout
from processes import TLS, free_port, light_experiment, running, wait_for
from scripted import DEMO

from tls_assets.defs.instance import open_instance
from tls_assets.methods.fs_llm_tls.abstracts import Abstract
from tls_assets.warehouse.workspace import Workspace

pytestmark = pytest.mark.ui

PATIENCE = 240
PROMPT = Abstract.prompt_file.read_text()


def answers(url):
    try:
        return urlopen(f"{url}/server_info", timeout=5).status == 200
    except (URLError, TimeoutError):
        return False


class Person:
    """At the browser. The instance only tells the test when a run has ended."""

    def __init__(self, page, url, instance):
        self.page, self.url, self.instance = page, url, instance

    def open_job(self, name):
        self.page.goto(f"{self.url}/locations/tls_assets.defs.definitions/jobs/{name}")

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name).last.click()

    def reads(self, text):
        self.page.get_by_text(text).filter(visible=True).first.wait_for()

    def sending(self, mutation):
        return self.page.expect_response(lambda response: mutation in (response.request.post_data or ""))

    def runs(self):
        return [run for run in self.instance.get_runs() if run.job_name == "timeline"]

    @contextmanager
    def ending_in(self, status):
        """What is done inside starts one run."""
        before = len(self.runs())
        yield
        wait_for(lambda: len(self.runs()) > before, PATIENCE)
        self.sees_end(status)

    def sees_end(self, status):
        wait_for(lambda: self.runs()[0].is_finished, PATIENCE)
        assert self.runs()[0].status.value == status

    def materializes(self, key):
        self.open_job("timeline")
        self.click("Materialize all")
        wait_for(lambda: self._chooses(key), PATIENCE)
        with self.ending_in("SUCCESS"):
            self.click("Launch 1 run")

    def _chooses(self, key):
        """The dialog forgets a choice that is made before the partitions' states have arrived."""
        page, launch = self.page, self.page.get_by_role("button", name="Launch 1 run")
        with suppress(BrowserTimeout):
            if not launch.is_visible():
                page.get_by_text("Launch runs to materialize").click()
                page.get_by_text("Select a partition or create one").click(timeout=5000)
                page.get_by_placeholder("Filter partitions").fill(key, timeout=5000)
                page.get_by_title(key, exact=True).click(timeout=5000)
            page.get_by_text("Launch runs to materialize").click()
            page.wait_for_timeout(1000)
        return launch.is_visible()

    def terminates_and_retries(self, server, gate):
        """On the page of a run whose first call waits at `gate`."""
        self.page.get_by_placeholder("Filter…").fill("Expect")
        self.reads("Expect up to")
        self.page.keyboard.press("Escape")
        self.click("Terminate")
        # The dialog that says so closes as soon as the run has stopped.
        with self.sending("terminateRuns") as reply:
            self.click("Terminate 1 run")
        assert "TerminateRunSuccess" in reply.value.text()
        self.sees_end("CANCELED")
        gate.set()
        self.page.wait_for_timeout(1000)
        assert len(server.requests) == 1
        with self.ending_in("SUCCESS"):
            self.click("Re-execute all")


def held(server):
    """From now on calls wait, until the returned event is set."""
    gate = threading.Event()
    server.requests.clear()
    server.script = lambda body: gate.wait(PATIENCE) and None
    return gate


def launches_a_preset_and_a_typed_setting(person, tls):
    person.materializes("clust@d")
    person.open_job("timeline")
    person.click("Materialize all")
    person.page.get_by_text("Add a partition").click()
    person.page.get_by_placeholder("name", exact=True).fill("clust(task.dates=3)@d")
    with person.sending("addDynamicPartition"):
        person.click("Save")
    person.materializes("clust(task.dates=3)@d")
    days = dict(tls.sql("SELECT experiment, count(DISTINCT date) FROM timelines GROUP BY ALL"))
    assert days == {"clust": 6, "clust[task.dates=3]": 3}


def launches_a_prompt_stops_it_and_retries(person, server, experiment):
    gate = held(server)
    config = {"experiment": str(experiment), "prompts": {"milestones": f"{PROMPT}SHOUT"}, "name": "shouting"}
    person.open_job("new_experiment/playground")
    person.page.get_by_text("editorial").first.click()
    person.page.keyboard.press("ControlOrMeta+A")
    person.page.keyboard.insert_text(json.dumps({"ops": {"experiment": {"config": config}}}))
    person.page.wait_for_timeout(2000)
    person.click("Launch Run")
    person.reads("Queued shouting on d")
    person.click(person.runs()[0].run_id, "link")
    wait_for(lambda: server.requests, PATIENCE)
    person.terminates_and_retries(server, gate)


def another_site_launches_nothing(person, server):
    """A page from another port tries each way in which a browser sends a request."""
    config = {"ops": {"experiment": {"config": {"settings": [f"generator.base_url={server.url}"]}}}}
    selector = 'repositoryLocationName: "tls_assets.defs.definitions", repositoryName: "__repository__"'
    parameters = f'selector: {{{selector}, jobName: "new_experiment"}}, runConfigData: {json.dumps(json.dumps(config))}'
    mutation, runs = (
        f"mutation {{ launchRun(executionParams: {{{parameters}}}) {{ __typename }} }}",
        person.instance.get_runs(),
    )
    address, statuses = f"{person.url}/graphql?query={quote(mutation)}", []
    server.pages["/other-site"] = 200, {}
    page = person.page.context.browser.new_page()
    page.on("response", lambda response: "/graphql" in response.url and statuses.append(response.status))
    page.goto(server.url.removesuffix("/v1") + "/other-site")
    opened = page.evaluate(
        """async address => {
            for (const method of ["GET", "POST"]) await fetch(address, {method, mode: "no-cors"}).catch(() => {});
            const socket = new WebSocket(address.replace("http", "ws").split("?")[0], "graphql-ws");
            return new Promise(done => { socket.onopen = () => done(true); socket.onerror = () => done(false); });
        }""",
        address,
    )
    assert (opened, page.goto(address).status, set(statuses)) == (False, 403, {403})
    page.close()
    assert len(person.instance.get_runs()) == len(runs)
    # The same request does launch a run when it comes from no other site.
    own = Request(
        f"{person.url}/graphql", json.dumps({"query": mutation}).encode(), {"Content-Type": "application/json"}
    )
    with person.ending_in("SUCCESS"):
        assert b"LaunchRunSuccess" in urlopen(own).read()


def traces_a_score(person, tls):
    # The page of an asset's events lists only the newest hundred.
    for _ in range(101):
        person.instance.report_runless_asset_event(dg.AssetMaterialization("timelines", partition="clust@d"))
    person.page.goto(f"{person.url}/assets/metrics?view=events")
    for text in ("AR-1 of shouting on d", "shipped weights", "scripted=weights-a", "prompt of milestones"):
        person.reads(text)
    person.click("Open the timelines and source sentences", "link")
    person.page.get_by_role("row", name="timeline of Thai_cave_rescue").get_by_text("Show Markdown").click()
    shouted = "SELECT text, source FROM timeline_sources WHERE experiment = 'shouting' AND text = upper(text)"
    text, source = tls.sql(shouted)[0]
    person.reads(re.compile(re.escape(text)))
    person.reads(re.compile(re.escape(source)))


def stops_and_retries_a_command(person, server, command):
    gate = held(server)
    with running(*command) as process:
        wait_for(lambda: server.requests, PATIENCE)
        person.page.goto(f"{person.url}/runs/{person.runs()[0].run_id}")
        person.terminates_and_retries(server, gate)
        assert process.wait(PATIENCE) == 1


def three_killed_runs_block_nothing(person, server, command, prompt):
    gate = held(server)
    with ExitStack() as killed:
        for n in range(3):
            killed.enter_context(running(*command, "--name", f"killed-{n}", "--set", f"generator.revision={n}"))
        wait_for(lambda: len(server.requests) == 3, PATIENCE)
    gate.set()
    with person.ending_in("SUCCESS"):
        prompt.write_text(f"{PROMPT}Be briefer.")
    assert person.runs()[0].tags["why"] == "milestones: the prompt changed"
    assert [run.status.value for run in person.runs()[1:4]] == ["FAILURE"] * 3


def test_the_whole_job_in_the_browser(tls, server, tmp_path, monkeypatch, browser):
    monkeypatch.setenv("TLS_SENSOR_SECONDS", "8")
    tls.add(DEMO)
    experiment, prompt = light_experiment(server, tmp_path / "e.toml"), tmp_path / "prompt.txt"
    experiment.write_text(experiment.read_text().replace("retries", "concurrency = 1\nretries"))
    prompt.write_text(f"{PROMPT}Be brief.")
    command = [*TLS, "run", experiment, "--set", f"prompts.milestones={prompt}"]
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    with running(*TLS, "ui", "--port", port, stdout=PIPE, stderr=STDOUT) as ui, open_instance(Workspace()) as instance:
        wait_for(lambda: answers(url), PATIENCE)
        person = Person(browser.new_page(viewport={"width": 1400, "height": 1400}), url, instance)
        person.page.set_default_timeout(PATIENCE * 500)
        try:
            launches_a_preset_and_a_typed_setting(person, tls)
            launches_a_prompt_stops_it_and_retries(person, server, experiment)
            traces_a_score(person, tls)
            another_site_launches_nothing(person, server)
            stops_and_retries_a_command(person, server, command)
        finally:
            person.page.screenshot(path=tmp_path / "last-page.png")
        person.page.close()
        three_killed_runs_block_nothing(person, server, command, prompt)
        ui.send_signal(signal.SIGINT)
        printed = ui.communicate(timeout=PATIENCE)[0].splitlines()
        assert (ui.returncode, len(printed)) == (0, 2), printed
        assert not answers(url)
