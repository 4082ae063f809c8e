// The pages work without this. It keeps progress live, and filters findings where there is no server.
"use strict";

const REFRESH_MS = 2000;
const ROWS_AT_A_TIME = 100;

const parse = (html) => new DOMParser().parseFromString(html, "text/html");

async function keepLive() {
  for (let main; (main = document.querySelector("main[data-live]")); ) {
    await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
    // Replacing the page would take away what the reader has selected or tabbed to.
    if (document.hidden || !getSelection().isCollapsed || main.querySelector(":focus-visible")) continue;
    const answer = await fetch(location.href).catch(() => null);
    const html = answer?.ok && (await answer.text().catch(() => null));
    const fresh = html && parse(html).querySelector("main");
    document.getElementById("offline").hidden = Boolean(fresh);
    if (fresh && !fresh.isEqualNode(main)) main.replaceWith(fresh);
  }
}

function filterHere(form, reserve) {
  const body = document.querySelector("tbody");
  const more = document.getElementById("more");
  let all, limit;

  function show(rows) {
    all ??= [...body.rows, ...parse(reserve.textContent).querySelectorAll("tr")];
    limit = rows;
    const { q, ...choices } = Object.fromEntries(new FormData(form));
    const words = q.toLowerCase().split(/\s+/);
    const chosen = Object.entries(choices).filter(([, value]) => value);
    const matches = all.filter((row) => {
      const text = `${row.cells[0].textContent} ${row.cells[2].textContent}`.toLowerCase();
      const isChosen = ([name, value]) => row.dataset[name].split(" ").includes(value);
      return chosen.every(isChosen) && words.every((word) => text.includes(word));
    });
    body.replaceChildren(...matches.slice(0, limit));
    const [shown, total] = [body.rows.length, matches.length].map((count) => count.toLocaleString("en"));
    document.getElementById("shown").textContent = matches.length ? `1–${shown} of ${total}` : "None";
    more.hidden = matches.length <= limit;
  }

  form.elements.q.oninput = form.onsubmit = (event) => {
    event.preventDefault();
    show(ROWS_AT_A_TIME);
  };
  more.onclick = () => show((limit ?? ROWS_AT_A_TIME) + ROWS_AT_A_TIME);
  for (const [name, value] of new URLSearchParams(location.search)) {
    if (form.elements[name]) form.elements[name].value = value;
  }
  if (location.search) show(ROWS_AT_A_TIME);
}

const form = document.getElementById("filter");
const reserve = document.getElementById("reserve");
if (reserve) filterHere(form, reserve);
form?.querySelectorAll("select").forEach((choice) => (choice.onchange = () => form.requestSubmit()));
keepLive();
