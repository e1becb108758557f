import { byId, element } from "./page.js";
import { call } from "./requests.js";

/** A part of the page that the server writes. */
export class Panel {
  readonly root: HTMLElement;
  page = 1;
  /** The last request, unless it failed: then the next `update` makes it again. */
  private latest: { url: string; done: Promise<void> } | undefined;
  private markup = "";

  constructor(
    id: string,
    private readonly path: () => string,
    private readonly filled: (root: HTMLElement) => void,
    private readonly query: () => Record<string, string> = () => ({}),
  ) {
    this.root = byId(id);
  }

  /** Fetches the panel unless it is up to date. A failure is shown in the panel. */
  update(version: string): Promise<void> {
    const query = new URLSearchParams({ ...this.query(), page: String(this.page), version });
    const url = `/dashboard/${this.path()}?${query}`;
    if (this.latest?.url === url) return this.latest.done;
    const done: Promise<void> = call(url).then(
      (markup) => {
        if (this.latest?.done === done) this.fill(markup);
      },
      (error: Error) => {
        if (this.latest?.done === done) this.fail(error);
      },
    );
    this.latest = { url, done };
    return done;
  }

  clear(): void {
    [this.page, this.latest, this.markup] = [1, undefined, ""];
    this.root.replaceChildren();
  }

  async turnTo(page: number, version: string): Promise<void> {
    this.page = page;
    await this.update(version);
    // The panel scrolls on a wide screen, the page on a narrow one, and a story in its dialog.
    const frame = this.root.parentElement as HTMLElement;
    this.root.scrollTop = frame.scrollTop = 0;
    if (frame.getBoundingClientRect().top < 0) frame.scrollIntoView();
  }

  private fill(markup: string): void {
    const { root } = this;
    root.querySelector(".failed")?.remove();
    if (markup === this.markup) return;
    const focused =
      root.contains(document.activeElement) && (document.activeElement as HTMLElement);
    const rows = (): Element[] => [...root.querySelectorAll("li[tabindex]")];
    const row = focused ? rows().findIndex((each) => each.contains(focused)) : -1;
    const folds = (): HTMLDetailsElement[] => [...root.querySelectorAll("details")];
    const wasOpen = folds().map(({ open }) => open);
    const fold = folds().findIndex((each) => focused && each.contains(focused));
    root.innerHTML = this.markup = markup;
    for (const [at, each] of folds().entries()) each.open = wasOpen[at] ?? false;
    this.page = Number(root.querySelector<HTMLElement>(".pager")?.dataset.page ?? 1);
    this.filled(root);
    if (!focused) return;
    // The keyboard stays on its button. If that has gone, it goes to the row now in that place, and
    // not to a button, which a second Enter would press.
    const same = [...root.querySelectorAll("button")].find(
      ({ dataset }) => dataset.key === focused.dataset.key,
    );
    const near = rows()[Math.min(row, rows().length - 1)] as HTMLElement | undefined;
    (same ?? near ?? folds()[fold]?.querySelector("summary") ?? root).focus({
      preventScroll: true,
    });
  }

  private fail({ message }: Error): void {
    this.latest = undefined;
    const words = `This could not be ${this.markup ? "updated" : "loaded"}. ${message} Trying again…`;
    const notice = element("p", { className: "notice failed" }, words);
    this.root.querySelector(".failed")?.remove();
    if (this.markup) this.root.prepend(notice);
    else this.root.replaceChildren(notice);
  }
}
