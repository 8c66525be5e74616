#include "tenure/executor/executor.h"

#include "case.h"
#include "own_process.h"
#include "sides.h"
#include "tenure/executor/prebuilt.h"
#include "tenure/scheduler/libraries.h"
#include "tenure/scheduler/sanitizers.h"
#include "tenure/validation/scheduled.h"
#include "tenure/validation/validator.h"

#include <fmt/core.h>

#include <dlfcn.h>
#include <filesystem>

namespace tenure::executor {
namespace {

void *open(const Setup &setup) {
  std::filesystem::path path = libraryFolder() / "libtenure-subject.so";
  if (setup.subject == "sycl" && !std::filesystem::is_regular_file(setup.subject))
    path.replace_filename("libtenure-sycl-subject.so");
  else if (!setup.subject.empty())
    path = std::filesystem::absolute(setup.subject);
  // Global, because compiled libraries find the C entry points there.
  void *library = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
  if (library != nullptr)
    return library;
  const std::string_view why = dlerror();
  throw Error(Errc::Unavailable,
              fmt::format("cannot load the subject: {}{}", why,
                          why.find("san") == why.npos ? "" : "; build it without -fsanitize"));
}

auto factoryIn(void *library) {
  return reinterpret_cast<decltype(&tenureMakeSubject)>(dlsym(library, "tenureMakeSubject"));
}

std::optional<ExternalRuntime> externalRuntimeOf(const Setup &setup) {
  void *library = open(setup);
  std::optional<ExternalRuntime> external = ExternalRuntime::in(library);
  if (!external && factoryIn(library) == nullptr)
    throw Error(Errc::Unavailable,
                fmt::format("{} is no subject: it does not define tenureSubject", setup.subject));
  if (external && (setup.gpu || setup.realLibraries))
    throw Error(Errc::Unsupported, "this subject runs only on the mock, with light libraries");
  return external;
}

/// The subject's own threads need the scheduler.
bool runsGraph(const Setup &setup) {
  return !setup.freeThreads && dlsym(open(setup), "tenureSubjectHasGraph") != nullptr;
}

std::optional<std::string> whyNoGraph(const Scenario &scenario, const Setup &setup) {
  const auto first = std::ranges::find_if(scenario.lines, &model::Step::needsGraph, &Line::step);
  if (first == scenario.lines.end() || runsGraph(setup))
    return std::nullopt;
  return fmt::format("{}: '{}' needs --subject sycl, and cannot have --free-threads", first->number,
                     scenario::write(first->step));
}

} // namespace

StepSet loadSubject(const Setup &setup) {
  const std::optional<ExternalRuntime> external = externalRuntimeOf(setup);
  if (!external)
    return runsGraph(setup) ? StepSet::WithGraph : StepSet::All;
  return external->claims(TENURE_SHARED_NAMES) ? StepSet::Basic : StepSet::BasicWithUniqueNames;
}

ExtraSteps extraStepsOf(const Setup &setup) {
  const std::optional<ExternalRuntime> external = externalRuntimeOf(setup);
  return external ? external->extraSteps() : ExtraSteps();
}

bool needsProcessPerCase(const Setup &setup) {
  const std::optional<ExternalRuntime> external = externalRuntimeOf(setup);
  return external && external->calls().reset == nullptr;
}

std::optional<std::string> whyUnsupported(const Scenario &scenario, const Setup &setup) {
  const std::optional<ExternalRuntime> external = externalRuntimeOf(setup);
  return external ? external->whyUnsupported(scenario) : whyNoGraph(scenario, setup);
}

ExecutorState::ExecutorState(const Setup &setup, RunLog &log, Executor::OnFinding onFinding)
    : setup(setup), log(log), onFinding(onFinding), library(open(setup)),
      external(externalRuntimeOf(setup)), makeSubject(factoryIn(library)),
      builder(setup.realLibraries, setup.settings, log), blocks(scheduler, setup.freeThreads),
      pages([this](const model::Violation &violation) { fatal(violation); }) {
  if (!setup.gpu && !setup.freeThreads && !scheduler::sanitizers::hasAddressSanitizer())
    memory.emplace(scheduler);
}

void ExecutorState::foundInMemory(const scheduler::MemoryError &error) {
  report::Finding finding{.rule = validation::ruleOf(error.problem), .message = error.message};
  if (std::ranges::count(setup.suppressions, finding.rule, &report::Suppression::rule) != 0 &&
      !isSuppressed(finding, setup.suppressions))
    for (const scheduler::MemoryError::Stack &stack : error.stacks)
      finding.events.push_back(
          {.stack = symbolizer.symbolize(scheduler::StackLog::placesOf(stack.addresses))});
  if (isSuppressed(finding, setup.suppressions)) {
    ++log.totals.suppressed;
    return;
  }
  if (!log.hasFinding())
    error.addTo(log.stacks);
  const model::Violation violation{finding.rule, error.message, {}};
  error.problem == scheduler::StopReason::UseAfterFree ? fatal(violation) : record(violation);
}

bool ExecutorState::suppresses(const model::Violation &violation) {
  if (std::ranges::count(setup.suppressions, violation.rule, &report::Suppression::rule) == 0)
    return false;
  report::Finding finding{.rule = violation.rule, .message = violation.message};
  if (!isSuppressed(finding, setup.suppressions)) // Only then is the stack worth its time.
    finding.events = {{.stack = symbolizer.symbolize(scheduler::StackLog::placesHere())}};
  return isSuppressed(finding, setup.suppressions);
}

bool ExecutorState::found(const model::Violation &violation) {
  if (!suppresses(violation))
    return record(violation), false;
  ++log.totals.suppressed;
  pastTheModel = pastTheModel || !(validation::canBeWaived(violation.rule) ||
                                   violation.rule == model::Rule::LockHeld);
  return true;
}

void ExecutorState::record(const model::Violation &violation) {
  if (!log.hasFinding() &&
      !log.stacks.explainsFailure()) // It may be a call of the subject's that is wrong.
    log.stacks.add(scheduler::StackLog::Role::Failure, scheduler.current());
  log.found(violation);
  if (onFinding != nullptr)
    onFinding();
}

void ExecutorState::fatal(const model::Violation &violation) {
  record(violation);
  fmt::print(stderr, "{}: {}\n", id(violation.rule), violation.message);
  std::abort();
}

void ExecutorState::stuck(scheduler::StopReason problem, const std::string &message) {
  using enum scheduler::StopReason;
  log.stacks.add(problem, scheduler);
  const model::Rule stopped = problem == Deadlock ? model::Rule::Deadlock : model::Rule::Hang;
  fatal({problem == Deadlock || problem == Hang ? stopped : model::Rule::Crash, message, {}});
}

void ExecutorState::giveUp(std::string_view why) {
  log.giveUp(why, false);
  fatal({model::Rule::Crash, std::string(why), {}});
}

Executor::Executor(const Setup &setup, RunLog &log, OnFinding onFinding)
    : state_(std::make_unique<ExecutorState>(setup, log, onFinding)) {}

Executor::~Executor() = default;

bool Executor::findsRaces() const {
  // Another project's runtime may be prebuilt, behind a subject that is instrumented.
  return state_->memory && !state_->external &&
         scheduler::codeAt(std::bit_cast<std::uintptr_t>(state_->makeSubject)) ==
             scheduler::CodeKind::Instrumented &&
         std::ranges::count(state_->setup.suppressions, model::Rule::DataRace,
                            &report::Suppression::rule) == 0;
}

bool Executor::run(const Scenario &scenario, Strategy &strategy) {
  const On side(Side::Harness);
  RunLog &log = state_->log;
  log.beginCase();
  state_->pastTheModel = false;
  ++log.totals.cases;
  log.totals.steps += scenario.lines.size();
  const std::optional<ExternalRuntime> &external = state_->external;
  if (const auto why =
          external ? external->whyUnsupported(scenario) : whyNoGraph(scenario, state_->setup))
    throw Error(Errc::Unsupported, "line " + *why);
  const auto runCase = [&](Strategy &chooser) { Case(*state_, scenario, chooser).run(); };
  if (external && external->calls().reset == nullptr && !state_->setup.inOneProcess)
    runInOwnProcess(*state_, strategy, runCase);
  else
    runCase(strategy);
  return !log.hasFinding();
}

} // namespace tenure::executor
