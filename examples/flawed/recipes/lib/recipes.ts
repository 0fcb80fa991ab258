export interface Ingredient {
  name: string;
  amount: number;
  unit: string;
}

export interface Recipe {
  slug: string;
  title: string;
  emoji: string;
  minutes: number;
  servings: number;
  ingredients: Ingredient[];
  steps: string[];
}

const grams = (amount: number, name: string) => ({ name, amount, unit: "g" });
const millilitres = (amount: number, name: string) => ({ name, amount, unit: "ml" });

export const recipes: Recipe[] = [
  {
    slug: "tomato-pasta", title: "Tomato Pasta", emoji: "🍝", minutes: 20, servings: 2,
    ingredients: [grams(200, "spaghetti"), grams(400, "tomatoes"), millilitres(30, "olive oil"), grams(10, "basil")],
    steps: ["Boil the spaghetti in salted water.", "Simmer the tomatoes in the oil.", "Toss together with the basil."],
  },
  {
    slug: "chickpea-curry", title: "Chickpea Curry", emoji: "🍛", minutes: 35, servings: 4,
    ingredients: [grams(480, "cooked chickpeas"), millilitres(400, "coconut milk"), grams(200, "tomatoes"), grams(60, "curry paste")],
    steps: ["Fry the paste for two minutes.", "Add everything else.", "Simmer for 25 minutes, until thick."],
  },
  {
    slug: "greek-salad", title: "Greek Salad", emoji: "🥗", minutes: 10, servings: 2,
    ingredients: [grams(250, "cucumber"), grams(300, "tomatoes"), grams(120, "feta"), millilitres(40, "olive oil")],
    steps: ["Cut the vegetables into chunks.", "Dress with the oil.", "Crumble the feta on top."],
  },
  {
    slug: "banana-pancakes", title: "Banana Pancakes", emoji: "🥞", minutes: 25, servings: 4,
    ingredients: [grams(240, "self-raising flour"), millilitres(320, "milk"), grams(200, "bananas"), grams(40, "butter")],
    steps: ["Mash the bananas.", "Whisk in the flour and milk.", "Fry in butter, two minutes a side."],
  },
];

export function describe({ name, amount, unit }: Ingredient) {
  return `${Math.round(amount * 10) / 10} ${unit} ${name}`;
}
