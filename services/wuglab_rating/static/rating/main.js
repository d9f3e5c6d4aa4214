// The researcher's page: one study's rating, and the forms that steer it.

import { action, allPages, api, download, el, fill, notice, path, poll } from "/static/wuglab.js";
import * as views from "./views.js";

const POLL_SECONDS = 20;
const SHOWN = { limit: 8 };
const BY_PSEUDONYM = { pseudonym: true };

const page = (id) => document.getElementById(id);
const here = (...segments) => path("studies", study, ...segments);

let study = new URLSearchParams(location.search).get("study");
let plan;
const lastShown = {};

/** Draws a part again only if its data changed, so that what is typed in it stays. */
async function draw(id, fetching, view) {
  try {
    const data = await fetching;
    if (lastShown[id] !== (lastShown[id] = JSON.stringify(data))) fill(page(id), view(data));
  } catch (error) {
    delete lastShown[id];
    fill(page(id), notice(error.status === 403 ? "info" : "bad", error.message));
  }
}

async function change(url, method, json, params) {
  const answer = await api(url, { method, json, params });
  await refresh();
  return answer;
}

const raterActions = {
  exclude: (rater) => change(path("raters", rater.pseudonym), "PATCH", { excluded: !rater.excluded }, BY_PSEUDONYM),
  erase: (rater) => confirm(`Erase the name and comments of ${rater.name}? This cannot be undone.`) && change(path("raters", rater.pseudonym, "identity"), "DELETE", undefined, BY_PSEUDONYM),
};
const revoke = (link) => change(here("rating", "links", link.id), "DELETE");
const decide = ({ language, question, blank, form }, correct) => change(here("rating", "adjudications"), "POST", { language, question, blank, form, correct });
const mark = ({ response_id, blank }, answer) => change(here("rating", "marks"), "POST", { response_id, blank, answer });

/** Only the parts that rest on the study's pool wait for the overview, which brings the pool up to date. */
async function refresh() {
  const drawing = [
    draw("agreement", api(here("rating", "agreement")), views.agreement),
    draw("raters", allPages(here("rating", "raters")), (all) => views.raters(all, raterActions)),
    draw("links", allPages(here("rating", "links")), (all) => views.links(all, revoke)),
  ];
  const overview = await api(here("rating"));
  page("content").hidden = false;
  page("frozen").hidden = !overview.frozen;
  offerLanguages(overview.languages);
  if (!plan) showPlan(overview.plan);
  await Promise.all([
    ...drawing,
    draw("progress", overview.languages, views.progress),
    draw("disputes", api(here("rating", "disputes"), { params: SHOWN }), (found) => views.disputes(found, decide)),
    draw("unclear", api(here("rating", "unclear"), { params: SHOWN }), (found) => views.unclear(found, mark)),
  ]);
}

function offerLanguages(languages) {
  for (const select of document.querySelectorAll("select[name=language]")) {
    const options = languages.map((each) => el("option", { value: each.language }, each.name));
    if (select.dataset.all) options.unshift(el("option", { value: "" }, select.dataset.all));
    if (select.length !== options.length) fill(select, options);
  }
}

function showPlan(stored) {
  plan = stored;
  const fields = page("plan").elements;
  for (const name of ["ratings_per_form", "check_every", "hold_minutes", "deciding_model"]) fields[name].value = plan[name] ?? "";
  fields.rate_completions.checked = plan.rate_completions;
  showWording();
}

function showWording() {
  const { language, consent, instructions } = page("plan").elements;
  const wording = language.value ? plan.wording[language.value] : plan;
  consent.value = wording?.consent ?? "";
  instructions.value = wording?.instructions ?? "";
}

/** `work` gets the form's values, and what it returns is shown in the form. */
function onSubmit(id, work) {
  const [form, outlet] = [page(id), page(id).querySelector("output")];
  form.onsubmit = action(outlet, async () => fill(outlet, await work(Object.fromEntries(new FormData(form)))));
}

onSubmit("invite", async ({ crowd, ...invitation }) => {
  const invited = await change(here("rating", "links"), "POST", invitation);
  return views.invited(location.origin + invited.path);
});

onSubmit("plan", async ({ language, consent, instructions, ...settings }) => {
  const wording = { consent, instructions };
  showPlan(await change(here("rating", "plan"), "PATCH", {
    ...settings,
    ...(language ? { wording: { [language]: wording } } : wording),
    rate_completions: Boolean(settings.rate_completions),
    deciding_model: settings.deciding_model || null,
  }));
  return notice("good", "Saved.");
});

onSubmit("sheet", (params) => download(here("rating", "sheet"), `${study}-${params.language}-${params.rater}.xlsx`, { params }));

onSubmit("import", async ({ file }) => {
  const done = await api(here("ratings"), { body: file, params: { filename: file.name } });
  await refresh();
  const summary = `Read ${done.rows} rows. New or changed: ${done.judgments} judgments, ${done.completions} completions.`;
  return [notice("good", summary), done.notices.map((text) => notice("warn", text))];
});

onSubmit("model", async (asked) => {
  const run = await change(here("rating", "model-raters"), "POST", asked);
  return notice("good", `${run.total - run.done} forms are queued. The model's agreement with people appears above.`);
});

page("invite").elements.crowd.onchange = ({ target }) => {
  page("terms").hidden = page("terms").disabled = !target.checked;
  page("named").hidden = page("named").control.disabled = target.checked;
};
page("plan").elements.language.onchange = showWording;
page("export").onclick = action(page("trouble"), () => download(here("judgments"), `${study}-judgments.csv`));
page("study").onchange = ({ target }) => (location.search = new URLSearchParams({ study: target.value }));

async function chooseStudy() {
  const names = (await allPages(path("studies"))).map((each) => each.name);
  study ??= names[0];
  if (!study) throw new Error("There is no study yet. Start one under Studies.");
  fill(page("study"), names.map((name) => el("option", { selected: name === study }, name)));
  page("results").href = `/studies/${encodeURIComponent(study)}`;
}

poll(page("trouble"), POLL_SECONDS, async () => {
  const choosing = page("study").length || chooseStudy();
  if (!study) await choosing;
  await Promise.all([choosing, refresh()]);
});
