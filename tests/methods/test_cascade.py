import random
from datetime import date, timedelta

import pytest
from messages import logged_warnings
from scripted import DEMO, answer, completion, kind, listed_events, write_topic

from tls_assets.llm.settings import DEFAULT_MODEL
from tls_assets.methods.editorial.support import supporting

NO_JUDGE = "judge.enabled=false"
FOUND = "Two British divers found all twelve boys alive in the Tham Luang cave."
ARREST = "Police arrested Ivo Marl, the owner of the ferry that sank off Keld."


@pytest.mark.parametrize(
    ("source", "text", "is_supported"),
    [
        (FOUND, "British divers found 12 boys alive in Tham Luang.", True),
        (FOUND, "British divers found 13 boys alive.", False),
        (FOUND, "British divers found eleven boys alive.", False),
        (FOUND, "Australian divers found twelve boys alive.", False),
        (FOUND, "British divers did not find the boys alive.", False),
        (FOUND, "The boys found two British divers.", False),
        (FOUND, "The government promised an inquiry into safety.", False),
        (FOUND, "", False),
        (ARREST, "The ferry's owner, Ivo Marl, was arrested.", True),
        (ARREST, "The ferry sank.", False),
        (ARREST, "The ferry sank off Keld.", False),
        (ARREST, "Ivo Marl, the owner of the ferry, was convicted.", False),
        ("Police arrested the owner of the ferry.", "The ferry sank.", False),
        (ARREST, "Police shot Ivo Marl, the owner of the ferry.", False),
        (ARREST, "Police praised Ivo Marl, the owner of the ferry.", False),
        (ARREST, "Police arrested Ivo Marl, the owner of the ferry, for murder.", False),
        (ARREST, "Police arrested the owner of the ferry that sank off Keld, Ivo Marl, at his country house.", False),
        (
            f"{ARREST[:-1]} in a storm, killing 14 people.",
            "The ferry sank off Keld in a storm, killing 14 people.",
            False,
        ),
        ("Prosecutors alleged that Marl forged the papers.", "Marl forged the papers.", False),
        ("Prosecutors alleged that Marl forged the papers.", "Marl allegedly forged the papers.", True),
        ("Marl was charged with forging the papers.", "Marl forged the papers.", False),
        ("The United States sent twenty-four divers to Keld.", "The US sent 24 divers to Keld.", True),
        ("The Iranian parliament approved the ferry deal.", "Iran's parliament approved the ferry deal.", True),
        ("Keld TV released a film in which Marl admitted a theft.", "Marl admitted a theft in a film.", True),
        ("A jury found Marl guilty of fraud.", "A jury convicted Marl of fraud.", True),
        ("The minister did not resign over the ferry.", "The minister resigned over the ferry.", False),
        ("The minister is expected to resign over the ferry.", "The minister resigned over the ferry.", False),
        ("Marl denied that he forged the papers.", "Marl forged the papers.", False),
        (
            "The firm was in doubt after it was convicted of obstructing justice.",
            "The firm was convicted of obstructing justice.",
            True,
        ),
    ],
)
def test_a_written_sentence_must_say_what_its_source_says(source, text, is_supported):
    assert supporting(text, {7: source}, "story") == ([7] if is_supported else [])


def test_a_sentence_cites_the_sources_that_it_needs():
    sources = {1: "Rain fell all day.", 2: "Marl was arrested in Keld.", 3: "Police arrested the ferry owner Ivo Marl."}
    assert supporting("Police arrested the ferry owner Ivo Marl in Keld.", sources, "ferry") == [3, 2]


@pytest.fixture
def cascade(tls, server, tmp_path):
    experiment = server.experiment(tmp_path / "e.toml", "cascade")
    return lambda *settings: tls.compute(experiment, NO_JUDGE, *settings)


def count(tls, name):
    return tls.one(f"SELECT coalesce(counts['{name}'], 0) FROM lineage WHERE asset = 'milestones' AND experiment = 'e'")


def entry(body, word, **fields):
    """The entry for the listed event that holds a word."""
    number, day, text = next(event for event in listed_events(body) if word in event[2])
    return {"events": [number], "day": day, "text": text} | fields


def test_it_reads_the_pool_of_editorial_in_one_call_and_cites_its_sources(tls, server, cascade):
    tls.add(DEMO)
    tls.compute("editorial", NO_JUDGE, name="extractive")
    assert cascade()["clusters"]["computed"] == 0
    assert len(server.requests) == 1
    assert tls.one("SELECT count(*) FROM milestones WHERE experiment = 'e' AND origin = 'generated'") >= 5
    assert tls.one("SELECT count(DISTINCT date) FROM timeline_sources WHERE experiment = 'e'") == 6
    assert tls.one("SELECT count(confidence) FROM timelines JOIN milestones USING (experiment, cluster_id) "
                   "WHERE origin = 'generated'") == 0  # fmt: skip


class TestOnAShortStory:
    @pytest.fixture(autouse=True)
    def story(self, tls, tmp_path):
        articles = [
            ("2018-07-02", "Divers found the missing boys alive inside the cave on Monday."),
            ("2018-07-06", "Officials halted work in the cave on Friday, after a diver died there on Thursday."),
            ("2018-07-10", "Rescuers brought the last boys out of the cave on Tuesday."),
            ("2018-07-10", "The governor closed the cave to tourists on Tuesday."),
        ]
        write_topic(tmp_path / "d" / "t", articles)
        tls.add("d")

    def test_an_unsupported_entry_gives_way_to_the_extracted_sentence(self, tls, server, cascade):
        server.script = lambda body: completion({"entries": [entry(body, "found", text="Elon Musk found the boys.")]})
        cascade("task.dates=1")
        assert tls.one("SELECT text FROM timelines") == "Divers found the missing boys alive inside the cave."
        assert count(tls, "unsupported_sentences") == 1

    @pytest.mark.parametrize(("asked", "taken"), [("2018-07-05", 5), ("2018-07-04", 6), ("soon", 6)])
    def test_it_takes_a_day_only_if_the_sources_name_it(self, tls, server, cascade, asked, taken):
        text = "Officials halted work after a diver died in the cave."
        server.script = lambda body: completion({"entries": [entry(body, "halted", day=asked, text=text)]})
        cascade("task.dates=1")
        assert tls.sql("SELECT date, text FROM timelines") == [(date(2018, 7, taken), text)]

    def test_each_sentence_of_a_day_cites_its_own_event(self, tls, server, cascade):
        def both(body):
            events = [entry(body, word)["events"][0] for word in ("brought", "closed")]
            text = "Rescuers brought out the last boys. The governor closed the cave. A third is too many."
            return completion({"entries": [{"events": events, "day": "2018-07-10", "text": text}]})

        server.script = both
        cascade("task.dates=1", "task.sentences=2")
        cited = tls.sql("SELECT text, source FROM timeline_sources ORDER BY position")
        assert [(text[:8], source[:8]) for text, source in cited] == [("Rescuers",) * 2, ("The gove",) * 2]
        assert tls.one("SELECT count(*) FROM events WHERE chosen") == 2

    def test_editorial_fills_the_days_that_bad_entries_leave(self, tls, server, cascade):
        wrong = {"events": [99], "day": "2018-07-03", "text": "Something."}
        server.script = lambda body: completion({"entries": [entry(body, "closed"), entry(body, "closed"), wrong]})
        cascade("task.dates=3")
        assert tls.one("SELECT count(DISTINCT date) FROM timelines") == 3
        assert (count(tls, "entries_without_a_free_event_or_day"), count(tls, "days_filled_by_editorial")) == (2, 2)


class TestOnALongStory:
    """Every tenth article tells an arrest, and the rest tell routine visits."""

    @pytest.fixture(autouse=True)
    def story(self, tls, tmp_path):
        chance, articles = random.Random(0), []
        for n in range(100):
            day = date(2018, 1, 1) + timedelta(9 * n)
            name, place, thing = ("".join(chance.choices("bdgklmnprstv", k=6)) for _ in range(3))
            deed = f"Police arrested {name.title()}" if n % 10 == 9 else f"{name.title()} toured the {thing}"
            articles.append((str(day), f"{deed} near the {place.title()} cave on {day:%A}."))
        write_topic(tmp_path / "d" / "t", articles)
        tls.add("d")

    @staticmethod
    def picking(order):
        def reply(body):
            most = body["response_format"]["json_schema"]["schema"]["properties"][kind(body)]["maxItems"]
            events = order(listed_events(body))[:most]
            if kind(body) == "events":
                return completion({"events": [number for number, _, _ in events]})
            return completion({"entries": [{"events": [n], "day": day, "text": text} for n, day, text in events]})

        return reply

    @pytest.mark.parametrize(("context", "rounds"), [(32_000, {"entries"}), (1500, {"events", "entries"})])
    def test_a_small_context_gives_the_same_choice_in_rounds(self, tls, server, cascade, context, rounds):
        server.script = self.picking(lambda events: sorted(events, key=lambda event: "arrested" not in event[2]))
        cascade("task.dates=10", f"generator.context={context}")
        assert {*map(kind, server.requests)} == rounds
        assert tls.one("SELECT count(*) FROM timelines WHERE text LIKE 'Police arrested%'") == 10
        assert count(tls, "cut_to_fit") == count(tls, "choices_left_to_editorial") == 0

    def test_a_long_timeline_is_written_in_several_replies(self, tls, server, cascade):
        cascade("task.dates=90", "task.sentences=4", "generator.context=64000", "milestones.model_chooses=true")
        assert len(server.requests) == 2
        assert tls.one("SELECT count(*) FROM milestones WHERE origin = 'generated'") == 90

    @pytest.mark.parametrize("context", [32_000, 1500])
    def test_a_model_that_takes_the_list_in_order_only_words_editorials_events(self, tls, server, cascade, context):
        tls.compute("editorial", NO_JUDGE, "task.dates=10", name="extractive")
        server.script = self.picking(list)
        with logged_warnings() as warnings:
            cascade("task.dates=10", f"generator.context={context}")
        assert any("only words editorial's events" in warning for warning in warnings)
        told = "SELECT date, text FROM timelines WHERE experiment = '{}' ORDER BY date"
        assert tls.sql(told.format("e")) == tls.sql(told.format("extractive"))

    def test_a_choice_that_differs_from_the_pools_ranking_stands(self, tls, server, cascade):
        server.script = self.picking(lambda events: [event for event in events if "toured" in event[2]][::7])
        cascade("task.dates=10")
        assert tls.one("SELECT count(*) FROM timelines WHERE text LIKE '%toured%'") == 10

    @pytest.mark.parametrize(
        ("model", "listed"), [(DEFAULT_MODEL, 8), ("llama3.2:3b", 8), ("Qwen3-30B-A3B", 100), ("gpt-4o-mini", 100)]
    )
    def test_a_small_model_is_not_asked_to_choose(self, tls, server, cascade, model, listed):
        server.names.add(model)
        cascade("task.dates=8", f"generator.model={model}")
        assert sum(len(answer(body)["entries"]) for body in server.requests) == 8
        assert sum(len(listed_events(body)) for body in server.requests) == listed
