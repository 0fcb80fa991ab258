export const COLUMNS = ["To do", "In progress", "Done"];
export const PRIORITIES = ["Low", "Medium", "High"];

export interface Draft {
  title: string;
  notes: string;
  priority: string;
}

export interface Card extends Draft {
  id: number;
  column: number;
}

const STORAGE_KEY = "kanban-cards";
const SAMPLE_CARDS: Card[] = [
  { id: 1, column: 0, priority: "High", title: "Write release notes", notes: "Cover the new export options." },
  { id: 2, column: 0, priority: "Low", title: "Refresh screenshots", notes: "The help pages show the old menu." },
  { id: 3, column: 1, priority: "High", title: "Fix checkout rounding", notes: "Totals can be one cent off." },
  { id: 4, column: 1, priority: "Medium", title: "Design pricing page", notes: "Three plans, side by side." },
  { id: 5, column: 2, priority: "Medium", title: "Set up backups", notes: "Nightly, kept for thirty days." },
];

export function loadCards(): Card[] {
  const saved = localStorage.getItem(STORAGE_KEY);
  return saved ? JSON.parse(saved) : SAMPLE_CARDS;
}

export function saveCards(cards: Card[]) {
  localStorage.setItem(STORAGE_KEY, JSON.stringify(cards));
}

export function matches(card: Card, query: string, priority: string) {
  if (priority !== "All" && card.priority !== priority) return false;
  return `${card.title} ${card.notes}`.toLowerCase().includes(query.trim().toLowerCase());
}
