import { COLUMNS, type Card } from "./board";

interface Props {
  card: Card;
  onMove: (column: number) => void;
  onEdit: () => void;
  onDelete: () => void;
}

export default function CardView({ card, onMove, onEdit, onDelete }: Props) {
  return (
    <article className="card" id={`card-${card.id}`}>
      <span className={`badge ${card.priority.toLowerCase()}`}>{card.priority}</span>
      <h3>{card.title}</h3>
      {card.notes && <p className="muted">{card.notes}</p>}
      <div className="actions">
        <button
          className="move-left"
          aria-label={`Move ${card.title} left`}
          disabled={card.column === 0}
          onClick={() => onMove(card.column - 1)}
        >
          ←
        </button>
        <button
          className="move-right"
          aria-label={`Move ${card.title} right`}
          disabled={card.column === COLUMNS.length - 1}
          onClick={() => onMove(card.column + 1)}
        >
          →
        </button>
        <button className="edit" onClick={onEdit}>Edit</button>
        <button className="delete" onClick={onDelete}>Delete</button>
      </div>
    </article>
  );
}
