// Builds and updates elements. Strings only ever become text nodes and attribute values, so markup
// in a statement or a user's name stays text.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) element.setAttribute(name, value);
  }
  const isPresent = child => child !== undefined && child !== false;
  element.append(...children.flat(Infinity).filter(isPresent));
  return element;
}

export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function updateAttributes(shown, wanted) {
  for (const name of shown.getAttributeNames()) {
    if (!wanted.hasAttribute(name)) shown.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
  }
}

function isSameThing(shown, wanted) {
  return shown.nodeName === wanted.nodeName && shown.dataset?.key === wanted.dataset?.key;
}

// Changes only what differs, so that focus, selection and scrolling survive each refresh. An
// element with a data-key is never reused for another key: a click cannot land on the wrong row.
export function show(parent, ...children) {
  const wanted = fill(document.createDocumentFragment(), {}, children).childNodes;
  const keys = new Set([...wanted].map(node => node.dataset?.key));
  let shown = parent.firstChild;
  const dropShown = () => {
    const next = shown.nextSibling;
    shown.remove();
    shown = next;
  };
  for (const node of [...wanted]) {
    while (shown && !keys.has(shown.dataset?.key)) dropShown();
    if (!shown || !isSameThing(shown, node)) {
      parent.insertBefore(node, shown);
      continue;
    }
    if (node.nodeType === Node.ELEMENT_NODE) {
      updateAttributes(shown, node);
      show(shown, ...node.childNodes);
    } else if (shown.data !== node.data) {
      shown.data = node.data;
    }
    shown = shown.nextSibling;
  }
  while (shown) dropShown();
}
