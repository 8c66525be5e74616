#!/usr/bin/env bash
# page_test.sh TENURE CLIENT
# The report page as Chromium lays it out, for a checked program and for a scenario.
set -u
here=$(dirname "$(realpath "$0")")
tenure=$(realpath "$1") client=$(realpath "$2")
# shellcheck source=checker/tests/expect.sh
. "$here/expect.sh"

markup='<img src=x onerror=alert(1)>"&amp;<script>'
"$tenure" run --reuse-addresses --trace trace -- "$client" reused-address 2>/dev/null
sed "s/reusedAddress/<b id=injected>\\&/" trace >"$markup"
check 1 stale-handle check "$markup" --report check.html
check 0 "" run --report run.html -- "$client" relay "$markup"
cat >"$markup.scenario" <<'END'
library A kernels K
library B kernels K
load A
load B
context C on gpu0
queue Q in C
launch K from A on Q
wait Q
parallel
  thread
    unload A
  thread
    launch K from B on Q
      with reuse at createProgram
    wait Q
end
launch K on Q
wait Q
expect ran A
END
check 1 expectation replay "$markup.scenario" --report replay.html
check 0 "" fuzz --seed 1 --cases 1 --jobs 1 --report fuzz.html

# A page runs no script, so this one looks at each from outside.
cat >look.html <<'END'
<body><script>
const markup = '<img src=x onerror=alert(1)>"&amp;<script>';
const say = text => document.body.append(text + "\n");
const box = element => element.getBoundingClientRect();
function look(name, page) {
  const all = selector => [...page.querySelectorAll(selector)];
  const call = text => all(".call").find(each => each.textContent.includes(text));
  const life = label => all(".life").find(each => each.textContent == label);
  const expect = (holds, what) => holds || say(`${name}: ${what}`);
  const spans = (bar, first, last) => Math.abs(box(bar).top - box(first).top) < 6 && Math.abs(box(bar).bottom - box(last).bottom) < 6;
  const follows = (heir, old) => heir.matches(".reused") && !old.matches(".reused") && box(heir).left == box(old).left;

  expect(!all("img, script, link, #injected").length, "text became markup, or it needs another file");
  expect(all("a").every(link => page.querySelector(link.getAttribute("href"))), "a link leads nowhere");
  if (name == "fuzz") return expect(page.body.textContent.includes("0 findings"), "it does not say so");
  expect(page.body.textContent.includes(markup), "the name is not shown as it is");
  if (name == "run") {
    const lanes = new Set(all(".call").map(each => box(each).left));
    return expect(lanes.size == 2 && all(".lane").length == 4, "two threads have no two lanes");
  }
  const finding = page.querySelector(all(".call a")[0].getAttribute("href"));
  if (name == "check") {
    expect(call("stale-handle").textContent.includes("olSyncEvent"), "another call is blamed");
    expect(finding.textContent.includes("<b id=injected>&"), "the blamed call leads to no stack");
    expect(spans(life("event#1"), call("olCreateEvent"), call("olDestroyEvent")), "a bar is not its life");
    expect(follows(life("queue#2"), life("event#1")), "reuse is not marked");
  } else {
    expect(call("expectation").textContent.includes("expect ran A"), "another step is blamed");
    expect(finding.textContent.includes("destroyed program#1"), "the blamed step leads to no story");
    expect(box(call("load B")).left < box(call("unload A")).left && box(call("unload A")).left < box(call("from B")).left, "threads share a lane");
    expect(spans(life("program#1"), call("→ program#1"), call("destroyProgram")), "a bar is not its life");
    expect(follows(life("program#2"), life("program#1")), "reuse is not marked");
  }
}
for (const name of ["check", "run", "replay", "fuzz"]) {
  const frame = Object.assign(document.createElement("iframe"), {src: name + ".html", width: 1200});
  frame.onload = () => {
    try { look(name, frame.contentDocument); } catch (error) { say(`${name}: ${error}`); }
    say("seen");
  };
  document.documentElement.append(frame);
}
document.currentScript.remove();
</script>
END
# Its sandbox starts neither as root nor in most containers, and it opens only this test's pages.
flags=(--headless --no-sandbox --disable-gpu --disable-quic --no-first-run --disable-background-networking
  --disable-component-update --disable-sync --allow-file-access-from-files "--user-data-dir=$PWD/profile")
HOME=$PWD chromium "${flags[@]}" --dump-dom "file://$PWD/look.html" 2>errors | sed 's/<[^>]*>//g; /^$/d' >out
[[ $(xargs <out) == "seen seen seen seen" ]] || { tail -5 errors >>out && wrong "the pages in Chromium"; }

((failures == 0))
