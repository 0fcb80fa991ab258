// Stands in for next/font/google. next_fonts.py adds an export for each font.
import classes from "./fonts.module.css";

const loader = (name, fontFamily) => (options = {}) => ({
  className: classes[name],
  variable: classes[name + options.variable],
  style: { fontFamily },
});
