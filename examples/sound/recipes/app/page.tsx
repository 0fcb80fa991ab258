"use client";

import Link from "next/link";
import { useRef, useState } from "react";
import { recipes } from "@/lib/recipes";

export default function Home() {
  const [results, setResults] = useState(recipes);
  const [failed, setFailed] = useState(false);
  const latest = useRef("");

  async function search(query: string) {
    latest.current = query;
    try {
      const response = await fetch(`/api/recipes?q=${encodeURIComponent(query)}`);
      const data = await response.json();
      if (latest.current !== query) return;
      setResults(data.recipes);
      setFailed(false);
    } catch {
      setFailed(true);
    }
  }

  return (
    <>
      <h1>What shall we cook tonight?</h1>
      <label className="search">
        Search by name or ingredient
        <input id="search" type="search" onChange={(e) => search(e.target.value)} />
      </label>
      {failed && <p role="alert">Search is unavailable. Try again.</p>}
      {results.length === 0 && <p role="status">No recipes match your search.</p>}
      <div className="grid">
        {results.map((recipe) => (
          <Link key={recipe.slug} id={recipe.slug} className="tile" href={`/recipes/${recipe.slug}`}>
            <span className="plate" aria-hidden="true">{recipe.emoji}</span>
            <h2>{recipe.title}</h2>
            <p className="muted">{recipe.minutes} min · serves {recipe.servings}</p>
          </Link>
        ))}
      </div>
    </>
  );
}
