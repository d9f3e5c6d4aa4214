// The parts of the researcher's page. Each is a function of its data and of what its buttons should do.

import { action, el, table } from "/static/wuglab.js";

const FLAGS = { cannot_judge: "cannot judge", faulty: "faulty text" };
const names = new Intl.DisplayNames(["en"], { type: "language" });

const count = (number) => number.toLocaleString("en");
const figure = (value, digits = 2) => (value == null ? "–" : value.toFixed(digits));
const percent = (share) => (share == null ? "–" : `${Math.round(share * 100)}%`);
const empty = (text) => el("p", { class: "muted" }, text);
const aside = (text) => el("span", { class: "muted small" }, ` ${text}`);

function stat(value, label) {
  return el("div", { class: "stat" }, el("strong", {}, value), label);
}

function button(label, outlet, work, attributes = {}) {
  return el("button", { type: "button", class: "small", onclick: action(outlet, work), ...attributes }, label);
}

/** A text with `filling` in one of its blanks. */
function inText(each, filling) {
  const pieces = each.text.split(/_{2,}/).map((part, blank) => [blank > 0 && (blank === each.blank ? el("mark", {}, filling) : "___"), part]);
  return el("p", { lang: each.language, dir: "auto" }, pieces);
}

function place(each) {
  return `${names.of(each.language)}, question ${each.question}, ${count(each.answers)} ${each.answers === 1 ? "answer" : "answers"}`;
}

export function progress(languages) {
  if (!languages.length) return empty("There are no forms to rate: the study has no answers yet, or only imported ratings.");
  const total = (name) => languages.reduce((sum, each) => sum + each[name], 0);
  const columns = {
    Language: (each) => each.name,
    Rated: (each) => el("progress", { max: each.forms || 1, value: each.forms_done, style: "min-inline-size: 4rem", "aria-label": `${each.name} forms done` }),
    "Forms done": (each) => `${count(each.forms_done)} of ${count(each.forms)}`,
    "Answers settled": (each) => `${count(each.answers_done)} of ${count(each.answers)}`,
    "Ratings wanted": (each) => count(each.ratings_wanted),
    Ties: (each) => count(each.ties),
    Unclear: (each) => count(each.unclear),
  };
  return [
    el("div", { class: "grid", style: "--column: 8rem" },
      stat(count(total("answers")), "answers"),
      stat(count(total("forms")), "distinct forms to judge"),
      stat(figure(total("forms") ? total("answers") / total("forms") : null, 1), "answers per form"),
      stat(count(total("ratings_wanted")), "ratings still wanted")),
    table(columns, languages, Object.keys(columns).slice(2)),
  ];
}

export function invited(link) {
  const address = el("input", { value: link, readonly: true, "aria-label": "The link", style: "flex: 1", onfocus: (event) => event.target.select() });
  const copy = async (event) => {
    await navigator.clipboard.writeText(link);
    event.target.textContent = "Copied";
  };
  const local = ["127.0.0.1", "localhost", "[::1]"].includes(location.hostname);
  return [
    el("div", { class: "row" }, address, navigator.clipboard && el("button", { type: "button", onclick: copy }, "Copy")),
    el("p", { class: "muted small" }, "Send this link. It is shown only now.",
      local && " Its address works on this computer alone: for other people, put your server's address in its place."),
  ];
}

export function raters(all, { exclude, erase }) {
  if (!all.length) return empty("Nobody is invited yet.");
  const outlet = el("div");
  const checks = (each) => el("span", { class: `badge ${each.checks_passed < each.checks ? "bad" : "good"}` }, `${each.checks_passed} of ${each.checks}`);
  const columns = {
    Rater: (each) => [each.pseudonym, aside(each.name ?? "no name"), each.excluded && [" ", el("span", { class: "badge warn" }, "excluded")]],
    Languages: (each) => each.languages.map((code) => names.of(code)).join(", "),
    Judgments: (each) => count(each.judgments),
    Skipped: (each) => count(each.abstentions),
    "Median seconds": (each) => figure(each.median_seconds, 1),
    "Checks passed": (each) => (each.checks ? checks(each) : "–"),
    Actions: (each) => [
      button(each.excluded ? "Count again" : "Exclude", outlet, () => exclude(each)), " ",
      each.name && button("Erase name", outlet, () => erase(each), { class: "small quiet" }),
    ],
  };
  return [table(columns, all, Object.keys(columns).slice(2)), outlet];
}

export function links(all, revoke) {
  if (!all.length) return empty("There are none.");
  const outlet = el("div");
  const columns = {
    Link: (each) => each.id,
    Language: (each) => names.of(each.language),
    For: (each) => each.name ?? each.pseudonym ?? `a crowd: ${each.joined} of ${each.places} places taken`,
    State: (each) => (each.revoked ? el("span", { class: "badge" }, "revoked") : button("Revoke", outlet, () => revoke(each), { class: "small danger" })),
  };
  return [table(columns, all, ["State"]), outlet];
}

export function agreement(languages) {
  const rated = languages.filter((each) => each.judgments);
  if (!rated.length) return empty("Nothing is rated yet.");
  const match = (found) => (found ? [percent(found.share), aside(`of ${count(found.forms)}${found.kappa === null ? "" : `, κ ${figure(found.kappa)}`}`)] : "–");
  const ceiling = (found) => [percent(found.accuracy), aside(`of ${count(found.judged)}${found.unjudged ? `, ${count(found.unjudged)} unjudged` : ""}`)];
  const columns = {
    Language: (each) => names.of(each.language),
    Raters: (each) => each.raters,
    "Alpha, 95% interval": (each) => [figure(each.alpha), each.alpha_low != null && aside(`${figure(each.alpha_low)} to ${figure(each.alpha_high)}`)],
    Kappa: (each) => figure(each.kappa),
    [rated.some((each) => each.key_is_model_labelled) ? "Model-labelled key agrees" : "Key agrees"]: (each) => match(each.key),
    "Human ceiling": (each) => (each.ceiling?.judged ? ceiling(each.ceiling) : "–"),
    "Answers per judgment": (each) => figure(each.answers_per_judgment, 1),
  };
  for (const model of new Set(rated.flatMap((each) => Object.keys(each.model_raters)))) {
    columns[`${model} agrees`] = (each) => match(each.model_raters[model]);
  }
  const reasons = [...new Set(rated.map((each) => each.why_no_alpha).filter(Boolean))];
  return [
    table(columns, rated, Object.keys(columns).slice(1)),
    el("p", { class: "muted small" }, "Alpha is Krippendorff's, ordinal, on the ratings; kappa is on correct and wrong. ",
      "The ceiling is how raters' own forms score under the others' judgments. ", reasons.length > 0 && `Where alpha is missing: ${reasons.join(" ")}`),
  ];
}

function more(page) {
  return page.next !== null && empty("More appear as these are settled.");
}

export function disputes(page, decide) {
  if (!page.results.length) return empty("Raters have not disagreed.");
  const opinion = (said) => el("span", { class: `badge ${said.flag ? "warn" : said.correct ? "good" : "bad"}` }, `${said.rater}: ${said.rating ?? FLAGS[said.flag] ?? (said.correct ? "correct" : "wrong")}`);
  const entry = (each) => {
    const outlet = el("div");
    const raters = each.opinions.filter((said) => said.kind === "person");
    const verdict = (label, correct) =>
      button(label, outlet, () => decide(each, each.adjudicated === correct ? null : correct), { "aria-pressed": String(each.adjudicated === correct) });
    return el("article", { class: "stack tight" },
      el("p", { class: "muted small" }, place(each), each.tie && ". A tie: invite one more rater, or decide it here."),
      inText(each, each.shown),
      raters.filter((said) => said.comment).map((said) => el("p", { class: "small", dir: "auto" }, `${said.rater}: “${said.comment}”`)),
      el("div", { class: "row spread" }, el("div", { class: "row" }, raters.map(opinion)), el("div", { class: "row" }, verdict("Correct", true), verdict("Wrong", false))),
      outlet);
  };
  return [page.results.map(entry), more(page)];
}

export function unclear(page, mark) {
  if (!page.results.length) return empty("Every response was read.");
  const entry = (each) => {
    const outlet = el("div");
    const input = el("input", { required: true, lang: each.language, dir: "auto", size: 14, "aria-label": "The form that it gives", placeholder: "the form it gives" });
    return el("form", { class: "stack tight", onsubmit: action(outlet, () => mark(each, input.value)) },
      el("p", { class: "muted small" }, place(each)),
      inText(each, "___"),
      el("pre", { dir: "auto", tabindex: 0, style: "max-block-size: 10rem; overflow-y: auto" }, each.response),
      el("div", { class: "row" }, input, el("button", { class: "small" }, "Mark"), button("It gives none", outlet, () => mark(each, ""))),
      outlet);
  };
  return [el("p", { class: "muted small" }, "Raters are asked about these too."), page.results.map(entry), more(page)];
}
