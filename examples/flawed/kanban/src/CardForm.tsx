import { useState, type SyntheticEvent } from "react";
import { PRIORITIES, type Draft } from "./board";

interface Props {
  initial?: Draft;
  onSave: (draft: Draft) => void;
  onCancel: () => void;
}

export default function CardForm({ initial, onSave, onCancel }: Props) {
  const [title, setTitle] = useState(initial?.title ?? "");
  const [notes, setNotes] = useState(initial?.notes ?? "");
  const [priority, setPriority] = useState(initial?.priority ?? "Medium");
  const [error, setError] = useState("");

  function submit(event: SyntheticEvent) {
    event.preventDefault();
    if (!title.trim()) return setError("Enter a title.");
    onSave({ title: title.trim(), notes: notes.trim(), priority });
  }

  return (
    <form className="card" onSubmit={submit}>
      <label>
        Title
        <input id="title" value={title} onChange={(e) => setTitle(e.target.value)} autoFocus />
      </label>
      {error && <p className="error" role="alert">{error}</p>}
      <label>
        Notes
        <textarea id="notes" rows={2} value={notes} onChange={(e) => setNotes(e.target.value)} />
      </label>
      <label>
        Priority
        <select id="priority" value={priority} onChange={(e) => setPriority(e.target.value)}>
          {PRIORITIES.map((name) => <option key={name}>{name}</option>)}
        </select>
      </label>
      <div className="actions">
        <button id="save" className="primary">Save</button>
        <button id="cancel" type="button" onClick={onCancel}>Cancel</button>
      </div>
    </form>
  );
}
