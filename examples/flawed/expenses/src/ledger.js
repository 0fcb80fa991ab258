export const CATEGORIES = ["Food", "Transport", "Home", "Leisure"];

const STORAGE_KEY = "expenses";
const SAMPLE_EXPENSES = [
  { id: 1, description: "Groceries", cents: 5420, category: "Food", date: "2025-03-02" },
  { id: 2, description: "Train pass", cents: 3800, category: "Transport", date: "2025-03-03" },
  { id: 3, description: "Electricity bill", cents: 7215, category: "Home", date: "2025-03-05" },
  { id: 4, description: "Cinema tickets", cents: 2400, category: "Leisure", date: "2025-03-08" },
  { id: 5, description: "Lunch", cents: 1250, category: "Food", date: "2025-03-10" },
];

export function loadExpenses() {
  const saved = localStorage.getItem(STORAGE_KEY);
  return saved ? JSON.parse(saved) : SAMPLE_EXPENSES;
}

export function saveExpenses(expenses) {
  localStorage.setItem(STORAGE_KEY, JSON.stringify(expenses));
}

export function sum(expenses) {
  return expenses.reduce((total, expense) => total + expense.cents, 0);
}

export function money(cents) {
  return (cents / 100).toLocaleString("en-US", { style: "currency", currency: "USD" });
}

export function validate({ description, amount, date }) {
  const errors = {};
  if (!description.trim()) errors.description = "Enter a description.";
  if (!(Number(amount) >= 0.01)) errors.amount = "Enter an amount above zero.";
  if (!date) errors.date = "Choose a date.";
  return errors;
}
