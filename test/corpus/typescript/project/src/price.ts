export interface Item {
  cents: number;
  quantity: number;
}

export function subtotal(items: Item[]): number {
  return items.reduce((sum, item) => sum + item.cents * item.quantity, 0);
}

export function discount(cents: number, percent: number): number {
  if (percent > 100) throw new RangeError("A discount is at most 100%");
  return Math.round(cents - (cents * percent) / 100);
}
