import { recipes } from "@/lib/recipes";

export function GET(request: Request) {
  const query = (new URL(request.url).searchParams.get("q") ?? "").trim().toLowerCase();
  const found = recipes.filter((recipe) =>
    [recipe.title, ...recipe.ingredients.map((item) => item.name)].some((text) => text.toLowerCase().includes(query)),
  );
  return Response.json({ recipes: found });
}
