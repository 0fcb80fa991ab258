import { useEffect, useState } from "react";
import { COLUMNS, PRIORITIES, loadCards, matches, saveCards, type Card, type Draft } from "./board";
import CardForm from "./CardForm";
import CardView from "./CardView";

export default function App() {
  const [cards, setCards] = useState(loadCards);
  const [query, setQuery] = useState("");
  const [priority, setPriority] = useState("All");
  const [editing, setEditing] = useState<number | "new" | null>(null);

  useEffect(() => saveCards(cards), [cards]);

  function clearFilters() {
    setQuery("");
    setPriority("All");
  }

  function add(draft: Draft) {
    const id = Math.max(0, ...cards.map((card) => card.id)) + 1;
    setCards([{ ...draft, id, column: 0 }, ...cards]);
    setEditing(null);
    clearFilters();
  }

  function update(id: number, changes: Partial<Card>) {
    setCards(cards.map((card) => (card.id === id ? { ...card, ...changes } : card)));
  }

  function renderCard(card: Card) {
    if (editing === card.id) {
      const save = (draft: Draft) => {
        update(card.id, draft);
        setEditing(null);
      };
      return <CardForm key={card.id} initial={card} onSave={save} onCancel={() => setEditing(null)} />;
    }
    return (
      <CardView
        key={card.id}
        card={card}
        onMove={(column) => update(card.id, { column })}
        onEdit={() => setEditing(card.id)}
        onDelete={() => setCards(cards.filter((other) => other.id !== card.id))}
      />
    );
  }

  const visible = cards.filter((card) => matches(card, query, priority));

  return (
    <main>
      <header>
        <div>
          <h1>Launch Board</h1>
          <p className="muted" role="status">Showing {visible.length} of {cards.length} cards</p>
        </div>
        <button id="new-card" className="primary" disabled={editing === "new"} onClick={() => setEditing("new")}>
          New card
        </button>
      </header>
      <div className="filters">
        <label>
          Search
          <input id="search" type="search" value={query} onChange={(e) => setQuery(e.target.value)} />
        </label>
        <label>
          Show priority
          <select id="priority-filter" value={priority} onChange={(e) => setPriority(e.target.value)}>
            {["All", ...PRIORITIES].map((name) => <option key={name}>{name}</option>)}
          </select>
        </label>
        <button id="clear-filters" disabled={!query && priority === "All"} onClick={clearFilters}>
          Clear filters
        </button>
      </div>
      <div className="board">
        {COLUMNS.map((name, column) => {
          const inColumn = visible.filter((card) => card.column === column);
          return (
            <section key={name} className="column" aria-label={name}>
              <h2>{name} <span className="count">{inColumn.length}</span></h2>
              {column === 0 && editing === "new" && <CardForm onSave={add} onCancel={() => setEditing(null)} />}
              {inColumn.map(renderCard)}
              {inColumn.length === 0 && <p className="muted">No cards</p>}
            </section>
          );
        })}
      </div>
    </main>
  );
}
