// How much a panel may draw. Whatever is cut short goes through here, so that the panel can say so.

export class Room {
  #cuts = new Map();

  // `most` is the length of the longest list, and `enlarged` how often the reader has asked for more.
  // `redraw` is for a drawing whose own choices have changed.
  constructor({ most, isOverlay, enlarged, redraw }) {
    Object.assign(this, { most, isOverlay, enlarged, redraw });
  }

  // The first items, for which there is room.
  take(items, noun, most = this.most) {
    this.leaveOut(items.length - most, noun);
    return items.slice(0, most);
  }

  leaveOut(count, noun) {
    if (count > 0) this.#cuts.set(noun, count + (this.#cuts.get(noun) ?? 0));
  }

  get leftOut() {
    const counts = [...this.#cuts].map(([noun, count]) => `${count} more ${count === 1 ? noun.replace(/s$/, "") : noun}`);
    return counts.length ? `And ${counts.join(" and ")}.` : null;
  }
}
