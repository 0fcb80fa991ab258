import type { Ingredient } from "./recipes";

export interface Item extends Ingredient {
  bought: boolean;
}

const STORAGE_KEY = "shopping-list";

export function loadList(): Item[] {
  return JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "[]");
}

export function saveList(items: Item[]) {
  localStorage.setItem(STORAGE_KEY, JSON.stringify(items));
}

export function addToList(ingredients: Ingredient[]): Item[] {
  const items = loadList();
  for (const ingredient of ingredients) {
    const existing = items.find((item) => item.name === ingredient.name);
    if (existing) {
      existing.amount += ingredient.amount;
      existing.bought = false;
    } else {
      items.push({ ...ingredient, bought: false });
    }
  }
  saveList(items);
  return items;
}
