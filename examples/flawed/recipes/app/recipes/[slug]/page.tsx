import { notFound } from "next/navigation";
import { recipes } from "@/lib/recipes";
import Ingredients from "./Ingredients";

export default async function RecipePage({ params }: { params: Promise<{ slug: string }> }) {
  const { slug } = await params;
  const recipe = recipes.find((candidate) => candidate.slug === slug);
  if (!recipe) notFound();

  return (
    <>
      <span className="plate" aria-hidden="true">{recipe.emoji}</span>
      <h1>{recipe.title}</h1>
      <p className="muted">Ready in {recipe.minutes} minutes</p>
      <div className="columns">
        <Ingredients recipe={recipe} />
        <section className="panel">
          <h2>Method</h2>
          <ol>{recipe.steps.map((step) => <li key={step}>{step}</li>)}</ol>
        </section>
      </div>
    </>
  );
}
