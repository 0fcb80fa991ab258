"use client";

import Link from "next/link";
import { useEffect, useState } from "react";
import { describe } from "@/lib/recipes";
import { loadList, saveList, type Item } from "@/lib/shopping";

export default function ShoppingList() {
  const [items, setItems] = useState<Item[]>([]);
  useEffect(() => setItems(loadList()), []);

  function update(next: Item[]) {
    saveList(next);
    setItems(next);
  }

  function toggle(target: Item) {
    update(items.map((item) => (item === target ? { ...item, bought: !item.bought } : item)));
  }

  return (
    <>
      <h1>Shopping list</h1>
      {items.length === 0 ? (
        <p className="panel">
          Your list is empty. <Link id="browse" href="/">Browse recipes</Link>
        </p>
      ) : (
        <div className="panel">
          {items.map((item) => (
            <label key={item.name} className="row">
              <input type="checkbox" checked={item.bought} onChange={() => toggle(item)} />
              <span>{describe(item)}</span>
            </label>
          ))}
          <button id="clear-list" onClick={() => update([])}>Clear list</button>
        </div>
      )}
    </>
  );
}
