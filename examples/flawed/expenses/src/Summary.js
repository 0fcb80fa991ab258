import { CATEGORIES, money, sum } from "./ledger";

export default function Summary({ expenses }) {
  const total = sum(expenses);
  return (
    <section className="summary" aria-label="Totals">
      <div className="panel total">
        <p>Total spent</p>
        <strong id="total">{money(total)}</strong>
      </div>
      {CATEGORIES.map((name) => {
        const cents = sum(expenses.filter((expense) => expense.category === name));
        return (
          <div key={name} className={`panel ${name.toLowerCase()}`}>
            <p className="muted">{name}</p>
            <strong>{money(cents)}</strong>
            <div className="bar"><div style={{ width: `${total ? (cents / total) * 100 : 0}%` }} /></div>
          </div>
        );
      })}
    </section>
  );
}
