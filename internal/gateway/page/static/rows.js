import { stringify } from "./api.js";
import { html } from "./dom.js";
import { say } from "./words.js";

const shownRows = 100;

/** @param {Cell} cell @returns {cell is Exact} */
export const isNumber = (cell) => typeof cell === "object" && cell !== null && "digits" in cell && Object.keys(cell).length === 1;

/** @param {Cell} cell @returns {string} */
export function cellText(cell) {
  if (cell === null) return "–";
  if (isNumber(cell)) return cell.digits;
  return typeof cell === "object" ? stringify(cell) : String(cell);
}

/** @param {Column} column @returns {boolean} */
export const isNumeric = (column) => ["integer", "decimal", "float"].includes(column.type ?? "");

/** @param {Column} column @returns {string} */
export const title = ({ name, unit }) => (unit && !name.normalize("NFKC").includes(`${unit})`) ? `${name} (${unit})` : name);

/** A result's rows, as the source gave them. @param {Rows} table @returns {HTMLElement[]} */
export function showRows({ columns = [], rows = [], total_rows: total = rows.length }) {
  const classes = columns.map((column) => isNumeric(column) && "number");
  const shown = rows.slice(0, shownRows);
  const grid = html("div", { class: "table", tabindex: 0 }, html("table", {},
    html("thead", {}, html("tr", {}, ...columns.map((column, i) => html("th", { class: classes[i] }, title(column))))),
    html("tbody", {}, ...shown.map((row) => html("tr", {}, ...row.map((cell, i) => html("td", { class: classes[i] }, cellText(cell))))))));
  const count = total.toLocaleString("en");
  const note = say(`${count}行のうち先頭の${shown.length}行です。`, `The first ${shown.length} of ${count} rows.`);
  return shown.length < total ? [grid, html("p", { class: "muted" }, note)] : [grid];
}
