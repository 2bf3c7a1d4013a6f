// Decides whether an answer is a trend or a comparison, and of what.
import { cellText, isNumber, isNumeric, title } from "./rows.js";

/** @typedef {{name: string, values: (Exact | undefined)[]}} Series */
/** @typedef {{trend: boolean, title: string, labels: string[], series: Series[]}} Plot */

const mostSeries = 6;
const mostBars = 30;
const mostPoints = 2000;
/** A day, a month, a quarter or a year, as answers write them. Each sorts as text. */
const time = /^(FY)?(19|20)\d\d(年度)?(-?Q\d|-\d\d(-\d\d([T ].*)?)?)?$/;

/** The one table that the answer is about. @param {Answer} answer @returns {Rows | undefined} */
export function tableOf(answer) {
  const filled = (answer.results ?? []).filter((result) => result.rows?.length);
  return answer.table ?? (filled.length === 1 ? filled[0] : undefined);
}

/** The places of the columns that name a row, and of those to draw. @typedef {{keys: number[], figures: number[]}} Split */

/** The columns that each hold one period's figures. @param {Answer} answer @param {Column[]} columns @returns {number[]} */
function periodColumns({ periods = [] }, columns) {
  return [...columns.keys()].filter((i) => periods.some((period) => period.label === columns[i].name));
}

/** Whether two figures can share a scale. Without units, only their roles tell. @param {Column} a @param {Column} b @returns {boolean} */
const sameScale = (a, b) => a.unit === b.unit && (Boolean(a.unit) || a.role === b.role);

/** @param {Answer} answer @param {Column[]} columns @param {Cell[][]} rows @returns {Split} */
function splitByRoles(answer, columns, rows) {
  if (answer.query?.list || answer.reading?.columns) return { keys: [], figures: [] };
  const all = [...columns.keys()];
  const keys = all.filter((i) => columns[i].role === "label" || columns[i].role === "time");
  // The difference between two periods stands in one of their rows only, and is no series.
  const drawable = all.filter((i) => columns[i].role && !keys.includes(i) &&
    rows.filter((row) => isNumber(row[i])).length >= Math.min(2, rows.length));
  const sideBySide = periodColumns(answer, columns).filter((i) => drawable.includes(i));
  const figures = (sideBySide.length > 1 ? sideBySide : drawable).filter((i, _, [first]) => sameScale(columns[first], columns[i]));
  // A second key takes the colours, which leaves room for one figure.
  return { keys, figures: keys.length > 1 && sideBySide.length < 2 ? figures.slice(0, 1) : figures };
}

/** For a table whose columns have no roles. @param {Answer} answer @param {Column[]} columns @returns {Split} */
function splitByPlaces(answer, columns) {
  const { reading } = answer;
  const all = [...columns.keys()];
  const sideBySide = periodColumns(answer, columns);
  if (sideBySide.length > 1) return { keys: all.slice(0, sideBySide[0]), figures: sideBySide };
  if (reading?.measures) {
    const first = columns.length - reading.measures.length - (reading.share ? 1 : 0);
    return { keys: all.slice(0, first), figures: [first] };
  }
  // Nothing says what these rows mean, so only the plainest shape is drawn.
  const plain = !reading && columns.length === 2 && !isNumeric(columns[0]) && !/(^|_)(id|code|year|no)$|番号|コード|年度?$/i.test(columns[1].name);
  return plain ? { keys: [0], figures: [1] } : { keys: [], figures: [] };
}

/** Whether the rows are in the order of a figure, and not of time. @param {Answer} answer @returns {boolean} */
function isRanking({ query, reading }) {
  return Boolean(reading?.rank || query?.order?.some(({ field }) => !query.by?.some((group) => group === field)));
}

/** @param {Answer} answer @returns {Plot | undefined} */
export function plotOf(answer) {
  const { columns = [], rows = [], truncated, rows_id: preview } = tableOf(answer) ?? {};
  const { keys, figures } = columns.some((column) => column.role) ? splitByRoles(answer, columns, rows) : splitByPlaces(answer, columns);
  if (truncated || preview || !keys.length || keys.length > 2) return undefined;
  if (!figures.length || !figures.every((i) => columns[i] && isNumeric(columns[i]))) return undefined;

  const timed = keys.filter((i) => rows.every((row) => time.test(cellText(row[i]))));
  const axis = timed[0] ?? keys[0];
  const split = keys.find((i) => i !== axis);
  if (split !== undefined && figures.length > 1) return undefined;

  const labels = [...new Set(rows.map((row) => cellText(row[axis])))];
  const trend = timed.length > 0 && labels.length > 2 && !isRanking(answer);
  if (trend) labels.sort();
  const place = new Map(labels.map((label, i) => [label, i]));
  /** @type {Map<string, Series>} */
  const series = new Map();
  for (const row of rows) {
    for (const figure of figures) {
      const name = split === undefined ? columns[figure].name : cellText(row[split]);
      const { values } = series.get(name) ?? { values: labels.map(() => /** @type {Exact | undefined} */ (undefined)) };
      const at = place.get(cellText(row[axis])) ?? 0;
      const cell = row[figure];
      // Two rows for one point would have to be added up, which is not the page's to decide.
      if (values[at] || series.size > mostSeries) return undefined;
      values[at] = isNumber(cell) ? cell : undefined;
      series.set(name, { name, values });
    }
  }
  const marks = labels.length * series.size;
  // Bars invite a comparison, which is false where some of the data is missing.
  const fits = trend ? labels.length <= mostPoints : marks > 1 && marks <= mostBars && answer.status === "complete";
  if (!fits || series.size > mostSeries) return undefined;
  return { trend, title: figures.length > 1 ? columns[figures[0]].unit ?? "" : title(columns[figures[0]]), labels, series: [...series.values()] };
}
