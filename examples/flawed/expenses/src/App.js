import { useEffect, useState } from "react";
import ExpenseForm from "./ExpenseForm";
import Summary from "./Summary";
import { CATEGORIES, loadExpenses, money, saveExpenses, sum } from "./ledger";

export default function App() {
  const [expenses, setExpenses] = useState(loadExpenses);
  const [filter, setFilter] = useState("All");

  useEffect(() => saveExpenses(expenses), [expenses]);

  function add(expense) {
    const id = Math.max(0, ...expenses.map((other) => other.id)) + 1;
    setExpenses([...expenses, { ...expense, id }]);
    setFilter("All");
  }

  function remove(id) {
    setExpenses(expenses.filter((expense) => expense.id !== id));
  }

  function sortByAmount() {
    [...expenses].sort((a, b) => b.cents - a.cents);
  }

  const visible = expenses
    .filter((expense) => filter === "All" || expense.category === filter)
    .sort((a, b) => b.date.localeCompare(a.date));

  return (
    <main>
      <h1>Pocket Ledger</h1>
      <Summary expenses={expenses} />
      <div className="layout">
        <ExpenseForm onAdd={add} />
        <section className="panel">
          <h2>Expenses</h2>
          <div className="toolbar">
            <div>
              <label>Show category</label>
              <select id="filter" value={filter} onChange={(event) => setFilter(event.target.value)}>
                {["All", ...CATEGORIES].map((name) => <option key={name}>{name}</option>)}
              </select>
            </div>
            <button id="sort" onClick={sortByAmount}>Sort by amount</button>
          </div>
          {visible.length === 0 && <p className="muted">No expenses to show.</p>}
          <ul>
            {visible.map((expense) => (
              <li key={expense.id} id={`expense-${expense.id}`} className={expense.category.toLowerCase()}>
                <div>
                  <p>{expense.description}</p>
                  <small className="muted">{expense.category} · {expense.date}</small>
                </div>
                <b>{money(expense.cents)}</b>
                <button aria-label={`Delete ${expense.description}`} onClick={() => remove(expense.id)}>Delete</button>
              </li>
            ))}
          </ul>
          <p id="subtotal">Subtotal: <b>{money(sum(expenses))}</b></p>
        </section>
      </div>
    </main>
  );
}
