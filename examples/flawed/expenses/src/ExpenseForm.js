import { useRef, useState } from "react";
import { CATEGORIES, validate } from "./ledger";

function emptyForm() {
  return { description: "", amount: "", category: CATEGORIES[0], date: new Date().toLocaleDateString("en-CA") };
}

function Field({ name, label, error, children }) {
  return (
    <div>
      <label htmlFor={name}>{label}</label>
      {children}
      {error && <p className="error" role="alert">{error}</p>}
    </div>
  );
}

export default function ExpenseForm({ onAdd }) {
  const [form, setForm] = useState(emptyForm);
  const [errors, setErrors] = useState({});
  const firstField = useRef(null);

  const bind = (name) => ({
    id: name,
    value: form[name],
    "aria-invalid": Boolean(errors[name]),
    onChange: (event) => setForm({ ...form, [name]: event.target.value }),
  });

  function submit(event) {
    event.preventDefault();
    const found = validate(form);
    setErrors(found);
    if (Object.keys(found).length > 0) {
      firstField.current.focus();
      return;
    }
    const { description, amount, category, date } = form;
    onAdd({ description: description.trim(), cents: Math.round(Number(amount) * 100), category, date });
    setForm(emptyForm());
  }

  return (
    <form className="panel" onSubmit={submit} noValidate>
      <h2>New expense</h2>
      <Field name="description" label="Description" error={errors.description}>
        <input {...bind("description")} maxLength={60} />
      </Field>
      <Field name="amount" label="Amount ($)" error={errors.amount}>
        <input {...bind("amount")} type="number" min="0.01" step="0.01" />
      </Field>
      <Field name="category" label="Category">
        <select {...bind("category")}>
          {CATEGORIES.map((name) => <option key={name}>{name}</option>)}
        </select>
      </Field>
      <Field name="date" label="Date" error={errors.date}>
        <input {...bind("date")} type="date" />
      </Field>
      <button id="add" className="primary">Add expense</button>
    </form>
  );
}
