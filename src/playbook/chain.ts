export interface Link<Item> {
  readonly item: Item;
  previous?: Link<Item>;
  next?: Link<Item>;
}

/** A linked list. With an array, each of many edits to a large playbook would shift all the rest. */
export class Chain<Item> {
  first?: Link<Item>;
  last?: Link<Item>;

  append(item: Item): Link<Item> {
    return this.insertAfter(this.last, item);
  }

  /** After nothing is first. */
  insertAfter(previous: Link<Item> | undefined, item: Item): Link<Item> {
    const next = previous ? previous.next : this.first;
    const link = { item, previous, next };
    this.join(previous, link);
    this.join(link, next);
    return link;
  }

  remove({ previous, next }: Link<Item>): void {
    this.join(previous, next);
  }

  find(
    isWanted: (item: Item) => boolean,
    way: "next" | "previous" = "next",
  ): Link<Item> | undefined {
    let link = way === "next" ? this.first : this.last;
    while (link && !isWanted(link.item)) link = link[way];
    return link;
  }

  items(): Item[] {
    const items = [];
    for (let link = this.first; link; link = link.next) items.push(link.item);
    return items;
  }

  private join(before: Link<Item> | undefined, after: Link<Item> | undefined): void {
    if (before) before.next = after;
    else this.first = after;
    if (after) after.previous = before;
    else this.last = before;
  }
}
