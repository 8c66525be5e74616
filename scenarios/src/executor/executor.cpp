#include "tenure/scenarios/executor.h"

#include "executor/case.h"
#include "tenure/scenarios/prebuilt.h"
#include "threads/side.h"

#include <fmt/core.h>

#include <dlfcn.h>
#include <filesystem>

namespace tenure::scenario {
namespace {

decltype(&tenureMakeSubject) subjectFactory(const Setup &setup) {
  namespace fs = std::filesystem;
  const fs::path path = setup.subject.empty() ? libraryFolder() / "libtenure-subject.so"
                                              : fs::absolute(setup.subject);
  // Global, because compiled libraries find the C entry points there.
  void *library = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
  if (library == nullptr)
    throw Error(Errc::Unavailable, fmt::format("cannot load the subject: {}", dlerror()));
  void *factory = dlsym(library, "tenureMakeSubject");
  if (factory == nullptr)
    throw Error(
        Errc::Unavailable,
        fmt::format("{} is no subject: it does not define tenureMakeSubject", setup.subject));
  return reinterpret_cast<decltype(&tenureMakeSubject)>(factory);
}

} // namespace

void loadSubject(const Setup &setup) { subjectFactory(setup); }

Executor::Stage::Stage(const Setup &setup, Trail &trail, OnFinding onFinding)
    : setup(setup), trail(trail), onFinding(onFinding), makeSubject(subjectFactory(setup)),
      workshop(setup.realLibraries, setup.settings, trail), scheduler(setup.freeThreads),
      pages([this](const model::Violation &violation) { fatal(violation); }) {}

void Executor::Stage::found(const model::Violation &violation) {
  trail.found(violation);
  if (onFinding != nullptr)
    onFinding();
}

void Executor::Stage::fatal(const model::Violation &violation) {
  found(violation);
  fmt::print(stderr, "{}: {}\n", id(violation.rule), violation.message);
  std::abort();
}

void Executor::Stage::giveUp(std::string_view why) {
  trail.giveUp(why, false);
  fatal({model::Rule::Crash, std::string(why), {}});
}

Executor::Executor(const Setup &setup, Trail &trail, OnFinding onFinding)
    : stage_(std::make_unique<Stage>(setup, trail, onFinding)) {}

Executor::~Executor() = default;

bool Executor::run(const Scenario &scenario, Strategy &strategy) {
  const On side(Side::Harness);
  Trail &trail = stage_->trail;
  trail.beginCase();
  ++trail.totals.cases;
  trail.totals.steps += scenario.lines.size();
  Case(*stage_, scenario, strategy).run();
  return !trail.hasFinding();
}

} // namespace tenure::scenario
