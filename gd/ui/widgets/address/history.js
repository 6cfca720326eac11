// One history entry for each visit to a page, so that Back goes to the page before.
// Streamlit adds an entry whenever the query changes, at times under the old page's path.
export default function ({ data }) {
  if (!history.pushesPagesOnly) {
    history.pushesPagesOnly = true;
    const push = history.pushState.bind(history);
    history.pushState = (state, title, url) => {
      if (new URL(url, location).pathname !== location.pathname) push(state, title, url);
    };
    // Streamlit may have added one before this ran. The bare entry under it has no state.
    addEventListener("popstate", (event) => event.state === null && history.back());
  }
  if (location.pathname.split("/").includes(data.page)) {
    history.replaceState({}, "", location.pathname + (data.query && `?${data.query}`));
  }
}
