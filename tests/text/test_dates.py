import random
from datetime import date

import pytest

from tls_assets import InputError
from tls_assets.text.dates import date_mentions

THURSDAY = date(2010, 4, 22)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("It sank on April 20, 2010.", ["2010-04-20"]),
        ("It sank on 20th of April 2009 .", ["2009-04-20"]),
        ("It sank on Tuesday , April 20 .", ["2010-04-20"]),
        ("It sank on Sept . 3 .", ["2009-09-03"]),
        ("Talks will resume on 5 January.", ["2011-01-05"]),
        ("Posted 1\\/26\\/11 and 2010-04-20T10:00", ["2011-01-26", "2010-04-20"]),
        ("He resigned on Monday.", ["2010-04-19"]),
        ("He will resign on Monday.", ["2010-04-26"]),
        ("He said he would be buried on Monday.", ["2010-04-26"]),
        ("He said on Monday that he will resign.", ["2010-04-19"]),
        ("On Saturday, voters will decide.", ["2010-04-24"]),
        ("He spoke on Thursday, last Thursday and next Thursday.", ["2010-04-22", "2010-04-15", "2010-04-29"]),
        ("Yesterday, last night, this morning and tomorrow", ["2010-04-21", "2010-04-21", "2010-04-22", "2010-04-23"]),
        ("It began three days ago, or the day before yesterday.", ["2010-04-19", "2010-04-20"]),
        ("The summit ran April 12-13 and from 3 to 5 March.", ["2010-04-12", "2010-04-13", "2010-03-03", "2010-03-05"]),
        ("It ran from 28 December to 2 January 2005.", ["2004-12-28", "2005-01-02"]),
        ("In March 2003, in 1999, last month and last year", ["2003-03", "1999", "2010-03", "2009"]),
        ("He quit on Monday, and left two days later.", ["2010-04-19", "2010-04-21"]),
        ("It shut on Christmas Day and opened the next morning.", ["2009-12-25", "2009-12-26"]),
        ("She left the next day.", []),
        ("It closed in November, two years ago.", ["2008-11"]),
        ("Theresa May may march with $2000 and 1,999 people every Friday at 1900 GMT.", []),
        ("There is no February 30, 2010 nor 2010-13-45, and 3-1-2 is a vote.", ["2010"]),
    ],
)
def test_mentions(text, values):
    assert [mention.value for mention in date_mentions(text, THURSDAY)] == values


# Published on Wednesday 14 June 2023. A day without a year is in 2023.
WHOLE_PHRASES = {
    "a year stated elsewhere": [
        ("In 2016, on April 9, the mill burned.", "2016-04-09"),
        ("In 2016 the mill burned down on 9 April.", "2016-04-09"),
        ("Last year, on June 12, the mill burned.", "2022-06-12"),
        ("Two years ago, on 9 April, the mill burned.", "2021-04-09"),
        ("The mill burned in 2016, on April 9.", "2016-04-09"),
        ("The mill burned on April 9 in 2016.", "2016-04-09"),
        ("The mill burned on April 9 three years ago.", "2020-04-09"),
        ("The mill burned on April 9 the year before last.", "2021-04-09"),
        ("The mill opened in 2016 and burned on March 28 of that year.", "2016-03-28"),
        ("The mill opened in 2016. It burned on 28 March the following year.", "2017-03-28"),
        ("The mill burned on March 28 that year.", ""),
        ("The mill opened on November 2, 2016, and burned on January 9.", "2016-11-02 2017-01-09"),
        ("The mill opened in 2016 and burned on April 9.", ""),
        ("It shut on March 2, April 9 and May 3, 2016.", "2016-03-02 2016-04-09 2016-05-03"),
        ("It burned on Saturday, April 9.", "2022-04-09"),
        (
            "It burned on 07-Mar-19, 08/Mar/2019, Mar-09-19, 2019-Mar-10 and on 11 Mar 19.",
            "2019-03-07 2019-03-08 2019-03-09 2019-03-10 2019-03-11",
        ),
        ("Flights stopped after the September 11 attacks.", "2001-09-11"),
        ("The 2012 strike began on April 3.", "2012-04-03"),
        ("Last year's fire happened on March 3.", "2022-03-03"),
        ("It was in 2009 that the mill burned, on March 4.", "2009-03-04"),
        ("The mill fell on December 5 during the floods of 2015.", "2015-12-05"),
        ("The mill burned in 2016, on the night of April 9.", "2016-04-09"),
        ("The mill burned on April 9 (2016).", "2016-04-09"),
        ("2010 14 August The mill burns.", "2010-08-14"),
        ("Twenty-five years ago, on April 9, the mill burned.", "1998-04-09"),
        ("It was shut from April 30 to May 2 last year.", "2022-04-30 2022-05-02"),
        ("The mill burned on April 9, nearly twenty years ago.", ""),
        ("Several years ago the mill burned on April 9.", ""),
        ("He was held in 2018 after a raid on March 9.", ""),
    ],
    "a year that is not the day's": [
        ("Lee, who joined in 2016, resigned on April 9.", "04-09"),
        ("The 2016 champion retired and left on April 9.", "04-09"),
        ("Lee was born on March 2, 1930, and died on June 12.", "1930-03-02 06-12"),
        ("In 2016 Lee was jailed, but he was freed on April 9.", "04-09"),
        ("Last year's champion retired on April 9.", "04-09"),
        ("The firm, founded in 1960, was sold on April 9.", "04-09"),
        ("The suspect in the 2012 bombing was held on April 9.", "04-09"),
        ("He was sentenced on April 9 for a robbery in 2015.", "04-09"),
    ],
    "a weekday's place": [
        ("It opened on the first Monday of March.", "03-06"),
        ("They voted on the second Tuesday in November 2016.", "2016-11-08"),
        ("It shuts on the last Friday of next month.", "07-28"),
        ("They meet on the first Monday of every month.", ""),
        ("It burned on a Sunday in April 2016, or on a rainy Monday.", ""),
        ("It shut on the Monday after the vote.", ""),
        ("It burned on 3 May and shut the following Monday.", "05-03 05-08"),
        ("It burned on Friday the 2nd.", "06-02"),
        ("In 2016 the mill burned on Monday.", ""),
        ("He spoke at a Monday news conference.", "06-12"),
        ("It opened on the 2nd Friday of May and shut on the second-last Friday of May.", "05-12 05-19"),
        ("The vote is on the first Tuesday after the first Monday in November.", ""),
    ],
    "a stated week": [
        ("They walked out last week on Monday.", "06-05"),
        ("Last week, the crew walked out on Tuesday.", "06-06"),
        ("They walked out on Monday and Tuesday last week.", "06-05 06-06"),
        ("Talks open next week, on Friday.", "06-23"),
        ("They walked out two weeks ago on Monday.", "05-29"),
        ("It opens two weeks from Friday, or a week from today.", "06-30 06-21"),
        ("It will open a week on Monday.", "06-26"),
        ("It will shut for two weeks from Friday.", "06-16"),
        ("It flooded for the second time in a week on Monday.", "06-12"),
        ("It burned ten years ago today and shut a week ago yesterday.", "2013-06-14 06-06"),
        ("It shut two or three days ago.", ""),
        ("It burned a century ago today and shut twenty-five years ago tomorrow.", "1923-06-14 1998-06-15"),
        ("They walked out on Tuesday two weeks ago.", "05-30"),
        ("They walked out last week (Monday).", "06-05"),
        ("It burned many years ago today, and opens a month from Friday or on Friday week.", ""),
        ("Today in 1998 the mill burned.", ""),
    ],
    "the tense": [
        ("Talks will resume on Tuesday.", "06-20"),
        ("The trial was adjourned until Tuesday.", "06-20"),
        ("She is due to appear in court on Tuesday.", "06-20"),
        ("On Tuesday, the board will vote.", "06-20"),
        ("Talks will resume, she said on Tuesday.", "06-13"),
        ("The board will review Tuesday's vote.", "06-13"),
        ("She will resign after losing a vote on Tuesday.", "06-13"),
        ("She was due to appear on Tuesday.", "06-13"),
        ("Few see a deal when the two sides sit down this Friday, a broker said.", "06-16"),
        ("The trial continues on Tuesday.", "06-20"),
        ("Voters go to the polls on Sunday after a long campaign.", "06-18"),
        ("The union called a strike for Monday.", "06-19"),
        ("The judge delayed the hearing until Tuesday.", "06-20"),
        ("The storm is forecast to hit on Saturday.", "06-17"),
        ("Officials said the slick could land as early as Friday.", "06-16"),
        ("He was ordered to appear in court on Monday.", "06-19"),
        ("Lee will visit Ahmed on Friday.", "06-16"),
        ("Mrs May quit on Monday.", "06-12"),
        ("He could not be reached on Monday.", "06-12"),
        ("Mill Owner Stood Down on Monday", "06-12"),
        ("The mill burned on Thursday.", "06-08"),
        ("They agreed to the deal on Monday.", "06-12"),
        ("They agreed to meet again on Monday.", ""),
        ("On Monday, they agreed to meet again.", "06-12"),
        ("The ambassadors on Monday pledged to send aid.", "06-12"),
        ("On Monday he could face charges.", ""),
        ("He said talks would resume on Tuesday.", ""),
        ("A worker passes the mill on Monday.", ""),
        ("The mill is safe, police said Thursday.", ""),
    ],
    "days counted from another, and days ahead": [
        ("It shut three days before Monday.", "06-09"),
        ("It shut a week after 3 May, and opened the day after Monday.", "05-10 06-13"),
        ("It shut two days after Monday's vote.", "06-12"),
        ("The decision to declare Marren fit to face Keld on Friday has been called a mistake.", "06-16"),
        ("Two rowers join the squad before Saturday's race.", "06-17"),
        ("He died hours before Saturday's race.", "06-10"),
        ("The minister is today expected to resign.", "06-14"),
    ],
    "chronologies": [
        ("2010\n14 August The mill opens.\n16 December It burns.", "2010-08-14 2010-12-16"),
        ("2010 14 August The mill opens.\n2011 7 June: It burns.", "2010-08-14 2011-06-07"),
        ("3 November 2010: The mill opens.\n9 February: It burns.", "2010-11-03 2011-02-09"),
        ("2010\n14 August Toft, held since 2 May, is freed on Monday.", "2010-08-14 2010-05-02"),
        ("1990 Toft buys the mill.\nIt burned on 3 May.", "05-03"),
        ("2010 was a good year.\n3 May: The mill burns.", "05-03"),
        ("3 MAY, 1815 GMT\n4 MAY, 1130 GMT", "05-03 05-04"),
    ],
    "lists": [
        ("It shut on 3, 4 and 5 May.", "05-03 05-04 05-05"),
        ("It shut on May 3, 4 and 5, 2016.", "2016-05-03 2016-05-04 2016-05-05"),
        ("It shut on Wednesday 3 and Thursday 4 May.", "05-03 05-04"),
        ("It is shut 15 May-24 July.", "05-15 07-24"),
        ("It shut on 3 or 4 May.", "05-03 05-04"),
        ("On May 3, 12 workers left.", "05-03"),
        ("Two left on May 3 and 12 others followed.", "05-03"),
        ("On 7 March 12 workers left.", "03-07"),
        ("It shut on the 3rd and the 4th of May.", "05-03 05-04"),
        ("It shut on Wed 3 and Thu 4 May.", "05-03 05-04"),
    ],
    "names, numbers and addresses": [
        ("She told the Mail on Sunday, Russia Today and the Today programme.", ""),
        ("She was on Saturday Night Live, and shopped on Cyber Monday.", ""),
        ("The April 6 Movement met at 12 May Street.", ""),
        ("The November 17 group hid at 3 April Court, by the 12 October Hospital.", ""),
        ("Pastor Sunday Adeyemi told Fox News Sunday and the Sunday Business Post.", ""),
        ("The mill was open Monday to Friday and on Saturday mornings.", ""),
        ("In March 12 workers left.", ""),
        ("Tuesday Weld won a prize, and the actress Tuesday Weld ate at TGI Friday's.", ""),
        ("On Tuesday Weld won a prize.", "06-13"),
        ("She won in March 12 elections.", "03-12"),
        ("See the COVID-19 March figures and the Chapter 11 May filing.", ""),
        ("See https://mill.example/2019/03/04/fire or mill.example/2019-03-04 or fire-2019-03-04.pdf.", ""),
    ],
}


@pytest.mark.parametrize(("text", "days"), [case for cases in WHOLE_PHRASES.values() for case in cases])
def test_a_phrase_is_read_whole_or_gives_no_day(text, days):
    expected = [day if len(day) == 10 else f"2023-{day}" for day in days.split()]
    assert [mention.value for mention in date_mentions(text, "2023-06-14") if mention.day] == expected


@pytest.mark.parametrize(
    ("language", "text", "days"),
    [
        ("de", "Am 14. Juli 2020 kam die Flut, am 2. Aug. ging sie, bis 3.9.2021.", "2020-07-14 08-02 09-03"),
        ("de", "Seit dem 24. Dezember, dem 3. Jänner und dem 5. Mai.", "2020-12-24 01-03 05-05"),
        ("fr", "Le 1er août et le 14 juillet 2020, pas le 30 février.", "08-01 2020-07-14"),
        ("es", "El 14 de julio de 2020 y el primero de agosto.", "2020-07-14 08-01"),
        ("pt", "Em 1º de agosto, venceu o 2 set por 6 a 3.", "08-01"),
        ("it", "Il 14 luglio e l'8 agosto 2020.", "07-14 2020-08-08"),
        ("nl", "Op 14 juli en 02-08-2021.", "07-14 08-02"),
        ("sv", "Den 14 juli och 2021-08-02.", "07-14 08-02"),
        ("pl", "Powódź 14 lipca 2020 r.", "2020-07-14"),
        ("cs", "Dne 14. července a 2. 8. 2021.", "07-14 08-02"),
        ("fi", "Tulva tuli 14. heinäkuuta.", "07-14"),
        ("hu", "2020. július 14-én és augusztus 2-án.", "2020-07-14 08-02"),
        ("el", "Στις 14 Ιουλίου.", "07-14"),
        ("ru", "Наводнение 14 июля 2020 года.", "2020-07-14"),
        ("xx", "On 14 July.", ""),
    ],
)
def test_explicit_dates_in_other_languages(language, text, days):
    expected = [day if len(day) == 10 else f"2021-{day}" for day in days.split()]
    assert [mention.value for mention in date_mentions(text, "2021-08-10", language)] == expected


def test_offsets_cover_the_words():
    text = "It sank on Tuesday night, then burned until 25 April 2010."
    assert [text[m.start : m.end] for m in date_mentions(text, "2010-04-22")] == ["Tuesday night", "25 April 2010"]


def test_a_bad_publication_day_is_named():
    with pytest.raises(InputError, match="'soon'"):
        date_mentions("today", "soon")


def test_any_text_gives_ordered_mentions():
    parts = "May Sept . , - / to and of the 1 31 99 0000 2010 9999 last next ago days years Monday night today \n"
    parts += " In in on that year week first from Mar 12th will"
    chance = random.Random(0)
    for _ in range(2000):
        text = chance.choice([" ", ""]).join(chance.choices(parts.split(" "), k=12))
        found = date_mentions(text, chance.choice([THURSDAY, date.min, date.max]))
        edges = [edge for mention in found for edge in (mention.start, mention.end)]
        assert edges == sorted(edges)
        assert all(len(mention.value) in (4, 7) or mention.day for mention in found), text
