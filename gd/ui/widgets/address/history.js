// One history entry for each visit to a page, so that Back goes to the page before.
// Streamlit adds an entry whenever the query changes, at times under the old page's path.
export default function ({ data }) {
  if (!history.pushesPagesOnly) {
    history.pushesPagesOnly = true;
    // After Back, an answer may still be on its way for the page that was left. It is no visit.
    const left = (history.pagesJustLeft = new Set());
    const push = history.pushState.bind(history);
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
      if (navigationType === "traverse" && location.search && location.search === lastShown.get(location.pathname)) {
        history.replaceState({}, "", `${location.pathname}${location.search}&as_left=1`);
      }
    });
    addEventListener("click", () => left.clear(), { capture: true });
  }
  if (location.pathname.split("/").includes(data.page)) {
    history.pagesJustLeft.clear();
    history.replaceState({}, "", location.pathname + (data.query && `?${data.query}`));
    history.lastShown.set(location.pathname, location.search);
  }
}
