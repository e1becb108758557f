import { type Html, html } from "../../report/html.js";

interface Paging {
  /** From 1. A page beyond the end gives the last one, since a list may shrink while it is read. */
  page: number;
  size: number;
  /** Such as "12 bullets". */
  count: string;
}

/** One page of a list, under its count and the buttons that turn the page. */
export function pagedList<Item>(
  items: readonly Item[],
  write: (item: Item) => Html,
  { page: wanted, size, count }: Paging,
): Html {
  const pages = Math.ceil(items.length / size);
  const page = Math.min(wanted, pages);
  const from = (page - 1) * size;
  const shown = items.slice(from, from + size);
  // A disabled button would drop the keyboard's place on reaching the last page.
  const turn = (label: string, to: number): Html =>
    html`<button data-action="page" data-page="${to}" data-key="${label}" aria-disabled="${String(to < 1 || to > pages)}">${label}</button>`;
  const range = pages > 1 && `, showing ${from + 1}–${from + shown.length}`;
  return html`<p class="row pager" data-page="${page}" data-total="${items.length}"><span class="quiet">${count}${range}</span>${pages > 1 && [turn("Previous", page - 1), turn("Next", page + 1)]}</p>
<ul>${shown.map((item) => html`<li tabindex="-1">${write(item)}</li>`)}</ul>`;
}
