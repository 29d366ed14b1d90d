// A virtualized list with a cursor. Only the rows in the viewport are in the DOM.

import { h, setChildren } from "#page/dom.js";

const ROW_HEIGHT_PX = 56;
const OVERSCAN_ROW_COUNT = 4;
const PAGE_ROW_COUNT = 10;

export class VirtualList {
  items = [];
  cursorIndex = 0;

  /**
   * `renderItem(item)` returns a row's cells, and `renderEmpty()` the content of an empty list.
   * `onCursorMove(item)` is called whenever the current item may have changed.
   */
  constructor({ label, renderItem, renderEmpty, onCursorMove }) {
    Object.assign(this, { renderItem, renderEmpty, onCursorMove });
    this.rowContainer = h("div.rows", { role: "listbox", "aria-label": label });
    this.element = h("div.list", { tabindex: 0, onscroll: () => this.renderVisibleRows() }, this.rowContainer);
    new ResizeObserver(() => this.renderVisibleRows()).observe(this.element);
    this.keyBindings = {
      j: () => this.moveCursor(this.cursorIndex + 1),
      k: () => this.moveCursor(this.cursorIndex - 1),
      ArrowDown: () => this.moveCursor(this.cursorIndex + 1),
      ArrowUp: () => this.moveCursor(this.cursorIndex - 1),
      PageDown: () => this.moveCursor(this.cursorIndex + PAGE_ROW_COUNT),
      PageUp: () => this.moveCursor(this.cursorIndex - PAGE_ROW_COUNT),
      Home: () => this.moveCursor(0),
      End: () => this.moveCursor(Infinity),
    };
  }

  get currentItem() {
    return this.items[this.cursorIndex];
  }

  setItems(items) {
    this.items = items;
    this.rowContainer.style.height = items.length ? `${items.length * ROW_HEIGHT_PX}px` : "";
    this.element.scrollTop = 0;
    this.moveCursor(0);
  }

  /** Move the cursor to `index`, clamped to the list, and scroll its row into view, with the next row if that fits. */
  moveCursor(index) {
    this.cursorIndex = Math.max(0, Math.min(index, this.items.length - 1));
    const rowTop = this.cursorIndex * ROW_HEIGHT_PX;
    const { scrollTop, clientHeight } = this.element;
    if (clientHeight) {
      this.element.scrollTop = Math.min(rowTop, Math.max(scrollTop, rowTop + 2 * ROW_HEIGHT_PX - clientHeight));
    }
    this.renderVisibleRows();
    this.onCursorMove(this.currentItem);
  }

  renderVisibleRows() {
    const startIndex = Math.max(0, Math.floor(this.element.scrollTop / ROW_HEIGHT_PX) - OVERSCAN_ROW_COUNT);
    const rowCount = Math.ceil(this.element.clientHeight / ROW_HEIGHT_PX) + 2 * OVERSCAN_ROW_COUNT;
    const rows = this.items
      .slice(startIndex, startIndex + rowCount)
      .map((item, offset) => this.#renderRow(item, startIndex + offset));
    setChildren(this.rowContainer, this.items.length ? rows : this.renderEmpty());
  }

  #renderRow(item, index) {
    const attributes = {
      role: "option",
      "aria-selected": index === this.cursorIndex,
      onclick: () => this.moveCursor(index),
    };
    const row = h("div.row", attributes, this.renderItem(item));
    Object.assign(row.style, { top: `${index * ROW_HEIGHT_PX}px`, height: `${ROW_HEIGHT_PX}px` });
    return row;
  }
}
