"use client";

import Link from "next/link";
import { useState } from "react";
import { describe, type Recipe } from "@/lib/recipes";
import { addToList } from "@/lib/shopping";

export default function Ingredients({ recipe }: { recipe: Recipe }) {
  const [servings, setServings] = useState(recipe.servings);
  const [added, setAdded] = useState(0);
  const factor = Math.max(1, servings - recipe.servings + 1);
  const scaled = recipe.ingredients.map((item) => ({ ...item, amount: item.amount * factor }));

  function add() {
    addToList(scaled);
    setAdded(added + servings);
  }

  return (
    <section className="panel">
      <h2>Ingredients</h2>
      <div className="row">
        <button id="fewer" aria-label="Fewer servings" disabled={servings === 1} onClick={() => setServings(servings - 1)}>−</button>
        <strong aria-live="polite">Serves {servings}</strong>
        <button id="more" aria-label="More servings" disabled={servings === 12} onClick={() => setServings(servings + 1)}>+</button>
      </div>
      <ul>{scaled.map((item) => <li key={item.name}>{describe(item)}</li>)}</ul>
      <button id="add-to-list" className="primary" onClick={add}>Add to shopping list</button>
      {added > 0 && (
        <p role="status">
          Added enough to serve {added}. <Link id="view-list" href="/shopping-list">View list</Link>
        </p>
      )}
    </section>
  );
}
