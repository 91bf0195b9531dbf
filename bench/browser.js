// Runs in the page, so that what is timed is the page and not the connection to Playwright.
(() => {
  const longTasks = [];
  new PerformanceObserver((list) => longTasks.push(...list.getEntries().map((task) => task.duration))).observe({
    entryTypes: ["longtask"],
  });
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

  window.bench = {
    takeLongTasks: () => longTasks.splice(0),

    /** Milliseconds from the start of navigation until messages are painted. */
    firstMessages: new Promise((resolve) => {
      const observer = new MutationObserver(() => {
        if (!document.querySelector("article")) return;
        observer.disconnect();
        painted().then(() => resolve(performance.now()));
      });
      observer.observe(document, { childList: true, subtree: true });
    }),

    firstPaint: () =>
      new Promise((resolve) =>
        new PerformanceObserver((list) => {
          const [paint] = list.getEntriesByName("first-contentful-paint");
          if (paint) resolve(paint.startTime);
        }).observe({ type: "paint", buffered: true }),
      ),

    scriptBytes: () =>
      performance
        .getEntriesByType("resource")
        .filter((resource) => resource.name.endsWith(".js"))
        .reduce((sum, resource) => sum + resource.encodedBodySize, 0),

    /** Milliseconds from the click until the channel's messages are painted. */
    async switchTo(name) {
      const start = performance.now();
      [...document.querySelectorAll("nav .row")].find((row) => row.querySelector(".label").textContent === name).click();
      do await pause(1);
      while (document.querySelector("h1").textContent !== name || !document.querySelector("article"));
      await painted();
      const took = performance.now() - start;
      await pause(300);
      return took;
    },

    async loadEarlier(pages) {
      const blocks = document.getElementsByClassName("block");
      for (let page = 0; page < pages; page++) {
        const before = blocks.length;
        document.querySelector(".log").scrollTop = 0;
        await painted();
        document.querySelector(".log-more button").click();
        while (blocks.length === before) await painted();
      }
    },
  };
})();
