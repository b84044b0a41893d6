// Whatever comes from the data goes into a page as text, never as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== null) made.setAttribute(name, value);
  }
  made.append(...children);
  return made;
}

// A button that was really disabled would lose the focus.
export function disable(id, isDisabled) {
  byId(id).setAttribute("aria-disabled", isDisabled);
}
