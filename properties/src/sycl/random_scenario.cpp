// Steps are drawn as text, and kept if the reader and the interpreter's limits both take them.
#include "sycl/random_scenario.h"

#include "tenure/scheduler/rng.h"

#include <fmt/core.h>

namespace tenure::properties {
namespace {

std::string declarationsFor(const SyclClaims &claims) {
  return claims.sharedNames ? "library A kernels KA K\nlibrary B kernels KB K\n"
                            : "library A kernels KA\nlibrary B kernels KB\n";
}

class ScenarioDraft {
public:
  ScenarioDraft(std::uint64_t seed, const SyclParts &parts, const SyclClaims &claims)
      : rng_(rc::Random(seed)), parts_(parts), claims_(claims), text_(declarationsFor(claims)) {}

  Scenario draw(unsigned threads) {
    if (rng_.percent(70))
      for (const char *line : {"load A", "context C0 on gpu0", "queue Q0 in C0"})
        add(line);
    for (unsigned stretches = 1 + rng_.below(3); stretches-- != 0;) {
      addSteps(rng_.below(8));
      if (threads > 1 && rng_.percent(60))
        addBlock(2 + rng_.below(threads - 1), [&](unsigned thread) {
          if (thread != 0 || !rng_.percent(50) || !addReload())
            addSteps(1 + rng_.below(3));
        });
      if (rng_.percent(30))
        addReleases(threads);
    }
    if (rng_.percent(15))
      addAfterWaits("exit");
    return scenario::read(text_, "generated");
  }

private:
  bool add(const std::string &lines) {
    try {
      if (whyNotForSycl(scenario::read(text_ + lines + "\n" + closing_, "generated"), parts_,
                        claims_))
        return false;
    } catch (const model::InvalidStep &) {
      return false;
    }
    text_ += lines + "\n";
    return true;
  }

  /// For a step that needs work to be over, unless the runtime claims otherwise.
  bool addAfterWaits(const std::string &line) {
    if (add(line))
      return true;
    const std::string before = text_;
    for (const char *queue : {"Q0", "Q1", "Q2"})
      if (add(fmt::format("wait {}", queue)) && add(line))
        return true;
    text_ = before;
    return false;
  }

  void addSteps(unsigned count) {
    for (unsigned tries = 0; count != 0 && tries < 60; ++tries)
      count -= addStep() ? 1U : 0U;
  }

  template <class AddThread> void addBlock(unsigned threads, const AddThread &addThread) {
    const std::string before = text_;
    closing_ = "end\n";
    text_ += "parallel\n";
    while (threads-- != 0) {
      text_ += "thread\n";
      addThread(threads);
    }
    closing_.clear();
    if (!add("end"))
      text_ = before;
  }

  /// Has a library come and go, which changes the tables that other threads' steps read.
  bool addReload() {
    const std::string before = text_;
    for (const char library : rng_.oneOf<std::string_view>({"AB", "BA"}))
      if (text_ == before)
        for (const char *verb : {"unload", "load", "unload"})
          add(fmt::format("{} {}", verb, library));
    return text_ != before;
  }

  /// Lets go of most of what there is, in any order and on any threads. An object ends only when
  /// all that holds it has gone, which single steps seldom bring about.
  void addReleases(unsigned mostThreads) {
    std::vector<std::string> releases{"unload A", "unload B"};
    for (const char kind : {'C', 'Q', 'M', 'E'})
      for (const char number : {'0', '1', '2'})
        releases.push_back(fmt::format("{} {}{}", kind == 'M' ? "free" : "drop", kind, number));
    for (std::size_t left = releases.size(); left > 1; --left)
      std::swap(releases[left - 1], releases[rng_.below(left)]);
    if (!claims_.workInFlight || rng_.percent(50))
      for (const char *line : {"wait Q0", "wait Q1", "wait Q2"})
        add(line);
    const unsigned threads =
        mostThreads > 1 && rng_.percent(80) ? 2 + rng_.below(mostThreads - 1) : 1;
    // Each of the releases that can be made goes to the next thread in turn.
    std::vector<std::vector<std::string>> shares(threads);
    const std::string before = text_;
    unsigned turn = 0;
    for (const std::string &line : releases)
      if (rng_.percent(90) && add(line))
        shares[turn++ % threads].push_back(line);
    if (threads == 1 || turn < 2)
      return;
    text_ = before;
    addBlock(std::min(threads, turn), [&](unsigned thread) {
      for (const std::string &line : shares[thread])
        add(line);
    });
  }

  /// Most steps name the first of a kind, so that they meet.
  std::string name(char kind) { return fmt::format("{}{}", kind, rng_.oneOf({0, 0, 0, 1, 1, 2})); }

  bool addStep() {
    const char library = rng_.oneOf({'A', 'B'});
    const std::string kernel = fmt::format(
        "{} from {}", claims_.sharedNames && rng_.percent(50) ? "K" : std::string{'K', library},
        library);
    const std::string queue = name('Q');
    const std::string context = name('C');
    const std::string memory = name('M');
    const std::string event = name('E');
    const char *device = rng_.oneOf({"", "", "", " on gpu1"});
    const unsigned pick = rng_.below(100);
    if (pick < 10)
      return add(fmt::format("load {}", library));
    if (pick < 20)
      return addAfterWaits(fmt::format("unload {}", library));
    if (pick < 26)
      return add(fmt::format("context {} on {}", context,
                             rng_.oneOf({"gpu0", "gpu0", "gpu1", "gpu0 gpu1"})));
    if (pick < 34)
      return add(fmt::format("queue {} in {}{}", queue, context, device));
    if (pick < 56)
      return add(fmt::format("launch {} on {}", kernel, queue));
    if (pick < 62)
      return add("wait " + rng_.oneOf({queue, queue, event}));
    if (pick < 71)
      return addAfterWaits("drop " + rng_.oneOf({queue, context, context, event}));
    if (pick < 76)
      return add(fmt::format("event {} of {}", event, queue));
    if (pick < 81)
      return add(rng_.percent(50) ? "poll " + event : fmt::format("await {} on {}", event, queue));
    if (pick < 86)
      return add(fmt::format("allocate {} in {}{} as {}", memory, context, device,
                             rng_.oneOf({"device", "host", "shared"})));
    if (pick < 91)
      return add(fmt::format("compute {} with {} on {}", memory, kernel, queue));
    if (pick < 94)
      return add(fmt::format("fill {} with {} on {}", memory, rng_.below(256), queue));
    return add(pick < 98 ? fmt::format("fetch {} on {}", memory, queue) : "free " + memory);
  }

  scheduler::Rng rng_;
  const SyclParts &parts_;
  const SyclClaims &claims_;
  std::string text_;
  /// What would end the block that is being drawn.
  std::string closing_;
};

} // namespace

Scenario syclLibraries(const SyclClaims &claims) {
  return scenario::read(declarationsFor(claims), "generated");
}

Scenario randomSyclScenario(std::uint64_t seed, unsigned threads, const SyclParts &parts,
                            const SyclClaims &claims) {
  return ScenarioDraft(seed, parts, claims).draw(threads);
}

} // namespace tenure::properties
