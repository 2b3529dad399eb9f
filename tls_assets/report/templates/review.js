// The review page. It reads the exported chronology and the articles from the page, keeps a person's work in the
// browser's storage, and saves it as the file that `--edits` takes. Text is only ever put into text nodes.

const $ = (id) => document.getElementById(id);
const exported = JSON.parse($("exported").textContent);
const { events, articles, smallWords, doubt } = await unpack($("library").textContent);
const articleById = new Map(articles.map((article) => [article.article_id, article]));
const originals = new Map(exported.entries.map((entry) => [entry.id, entry]));

const PAGE_LENGTH = 30;
const UNDO_STEPS = 100;
const SOURCES_SHOWN = 3;
const DAY = 86400000;
const MONTHS = "January February March April May June July August September October November December".split(" ");
const WEEKDAYS = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday".split(" ");
const DOUBT = new RegExp(doubt, "i");
const SMALL_WORDS = new Set(smallWords.split(" "));

async function unpack(base64) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let n = 0; n < binary.length; n++) bytes[n] = binary.charCodeAt(n);
  return await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

// ---- Dates. A period is "1992-07-09", "1992-07" or "1992".

const PRECISIONS = { 10: "day", 7: "month", 4: "year" };
const periodOf = (entry) => entry.date.slice(0, { day: 10, month: 7, year: 4 }[entry.precision]);
const datedTo = (period) => ({ date: `${period}-01-01`.slice(0, 10), precision: PRECISIONS[period.length] });
const dayAt = (time) => new Date(time).toISOString().slice(0, 10);
const weekday = (day) => WEEKDAYS[new Date(day).getUTCDay()];
const fullDay = (day) => `${weekday(day)} ${proseDate(day)}`;
const byDate = (a, b) => periodOf(a).localeCompare(periodOf(b));

function proseDate(period) {
  const [year, month, day] = period.split("-");
  return [day && Number(day), month && MONTHS[month - 1], year].filter(Boolean).join(" ");
}

/** Reads a typed date as a period. Returns null for one that is invalid or, like 03/04/2020, ambiguous. */
function parsePeriod(typed) {
  const parts = typed.toLowerCase().replace(/(\d)(?:st|nd|rd|th)\b/, "$1").match(/\p{L}+|\d+/gu) ?? [];
  const [word, ...otherWords] = parts.filter((part) => isNaN(part));
  const year = parts.find((part) => /^[12]\d{3}$/.test(part));
  const numbers = parts.filter((part) => part !== year && !isNaN(part));
  if (word) numbers.unshift(MONTHS.findIndex((name) => word.length > 2 && name.toLowerCase().startsWith(word)) + 1);
  if (!year || otherWords.length || numbers.length > 2 || (!word && parts[0] !== year)) return null;
  const period = [year, ...numbers.map((number) => String(number).padStart(2, "0"))].join("-");
  const time = Date.parse(datedTo(period).date);
  return time >= Date.parse("1000-01-01") && dayAt(time).startsWith(period) ? period : null;
}

// ---- Words

const fold = (text) => text.toLowerCase().normalize("NFD").replace(/\p{M}/gu, "").replaceAll("’", "'");
const wordsOf = (text) => fold(text).match(/\d+(?:[.,]\d+)*|\p{L}+/gu) ?? [];
const stem = (word) => word.replace(/(?<=\p{L}{3})(?:ing|ed|es|s|e)$/u, "");
const plural = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
const escaped = (text) => text.replace(/[.*+?^$|(){}[\]\\]/g, "\\$&");

/** Says whether a text says nothing beyond a source's sentences, or beyond the wording that it was cited for. */
function supports(source, text) {
  const known = [source.citedFor ?? "", source.sentences.join(" ")];
  const stems = new Set(wordsOf([...known, source.name, exported.title].join(" ")).map(stem));
  const hasNoNewWord = wordsOf(text).every((word) => SMALL_WORDS.has(word) || stems.has(stem(word)));
  return hasNoNewWord && known.some((each) => each && DOUBT.test(each) === DOUBT.test(text));
}

/** Returns an address as a link's target, or null if it is not on the web. */
function webAddress(url) {
  const address = (url ?? "").trim().replace(/^(?:\/\/|(?=www\.|(?:[\w-]+\.)+[a-z]{2,}\/))/i, "https://");
  return /^https?:\/\/\S/i.test(address) ? address : null;
}

// ---- The person's work. Every step changes one entry, and is stored at once.

const STORAGE_PREFIX = `tls-review ${exported.title}\n`;
const storageKey = STORAGE_PREFIX + exported.export;
const newId = () => `p${crypto.getRandomValues(new Uint32Array(1))[0].toString(16)}`;
let work = storedWork()[storageKey] ?? { ...exported, origin: newId(), done: [], undone: [], typed: {}, saved: true };
let isStored = true;

/** What is shown: none of this is part of the chronology. */
const view = {
  tab: "entries",
  list: "suggested",
  listBeforeNarrowing: "suggested",
  open: null,
  query: "",
  period: "",
  inOrder: false,
  most: PAGE_LENGTH,
};

/** Returns the work that this browser holds on any page of this story, by its key. */
function storedWork() {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(STORAGE_PREFIX));
    return Object.fromEntries(keys.map((key) => [key, JSON.parse(localStorage.getItem(key))]));
  } catch {
    return {};
  }
}

function store() {
  // Where the room runs out, the steps to undo are given up before the entries are.
  isStored = [work, { ...work, done: [], undone: [] }].some((each) => {
    try {
      localStorage.setItem(storageKey, JSON.stringify(each));
      return true;
    } catch {
      return false;
    }
  });
}

const entryById = (id) => work.entries.find((entry) => entry.id === id);
const standing = () => work.entries.filter((entry) => !entry.dropped).sort(byDate);

function put(id, entry) {
  const others = work.entries.flatMap((each) => each.id === id ? entry ?? [] : each);
  work.entries = entry && !entryById(id) ? [...others, entry] : others;
  work.saved = false;
  store();
}

/** Changes or adds an entry, as one step to undo. Keystrokes in one field add up to one step. */
function change(id, fields, what, { isTyping = false } = {}) {
  const before = entryById(id) ?? null;
  const after = { ...before, ...fields };
  const original = originals.get(id);
  if ("text" in fields || "date" in fields) {
    const isAsExported = original?.text === after.text && periodOf(original) === periodOf(after);
    after.status = isAsExported ? original.status : "person";
  }
  const last = work.done.at(-1);
  if (isTyping && last?.id === id && last.what === what) last.after = after;
  else work.done = [...work.done.slice(1 - UNDO_STEPS), { id, before, after, what }];
  work.undone = [];
  put(id, after);
  if (isTyping) return renderWhileTyping(after);
  say(`${what}: ${proseDate(periodOf(after))}`);
  render();
}

function step(from, to, side, verb) {
  const last = from.pop();
  if (!last) return;
  to.push(last);
  put(last.id, last[side]);
  say(`${verb}: ${last.what.toLowerCase()}, ${proseDate(periodOf(last.after))}`);
  render();
}

const undo = () => step(work.done, work.undone, "before", "Undone");
const redo = () => step(work.undone, work.done, "after", "Done again");
const isChecked = (entry) => entry.status === "kept" || entry.status === "person";
const sameSource = (a, b) => a.article_id ? a.article_id === b.article_id : !b.article_id && a.name === b.name;
const without = (sources, source) => sources.filter((each) => !sameSource(each, source));

/** Adds an entry. One that was suggested keeps the event's id, so that it is never suggested again. */
function add(fields, id = newId()) {
  change(id, { sources: [], unconfirmed: [], note: "", dropped: false, ...fields, id }, "Added");
  return id;
}

function keep(entry) {
  if (!isChecked(entry)) change(entry.id, { status: "kept" }, "Kept");
}

/** Rewords an entry. An article that doesn't hold the new words is set aside until the person vouches for it. */
function reword(entry, text) {
  const all = [...entry.sources.map((source) => ({ citedFor: entry.text, ...source })), ...entry.unconfirmed];
  const sources = all.filter((source) => !source.article_id || supports(source, text));
  const unconfirmed = all.filter((source) => !sources.includes(source));
  change(entry.id, { text, sources, unconfirmed }, "Reworded", { isTyping: true });
}

/** Cites sources as the person's own choice. An article that is cited already gains their sentences. */
function cite({ id, text, sources, unconfirmed }, chosen) {
  for (const source of chosen) {
    const had = sources.find((each) => sameSource(each, source) && !each.change);
    const sentences = [...new Set([...had?.sentences ?? [], ...source.sentences])];
    sources = [...without(sources, source), { ...source, sentences, chosen: true, citedFor: text }];
    unconfirmed = without(unconfirmed, source);
  }
  change(id, { sources, unconfirmed }, "Cited");
}

/** Cites a changed article as it is now, with those of its quoted sentences that it still has. */
function citeAgain(entry, source) {
  const article = articleOf(source);
  const left = source.sentences.filter((sentence) => article.sentences.includes(sentence));
  cite({ ...entry, sources: without(entry.sources, source) }, [sourceOf(article, left)]);
}

function sourceOf({ name, article_id, title, url, published, edition }, sentences) {
  return { name, article_id, title, url, published, edition, sentences };
}

/** Turns what a person typed into a source: the article at that address or with that title, or else just the text. */
function typedSource(typed) {
  const article = articles.find((each) => each.url === typed || each.name === typed);
  if (article) return sourceOf(article, []);
  const url = typed.split(/\s+/).find(webAddress) ?? null;
  return { name: typed.replace(url ?? "", "").replace(/^[\s,]+|[\s,:]+$/g, "") || url, url, sentences: [] };
}

function save(saved = work) {
  const { title, origin, covers } = saved;
  const entries = saved.entries.map((entry) => entry.text.trim() ? entry : { ...entry, dropped: true });
  const file = { title, entries, origin, covers, export: saved.export, exported: saved.exported };
  const text = JSON.stringify(file, null, 1);
  const name = `${title.match(/[\p{L}\p{N}]+/gu)?.join("-").slice(0, 60) ?? "story"}.chronology.json`;
  h("a", { href: URL.createObjectURL(new Blob([text], { type: "application/json" })), download: name }).click();
  saved.saved = true;
  store();
  say(`Saved as ${name}, among your downloads.`);
  render();
}

// ---- Finding what is missing

const queryTerms = () => fold(view.query).match(/(?<=["“])[^"”\s][^"”]*|[^\s"“”]+/g) ?? [];
const hasTerms = (folded, terms) => terms.every((term) => folded.includes(term));
const inPeriod = (period) => period.startsWith(view.period);
const quotesOf = (entry) => [...entry.sources, ...entry.unconfirmed].flatMap((source) => source.sentences);

/** Returns a text with its dates spelled out, if the query has a number. Otherwise "march" would find all of March. */
const searchable = (text, periods) =>
  /\d/.test(view.query) ? `${text} ${fold(periods.map(proseDate).join(" "))}` : text;

function isWanted(entry, terms) {
  const period = periodOf(entry);
  return inPeriod(period) && hasTerms(searchable(fold(`${entry.text} ${entry.note}`), [period]), terms);
}

/** Makes a test of whether an event, given as its wordings, is told by one of these entries. */
function toldBy(entries) {
  const told = new Set(entries.flatMap((entry) => [entry.id, ...quotesOf(entry)]));
  return (wordings) => wordings.some((each) => told.has(each.id) || told.has(quotesOf(each)[0]));
}

/** Lists the events that no entry tells and that were not dropped, by importance. Those on a new day come first. */
function suggestions() {
  const isTold = toldBy([...work.entries, ...exported.entries]);
  const days = new Set(standing().map(periodOf));
  return events.filter((each) => !isTold(each)).sort(([a], [b]) => days.has(a.date) - days.has(b.date));
}

const articlesByDay = Map.groupBy(articles, (article) => article.published);

/** Lists the days with the most articles that have no entry on them or on the day before, the busiest first. */
function busyDays() {
  const covered = new Set(standing().flatMap((entry) => [entry.date, dayAt(Date.parse(entry.date) + DAY)]));
  const typical = Math.max(1, articles.length / articlesByDay.size);
  const busy = [...articlesByDay].filter(([day, own]) => own.length > typical && !covered.has(day));
  return busy.sort((a, b) => b[1].length - a[1].length).map(([day]) => day);
}

const linesOf = (article) => [...article.sentences, article.title ?? ""];
const foldedLines = (article) => article.folded ??= fold(linesOf(article).join("\n")).split("\n");

/** Lists the dates that a sentence can stand on: those that it mentions, and then its article's day. */
const periodsOf = (article, n) => [...new Set([...article.mentions[n] ?? [], article.published])];

let lastSearch = {};

/** Finds the sentences that have the query's words and are in the period, the likeliest entries first. */
function search() {
  if (lastSearch.query === view.query && lastSearch.period === view.period) return lastSearch;
  const terms = queryTerms();
  const found = new Map();
  const matching = new Set();
  for (const article of terms.length || view.period ? articles : []) {
    linesOf(article).forEach((text, n) => {
      if (!text || !hasTerms(searchable(foldedLines(article)[n], article.mentions[n] ?? [article.published]), terms)) {
        return;
      }
      if (terms.length) matching.add(article);
      const period = periodsOf(article, n).find(inPeriod);
      if (period && !found.has(text)) found.set(text, { article, n, period, score: promise(article, n, text, period) });
    });
  }
  const sentences = [...found.values()].sort((a, b) => b.score - a.score);
  return lastSearch = { query: view.query, period: view.period, matching: [...matching], sentences };
}

/** Rates a sentence as an entry: it should name its day, be whole, open its article and be of a busy day. */
function promise(article, n, text, period) {
  const namesItsDay = period.length === 10 && Boolean(article.mentions[n]?.includes(period));
  const isWhole = text.length > 40 && text.length < 350;
  return 2 * namesItsDay + 3 * isWhole + 3 / (1 + n) + Math.log1p(articlesByDay.get(period)?.length ?? 0) / 2;
}

/** Lists the names and long words that several of the main events share, above all within a few months. */
function themes() {
  const known = new Set([...wordsOf(exported.title), ...[...MONTHS, ...WEEKDAYS].map(fold)]);
  const nameOrLongWord = /(?<=[\p{L},] )\p{Lu}\p{L}{3,}(?: \p{Lu}\p{L}+)*|\p{Ll}{9,}|\p{Lo}{5,}/gu;
  const uses = events.flatMap(([{ text, date }]) =>
    [...new Set(text.match(nameOrLongWord))].map((name) => ({ name, date }))
  );
  const months = (own) => new Set(own.map((use) => use.date.slice(0, 7))).size;
  const weight = ([name, own]) => own.length / months(own) ** 0.7 / (name === name.toLowerCase() ? 2 : 1);
  const isTheme = ([name, own]) =>
    own.length > 2 && own.length < events.length / 3 && !wordsOf(name).some((word) => known.has(word));
  const ranked = [...Map.groupBy(uses, (use) => use.name)].filter(isTheme).sort((a, b) => weight(b) - weight(a));
  const alike = Map.groupBy(ranked, ([name]) => wordsOf(name).at(-1).slice(0, 4));
  return [...alike.values()].slice(0, 9).map(([[name]]) => name);
}

// ---- Building elements

/** Makes an element. A property that starts with "on" is a listener, and `key` lets the focus find it again. */
function h(tag, properties, ...children) {
  const isSvg = ["rect", "circle", "path", "text", "title"].includes(tag);
  const element = isSvg ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(properties ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== undefined) element.setAttribute(name === "key" ? "data-key" : name, value);
  }
  return fill(element, children);
}

function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

const button = (label, key, onclick, more) => h("button", { type: "button", key, onclick, ...more }, label);
const link = (label, key, onclick) => button(label, key, onclick, { class: "link" });
const box = (name, ...children) => h("div", { class: name }, children);
const list = (items) => h("ul", null, items.map((item) => h("li", null, item)));
const small = (...children) => h("p", { class: "small" }, children);
const tag = (text, isWarning) => h("span", { class: isWarning ? "tag warn" : "tag" }, text);
const warning = (...children) => h("p", { class: "warning" }, children);
const time = (period) => h("time", { datetime: period }, proseDate(period));
const byKey = (key) => document.querySelector(`[data-key="${CSS.escape(key)}"]`);

function highlighted(text, terms = queryTerms()) {
  const parts = terms.length ? text.split(new RegExp(`(${terms.map(escaped).join("|")})`, "i")) : [text];
  return parts.map((part, n) => n % 2 ? h("mark", null, part) : part);
}

const prose = (text) => h("span", { class: "text", dir: "auto" }, highlighted(text));

let silence;

function say(message) {
  $("said").textContent = message;
  clearTimeout(silence);
  silence = setTimeout(() => $("said").textContent = "", 4000);
}

/** Finds a source's article, or the one that has taken its place. */
function articleOf(source) {
  const isSame = (each) => source.url ? each.url === source.url : source.title && each.title === source.title;
  return articleById.get(source.article_id) ?? articlesByDay.get(source.published)?.find(isSame);
}

function webLink(url, label) {
  const href = webAddress(url);
  return href && h("a", { href, target: "_blank", rel: "noreferrer", "aria-label": "On the web" }, label);
}

function sourceName(source, key) {
  const article = articleOf(source);
  const name = h("bdi", null, source.name);
  const onTheWeb = webLink(source.url, "↗");
  return [
    article ? link(name, `read ${key}`, () => read(article, source.sentences)) : name,
    source.published && h("span", { class: "day" }, proseDate(source.published)),
    onTheWeb || source.url && source.url !== source.name && `, ${source.url}`,
  ];
}

// ---- The chronology

function marks(entry) {
  const changes = new Set(entry.sources.filter((source) => source.change).map((source) => `source ${source.change}`));
  return entry.sources.length ? [...changes] : ["no source"];
}

const isDoubtful = (entry) => entry.assessment?.doubtful && !isChecked(entry);

function entryHead(entry) {
  return [
    time(periodOf(entry)),
    entry.sources.length > 0 && h("span", { class: "small" }, plural(entry.sources.length, "source")),
    marks(entry).map((mark) => tag(mark, true)),
    isDoubtful(entry) && tag("doubtful", true),
    entry.status === "person" && tag("edited by a person"),
    prose(entry.text || "(no text yet)"),
    entry.note && h("i", { class: "text small", dir: "auto" }, `Note: ${entry.note}`),
  ];
}

function openEntry(id, field = "head") {
  show({ open: id, tab: "entries" });
  byKey(`${field} ${id}`)?.focus();
}

function entryItem(entry) {
  const { id } = entry;
  const isOpen = view.open === id;
  const head = button(entryHead(entry), `head ${id}`, () => show({ open: isOpen ? null : id }), {
    class: "head",
    "aria-expanded": isOpen,
  });
  const buttons = [
    button(isChecked(entry) ? "Kept" : "Keep", `keep ${id}`, () => keep(entryById(id)), {
      "aria-pressed": isChecked(entry),
    }),
    button("Edit", `edit ${id}`, () => openEntry(id, "text")),
    button("Drop", `drop ${id}`, () => change(id, { dropped: true }, "Dropped")),
  ];
  const classes = `entry${isChecked(entry) ? " checked" : ""}${isOpen ? " open" : ""}`;
  return h(
    "li",
    { class: classes, "data-id": id },
    box("row", head, box("buttons", buttons)),
    isOpen && entryPanel(entry),
  );
}

/** Makes a field whose text takes effect only when it is complete. Until then it is stored as it was typed. */
function pendingField(key, value, properties, commit) {
  const input = h("input", { key, value: work.typed[key] ?? value, dir: "auto", autocomplete: "off", ...properties });
  input.addEventListener("input", () => {
    work.typed[key] = input.value;
    store();
  });
  const submit = (event) => {
    event.preventDefault();
    delete work.typed[key];
    input.setAttribute("aria-invalid", commit(input.value.trim()) === false);
  };
  return { input, submit };
}

function entryPanel(entry) {
  const { id } = entry;
  const date = pendingField(`date ${id}`, proseDate(periodOf(entry)), { "aria-label": "Date" }, (typed) => {
    const period = parsePeriod(typed);
    if (!period) say("Write the date as 9 July 1992, 1992-07-09, July 1992 or 1992.");
    else if (period !== periodOf(entryById(id))) change(id, datedTo(period), "Redated");
    return period !== null;
  });
  // The list is sorted anew only after the click or Tab that left the field has taken effect.
  date.input.addEventListener("change", (event) => afterPointer(() => date.submit(event)));
  const source = pendingField(`source ${id}`, "", {
    "aria-label": "A source of your own",
    placeholder: "An address, or any reference",
  }, (typed) => {
    if (typed) cite(entryById(id), [typedSource(typed)]);
  });
  const area = (key, label, value, oninput) =>
    h("label", null, h("span", null, label), h("textarea", { key: `${key} ${id}`, dir: "auto", oninput }, value));
  return box(
    "panel",
    isDoubtful(entry) &&
      small("Doubtful: the method is unsure that this sentence tells an event of this day by itself."),
    area("text", "Text", entry.text, (event) => reword(entryById(id), event.target.value)),
    h("h3", null, "Date: a day, a month or a year"),
    h("form", { onsubmit: date.submit }, date.input),
    small(`Why this date: ${reasonForDate(entry)}`),
    h("div", { id: "sources" }, sourceLists(entry)),
    h("form", { onsubmit: source.submit }, source.input, h("button", { key: `add source ${id}` }, "Add source")),
    small("To cite one of the articles, search for its sentence while this entry is open."),
    area("note", "Note", entry.note, (event) => change(id, { note: event.target.value }, "Noted", { isTyping: true })),
    otherSentences(entry),
  );
}

/** Lists the words by which a sentence may name a day. */
function dayWords(day) {
  const [number, month] = proseDate(day).split(" ");
  return [`${number} ${month}`, `${month} ${number}`, weekday(day), "yesterday", "today", "tonight", "last night"];
}

/** Explains an entry's date from its sources: one of their sentences names it, or an article appeared on it. */
function reasonForDate(entry) {
  const period = periodOf(entry);
  const sources = [...entry.sources, ...entry.unconfirmed].filter((source) => source.published);
  for (const source of sources) {
    const article = articleOf(source);
    const sentence = source.sentences.find((each) =>
      article?.mentions[article.sentences.indexOf(each)]?.includes(period)
    );
    if (!sentence) continue;
    const words = period.length === 10 && dayWords(period).find((each) => fold(sentence).includes(fold(each)));
    return `an article of ${fullDay(source.published)} ${words ? `says “${words}”` : "names it"}.`;
  }
  if (sources.some((source) => source.published === period)) {
    return `its article appeared on ${
      fullDay(period)
    }, and the sentence doesn't name the day. The event may be earlier.`;
  }
  if (!sources.length || (entry.status === "person" && originals.get(entry.id)?.date !== entry.date)) {
    return "a person chose it.";
  }
  return `no cited sentence names it. The first source appeared on ${fullDay(sources[0].published)}.`;
}

function sourceItem(entry, source, key) {
  const now = () => entryById(entry.id);
  const rest = () => ({ sources: without(now().sources, source), unconfirmed: without(now().unconfirmed, source) });
  const canBeRead = source.change === "changed" && articleOf(source);
  const buttons = [
    source.change && tag(source.change === "gone" ? "no longer among the articles" : "changed: read it again", true),
    canBeRead && button("It still supports this", `renew ${key}`, () => citeAgain(now(), source)),
    entry.unconfirmed.includes(source) && button("It supports this", `confirm ${key}`, () => cite(now(), [source])),
    button("Remove", `remove ${key}`, () => change(entry.id, rest(), "Source removed")),
  ];
  return [
    box("heading", h("span", null, sourceName(source, key)), box("buttons", buttons)),
    source.sentences.map((sentence) => h("blockquote", { dir: "auto" }, highlighted(sentence, dayWords(entry.date)))),
  ];
}

/** Lists an entry's `sources` or its `unconfirmed` ones. All but the first few are folded away, unless one needs care. */
function sourceList(entry, kind) {
  const items = entry[kind].map((source, n) => sourceItem(entry, source, `${entry.id} ${kind} ${n}`));
  const rest = items.splice(SOURCES_SHOWN);
  const open = entry[kind].slice(SOURCES_SHOWN).some((source) => source.change || source.chosen) ? "" : undefined;
  return [
    list(items),
    rest.length > 0 && h("details", { open }, h("summary", null, `${rest.length} more`), list(rest)),
  ];
}

function sourceLists(entry) {
  const confirmAll = () => cite(entryById(entry.id), entry.unconfirmed);
  return [
    h("h3", null, entry.sources.length ? "Sources" : "No source is cited"),
    sourceList(entry, "sources"),
    entry.unconfirmed.length > 0 && box(
      "warning",
      h("p", null, "These don't hold the new words, so they are not cited until you say that they support them."),
      entry.unconfirmed.length > 1 && button("They all support this", `confirm all ${entry.id}`, confirmAll),
      sourceList(entry, "unconfirmed"),
    ),
  ];
}

/** Offers the pool's other wordings of an entry's event, and then those of the other events of its day. */
function otherSentences(entry) {
  const own = events.filter(toldBy([entry]));
  const related = new Set([...own, ...events.filter(([event]) => event.date === entry.date)]);
  const others = [...related].flat().filter((each) => each.text !== entry.text).slice(0, 8);
  const use = ({ text, sources }) => {
    const typed = entryById(entry.id).sources.filter((source) => !source.article_id);
    change(entry.id, { text, sources: [...sources, ...typed], unconfirmed: [] }, "Reworded");
  };
  const item = (
    each,
    n,
  ) => [prose(each.text), small(link("Use this sentence", `use ${entry.id} ${n}`, () => use(each)))];
  return others.length > 0 && [h("h3", null, "Other sentences for this day"), list(others.map(item))];
}

// ---- The lists beside it

/** Makes the buttons that add a sentence as an entry on one of its dates, or cite it for the open entry. */
function sentenceButtons(article, n, key) {
  const sentence = linesOf(article)[n];
  const source = sourceOf(article, [sentence]);
  const open = standing().find((entry) => entry.id === view.open);
  const adding = (period) => {
    const text = article.wordings[`${n} ${period}`] ?? sentence;
    const label = `${period.length === 10 ? "on" : "in"} ${proseDate(period)}`;
    if (standing().some((entry) => periodOf(entry) === period && quotesOf(entry).includes(sentence))) {
      return small(`✓ An entry ${label} cites this.`);
    }
    return button(`Add ${label}`, `add ${key} ${period}`, () => add({ ...datedTo(period), text, sources: [source] }));
  };
  const citing = open && !open.sources.some((each) => !each.change && each.sentences.includes(sentence)) &&
    button(
      `Cite for the entry of ${proseDate(periodOf(open))}`,
      `cite ${key}`,
      () => cite(entryById(open.id), [source]),
    );
  return box("buttons", periodsOf(article, n).map(adding), citing);
}

function sentenceItem({ article, n, period }) {
  const key = `${article.article_id} ${n}`;
  const text = linesOf(article)[n];
  return [
    time(period),
    tag(article.mentions[n]?.includes(period) ? "named in the sentence" : "day of publication"),
    prose(text),
    small(sourceName(sourceOf(article, [text]), key)),
    sentenceButtons(article, n, key),
  ];
}

const addEvent = ({ id, date, precision, text, sources }) =>
  button("Add", `add ${id}`, () => add({ date, precision, text, sources }, id));
const eventText = ({ id, text, sources }) => [prose(text), sources.length > 0 && small(sourceName(sources[0], id))];

function suggestionItem([event]) {
  const isNear = (entry) => Math.abs(Date.parse(entry.date) - Date.parse(event.date)) <= DAY;
  const tags = [
    tag(plural(event.sources.length, "source")),
    standing().some(isNear) && tag("an entry is within a day"),
  ];
  return [box("heading", h("span", null, time(periodOf(event)), tags), addEvent(event)), eventText(event)];
}

/** Shows a busy day by its best suggested event, or else by its first articles. */
function busyItem(day, suggested) {
  const own = articlesByDay.get(day);
  const event = suggested.find(([each]) => each.date === day)?.[0];
  const see = button(`See ${plural(own.length, "article")}`, `day ${day}`, () => narrow({ period: day }));
  const named = (article) => small(sourceName({ ...sourceOf(article, []), published: null }, article.article_id));
  return [
    box("heading", time(day), box("buttons", see, event && addEvent(event))),
    event ? eventText(event) : own.slice(0, 3).map(named),
  ];
}

function droppedItem(entry) {
  const restore = button("Restore", `restore ${entry.id}`, () => change(entry.id, { dropped: false }, "Restored"));
  return [box("heading", time(periodOf(entry)), entry.text && restore), prose(entry.text || "This day is barred.")];
}

/** Returns each list with its rows under the present search and period. */
function lists() {
  const terms = queryTerms();
  const matching = new Set(search().matching.map((article) => article.published));
  const suggested = suggestions().filter((wordings) => wordings.some((each) => isWanted(each, terms)));
  return {
    suggested: {
      label: "Suggested",
      about: "Events that have no entry, the most important first.",
      rows: suggested,
      item: suggestionItem,
      dateOf: ([event]) => event.date,
    },
    busy: {
      label: "Busy days",
      about: "Days with many articles and no entry.",
      rows: busyDays().filter((day) => inPeriod(day) && (!terms.length || matching.has(day))),
      item: (day) => busyItem(day, suggested),
      dateOf: String,
    },
    sentences: {
      label: "Sentences",
      about: view.query || view.period
        ? "The articles' sentences, the likeliest entries first."
        : "Search, or choose a month, to see the articles' sentences.",
      rows: search().sentences,
      item: sentenceItem,
      dateOf: (found) => found.period,
    },
    dropped: {
      label: "Dropped",
      about: "Entries that were dropped. No run brings them back.",
      rows: work.entries.filter((entry) => entry.dropped && entry.date > "1000" && isWanted(entry, terms)),
      item: droppedItem,
      dateOf: periodOf,
    },
  };
}

function renderLists(all, entryCount) {
  const tab = (name, label, count) => {
    const choose = () => show({ tab: name, list: name === "entries" ? view.list : name, most: PAGE_LENGTH });
    const content = [`${label} `, h("span", { class: "small" }, count.toLocaleString("en"))];
    return button(content, `tab ${name}`, choose, {
      "aria-pressed": name === (isPhone.matches ? view.tab : view.list),
    });
  };
  const tabs = Object.entries(all).map(([name, { label, rows }]) => tab(name, label, rows.length));
  fill($("tabs"), tab("entries", "Entries", entryCount), tabs);

  const { about, rows, item, dateOf } = all[view.list];
  const shown = rows.slice(0, view.most);
  if (view.inOrder) shown.sort((a, b) => dateOf(a).localeCompare(dateOf(b)));
  const order = button(view.inOrder ? "Best first" : "Sort by date", "order", () => show({ inOrder: !view.inOrder }));
  const caption = small(view.inOrder && rows.length > 1 ? `The best ${shown.length}, by date.` : about);
  const more = button(
    `Show more of the ${rows.length.toLocaleString("en")}`,
    "more",
    () => show({ most: view.most + PAGE_LENGTH }),
  );
  fill(
    $("finds"),
    box("heading", caption, rows.length > 1 && order),
    list(shown.map(item)),
    rows.length > shown.length && more,
  );
}

/** Opens a whole article, with the quoted sentences marked. Choosing any sentence offers to add or cite it. */
function read(article, quotes) {
  const dialog = $("reader");
  const isQuoted = (text) => quotes.some((quote) => quote === text || (text.length > 20 && quote.includes(text)));
  const onclick = (event) => event.target.matches("button") && dialog.close();
  const item = (text, n) => {
    const choose = (event) => {
      dialog.querySelector(".offer")?.remove();
      event.currentTarget.after(h("div", { class: "offer", onclick }, sentenceButtons(article, n, "reader")));
    };
    return button(prose(text), undefined, choose, { class: isQuoted(text) ? "head quoted" : "head" });
  };
  const title = h("h2", { id: "reader-title", dir: "auto" }, article.name);
  const about = small(
    `${fullDay(article.published)}. Choose a sentence to add or cite it. `,
    webLink(article.url, "On the web"),
  );
  fill(
    dialog,
    box("top", box("heading", title, button("Close", "close", () => dialog.close())), about),
    list(article.sentences.map(item)),
    article.is_cut && warning("The rest of this article is left out, to keep the page small."),
  );
  dialog.showModal();
  dialog.scrollTop = 0;
  dialog.querySelector(".quoted")?.scrollIntoView({ block: "center" });
}

// ---- The chart

const BARS = { top: 44, bottom: 98 };

function renderChart(all) {
  const days = (articles.length ? [...articlesByDay.keys()] : standing().map((entry) => entry.date)).sort();
  const width = $("chart").clientWidth;
  if (!days.length || !width) return;
  // The chart zooms in on a year, and on the month of a shorter period.
  const zoom = view.period.slice(0, 7);
  const first = zoom ? Date.parse(datedTo(zoom).date) : Date.parse(days[0]) - 2 * DAY;
  const last = zoom ? first + (zoom.length === 4 ? 366 : 31) * DAY : Date.parse(days.at(-1)) + 3 * DAY;
  const left = (moment) => 8 + (moment - first) / (last - first) * (width - 16);
  const middle = (day) => Math.min(width - 6, Math.max(6, left(Date.parse(day) + DAY / 2)));
  const axis = { zoom, first, last, width, left, middle };
  fill($("chart"), bars(axis), markers(axis, all), ticks(axis));
}

/** Draws the number of articles, and over it the number that the search has found. A click on a bar narrows to it. */
function bars({ zoom, first, last, width, left }) {
  const barDays = Math.ceil((last - first) / DAY / (width / 6));
  const barOf = (article) => Math.floor((Date.parse(article.published) - first) / DAY / barDays);
  const counted = (own) => Map.groupBy(own.filter((each) => each.published.startsWith(zoom)), barOf);
  const [counts, matches] = [articles, search().matching].map(counted);
  const highest = Math.max(...[...counts.values()].map((own) => own.length));
  return [...counts].map(([n, own]) => {
    const start = first + n * barDays * DAY;
    const place = { x: left(start), width: Math.max(1, left(start + barDays * DAY) - left(start) - 1) };
    const bar = (name, count, more) => {
      const height = count && Math.max(2, count / highest * (BARS.bottom - BARS.top));
      return h("rect", { ...place, class: name, y: BARS.bottom - height, height, ...more });
    };
    const period = own[0].published.slice(0, barDays === 1 ? 10 : 7);
    const column = bar(period === view.period && barDays === 1 ? "column narrowed" : "column", highest, {
      onclick: () => narrow({ period }),
    });
    const when = `${barDays === 1 ? "on" : `in ${barDays} days from`} ${proseDate(dayAt(start))}`;
    fill(column, h("title", null, `${plural(own.length, "article")} ${when}`));
    return [bar("bar", own.length), bar("match", matches.get(n)?.length ?? 0), column];
  });
}

/** Draws a dot for each entry and for the best suggestions, and a triangle for the busiest days. */
function markers({ zoom, middle }, all) {
  const suggested = all.suggested.rows.slice(0, 10).map(([event]) => event);
  const lanes = [];
  const dot = (entry) => {
    const cx = middle(entry.date);
    const free = lanes.findIndex((taken) => cx - taken >= 10);
    const lane = free < 0 ? lanes.length : free;
    lanes[lane] = cx;
    const kind = suggested.includes(entry)
      ? { class: "suggested", onclick: () => narrow({ period: periodOf(entry) }, "suggested") }
      : { onclick: () => openEntry(entry.id) };
    const label = h("title", null, `${proseDate(periodOf(entry))}: ${entry.text}`);
    return h("circle", { ...kind, cx, cy: BARS.top - 7 - 10 * (lane % 4), r: 4 }, label);
  };
  const triangle = (day) => {
    const label = h("title", null, `${proseDate(day)} is busy, and has no entry`);
    return h(
      "path",
      { d: `M${middle(day)} ${BARS.bottom + 1}l5 9h-10z`, onclick: () => narrow({ period: day }) },
      label,
    );
  };
  const dotted = [...standing().filter((entry) => entry.date.startsWith(zoom)), ...suggested].sort(byDate);
  return [dotted.map(dot), all.busy.rows.slice(0, 10).map(triangle)];
}

/** Labels the axis with as many years, months or days as fit. */
function ticks({ first, last, width, left }) {
  const days = Array.from({ length: (last - first) / DAY }, (_, n) => dayAt(first + n * DAY));
  const length = days.length > 1100 ? 4 : days.length > 100 ? 7 : 10;
  const starts = days.slice(0, days.length * (1 - 75 / width)).filter((day) =>
    datedTo(day.slice(0, length)).date === day
  );
  const every = Math.ceil(starts.length / (width / 110));
  const label = (day) => proseDate(day.slice(0, length)).replace(/(\p{L}{3})\p{L}+/u, "$1");
  const tick = (day) => h("text", { x: left(Date.parse(day)), y: BARS.bottom + 23 }, label(day));
  return starts.filter((_, n) => n % every === 0).map(tick);
}

// ---- The clean copy, which is all that is printed

function renderPaper() {
  const numbers = new Map();
  const numberOf = (source) => {
    // The invisible mark keeps a right-to-left name from pulling the day's number away from its month.
    const named = source.published ? `${source.name}\u200e, ${proseDate(source.published)}` : source.name;
    const text = source.url && source.url !== named ? `${named}. ${source.url}` : named;
    return numbers.get(text) ?? numbers.set(text, numbers.size + 1).size;
  };
  const line = (entry) => {
    const cited = [...new Set(entry.sources.map(numberOf))].sort((a, b) => a - b);
    const after = [
      cited.length > 0 && h("sup", null, ` [${cited.join(", ")}]`),
      entry.status === "person" && " †",
      marks(entry).map((mark) => h("i", null, ` (${mark})`)),
      entry.note && h("i", { class: "text", dir: "auto" }, `Note: ${entry.note}`),
    ];
    return h("li", { class: "line" }, time(periodOf(entry)), h("p", { dir: "auto" }, entry.text, after));
  };
  const entries = standing().filter((entry) => entry.text.trim());
  fill(
    $("paper"),
    h("h1", { dir: "auto" }, exported.title),
    h("ol", null, entries.map(line)),
    entries.some((entry) => entry.status === "person") && small("† edited by a person"),
    h("h2", null, "Sources"),
    h("ol", { class: "sources" }, [...numbers.keys()].map((text) => h("li", null, text))),
  );
}

// ---- The whole page

const isPhone = matchMedia("(max-width: 56rem)");

function renderHeader() {
  const entries = standing();
  const counts = [plural(entries.length, "entry", "entries"), `${entries.filter(isChecked).length} checked`];
  const marked = [...Map.groupBy(entries.flatMap(marks), String)].map(([mark, own]) => `${own.length} “${mark}”`);
  fill($("tally"), [...counts, ...marked, !work.saved && "not saved"].filter(Boolean).join(" · "));
  $("undo").disabled = !work.done.length;
  $("redo").disabled = !work.undone.length;
  const earlier = Object.entries(storedWork()).filter(([key, other]) => key !== storageKey && !other.saved);
  const rescue = ([key, other]) => {
    const saveIt = () => {
      localStorage.setItem(key, JSON.stringify({ ...other, saved: true }));
      save(other);
    };
    const notice = "This browser holds work on another page of this story, which was never saved. ";
    return warning(notice, button("Save that work", key, saveIt));
  };
  const isLost = !isStored && warning("This browser can't remember your work. Save before you close the page.");
  fill($("notices"), earlier.map(rescue), isLost);
}

/** Updates what a keystroke changes, and leaves alone the field that is being typed in. */
function renderWhileTyping(entry) {
  fill(byKey(`head ${entry.id}`), entryHead(entry));
  fill($("sources"), sourceLists(entry));
  renderHeader();
}

function renderPeriods() {
  const months = new Set([...articlesByDay.keys(), ...standing().map(periodOf)].map((day) => day.slice(0, 7)));
  const years = [...months].map((month) => month.slice(0, 4));
  const periods = [...new Set([...months, ...years, view.period])].filter(Boolean).sort();
  const option = (period) => h("option", { value: period }, period.length > 4 ? `\u2003${proseDate(period)}` : period);
  fill($("period"), h("option", { value: "" }, "All dates"), periods.map(option)).value = view.period;
}

/** Draws the page anew. The focus stays on its element or, if that is gone, moves to the item now in its place. */
function render() {
  const focused = document.activeElement;
  const side = focused.closest("#entries, #finds");
  const items = () => [...side.querySelectorAll("#entries > li, #finds li")];
  const place = side && items().findIndex((item) => item.contains(focused));
  const terms = queryTerms();
  const entries = standing().filter((entry) => isWanted(entry, terms) || entry.id === view.open);
  const all = lists();
  document.body.dataset.tab = view.tab;
  $("clear").hidden = !view.query && !view.period;
  const share = `${entries.length} of ${plural(standing().length, "entry", "entries")}`;
  $("showing").textContent = $("clear").hidden ? "Chronology" : share;
  fill($("entries"), entries.map(entryItem));
  renderHeader();
  renderPeriods();
  renderLists(all, entries.length);
  renderChart(all);
  if (focused.isConnected || !focused.dataset.key) return;
  const successor = () =>
    side && (items().at(Math.min(place, items().length - 1))?.querySelector("button") ?? $("finds"));
  (byKey(focused.dataset.key) ?? successor())?.focus({ preventScroll: isPointerInUse });
}

function show(changes) {
  Object.assign(view, changes);
  render();
}

/** Changes the query or the period, and shows one of the lists from its start, with the way back in view. */
function narrow(changes, name = "sentences") {
  if (!view.query && !view.period) view.listBeforeNarrowing = view.list;
  show({ list: name, tab: name, most: PAGE_LENGTH, ...changes });
  if (view.query !== $("query").value) $("query").value = view.query;
  $("finds").scrollTop = 0;
  $("query").scrollIntoView({ block: "nearest" });
}

let isPointerInUse = false;
let isPointerDown = false;

/** Runs an action once the present click or keystroke has had its own effect. */
function afterPointer(action) {
  if (isPointerDown) addEventListener("pointerup", () => setTimeout(action), { once: true });
  else setTimeout(action);
}

function onKey(event) {
  isPointerInUse = false;
  // A letter of another script counts as the Latin letter on its key.
  const key = (/^[^\0-~]$/.test(event.key) ? event.code.replace("Key", "") : event.key).toLowerCase();
  const isInField = event.target.matches("input, textarea, select");
  const item = event.target.closest(".entry");
  const entry = item && entryById(item.dataset.id);
  const focusOn = (neighbour) => neighbour && byKey(`head ${neighbour.dataset.id}`).focus();
  let actions = {};
  if (event.ctrlKey || event.metaKey) {
    actions = { s: () => save(), ...(isInField ? {} : { z: event.shiftKey ? redo : undo, y: redo }) };
  } else if (!isInField && !event.altKey && !$("reader").open) {
    actions = { "/": () => $("query").select() };
    if (entry) {
      actions.arrowdown = () => focusOn(item.nextElementSibling);
      actions.arrowup = () => focusOn(item.previousElementSibling);
      actions.e = () => openEntry(entry.id, "text");
      actions.d = () => change(entry.id, { dropped: true }, "Dropped");
      actions.k = () => {
        keep(entry);
        focusOn(byKey(`head ${entry.id}`).closest(".entry").nextElementSibling);
      };
    }
  }
  if (entry && key === "escape") {
    actions.escape = () => {
      byKey(`head ${entry.id}`).focus();
      show({ open: null });
    };
  }
  if (!Object.hasOwn(actions, key)) return;
  event.preventDefault();
  actions[key]();
}

function newEntry() {
  const period = view.period || standing().at(-1)?.date || articles[0]?.published || dayAt(Date.now());
  openEntry(add({ ...datedTo(period), text: "" }), "text");
}

$("undo").addEventListener("click", undo);
$("redo").addEventListener("click", redo);
$("print").addEventListener("click", () => print());
$("save").addEventListener("click", () => save());
$("new").addEventListener("click", newEntry);
$("query").addEventListener("input", ({ target }) => {
  narrow({ query: target.value }, target.value && !view.query ? "sentences" : view.list);
});
$("period").addEventListener("change", (event) => narrow({ period: event.target.value }, view.list));
$("clear").addEventListener("click", () => {
  narrow({ query: "", period: "" }, view.listBeforeNarrowing);
  $("query").focus();
});
$("reader").addEventListener("click", (event) => event.target === $("reader") && $("reader").close());
addEventListener("keydown", onKey);
addEventListener("pointerdown", () => isPointerInUse = isPointerDown = true, true);
addEventListener("pointerup", () => isPointerDown = false, true);
addEventListener("resize", () => renderChart(lists()));
addEventListener("beforeprint", renderPaper);
addEventListener("beforeunload", (event) => !isStored && !work.saved && event.preventDefault());
addEventListener("storage", (event) => {
  // Another tab has this page open too.
  if (event.key !== storageKey || !event.newValue) return;
  work = JSON.parse(event.newValue);
  render();
});
isPhone.addEventListener("change", render);
fill($("themes"), themes().map((name) => button(name, `theme ${name}`, () => narrow({ query: name }, "suggested"))));
render();
