// Reloads the page that `report --watch` rewrites, and keeps the reader's place in it.
const folds = [...document.querySelectorAll('details')];
const nameOf = (fold) => `${fold.closest('[id]').id} ${fold.querySelector('.text')?.textContent ?? ''}`;
const before = JSON.parse(sessionStorage.getItem(location.pathname) ?? '{}');
for (const fold of folds) fold.open = before.open?.includes(nameOf(fold)) ?? false;
if (before.scrollY) scrollTo(0, before.scrollY);

setInterval(() => {
  if (String(getSelection())) return;
  const open = folds.filter((fold) => fold.open).map(nameOf);
  sessionStorage.setItem(location.pathname, JSON.stringify({ open, scrollY }));
  location.reload();
}, 3000);
