// Draws the page from the record ReportPage. Users' text is only ever set as text.
/* global document */

/**
 * @typedef {object} Page
 * @property {string} title
 * @property {string[]} lead
 * @property {{step: string, labels: string[], series: {name: string, hours: number[]}[]}} use
 * @property {string} shares_caption
 * @property {{entity: string, target: number, actual: number}[]} shares
 * @property {{label: string, jobs: number}[]} waits
 * @property {{columns: {title: string, kind: string}[], cells: string[][], values: (string | number | null)[][]}} table
 * @property {Page["table"] | null} [allocations]
 * @property {string[]} notes
 */

// These colours stay apart for readers who are colour-blind.
const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#b8c2cc"];
const MAX_LABEL = 28;

/** @type {new (canvas: HTMLElement, configuration: object) => unknown} */
const BarChart = Reflect.get(globalThis, "Chart");

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {string} tag
 * @param {string} text
 */
function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

/** @param {string} name */
function label(name) {
  return name.length > MAX_LABEL ? name.slice(0, MAX_LABEL - 1) + "…" : name || "(none)";
}

/**
 * @param {string} id
 * @param {string[]} labels
 * @param {{label: string, data: number[], backgroundColor: string}[]} datasets
 * @param {string} unit
 */
function drawBars(id, labels, datasets, unit, { stacked = false, horizontal = false, legend = true } = {}) {
  const amounts = { stacked, beginAtZero: true, title: { display: true, text: unit } };
  const categories = {
    stacked,
    grid: { display: false },
    ticks: { autoSkip: !horizontal, maxRotation: 0, autoSkipPadding: 16 },
  };
  return new BarChart(byId(id), {
    type: "bar",
    data: { labels, datasets },
    options: {
      animation: false,
      maintainAspectRatio: false,
      maxBarThickness: 96,
      indexAxis: horizontal ? "y" : "x",
      scales: horizontal ? { x: amounts, y: categories } : { x: categories, y: amounts },
      plugins: { legend: { display: legend, position: "bottom" } },
    },
  });
}

/** @param {Page} page */
function drawCharts({ use, shares, waits }) {
  const series = use.series.map((each, i) => ({
    label: label(each.name),
    data: each.hours,
    backgroundColor: COLOURS[i],
  }));
  drawBars("use", use.labels, series, `cpu-hours per ${use.step}`, { stacked: true });
  byId("shares-box").hidden = shares.length === 0;
  byId("shares-box").style.height = `${6 + 1.9 * shares.length}rem`;
  const percentages = [
    { label: "Target", data: shares.map((share) => 100 * share.target), backgroundColor: COLOURS[7] },
    { label: "Actual", data: shares.map((share) => 100 * share.actual), backgroundColor: COLOURS[0] },
  ];
  drawBars(
    "shares",
    shares.map((share) => label(share.entity)),
    percentages,
    "% of the cluster",
    { horizontal: true },
  );
  const jobs = [{ label: "Jobs", data: waits.map((wait) => wait.jobs), backgroundColor: COLOURS[0] }];
  drawBars(
    "waits",
    waits.map((wait) => wait.label),
    jobs,
    "jobs",
    { legend: false },
  );
}

/** @param {Page["table"]} table */
function drawTable({ columns, cells, values }) {
  const classes = columns.map((column) => (["NAME", "LABEL"].includes(column.kind.toUpperCase()) ? "" : "number"));
  const rows = cells.map((texts, i) => {
    const row = element("tr", "");
    row.append(...texts.map((text, column) => element("td", text, classes[column])));
    return {
      row,
      values: values[i],
      names: texts
        .filter((_, column) => !classes[column])
        .join(" ")
        .toLowerCase(),
    };
  });
  const show = () => rows.forEach(({ row }) => byId("rows").append(row));
  columns.forEach((column, i) => {
    let direction = classes[i] ? 1 : -1;
    const button = element("button", column.title);
    button.onclick = () => {
      direction = -direction;
      rows.sort(
        ({ values: a }, { values: b }) =>
          direction * (classes[i] ? Number(a[i]) - Number(b[i]) : String(a[i]).localeCompare(String(b[i]))),
      );
      show();
    };
    byId("columns")
      .appendChild(element("th", "", classes[i]))
      .append(button);
  });
  const filter = /** @type {HTMLInputElement} */ (byId("filter"));
  filter.oninput = () => rows.forEach(({ row, names }) => (row.hidden = !names.includes(filter.value.toLowerCase())));
  show();
}

/** @param {Page["table"]} table */
function drawAllocations({ columns, cells }) {
  [columns.map((column) => column.title), ...cells].forEach((texts, i) =>
    byId("grants")
      .appendChild(element("tr", ""))
      .append(...texts.map((text, column) => element(i ? "td" : "th", text, column ? "number" : ""))),
  );
  byId("allocations").hidden = false;
}

/** @type {Page} */
const page = JSON.parse(String(byId("data").textContent));
document.title = byId("title").textContent = page.title;
byId("lead").append(...page.lead.map((line) => element("p", line)));
byId("notes").append(...page.notes.map((line) => element("p", line)));
byId("shares-caption").textContent =
  page.shares_caption + (page.shares.length > 1 ? ` These ${page.shares.length} have used the most.` : "");
drawCharts(page);
drawTable(page.table);
if (page.allocations) drawAllocations(page.allocations);
