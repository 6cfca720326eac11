// One history entry for each visit to a page, or to a place on it, so that Back goes to the one before.
// Streamlit adds an entry whenever the query changes, at times under the old page's path.
export default function ({ data }) {
  if (!history.pushesPagesOnly) {
    history.pushesPagesOnly = true;
    // After Back, an answer may still be on its way for the page that was left. It is no visit.
    const left = (history.pagesJustLeft = new Set());
    const push = (history.pushAnyway = history.pushState.bind(history));
    let here = location.pathname;
    history.pushState = (state, title, url) => {
      const path = new URL(url, location).pathname;
      if (path === location.pathname || left.has(path)) return;
      push(state, title, url);
      here = path;
    };
    addEventListener("popstate", (event) => {
      left.add(here);
      here = location.pathname;
      // Streamlit may have added one before this ran. The bare entry under it has no state.
      if (event.state === null) history.back();
    });
    // An entry lacks a change that was unanswered when it was left. Tell the server to trust itself.
    // This event, where a browser has it, comes before Streamlit reads the address.
    const lastShown = (history.lastShown = new Map());
    window.navigation?.addEventListener("currententrychange", ({ navigationType }) => {
      if (navigationType !== "traverse") return;
      const mark = (word) => history.replaceState(history.state, "", `${location.pathname}${location.search || "?"}&${word}`);
      if (typeof history.state?.place === "string") mark(`returned=${Date.now()}`);
      else if (location.search && location.search === lastShown.get(location.pathname)) mark("as_left=1");
    });
    addEventListener("click", () => left.clear(), { capture: true });
  }
  const isHere = data.page ? location.pathname.split("/").includes(data.page) : location.pathname.endsWith("/");
  if (isHere) {
    history.pagesJustLeft.clear();
    const { place } = data, url = location.pathname + (data.query && `?${data.query}`);
    const hasMoved = window.navigation && place !== null && (history.state?.place ?? place) !== place;
    if (hasMoved) history.pushAnyway({ place }, "", url);
    else history.replaceState({ place }, "", url);
    history.lastShown.set(location.pathname, location.search);
  }
}
